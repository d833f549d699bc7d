import type { Severity } from '../../src-main/api/findings.ts';
import type {
  LensView,
  ObjectNumber,
  ObjectView,
  ProcessView,
  TraceView,
} from '../../src-main/api/process.ts';

/** All that decides a picture. */
export interface Scene {
  process: ProcessView;
  lens: LensView | null;
  trace: TraceView | null;
  toggledFolds: string[];
}

export type LensCount = LensView['counts'][number];

/** An object's part in a trace. One that only refers to the name is `refers`. */
export type TracePart = 'wins' | 'own-copy' | 'shadowed' | 'unresolved' | 'kernel' | 'refers';

/** What there is to report of each object. */
export interface Marks {
  counts: Map<ObjectNumber, LensCount>;
  /** The worst finding that blames it. */
  blamed: Map<ObjectNumber, Severity>;
  /** Every party to a finding. */
  involved: Set<ObjectNumber>;
  parts: Map<ObjectNumber, TracePart>;
}

function traceParts(trace: TraceView, byPath: Map<string, ObjectView>) {
  // Later entries replace earlier ones, so the most telling part is set last.
  const parts = new Map<ObjectNumber, TracePart>();
  const set = (objects: (ObjectNumber | null | undefined)[], part: TracePart) => {
    for (const object of objects) if (typeof object === 'number') parts.set(object, part);
  };
  const { groups, definitions, kernels } = trace;
  const lookups = groups.filter((group) => !group.selfBound);
  for (const group of lookups)
    set(group.referrers, group.winner === null ? 'unresolved' : 'refers');
  for (const holder of kernels) set([byPath.get(holder.path)?.number], 'kernel');
  for (const { object, wins } of definitions) set([object], wins ? 'wins' : 'shadowed');
  for (const group of groups) if (group.selfBound) set(group.referrers, 'own-copy');
  for (const group of lookups) set([group.winner], 'wins');
  return parts;
}

export function marksOf({ process, lens, trace }: Scene): Marks {
  const byPath = new Map(process.objects.map((object) => [object.path, object]));
  const blamed = new Map<ObjectNumber, Severity>();
  const involved = new Set<ObjectNumber>();
  for (const { objects, severity } of process.report.findings) {
    const parties = objects.flatMap((path) => byPath.get(path)?.number ?? []);
    for (const party of parties) involved.add(party);
    if (parties[0] !== undefined && !blamed.has(parties[0])) blamed.set(parties[0], severity);
  }
  // The empty lens matches every name, so its counts single out nothing.
  const hits = lens?.lens ? lens.counts.filter((count) => count.wins + count.shadowed > 0) : [];
  return {
    counts: new Map(hits.map((count) => [count.object, count])),
    blamed,
    involved,
    parts: trace ? traceParts(trace, byPath) : new Map(),
  };
}
