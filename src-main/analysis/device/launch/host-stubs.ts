// nvcc gives each kernel a host function that launches it. These stubs are listed only in
// `.symtab`.
import { distinct } from '../../../base/collections.ts';
import { CUDA_SECTION } from '../../../facts/cuda.ts';
import { isCxxName } from '../../../facts/cxx.ts';
import { STUB, STUB_PREFIX, UNCOMPARABLE, WRAPPER_PREFIX } from '../../../facts/host-stubs.ts';
import type { Binary } from '../../../formats/binary.ts';
import { registeredContainersOf } from '../../../formats/device/inventory.ts';
import { withoutFilePrefix } from '../../../formats/device/kernel-names.ts';
import { hasMuchDeviceCode } from '../../../formats/device/sample.ts';
import { STT } from '../../../formats/elf/constants.ts';
import type { SymbolTable } from '../../../formats/elf/symbols.ts';
import { readableName } from '../../../formats/names/readable.ts';
import { isQuickToExpand, registeredKernels } from './units.ts';

export interface StubWithoutKernel {
  /** The host function: the kernel's own name where the file has it. */
  symbol: string;
  /** The stub's own symbol. */
  stub: string;
}

/** `void ns::fill<42>(int*)` is `ns::fill<42>`: an `extern "C"` kernel has no more than that. */
function bareName(symbol: string): string {
  const name = readableName(symbol).replace(/^void |\[abi:\w+\]/g, '');
  let depth = 0;
  for (let at = name.length - 1; name.endsWith(')') && at > 0; at--) {
    if (name[at] === ')') depth++;
    if (name[at] === '(' && --depth === 0) return name.slice(0, at);
  }
  return name;
}

function functionsOf(symtab: SymbolTable): string[] {
  const names = [];
  for (let index = 1; index < symtab.count; index++) {
    if (symtab.type(index) !== STT.FUNC || !symtab.isDefined(index)) continue;
    // What follows a dot marks a part that the optimiser split off.
    if (!symtab.name(index).includes('.')) names.push(symtab.name(index));
  }
  return names;
}

function kernelOfStub(stub: string): string | null {
  const [lead, length] = STUB.exec(stub) ?? [];
  return lead ? stub.slice(lead.length + STUB_PREFIX.length, lead.length + Number(length)) : null;
}

/** Null if some image could not be decoded. */
function compiledKernels(binary: Binary): Set<string> | null {
  const lists = registeredContainersOf(binary).map((container) =>
    registeredKernels({ binary, container }),
  );
  return lists.every((list) => list !== null) ? new Set(lists.flat().map(withoutFilePrefix)) : null;
}

/** Host stubs whose kernel is in none of the file's images. */
export function stubsWithoutKernels(binary: Binary): StubWithoutKernel[] {
  // Large files are skipped: this decompresses every container, and the result is never certain.
  if (hasMuchDeviceCode(binary) || !binary.elf.section(CUDA_SECTION.wrappers)) return [];
  const { symtab } = binary.elf;
  const functions = symtab ? functionsOf(symtab) : [];
  const stubs = functions.filter((name) => STUB.test(name) || name.includes(WRAPPER_PREFIX));
  const compiled = stubs.length > 0 && isQuickToExpand(binary) ? compiledKernels(binary) : null;
  const unmatched = stubs.filter((stub) => !compiled?.has(kernelOfStub(stub) ?? stub));
  if (!compiled || unmatched.length === 0) return [];

  const compiledNames = new Set([...compiled].map(bareName));
  if ([...compiledNames].some((name) => isCxxName(name))) return [];
  const wanted = new Map(
    unmatched
      .map(
        (stub) => [bareName(kernelOfStub(stub) ?? stub).replace(WRAPPER_PREFIX, ''), stub] as const,
      )
      .filter(([name]) => !compiledNames.has(name) && !UNCOMPARABLE.test(name)),
  );
  if (wanted.size === 0) return [];
  const hosts = new Map(distinct(functions).map((name) => [bareName(name), name]));
  return [...wanted].map(([name, stub]) => ({ symbol: hosts.get(name) ?? stub, stub }));
}
