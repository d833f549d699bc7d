// Why the users of one definition end up apart, and how much that matters.
import { liveObjects } from '../../analysis/objects.ts';
import {
  callsOwnFunction,
  holdouts,
  isSplit,
  standsFirst,
  type Duplicate,
  type Use,
} from '../../analysis/variables/copies.ts';
import { variablesOf } from '../../analysis/variables/variables.ts';
import { distinct } from '../../base/collections.ts';
import { STB, STT } from '../../formats/elf/constants.ts';
import type { Severity } from '../../model/finding.ts';
import type { LoadedObject, Process } from '../../model/process.ts';

/** `luck`: nothing is split yet, because the self-bound copy is the one that everyone finds. */
export type Cause = 'linker' | 'hidden' | 'scope' | 'luck';

export interface Split {
  duplicate: Duplicate;
  cause: Cause;
  culprits: LoadedObject[];
  severity: Severity;
}

export const usersOf = (uses: Use[]) => distinct(uses.map(({ user }) => user));

/** A constant that is computed at first use is writable too, and is told by its guard alone. */
function mayBeConstant({ name, copies }: Duplicate): boolean {
  const guard = `_ZGV${name.slice(2)}`;
  const hasGuard = ({ binary }: LoadedObject) => variablesOf(binary.elf).has(guard);
  return name.startsWith('_ZGV') || [...copies.keys()].some(hasGuard);
}

function luckyUses({ uses, copies, isMergeable }: Duplicate): Use[] {
  const hasRival = uses.some(({ user, owner }) => user !== owner && copies.has(user));
  if (!isMergeable || !hasRival) return [];
  return uses.filter(({ route, user }) => route === 'self-bound' && user.role !== 'program');
}

export function splitOf(duplicate: Duplicate): Split | null {
  const { uses, isMergeable } = duplicate;
  const blame = (cause: Cause, culprits: Use[], severity: Severity) =>
    culprits.length > 0 ? { duplicate, cause, culprits: usersOf(culprits), severity } : null;
  if (!isSplit(duplicate)) return blame('luck', luckyUses(duplicate), 'note');

  // Two libraries may mean different things by one plain name, and bind it on purpose.
  const isMeantAsOne = isMergeable || uses.some(({ owner }) => standsFirst(owner));
  // Hiding is usually deliberate, so it is an error only where the others plainly share state.
  const hidden = uses.filter(({ route }) => route === 'hidden');
  const isSharedState = hidden.length < uses.length && !mayBeConstant(duplicate);
  const opened = uses.filter(({ user }) => user.dlopen);
  return (
    blame('linker', holdouts(duplicate), isMeantAsOne ? 'error' : 'warning') ??
    blame('hidden', hidden, isSharedState ? 'error' : 'warning') ??
    blame('scope', opened.length > 0 ? opened : uses, 'warning')
  );
}

export interface IgnoredOverride {
  library: LoadedObject;
  overrider: LoadedObject;
  symbols: string[];
}

function strongFunctions({ symbols }: LoadedObject): string[] {
  return [...(symbols?.table ?? [])]
    .filter(({ defined, type, binding }) => defined && type === STT.FUNC && binding === STB.GLOBAL)
    .map(({ name }) => name);
}

/** Functions that the program or a preload replaces, and a -Bsymbolic library goes on calling. */
export function ignoredOverrides(process: Process): IgnoredOverride[] {
  const objects = liveObjects(process);
  const libraries = objects.filter(
    ({ binary, dlopen }) => binary.elf.dynamic?.isSymbolic && !dlopen?.request.deepbind,
  );
  if (libraries.length === 0) return [];
  return objects.filter(standsFirst).flatMap((overrider) => {
    const functions = strongFunctions(overrider);
    return libraries
      .filter(({ number }) => number > overrider.number)
      .map((library) => {
        const symbols = functions.filter((name) => callsOwnFunction(library, name));
        return { library, overrider, symbols };
      })
      .filter(({ symbols }) => symbols.length > 0);
  });
}
