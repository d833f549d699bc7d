// Which copy of a variable each object ends up using. With a relocation, it is the one that ld.so
// binds. Without one it is the object's own, if the object uses the variable at all.
import { cached, distinct, perObject } from '../../base/collections.ts';
import { attempt } from '../../base/errors.ts';
import type { Binary } from '../../formats/binary.ts';
import { STB, STT } from '../../formats/elf/constants.ts';
import { hashedName } from '../../formats/elf/hash.ts';
import type { LoadedObject, Process } from '../../model/process.ts';
import { liveObjects } from '../objects.ts';
import { ownUses } from './own-uses.ts';
import { relocatedSymbols, variablesOf, type Variable } from './variables.ts';

export interface Use {
  user: LoadedObject;
  owner: LoadedObject;
  route: 'lookup' | 'copy-relocation' | 'self-bound' | 'hidden';
  /** False where a heuristic says that the variable is used. */
  isCertain: boolean;
}

/** A name that several objects define as a variable. */
export interface Duplicate {
  name: string;
  /** In load order. */
  copies: Map<LoadedObject, Variable>;
  uses: Use[];
  isMergeable: boolean;
}

const FUNCTION_STATIC = /^_Z(GV)?Z/;

const usedAddresses = perObject((binary: Binary) => new Set(binary.probe(ownUses)?.addresses));

const keptBindings = perObject((binary: Binary) => {
  const kept = [...variablesOf(binary.elf).values()].filter(({ isRelocated }) => isRelocated);
  return new Set(kept.map(({ binding }) => binding));
});

/**
 * A heuristic, for code that we cannot read. A function's static exists only where it is used; and
 * a linker that kept the relocations of like variables would have kept this one's too.
 */
function seemsUsed(binary: Binary, { name, binding, isMergeable, index }: Variable): boolean {
  if (FUNCTION_STATIC.test(name) || binary.elf.kind === 'program') return true;
  if (keptBindings(binary).has(binding)) return false;
  return isMergeable || index === 0 || (binary.elf.dynamic?.isSymbolic ?? false);
}

function ownUse(user: LoadedObject, variable: Variable): Use | null {
  if (variable.isRelocated) return null;
  const { binary } = user;
  const use = (isCertain: boolean): Use => ({
    user,
    owner: user,
    route: variable.index === 0 ? 'hidden' : 'self-bound',
    isCertain,
  });
  const seen = binary.probe(ownUses);
  if (seen && !variable.isThreadLocal) {
    return usedAddresses(binary).has(variable.address) ? use(true) : null;
  }
  if (seen && !seen.threadLocal && binary.elf.kind === 'library') return null;
  const isCertain = seen !== null && FUNCTION_STATIC.test(variable.name);
  return seemsUsed(binary, variable) ? use(isCertain) : null;
}

/** A program or a preload stands ahead of the libraries so that they should use what it defines. */
export function standsFirst({ role, binary }: LoadedObject): boolean {
  return role === 'preload' || binary.elf.kind === 'program';
}

function isOverride(object: LoadedObject, { isMergeable, index, isRelocated }: Variable): boolean {
  return standsFirst(object) && !isMergeable && index !== 0 && !isRelocated;
}

function copiesByName(process: Process): Map<string, Map<LoadedObject, Variable>> {
  const firstDefiner = new Map<string, LoadedObject>();
  const repeated = new Map<string, Map<LoadedObject, Variable>>();
  for (const object of liveObjects(process)) {
    if (object.role === 'interpreter') continue;
    for (const [name, variable] of variablesOf(object.binary.elf)) {
      const first = cached(firstDefiner, name, () => object);
      const firstCopy = first === object ? undefined : variablesOf(first.binary.elf).get(name);
      if (!firstCopy) continue;
      cached(repeated, name, () => new Map([[first, firstCopy]])).set(object, variable);
    }
  }
  return repeated;
}

/** Leaves out namesakes: a plain variable that is hidden on purpose, or another symbol version. */
function duplicateOf(name: string, all: Map<LoadedObject, Variable>): Duplicate | null {
  const isMergeable = [...all.values()].some((variable) => variable.isMergeable);
  const copies = new Map([...all].filter(([, { index }]) => isMergeable || index !== 0));
  const versions = [...copies].flatMap(
    ([{ symbols }, { index }]) => symbols?.versions.of(index)?.name ?? [],
  );
  if (copies.size < 2 || distinct(versions).length > 1) return null;
  return { name, copies, uses: [], isMergeable };
}

