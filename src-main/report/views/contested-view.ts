import type { SymbolOutcome } from '../../analysis/symbol-outcomes.ts';
import { groupBy } from '../../base/collections.ts';
import type { Process } from '../../model/process.ts';
import type { ContestedGroup } from '../data/process.ts';
import { isHarmless, numbersOf, selectOutcomes } from './lens-view.ts';
import { nameOf } from './library-view.ts';

const SAMPLE_SIZE = 5;
const KINDS: ContestedGroup['kind'][] = ['split', 'contested', 'harmless'];

function kindOf(outcome: SymbolOutcome): ContestedGroup['kind'] {
  if (outcome.state === 'split') return 'split';
  return isHarmless(outcome) ? 'harmless' : 'contested';
}

function columnsOf({ definers, winners, shadowed }: SymbolOutcome) {
  const apart = definers.filter((each) => !winners.includes(each) && !shadowed.includes(each));
  return { winners: numbersOf(winners), shadowed: numbersOf(shadowed), apart: numbersOf(apart) };
}

/** The names under a lens with several definers, by the id of the group that they fall in. */
export function contestedOutcomes(process: Process, lens: string): Map<string, SymbolOutcome[]> {
  const contested = selectOutcomes(process, lens).filter(({ definers }) => definers.length > 1);
  return groupBy(contested, (outcome) =>
    [kindOf(outcome), ...Object.values(columnsOf(outcome))].join(':'),
  );
}

export function contestedGroups(process: Process, lens: string): ContestedGroup[] {
  const groups = [...contestedOutcomes(process, lens)].flatMap(([id, outcomes]) =>
    outcomes.slice(0, 1).map((first) => ({
      id,
      kind: kindOf(first),
      count: outcomes.length,
      sample: outcomes.slice(0, SAMPLE_SIZE).map(({ name }) => nameOf(name)),
      ...columnsOf(first),
    })),
  );
  return groups.sort((a, b) => KINDS.indexOf(a.kind) - KINDS.indexOf(b.kind) || b.count - a.count);
}
