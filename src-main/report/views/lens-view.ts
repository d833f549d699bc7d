import { outcomesOf, shadowedIn, type SymbolOutcome } from '../../analysis/symbol-outcomes.ts';
import { cached, perObject } from '../../base/collections.ts';
import { nameMatcher } from '../../formats/names/pattern.ts';
import type { Page } from '../../model/page.ts';
import type { LoadedObject, Process } from '../../model/process.ts';
import type { LensView, SymbolRow } from '../data/process.ts';
import { nameOf } from './library-view.ts';

const LENSES_KEPT = 16;

const NAMED_LENSES = new Map<string, (outcome: SymbolOutcome) => boolean>([
  ['', () => true],
  ['weak', ({ binding }) => binding !== 'global'],
  ['unique', ({ binding }) => binding === 'unique'],
  ['contested', ({ definers }) => definers.length > 1],
  ['unresolved', ({ state }) => state === 'unresolved'],
]);

const URGENCY = { split: 0, unresolved: 1, bound: 4, unreferenced: 5, optional: 5 };
const CONTESTED_URGENCY = { ...URGENCY, bound: 2, unreferenced: 3 };

function urgencyOf({ state, definers }: SymbolOutcome): number {
  return (definers.length > 1 ? CONTESTED_URGENCY : URGENCY)[state];
}

function matching(outcomes: SymbolOutcome[], pattern: string): SymbolOutcome[] {
  const matches = nameMatcher(pattern);
  return pattern === '' ? outcomes : outcomes.filter(({ name }) => matches(name));
}

const byUrgency = perObject((process: Process) =>
  outcomesOf(process).toSorted((a, b) => urgencyOf(a) - urgencyOf(b)),
);
const recentSelections = perObject<Process, Map<string, SymbolOutcome[]>>(() => new Map());

/** The names under a lens that match `pattern`: that very name first, then those in trouble. */
export function selectOutcomes(process: Process, lens: string, pattern = ''): SymbolOutcome[] {
  const recent = recentSelections(process);
  if (recent.size > LENSES_KEPT) recent.clear();
  return cached(recent, JSON.stringify([lens, pattern]), () => {
    if (pattern !== '') {
      const found = matching(selectOutcomes(process, lens), pattern);
      const isExact = ({ name }: SymbolOutcome) => name === pattern;
      return [...found.filter(isExact), ...found.filter((outcome) => !isExact(outcome))];
    }
    const named = NAMED_LENSES.get(lens);
    return named ? byUrgency(process).filter(named) : matching(byUrgency(process), lens);
  });
}

export const numbersOf = (objects: LoadedObject[]) =>
  objects.map(({ number }) => number).sort((a, b) => a - b);

export function lensView(process: Process, lens: string): LensView {
  const outcomes = selectOutcomes(process, lens);
  const counts = new Map<LoadedObject, LensView['counts'][number]>();
  for (const { definers, winners } of outcomes) {
    for (const object of definers) {
      const count = cached(counts, object, () => ({ object: object.number, wins: 0, shadowed: 0 }));
      count[winners.includes(object) ? 'wins' : 'shadowed']++;
    }
  }
  const inOrder = [...counts.values()].sort((a, b) => a.object - b.object);
  return { lens, symbolCount: outcomes.length, counts: inOrder };
}

export function pageOf<T, Row>(
  items: T[],
  { offset, limit }: { offset: number; limit: number },
  rowOf: (item: T) => Row,
): Page<Row> {
  return { rows: items.slice(offset, offset + limit).map(rowOf), total: items.length, exact: true };
}

export function symbolRow(outcome: SymbolOutcome): SymbolRow {
  const { name, type, binding, state, winners, referrers } = outcome;
  return {
    ...nameOf(name),
    type,
    binding,
    state,
    winners: numbersOf(winners),
    shadowed: numbersOf(shadowedIn(outcome)),
    referrers: referrers.length,
  };
}