function addOwnUses({ copies, uses }: Duplicate): void {
  // The program comes last, for its code need not be read while everyone else ends up at its copy.
  for (const [user, variable] of [...copies].reverse()) {
    if (isOverride(user, variable)) {
      uses.unshift({ user, owner: user, route: 'self-bound', isCertain: true });
    } else if (user.role !== 'program' || uses.some(({ owner }) => owner !== user)) {
      const use = ownUse(user, variable);
      if (use) uses.unshift(use);
    }
  }
}

/** A plug-in that hides its copy, out of sight of every other user, means to have its own. */
function isIsolated({ user, route }: Use, uses: Use[]): boolean {
  const meets = ({ user: other }: Use) =>
    other !== user && (user.scope.includes(other) || other.scope.includes(user));
  return route === 'hidden' && !uses.some(meets);
}

export const duplicatesOf = perObject((process: Process): Duplicate[] => {
  const duplicates = new Map<string, Duplicate>();
  for (const [name, copies] of copiesByName(process)) {
    const duplicate = duplicateOf(name, copies);
    if (duplicate) duplicates.set(name, duplicate);
  }
  for (const user of duplicates.size > 0 ? liveObjects(process) : []) {
    for (const { reference, to } of user.bindings) {
      const duplicate = duplicates.get(reference.name);
      if (!duplicate || !to || !duplicate.copies.has(to)) continue;
      const isCopy = reference.relocationClass === 'copy';
      const route = isCopy ? 'copy-relocation' : 'lookup';
      duplicate.uses.push({ user, owner: isCopy ? user : to, route, isCertain: true });
    }
  }
  for (const duplicate of duplicates.values()) {
    addOwnUses(duplicate);
    duplicate.uses = duplicate.uses.filter((use) => !isIsolated(use, duplicate.uses));
  }
  return [...duplicates.values()];
});

/** Users that keep to their own exported copy although a lookup would have found another. */
export function holdouts({ copies, uses }: Duplicate): Use[] {
  const isExporter = (object: LoadedObject) => (copies.get(object)?.index ?? 0) !== 0;
  const isPreceded = (user: LoadedObject) => {
    // DF_SYMBOLIC puts an object at the head of its own scope, so there the load order tells.
    const isSymbolic = user.binary.elf.dynamic?.isSymbolic && !user.dlopen?.request.deepbind;
    if (!isSymbolic) return user.scope.find(isExporter) !== user;
    return user.scope.some((object) => object.number < user.number && isExporter(object));
  };
  return uses.filter(
    ({ user, owner, route }) => owner === user && route !== 'hidden' && isPreceded(user),
  );
}

/** Plain variables of one name in separate scopes are separate on purpose. */
export function isSplit(duplicate: Duplicate): boolean {
  if (distinct(duplicate.uses.map(({ owner }) => owner)).length < 2) return false;
  return duplicate.isMergeable || holdouts(duplicate).length > 0;
}

/** The variables whose users end up at different copies. A file that cannot be read adds none. */
export function splitSymbols(process: Process): Set<string> {
  const duplicates = process.modelled ? attempt(() => duplicatesOf(process)) : [];
  if (duplicates instanceof Error) return new Set();
  return new Set(duplicates.filter(isSplit).map(({ name }) => name));
}

/** Whether a -Bsymbolic library calls its own definition of this function directly. */
export function callsOwnFunction({ binary, symbols }: LoadedObject, name: string): boolean {
  if (!symbols || !binary.elf.dynamic?.isSymbolic) return false;
  const { table } = symbols;
  return symbols
    .named(hashedName(name))
    .filter((index) => table.type(index) === STT.FUNC && table.binding(index) === STB.GLOBAL)
    .filter((index) => table.isDefined(index) && !relocatedSymbols(binary.elf).has(index))
    .some((index) => usedAddresses(binary).has(table.value(index)));
}

/** The objects that use their own copy of a symbol with no relocation, so with no lookup. */
export function selfBoundUsers(process: Process, symbol: string): LoadedObject[] {
  const isSelfBound = (object: LoadedObject) => {
    const variable = variablesOf(object.binary.elf).get(symbol);
    return variable ? ownUse(object, variable) !== null : callsOwnFunction(object, symbol);
  };
  return liveObjects(process).filter(
    (object) => object.symbols && attempt(() => isSelfBound(object)) === true,
  );
}
