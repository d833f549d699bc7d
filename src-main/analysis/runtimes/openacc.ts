// Tells apart the libraries that define the OpenACC API. Several do so in a healthy process, files
// get renamed, and `acc_` is a common prefix, so we go by what a file exports and calls.
//
// In NVHPC, libacchost defines the acc_* routines and the __pgi_uacc_* calls of compiled regions.
// It reaches the GPU through __pgi_uacc_cuda_*, which libaccdevice or libacccuda defines. libnvc
// has do-nothing stubs for both sets, and relies on being loaded last.
import * as v from 'valibot';
import { perObject } from '../../base/collections.ts';
import { DRIVER_FILES } from '../../facts/gpu-libraries.ts';
import { C_SUPPORT_CALLS } from '../../facts/nvhpc-calls.ts';
import {
  ACC_CALL_PREFIX,
  ACC_DEVICE_LIBRARY,
  ACC_HOST_LIBRARY,
  ACC_STUB_LIBRARY,
} from '../../facts/nvhpc.ts';
import {
  ACC_ROUTINES,
  AMBIGUOUS_ACC_NAME,
  GCC_ACC_LAUNCHES,
  PROFILER_HOOK,
  isAccEntry,
} from '../../facts/openacc.ts';
import { GOMP_FORKS, KMP_FORK } from '../../facts/runtimes.ts';
import { GPU_DRIVER_CALL } from '../../facts/symbol-names.ts';
import type { Binary, Probe } from '../../formats/binary.ts';
import { slicesOf } from '../../formats/code/slices.ts';
import { PF, PT } from '../../formats/elf/constants.ts';
import type { DynamicSymbols } from '../../formats/elf/dynamic-symbols.ts';
import type { LoadedObject, Process } from '../../model/process.ts';
import * as objects from '../objects.ts';

/**
 * - `device` drives a GPU. `gnu` is GCC's libgomp, which does so through plug-ins.
 * - `front` passes calls on: the host half of a runtime, or a profiler's wrappers.
 * - `stub` answers for the host alone.
 */
export type AccPart = 'device' | 'gnu' | 'front' | 'stub';

const API_NAMES = objects.hashedNames(...ACC_ROUTINES.flatMap((name) => [name, `${name}_`]));
const GOMP_ENTRIES = objects.hashedNames(...GOMP_FORKS, ...GCC_ACC_LAUNCHES);
const KMP_ENTRIES = objects.hashedNames(KMP_FORK);
const TOOL_ENTRIES = objects.hashedNames(PROFILER_HOOK);
const C_SUPPORT = objects.hashedNames(...C_SUPPORT_CALLS);

export const accEntriesOf = perObject((symbols: DynamicSymbols): string[] => {
  const mayHave =
    objects.exportsAny(symbols, API_NAMES) ||
    symbols.table.strings.bytes.buffer.includes(ACC_CALL_PREFIX);
  return mayHave ? objects.definedNames(symbols).filter(isAccEntry) : [];
});

/** Whether a file that defines the API has one of these words among its constants. */
function mentionProbe(id: string, words: string[]): Probe<boolean> {
  return {
    id,
    schema: v.boolean(),
    run({ elf }: Binary) {
      if (!elf.dynamicSymbols || accEntriesOf(elf.dynamicSymbols).length === 0) return false;
      for (const { type, flags, address, fileSize } of elf.segments) {
        if (type !== PT.LOAD || flags & PF.W) continue;
        for (const { buffer } of slicesOf(elf, address, fileSize)) {
          if (words.some((word) => buffer.includes(word))) return true;
        }
      }
      return false;
    },
  };
}

/** A runtime that dlopens a GPU driver has the driver's file name among its strings. */
export const namesDriver = mentionProbe('acc-names-driver', DRIVER_FILES);
export const namesProfilerHook = mentionProbe('acc-names-hook', [PROFILER_HOOK]);

/** libnvc, under any name. Its stubs for OpenACC and OpenMP are harmless while it loads last. */
export function isSupportLibrary(object: LoadedObject): boolean {
  return objects.exportsAny(object.symbols, C_SUPPORT) || objects.isNamed(object, ACC_STUB_LIBRARY);
}

function partOf(object: LoadedObject): AccPart | null {
  const { symbols } = object;
  const entries = symbols ? accEntriesOf(symbols) : [];
  if (!symbols || entries.length === 0) return null;
  const { exportsAny, isNamed } = objects;
  if (exportsAny(symbols, C_SUPPORT)) return 'stub';
  if (exportsAny(symbols, GOMP_ENTRIES)) return exportsAny(symbols, KMP_ENTRIES) ? 'front' : 'gnu';
  if (isNamed(object, ACC_HOST_LIBRARY)) return 'front';

  const imports = objects.importedNames(symbols);
  const isLibrary = object.binary.elf.kind === 'library';
  const drivesGpu =
    isLibrary &&
    (imports.some((name) => GPU_DRIVER_CALL.test(name)) || object.binary.probe(namesDriver));
  if (isNamed(object, ACC_DEVICE_LIBRARY)) return 'device';
  if (isNamed(object, ACC_STUB_LIBRARY) && !drivesGpu) return 'stub';
  if (entries.every((name) => AMBIGUOUS_ACC_NAME.test(name))) return null;
  if (exportsAny(symbols, TOOL_ENTRIES)) return 'front';
  if (drivesGpu) return 'device';
  const passesOn = objects.usesDlsym(symbols) || (isLibrary && imports.some(isAccEntry));
  return passesOn ? 'front' : 'stub';
}

/** The objects of a process that define OpenACC entry points, in load order. */
export const accParts = perObject((process: Process) => {
  const parts = new Map<LoadedObject, AccPart>();
  for (const object of objects.liveObjects(process)) {
    const part = partOf(object);
    if (part) parts.set(object, part);
  }
  for (const [object, part] of parts) {
    const callsDevice = object.bindings.some(
      ({ to, reference }) =>
        to && parts.get(to) === 'device' && !object.symbols?.table.isDefined(reference.index),
    );
    const isLibrary = object !== process.program;
    if (part === 'stub' && callsDevice && isLibrary && !isSupportLibrary(object))
      parts.set(object, 'front');
  }
  return parts;
});

export function accObjects(process: Process, ...wanted: AccPart[]): LoadedObject[] {
  return [...accParts(process)].flatMap(([object, part]) => (wanted.includes(part) ? object : []));
}

/** The libraries of NVIDIA's runtime proper: not its host stubs, and not a profiler. */
export function nvidiaAccRuntime(process: Process): LoadedObject[] {
  const isHostHalf = (object: LoadedObject) =>
    objects.isNamed(object, ACC_HOST_LIBRARY) ||
    (object.symbols !== null &&
      accEntriesOf(object.symbols).some((name) => name.startsWith(ACC_CALL_PREFIX)));
  const parts = accParts(process);
  return accObjects(process, 'front', 'device').filter(
    (object) => parts.get(object) === 'device' || isHostHalf(object),
  );
}
