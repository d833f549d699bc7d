// References that find no definition, shared out so that each is reported by one rule only.
import { groupBy, perObject } from '../base/collections.ts';
import { DT } from '../formats/elf/constants.ts';
import type { ElfFile } from '../formats/elf/elf-file.ts';
import type { Binding, LoadedObject, Process } from '../model/process.ts';
import { dependencyTree } from './objects.ts';

export type Explanation = 'library' | 'initializer' | 'version' | 'device-link' | 'symbol';

const DEVICE_LINK = /^(__cudaRegisterLinkedBinary|__fatbinwrap)/;
const INITIALIZER = /^(__sti__|_GLOBAL__sub_I_)/;

/** The symbols that relocations write into the lists of constructors. */
export const constructorSymbols = perObject((elf: ElfFile) => {
  const holds = (start: number, size: number, offset: number) => {
    const address = elf.dynamic?.value(start) ?? Infinity;
    return offset >= address && offset < address + (elf.dynamic?.value(size) ?? 0);
  };
  const slots = (elf.dynamicSymbols?.relocations ?? []).filter(
    ({ offset }) =>
      holds(DT.INIT_ARRAY, DT.INIT_ARRAYSZ, offset) ||
      holds(DT.PREINIT_ARRAY, DT.PREINIT_ARRAYSZ, offset),
  );
  return new Set(slots.map(({ symbol }) => symbol));
});

/** The loaded library of which a versioned reference expects its version. */
export function expectedLibrary({ from, reference }: Binding): LoadedObject | null {
  return from.needs.find(({ name }) => name === reference.version?.file)?.object ?? null;
}

/** Whether a library that was not found may be the one that defines what this object lacks. */
function mayLackLibrary(process: Process, object: LoadedObject): boolean {
  return process.missing.some(({ role, state, neededBy }) => {
    if (state === 'uncaptured') return object.scope.includes(neededBy);
    if (role === 'preload' || role === 'dlopen') return false;
    return dependencyTree(object).has(neededBy);
  });
}

function explain(process: Process, binding: Binding): Explanation | null {
  const { from, reference } = binding;
  const isConstructor = constructorSymbols(from.binary.elf).has(reference.index);
  if (reference.weak && !isConstructor) return null;
  if (INITIALIZER.test(reference.name)) return 'initializer';
  if (expectedLibrary(binding) && !reference.version?.weak) return 'version';
  if (mayLackLibrary(process, from)) return 'library';
  if (isConstructor) return 'initializer';
  return DEVICE_LINK.test(reference.name) ? 'device-link' : 'symbol';
}

const explained = perObject((process: Process) => {
  const unbound = process.objects.flatMap(({ bindings }) => bindings.filter(({ to }) => !to));
  return groupBy(unbound, (binding) => explain(process, binding));
});

export function unresolvedBindings(process: Process, explanation: Explanation): Binding[] {
  return explained(process).get(explanation) ?? [];
}

/** A library opened on its own may count on a program that is not there to look at. */
export function lacksProgram(process: Process): boolean {
  return process.program.binary.elf.kind === 'library';
}
