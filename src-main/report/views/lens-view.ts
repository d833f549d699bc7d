import { outcomesOf, type SymbolOutcome } from '../../analysis/symbol-outcomes.ts';
import { RecentMap, cached, groupBy, perObject } from '../../base/collections.ts';
import { isCxxName } from '../../facts/cxx.ts';
import { isLinkerMade } from '../../facts/linker-names.ts';
import { LANGUAGE_RUNTIME } from '../../facts/vendor-libraries.ts';
import { hashedName } from '../../formats/elf/hash.ts';
import { nameMatcher, nameRanker, splitVersion } from '../../formats/names/pattern.ts';
import type { CheckReport } from '../../model/finding.ts';
import type { Page } from '../../model/page.ts';
import type { LoadedObject, Process } from '../../model/process.ts';
import type { LensView, SymbolRow } from '../data/process.ts';
import { isSystem, nameOf } from './library-view.ts';

const LENSES_KEPT = 16;

const NAMED_LENSES = new Map<string, (outcome: SymbolOutcome) => boolean>([
  ['', () => true],
  ['weak', ({ binding }) => binding !== 'global'],
  ['unique', ({ binding }) => binding === 'unique'],
  ['contested', ({ definers }) => definers.length > 1],
  ['unresolved', ({ state }) => state === 'unresolved'],
]);

/** C++ emits an inline function or a vtable wherever it is used, and any copy will do. */
export function isHarmless(outcome: SymbolOutcome): boolean {
  const { name, hasStrongDefinition, isCopied, winners, shadowed } = outcome;
  const isEmittedTwice = !hasStrongDefinition && isCxxName(name);
  const isUnopposed = winners.length < 2 && shadowed.length === 0;
  return isEmittedTwice || isCopied || isUnopposed || isLinkerMade(name);
}

/** The program, and what it loads on purpose, count as the user's own code. */
const isOwn = ({ role }: LoadedObject) => ['program', 'preload', 'dlopen'].includes(role);

const isLanguageRuntime = perObject(({ name }: LoadedObject) => LANGUAGE_RUNTIME.test(name));

/**
 * Sort order: unresolved symbols, then those that involve the user's own code, then system internals.
 * Healthy programs have split variables too, so only a finding brings those to the top.
 */
function urgencyOf(outcome: SymbolOutcome): number {
  const { state, definers, referrers } = outcome;
  if (state === 'split') return 5;
  if (state === 'unresolved') return 1;
  const isContested = definers.length > 1 && !isHarmless(outcome);
  const isSystems = definers.every(isSystem) || outcome.winners.some(isLanguageRuntime);
  const touchesOwn = referrers.some(isOwn) || definers.some(isOwn);
  if (isContested && touchesOwn && !isSystems) return 2;
  if (isContested && !isSystems && state === 'bound') return 3;
  if (touchesOwn && state === 'bound') return isSystems ? 6 : 4;
  if (isContested && !isSystems) return 5;
  return (isSystems ? 9 : 7) + (state === 'bound' ? 0 : 1);
}

function matching(outcomes: SymbolOutcome[], pattern: string): SymbolOutcome[] {
  const { name, version } = splitVersion(pattern);
  const matches = nameMatcher(name);
  return outcomes.filter((each) => matches(each.name) && (!version || hasVersion(each, version)));
}

/** A stable sort that computes each item's rank only once. */
function ranked<T>(items: T[], rankOf: (item: T) => number): T[] {
  return [...groupBy(items, rankOf)].sort(([a], [b]) => a - b).flatMap(([, equals]) => equals);
}

function hasVersion({ name, definers, referrers }: SymbolOutcome, version: string): boolean {
  return [...definers, ...referrers].some(({ symbols }) =>
    symbols
      ?.named(hashedName(name))
      .some((at) => symbols.versions.of(at)?.name.startsWith(version)),
  );
}

const byUrgency = perObject((process: Process) => ranked(outcomesOf(process), urgencyOf));
const recentSelections = perObject<Process, Map<string, SymbolOutcome[]>>(
  () => new RecentMap(LENSES_KEPT),
);

/** The names under a lens that match `pattern`: that very name first, then those with a problem. */
export function selectOutcomes(process: Process, lens: string, pattern = ''): SymbolOutcome[] {
  return cached(recentSelections(process), JSON.stringify([lens, pattern]), () => {
    if (pattern !== '') {
      const found = matching(selectOutcomes(process, lens), pattern);
      const rankOf = nameRanker(pattern);
      return ranked(found, ({ name }) => rankOf(name));
    }
    const named = NAMED_LENSES.get(lens);
    return named ? byUrgency(process).filter(named) : matching(byUrgency(process), lens);
  });
}

const reordered = perObject((report: CheckReport) => {
  const faults = report.findings.filter(({ severity }) => severity !== 'note');
  const names = new Set(faults.flatMap(({ symbols }) => symbols));
  return perObject((outcomes: SymbolOutcome[]) =>
    names.size === 0 ? outcomes : ranked(outcomes, ({ name }) => (names.has(name) ? 0 : 1)),
  );
});

/** The names that an error or a warning is about come first. */
export const faultsFirst = (outcomes: SymbolOutcome[], report: CheckReport) =>
  reordered(report)(outcomes);

export const numbersOf = (objects: LoadedObject[]) =>
  objects.map(({ number }) => number).sort((a, b) => a - b);

export function lensView(process: Process, lens: string): LensView {
  const outcomes = selectOutcomes(process, lens);
  const counts = new Map<LoadedObject, LensView['counts'][number]>();
  const countOf = (object: LoadedObject) =>
    cached(counts, object, () => ({ object: object.number, wins: 0, shadowed: 0 }));
  for (const { winners, shadowed } of outcomes) {
    for (const object of winners) countOf(object).wins++;
    for (const object of shadowed) countOf(object).shadowed++;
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
  const { name, type, binding, state, winners, shadowed, referrers } = outcome;
  return {
    ...nameOf(name),
    type,
    binding,
    state,
    winners: numbersOf(winners),
    shadowed: numbersOf(shadowed),
    referrers: referrers.length,
  };
}
