// The dlopens that failed while the program went on, without those that healthy programs make.
import { basename } from 'node:path';
import { deviceFilesOf } from '../../analysis/device/files.ts';
import { exportsAny, hashedNames, liveObjects, sonameOf } from '../../analysis/objects.ts';
import { GPU_DRIVERS, gpuVendorOf } from '../../facts/gpu-libraries.ts';
import { libraryStem } from '../../facts/library-names.ts';
import { MPI_STACK_MARKS } from '../../facts/mpi.ts';
import { sampleOf } from '../../formats/device/sample.ts';
import type { Dlopen } from '../../model/environment.ts';
import type { DlopenCall, LoadedObject, Process } from '../../model/process.ts';
import { loadProcess } from '../../sources/ld-so/load-process.ts';

export interface Failure {
  /** The library that was not found. */
  library: string;
  /** The call. It asked for that library, or for one that needs it. */
  request: Dlopen;
  caller: LoadedObject;
  /** The file that asked for the library itself. */
  user: LoadedObject;
}

/** MPI and the layers under it try every kind of device and network, and use what the node has. */
const TRIES_EVERY_DEVICE = hashedNames(...MPI_STACK_MARKS);

export function isDeviceSurvey(object: LoadedObject | null): boolean {
  if (!object) return false;
  return exportsAny(object.symbols, TRIES_EVERY_DEVICE) || isDeviceSurvey(object.loadedBy);
}

/** An offloading runtime tries each vendor's library, whichever GPU the program was built for. */
function isForOtherVendor(process: Process, { library }: Failure): boolean {
  const vendor = gpuVendorOf(library);
  if (!vendor) return false;
  const other = vendor === 'AMD' ? 'NVIDIA' : 'AMD';
  const builtFor = deviceFilesOf(process)
    .binaries.flatMap((binary) => sampleOf(binary).flatMap(({ images }) => images))
    .filter(({ arch }) => arch !== 'unknown')
    .map(({ arch }) => (arch.startsWith('gfx') ? 'AMD' : 'NVIDIA'));
  const hasOthersDriver = liveObjects(process).some(({ name }) => GPU_DRIVERS[other].test(name));
  if (builtFor.includes(vendor)) return builtFor.includes(other) && hasOthersDriver;
  return builtFor.includes(other) || (vendor === 'AMD' && hasOthersDriver);
}

export const callerOf = ({ objects, program }: Process, { caller }: Dlopen) =>
  objects.find(({ path }) => path === caller) ?? program;

/** A call that worked in the run is optional too, if the model cannot repeat it. */
export function isSurvived({ run }: Process, { request, error }: DlopenCall): boolean {
  const failedInRun = run?.failedProbes.some(({ name }) => name === request.name) ?? true;
  return request.optional === true && error !== null && failedInRun;
}

function inModel(process: Process): Failure[] {
  return process.missing.flatMap(({ name, state, dlopen, neededBy }) => {
    if (!dlopen || state !== 'missing' || !isSurvived(process, dlopen)) return [];
    const { request } = dlopen;
    return { library: name, request, caller: callerOf(process, request), user: neededBy };
  });
}

/** A replay leaves out the tries for an absent library. Under a what-if, they are made again. */
function onlyInRun(process: Process): Failure[] {
  const { run, environment, machine, program } = process;
  const requests = (run?.failedProbes ?? [])
    .filter(({ name }) => environment.dlopen.every((request) => request.name !== name))
    .flatMap(({ name, callers }) =>
      callers.map((caller) => ({ name, caller, global: false, deepbind: false, optional: true })),
    );
  const again = () => {
    const dlopen = [...environment.dlopen, ...requests];
    const calls = loadProcess(machine, program.path, { ...environment, dlopen }).dlopens;
    return requests.filter((_, at) => !calls[environment.dlopen.length + at]?.root);
  };
  return (run?.isWhatIf && requests.length > 0 ? again() : requests).map((request) => {
    const caller = callerOf(process, request);
    return { library: request.name, request, caller, user: caller };
  });
}

/** Programs try several names and places for one library, until they have it. */
export function isMadeUpFor(
  process: Process,
  { library, caller }: Pick<Failure, 'library' | 'caller'>,
): boolean {
  const name = basename(library);
  return liveObjects(process).some((object) => {
    if (libraryStem(object.name) !== libraryStem(name)) return false;
    const isOtherTry =
      object.dlopen !== null && callerOf(process, object.dlopen.request) === caller;
    return isOtherTry || `${name}.`.startsWith(`${sonameOf(object)}.`) || name.endsWith('.so');
  });
}

/** A dlopen by path is usually one of several tries, and no search path affects it. */
export function failuresOf(process: Process): Failure[] {
  return [...inModel(process), ...onlyInRun(process)].filter(
    (failure) =>
      !failure.library.includes('/') &&
      !isDeviceSurvey(failure.caller) &&
      !isForOtherVendor(process, failure) &&
      !isMadeUpFor(process, failure) &&
      !isMadeUpFor(process, { ...failure, library: failure.request.name }),
  );
}
