// Sorts the references that find no definition, so that exactly one rule reports each.
import { groupBy, perObject } from '../base/collections.ts';
import { isDeviceLinkSymbol } from '../facts/cuda.ts';
import { INITIALIZER } from '../facts/symbol-names.ts';
import { DT } from '../formats/elf/constants.ts';
import type { ElfFile } from '../formats/elf/elf-file.ts';
import { isRequired, type Binding, type LoadedObject, type Process } from '../model/process.ts';
import { dependencyTree } from './objects.ts';

export type UnresolvedReason = 'library' | 'initializer' | 'version' | 'device-link' | 'symbol';

/** The symbols that relocations write into the lists of constructors. */
export const constructorSymbols = perObject((elf: ElfFile) => {
  const within = (startTag: number, sizeTag: number) => {
    const start = elf.dynamic?.value(startTag) ?? Infinity;
    const end = start + (elf.dynamic?.value(sizeTag) ?? 0);
    return (offset: number) => offset >= start && offset < end;
  };
  const inInit = within(DT.INIT_ARRAY, DT.INIT_ARRAYSZ);
  const inPreinit = within(DT.PREINIT_ARRAY, DT.PREINIT_ARRAYSZ);
  const { symbols = [], offsets = [] } = elf.dynamicSymbols?.relocated ?? {};
  const named = new Set<number>();
  for (let at = 0; at < offsets.length; at++) {
    const offset = offsets[at] ?? 0;
    if (inInit(offset) || inPreinit(offset)) named.add(symbols[at] ?? 0);
  }
  return named;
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

function explain(process: Process, binding: Binding): UnresolvedReason | null {
  const { from, reference } = binding;
  const isConstructor = constructorSymbols(from.binary.elf).has(reference.index);
  if (reference.weak && !isConstructor) return null;
  if (INITIALIZER.test(reference.name)) return 'initializer';
  if (expectedLibrary(binding) && !reference.version?.weak) return 'version';
  if (mayLackLibrary(process, from)) return 'library';
  if (isConstructor) return 'initializer';
  return isDeviceLinkSymbol(reference.name) ? 'device-link' : 'symbol';
}

const unboundIn = perObject(({ objects }: Process) =>
  objects.flatMap(({ bindings, dlopen }) => (isRequired(dlopen) ? bindings.reaching(null) : [])),
);

/** The references that must have a definition and have none, whatever the reason. */
export const unmetReferences = perObject((process: Process) =>
  unboundIn(process).flatMap(({ reference }) => (reference.weak ? [] : reference)),
);

const explained = perObject((process: Process) => {
  return groupBy(unboundIn(process), (binding) => explain(process, binding));
});

export function unresolvedBindings(process: Process, explanation: UnresolvedReason): Binding[] {
  return explained(process).get(explanation) ?? [];
}

/** A library that is checked on its own may expect symbols from a program that we do not have. */
export function lacksProgram(process: Process): boolean {
  return process.program.binary.elf.kind === 'library';
}
