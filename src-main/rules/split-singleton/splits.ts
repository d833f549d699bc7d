// Why the users of one variable end up at different copies, and how much that matters.
import { dependencyTree } from '../../analysis/objects.ts';
import { isPublished } from '../../analysis/origin.ts';
import { accessTo, startAlike, type Access } from '../../analysis/variables/access.ts';
import {
  duplicatesOf,
  selfBoundUses,
  hasDisagreement,
  isGuarded,
  isSplit,
  isMeantToOverride,
  type DuplicateVariable,
  type Use,
} from '../../analysis/variables/copies.ts';
import { cached, distinct, groupBy } from '../../base/collections.ts';
import { guardedBy } from '../../facts/cxx.ts';
import type { SplitReason } from '../../model/causes/binding.ts';
import type { Severity } from '../../model/finding.ts';
import type { LoadedObject } from '../../model/process.ts';
import type { RuleInput } from '../rule.ts';
import { excuseFor } from '../shared/weighing.ts';
import { harmlessInOpenMpi } from './open-mpi.ts';

export interface Split {
  name: string;
  duplicate: DuplicateVariable;
  reason: SplitReason;
  culprits: LoadedObject[];
  severity: Severity;
  /** Why it is only a note, whatever the code does. */
  excuse?: string | null;
  /** What its user sees, where the library is known to tolerate the split. It is then a note. */
  harmless?: string;
  /** Set where the code was read for it. */
  access?: Access;
}

export const usersOf = (uses: Use[]) => distinct(uses.map(({ user }) => user));

const isHiddenByAll = ({ uses }: DuplicateVariable) =>
  uses.every(({ route }) => route === 'hidden');

const hasGuard = ({ name, copies }: DuplicateVariable) =>
  [...copies.keys()].some(({ binary }) => isGuarded(binary, name));

function orderDependentUses({ uses, copies, isMergeable }: DuplicateVariable): Use[] {
  const hasRival = uses.some(({ user, owner }) => user !== owner && copies.has(user));
  if (!isMergeable || !hasRival) return [];
  return uses.filter(({ route, user }) => route === 'self-bound' && user.role !== 'program');
}

/** By the bindings alone. */
function splitOf(duplicate: DuplicateVariable): Split | null {
  const { name, uses, isMergeable } = duplicate;
  const blame = (reason: SplitReason, culprits: Use[], severity: Severity) =>
    culprits.length > 0 ? { name, duplicate, reason, culprits: usersOf(culprits), severity } : null;
  if (!isSplit(duplicate)) return blame('load-order', orderDependentUses(duplicate), 'note');

  const selfBound = selfBoundUses(duplicate);
  if (selfBound.length > 0) {
    // Two libraries may mean different things by one plain name, and bind it on purpose.
    const isMeantAsOne = isMergeable || uses.some(({ owner }) => isMeantToOverride(owner));
    return blame('linker', selfBound, isMeantAsOne ? 'error' : 'warning');
  }
  const hidden = uses.filter(({ route }) => route === 'hidden');
  // Hiding is often deliberate, so it is an error only where the others plainly share state.
  if (hidden.length > 0)
    return blame('hidden', hidden, isHiddenByAll(duplicate) ? 'warning' : 'error');
  const opened = uses.filter(({ user }) => user.dlopen);
  const culprits = opened.length > 0 ? opened : uses;
  return hasDisagreement(duplicate)
    ? blame('scope', culprits, 'warning')
    : blame('separate-plugins', culprits, 'note');
}

/** `subject` is the split variable itself, also where `split` is about its guard. */
function byCode(split: Split, subject: DuplicateVariable): Split | null {
  const access = accessTo(subject);
  if (access === 'read' && startAlike(subject)) return null;
  // Only a guard makes sure that every copy is initialised.
  const isInitialised = hasGuard(subject);
  if (access === 'initialised' && isInitialised)
    return { ...split, reason: 'private', severity: 'note' };
  const mayBeConstant = split.reason === 'hidden' && access !== 'written' && isInitialised;
  return { ...split, access, severity: mayBeConstant ? 'warning' : split.severity };
}

/** Where dlopen flags cause a split, the files that were opened are parties to it. */
function partiesOf({ reason, duplicate: { uses } }: Split): LoadedObject[] {
  const holders = uses.flatMap(({ user, owner }) => [user, owner]);
  const roots = reason === 'scope' ? holders.flatMap(({ dlopen }) => dlopen?.root ?? []) : [];
  return distinct([...holders, ...roots]);
}

/**
 * A published library that hides its copy was made to work with callers that have one of their own,
 * as PyTorch is with the statics of pybind11. That holds for one file of the user's that links it.
 */
function publishersChoice({ process }: RuleInput, { duplicate }: Split): string | null {
  if (!isHiddenByAll(duplicate)) return null;
  const users = usersOf(duplicate.uses);
  const [own, second] = users.filter(({ path }) => !isPublished(process.machine, path));
  const linksAll = own && !second && users.every((user) => dependencyTree(own).has(user));
  return linksAll ? 'the library was published with its copy hidden from its callers' : null;
}

/** Splits are grouped by library where its link option causes them, and otherwise by reason alone. */
function groupOf({ reason, culprits, duplicate, excuse, harmless }: Split): string {
  const blamesItsLibrary =
    ['linker', 'hidden', 'load-order'].includes(reason) && !isHiddenByAll(duplicate);
  const blamed = blamesItsLibrary ? culprits.map(({ number }) => number) : [];
  return [reason, excuse, harmless, ...blamed].join();
}

/** The split variables of a process, in one group for each reason. */
export function splitsByReason(input: RuleInput): Split[][] {
  const all = duplicatesOf(input.process).flatMap((duplicate) => splitOf(duplicate) ?? []);
  const byName = new Map(all.map(({ name, duplicate }) => [name, duplicate]));
  const excuses = new Map<string, string | null>();
  const splits = all.flatMap((split): Split | Split[] => {
    if (split.severity === 'note') return split;
    const harmless = split.reason === 'scope' && harmlessInOpenMpi(input.process, split.duplicate);
    if (harmless) return { ...split, severity: 'note', harmless };
    const parties = partiesOf(split);
    const key = parties.map(({ number }) => number).join();
    const excuse =
      cached(excuses, key, () => excuseFor(input, parties)) ?? publishersChoice(input, split);
    if (excuse) return { ...split, excuse };
    return byCode(split, byName.get(guardedBy(split.name)) ?? split.duplicate) ?? [];
  });
  return [...groupBy(splits, groupOf).values()];
}
