import { shadowedIn, type SymbolOutcome } from '../../analysis/symbol-outcomes.ts';
import { groupBy } from '../../base/collections.ts';
import { isLinkerMade } from '../../formats/elf/linker-made.ts';
import type { Process } from '../../model/process.ts';
import type { ContestedGroup } from '../data/process.ts';
import { numbersOf, selectOutcomes } from './lens-view.ts';
import { nameOf } from './library-view.ts';

const SAMPLE_SIZE = 5;
const KINDS: ContestedGroup['kind'][] = ['split', 'contested', 'harmless'];

/** C++ emits an inline function or a vtable wherever it is used, and any copy will do. */
function kindOf({
  name,
  state,
  hasStrongDefinition,
  isCopied,
}: SymbolOutcome): ContestedGroup['kind'] {
  if (state === 'split') return 'split';
  const isEmittedTwice = !hasStrongDefinition && name.startsWith('_Z');
  return isEmittedTwice || isCopied || isLinkerMade(name) ? 'harmless' : 'contested';
}

/** The names under a lens with several definers, by the id of the group that they fall in. */
export function contestedOutcomes(process: Process, lens: string): Map<string, SymbolOutcome[]> {
  const contested = selectOutcomes(process, lens).filter(({ definers }) => definers.length > 1);
  return groupBy(
    contested,
    (outcome) =>
      `${kindOf(outcome)}:${numbersOf(outcome.winners)}:${numbersOf(shadowedIn(outcome))}`,
  );
}

export function contestedGroups(process: Process, lens: string): ContestedGroup[] {
  const groups = [...contestedOutcomes(process, lens)].flatMap(([id, outcomes]) =>
    outcomes.slice(0, 1).map((first) => ({
      id,
      kind: kindOf(first),
      count: outcomes.length,
      sample: outcomes.slice(0, SAMPLE_SIZE).map(({ name }) => nameOf(name)),
      winners: numbersOf(first.winners),
      shadowed: numbersOf(shadowedIn(first)),
    })),
  );
  return groups.sort((a, b) => KINDS.indexOf(a.kind) - KINDS.indexOf(b.kind) || b.count - a.count);
}
