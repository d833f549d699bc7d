// Why the users of one variable end up at different copies, and how much that matters.
import {
  duplicatesOf,
  holdouts,
  isGuarded,
  isSplit,
  meet,
  standsFirst,
  type Duplicate,
  type Use,
} from '../../analysis/variables/copies.ts';
import { isGuard, variablesOf } from '../../analysis/variables/variables.ts';
import { distinct, groupBy } from '../../base/collections.ts';
import type { Severity } from '../../model/finding.ts';
import type { LoadedObject, Process } from '../../model/process.ts';
import { isClosedLibrary } from '../shared/provenance.ts';

/**
 * - `linker`: a link option bound a library to its own copy.
 * - `hidden`: a copy is not exported. `private`: the same, and it looks intended.
 * - `scope`: a dlopen flag keeps them apart. `strangers`: the same, for unrelated plug-ins.
 * - `luck`: nothing is split yet, because the self-bound copy is the one that everyone finds.
 */
export type Cause = 'linker' | 'hidden' | 'private' | 'scope' | 'strangers' | 'luck';

export interface Split {
  name: string;
  duplicate: Duplicate;
  cause: Cause;
  culprits: LoadedObject[];
  severity: Severity;
}

/** Libraries that keep so many statics from each other were written to, or they would not work. */
const STATICS_OF_A_HABIT = 20;

/** Registries of types. Their libraries fail if there are two, whatever the user intends. */
export const TYPE_REGISTRY = /^_Z(GV)?Z?N(6cereal|5boost13serialization)/;

/** A library's own plumbing, or a variable that says by its name that a second copy is harmless. */
const PLUMBING =
  /^_Z(GV)?Z?NK?.*([\d_](detail|internal|impl)s?(?![a-z])|[Cc]ache|once|[Ww]arn|facet.*2idE$)/;

const CALLS_ITSELF_SINGLE = /[Ii]nstance|[Ss]ingleton|[Rr]egistry/;

export const usersOf = (uses: Use[]) => distinct(uses.map(({ user }) => user));

const isHiddenByAll = ({ uses }: Duplicate) => uses.every(({ route }) => route === 'hidden');

/** A constant that is computed at first use is writable too, and is told by its guard alone. */
function mayBeConstant({ name, copies }: Duplicate): boolean {
  return [...copies.keys()].some(({ binary }) => isGuarded(binary, name));
}

function habitualHiders(duplicates: Duplicate[]): Set<LoadedObject> {
  const uses = duplicates.flatMap(({ name, uses }) => (isGuard(name) ? [] : uses));
  const byUser = groupBy(
    uses.filter(({ route }) => route === 'hidden'),
    ({ user }) => user,
  );
  return new Set(
    [...byUser].flatMap(([user, own]) => (own.length >= STATICS_OF_A_HABIT ? user : [])),
  );
}

function looksPrivate(duplicate: Duplicate, hiders: LoadedObject[], habitual: Set<LoadedObject>) {
  if (TYPE_REGISTRY.test(duplicate.name)) return false;
  if (hiders.some((hider) => habitual.has(hider)) || hiders.every(isClosedLibrary)) return true;
  return isHiddenByAll(duplicate) && PLUMBING.test(duplicate.name);
}

/** A library that hides its statics wholesale, as Qt and VTK do, exports those that must be shared. */
function hidesWholesale({ name }: Duplicate, hiders: LoadedObject[]): boolean {
  if (TYPE_REGISTRY.test(name) || CALLS_ITSELF_SINGLE.test(name)) return false;
  return hiders.some(({ binary }) => variablesOf(binary.elf).hiddenStatics() >= STATICS_OF_A_HABIT);
}

function luckyUses({ uses, copies, isMergeable }: Duplicate): Use[] {
  const hasRival = uses.some(({ user, owner }) => user !== owner && copies.has(user));
  if (!isMergeable || !hasRival) return [];
  return uses.filter(({ route, user }) => route === 'self-bound' && user.role !== 'program');
}

/** Two users that see each other, and yet use different copies. */
function hasDisagreement({ uses }: Duplicate): boolean {
  return uses.some((one) =>
    uses.some((other) => one.owner !== other.owner && meet(one.user, other.user)),
  );
}

function splitOf(duplicate: Duplicate, habitual: Set<LoadedObject>): Split | null {
  const { name, uses, isMergeable } = duplicate;
  const blame = (cause: Cause, culprits: Use[], severity: Severity) =>
    culprits.length > 0 ? { name, duplicate, cause, culprits: usersOf(culprits), severity } : null;
  if (!isSplit(duplicate)) return blame('luck', luckyUses(duplicate), 'note');

  const selfBound = holdouts(duplicate);
  if (selfBound.length > 0) {
    if (usersOf(selfBound).every(isClosedLibrary)) return blame('private', selfBound, 'note');
    // Two libraries may mean different things by one plain name, and bind it on purpose.
    const isMeantAsOne = isMergeable || uses.some(({ owner }) => standsFirst(owner));
    return blame('linker', selfBound, isMeantAsOne ? 'error' : 'warning');
  }
  const hidden = uses.filter(({ route }) => route === 'hidden');
  if (hidden.length > 0) {
    if (looksPrivate(duplicate, usersOf(hidden), habitual)) return blame('private', hidden, 'note');
    // Hiding is often deliberate, so it is an error only where the others plainly share state.
    const isSharedState =
      hidden.length < uses.length &&
      !mayBeConstant(duplicate) &&
      (TYPE_REGISTRY.test(name) || !PLUMBING.test(name));
    if (isSharedState) return blame('hidden', hidden, 'error');
    return hidesWholesale(duplicate, usersOf(hidden))
      ? blame('private', hidden, 'note')
      : blame('hidden', hidden, 'warning');
  }
  const opened = uses.filter(({ user }) => user.dlopen);
  const culprits = opened.length > 0 ? opened : uses;
  return hasDisagreement(duplicate)
    ? blame('scope', culprits, 'warning')
    : blame('strangers', culprits, 'note');
}

/** A link option is one library's doing; scopes, and copies that all hide, are the whole stack's. */
function causeKey({ cause, culprits, duplicate }: Split): string {
  const isOwnDoing = ['linker', 'hidden', 'luck'].includes(cause) && !isHiddenByAll(duplicate);
  return [cause, ...(isOwnDoing ? culprits.map(({ number }) => number) : [])].join();
}

/** The split variables of a process, in one group for each cause. */
export function splitsByCause(process: Process): Split[][] {
  const duplicates = duplicatesOf(process);
  const habitual = habitualHiders(duplicates);
  const splits = duplicates.flatMap((duplicate) => splitOf(duplicate, habitual) ?? []);
  return [...groupBy(splits, causeKey).values()];
}
