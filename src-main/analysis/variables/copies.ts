// Which copy of a variable each object ends up using. With a relocation, it is the one that ld.so
// binds. Without one it is the object's own, if the object uses the variable at all.
import { distinct, groupBy, perObject } from '../../base/collections.ts';
import { attempt } from '../../base/errors.ts';
import { FUNCTION_STATIC, STANDARD_LIBRARY, guardOf, isGuard } from '../../facts/cxx.ts';
import type { Binary } from '../../formats/binary.ts';
import { hashedName, type HashedName } from '../../formats/elf/hash.ts';
import type { Binding, LoadedObject, Process } from '../../model/process.ts';
import { liveObjects } from '../objects.ts';
import { boundFunctionNamed, callsDirectly, isReplaceable } from '../own-calls.ts';
import { isCommonBlock } from '../runtimes/fortran.ts';
import { ownUses, usedAddresses } from './own-uses.ts';
import { repeatedVariables, type Copies } from './repeated.ts';
import { variablesOf, type Variable } from './variables.ts';

export interface Use {
  user: LoadedObject;
  owner: LoadedObject;
  route: 'lookup' | 'copy-relocation' | 'self-bound' | 'hidden';
  /** False where a heuristic says that the variable is used. */
  isCertain: boolean;
}

/** A name that several objects define as a variable, and several use. */
export interface DuplicateVariable {
  name: string;
  copies: Copies;
  uses: Use[];
  isMergeable: boolean;
}

/**
 * Guesses whether a file uses its own copy, where we cannot read its code. A function's static
 * variable is emitted only if it is used. If the linker kept relocations for other variables of the
 * same binding, this one has none because it is unused.
 */
function seemsUsed({ elf }: Binary, name: string, variable: Variable): boolean {
  if (FUNCTION_STATIC.test(name) || elf.kind === 'program' || variable.index === 0) return true;
  if (variablesOf(elf).relocatedBindings().has(variable.binding)) return false;
  return variable.isMergeable || (elf.dynamic?.isSymbolic ?? false);
}

/**
 * Whether it is a C++ static with a guard variable for one-time initialisation, or is such a guard.
 */
export function isGuarded({ elf }: Binary, name: string): boolean {
  return isGuard(name) || variablesOf(elf).named(guardOf(name)) !== undefined;
}

function ownUse(user: LoadedObject, name: string, variable: Variable): Use | null {
  if (variable.isRelocated) return null;
  const { binary } = user;
  const route = variable.index === 0 ? 'hidden' : 'self-bound';
  const use = (isCertain: boolean): Use => ({ user, owner: user, route, isCertain });
  // A hidden static is in a file only if a function there uses it or initialises it. So we need not
  // read the code, which can be 200 MB.
  if (route === 'hidden' && (FUNCTION_STATIC.test(name) || isGuarded(binary, name)))
    return use(true);
  const seen = binary.probe(ownUses);
  if (seen && !variable.isThreadLocal) {
    return usedAddresses(binary).has(variable.address) ? use(true) : null;
  }
  if (seen && !seen.threadLocal && binary.elf.kind === 'library') return null;
  return seemsUsed(binary, name, variable)
    ? use(seen !== null && FUNCTION_STATIC.test(name))
    : null;
}

/** Programs and preloads come first in the lookup order, so their definitions are meant to win. */
export function isMeantToOverride({ role, binary }: LoadedObject): boolean {
  return role === 'preload' || binary.elf.kind === 'program';
}

/** Whether either object can see the other's symbols. */
export function canSeeEachOther(one: LoadedObject, other: LoadedObject): boolean {
  return one.scope.includes(other) || other.scope.includes(one);
}

function isOverride(object: LoadedObject, { isMergeable, index, isRelocated }: Variable): boolean {
  return isMeantToOverride(object) && !isMergeable && index !== 0 && !isRelocated;
}

/** std::piecewise_construct and the like hold nothing, wherever a compiler puts them. */
const isStandardConstant = (name: string, copies: Copies) =>
  STANDARD_LIBRARY.test(name) && [...copies.values()].every(({ size }) => size === 1);

function isMeantAsOne(name: string, copies: Copies): boolean {
  const holders = [...copies.keys()].map(({ binary }) => binary);
  return (
    [...copies.values()].some(({ isMergeable }) => isMergeable) || isCommonBlock(name, holders)
  );
}

/** Leaves out plain hidden variables, and other symbol versions. */
function duplicateOf(name: string, all: Copies, isMergeable: boolean): DuplicateVariable | null {
  const copies = isMergeable ? all : new Map([...all].filter(([, { index }]) => index !== 0));
  const versions = new Set<string | undefined>();
  for (const [{ symbols }, { index }] of copies) versions.add(symbols?.versions.of(index)?.name);
  versions.delete(undefined);
  return copies.size < 2 || versions.size > 1 ? null : { name, copies, uses: [], isMergeable };
}

function addLookups({ copies, uses }: DuplicateVariable, lookups: Binding[]): void {
  for (const { from: user, reference, to, definition } of lookups) {
    if (!to || copies.get(to)?.index !== definition) continue;
    const isCopy = reference.relocationClass === 'copy';
    const route = isCopy ? 'copy-relocation' : 'lookup';
    uses.push({ user, owner: isCopy ? user : to, route, isCertain: true });
  }
}

const fileSize = ({ binary }: LoadedObject) => binary.source.size;

function addOwnUses({ name, copies, uses }: DuplicateVariable): void {
  // Reading code is slow, so the program and large files go last, where they can often be skipped.
  const lastToRead = (object: LoadedObject) =>
    object.role === 'program' ? Infinity : fileSize(object);
  const unrelocated = [...copies]
    .filter(([, { isRelocated }]) => !isRelocated)
    .sort(([a], [b]) => lastToRead(a) - lastToRead(b));
  for (const [position, [user, variable]] of unrelocated.entries()) {
    if (isOverride(user, variable)) {
      uses.push({ user, owner: user, route: 'self-bound', isCertain: true });
      continue;
    }
    const matters = ({ owner }: Use) => user.role !== 'program' || owner !== user;
    if (position === unrelocated.length - 1 && !uses.some(matters)) break;
    const use = ownUse(user, name, variable);
    if (use) uses.push(use);
  }
}

/** A hidden copy in a plug-in that shares no scope with another user is taken as intended. */
function isIsolated({ user, route }: Use, uses: Use[]): boolean {
  return (
    route === 'hidden' && !uses.some((use) => use.user !== user && canSeeEachOther(user, use.user))
  );
}

/** All users of a mergeable variable look it up and find one copy, as C++ intends. */
function isAsIntended({ uses, isMergeable }: DuplicateVariable): boolean {
  const isPlain = ({ user, owner, route }: Use) =>
    route === 'lookup' && owner === uses[0]?.owner && canSeeEachOther(user, owner);
  return isMergeable && uses.every(isPlain);
}

const variablesIn = perObject((process: Process) => {
  const repeated = repeatedVariables(process);
  const lookups = groupBy(
    liveObjects(process).flatMap(({ bindings }) => bindings.toVariables(repeated.isRepeated)),
    ({ hash }) => hash,
  );
  const duplicates: DuplicateVariable[] = [];
  const hiddenNamesakes: { name: string; copies: Copies }[] = [];
  for (const { name, hash, copies } of repeated.each()) {
    if (isStandardConstant(name, copies)) continue;
    const isMergeable = isMeantAsOne(name, copies);
    if (!isMergeable && [...copies.values()].some(({ index }) => index === 0))
      hiddenNamesakes.push({ name, copies });
    const duplicate = duplicateOf(name, copies, isMergeable);
    if (!duplicate) continue;
    addLookups(duplicate, lookups.get(hash) ?? []);
    addOwnUses(duplicate);
    duplicate.uses = duplicate.uses
      .filter((use) => !isIsolated(use, duplicate.uses))
      .sort((a, b) => a.user.number - b.user.number);
    if (duplicate.uses.length > 1 && !isAsIntended(duplicate)) duplicates.push(duplicate);
  }
  return { duplicates, hiddenNamesakes };
});

export const duplicatesOf = (process: Process) => variablesIn(process).duplicates;

/** The plain variables that one object hides, while another has one of that name. */
export const hiddenNamesakesOf = (process: Process) => variablesIn(process).hiddenNamesakes;

/** Users that keep to their own exported copy although a lookup would have found another. */
export function selfBoundUses({ copies, uses }: DuplicateVariable): Use[] {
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

/** Two users that see each other, and yet use different copies. */
export function hasDisagreement({ uses }: DuplicateVariable): boolean {
  return uses.some((one) =>
    uses.some((other) => one.owner !== other.owner && canSeeEachOther(one.user, other.user)),
  );
}

/**
 * Plain variables of one name are separate on purpose if their users cannot see each other, if they
 * are of different sizes, or under RTLD_DEEPBIND.
 */
export function isSplit(duplicate: DuplicateVariable): boolean {
  const { uses, copies, isMergeable } = duplicate;
  const owners = distinct(uses.map(({ owner }) => owner));
  if (owners.length < 2) return false;
  if (isMergeable || selfBoundUses(duplicate).length > 0) return true;
  const isOneSize = new Set(owners.map((owner) => copies.get(owner)?.size)).size === 1;
  const shallow = uses.filter(({ user }) => !user.dlopen?.request.deepbind);
  return isOneSize && hasDisagreement({ ...duplicate, uses: shallow });
}

/** The variables whose users end up at different copies. A file that cannot be read adds none. */
export function splitSymbols(process: Process): Set<string> {
  const duplicates = process.modelled ? attempt(() => duplicatesOf(process)) : [];
  if (duplicates instanceof Error) return new Set();
  return new Set(duplicates.filter(isSplit).map(({ name }) => name));
}

function callsOwnFunction({ binary, symbols }: LoadedObject, name: HashedName): boolean {
  const index = boundFunctionNamed(binary.elf, name);
  if (!symbols || index === undefined || !isReplaceable(symbols.table, index)) return false;
  return callsDirectly(binary, index) === true;
}

/** The objects that use their own copy of a symbol with no relocation, so with no lookup. */
export function selfBoundUsers(process: Process, symbol: string): LoadedObject[] {
  const name = hashedName(symbol);
  const isSelfBound = (object: LoadedObject) => {
    const variable = variablesOf(object.binary.elf).named(symbol, name);
    return variable ? ownUse(object, symbol, variable) !== null : callsOwnFunction(object, name);
  };
  return liveObjects(process).filter(
    (object) => object.symbols && attempt(() => isSelfBound(object)) === true,
  );
}
