import type { Database } from 'better-sqlite3';
import { cached, distinct, perObject } from '../../base/collections.ts';
import { isLinkerMade } from '../../facts/linker-names.ts';
import { cluesOf } from '../../formats/names/clues.ts';
import { nameMatcher } from '../../formats/names/pattern.ts';
import { readableName } from '../../formats/names/readable.ts';
import type { SharedNames } from '../../model/index-rows.ts';
import { chunksWith, meets } from './entries.ts';
import type { Roots } from './scope.ts';

const MOST_NAMES = 1_000_000;
const SAMPLE_SIZE = 20;

/** A set of libraries, stored as a linked list. Names with the same definers share one node. */
interface Definers {
  path: string;
  earlier: Definers | null;
  later: Map<string, Definers>;
}

const joined = (earlier: Definers, path: string): Definers =>
  earlier.path === path
    ? earlier
    : cached(earlier.later, path, () => ({ path, earlier, later: new Map() }));

function pathsOf(definers: Definers): string[] {
  const paths: string[] = [];
  for (let link = definers; link.earlier; link = link.earlier) paths.push(link.path);
  return distinct(paths).sort();
}

function definersByName(db: Database, pattern: string, roots: Roots) {
  const nobody: Definers = { path: '', earlier: null, later: new Map() };
  const byName = new Map<string, Definers>();
  const clues = cluesOf(pattern);
  const matches = nameMatcher(pattern);
  for (const chunk of chunksWith(db, { clues, roots, source: 'dynsym', defined: true })) {
    if (chunk.kind !== 'library') continue;
    for (const [index, name] of chunk.names.entries()) {
      if (!meets(clues, name) || chunk.isLocal(index) || isLinkerMade(name)) continue;
      if (chunk.originOf(index).version === name) continue;
      const known = byName.get(name);
      if (known || (byName.size < MOST_NAMES && matches(name))) {
        byName.set(name, joined(known ?? nobody, chunk.path));
      }
    }
  }
  return byName;
}

/** Every name of one group. */
export function namesSharedBy(
  db: Database,
  pattern: string,
  definers: string[],
  roots: Roots,
): string[] {
  const wanted = JSON.stringify(definers.toSorted());
  const isWanted = perObject((chain: Definers) => JSON.stringify(pathsOf(chain)) === wanted);
  const names = [...definersByName(db, pattern, roots)].filter(([, chain]) => isWanted(chain));
  return names.map(([name]) => name);
}

/** Largest group first. `exact` is false if there were too many names to follow them all. */
export function sharedNames(
  db: Database,
  pattern: string,
  roots: Roots,
): { groups: SharedNames[]; exact: boolean } {
  const byName = definersByName(db, pattern, roots);
  const paths = new Map<Definers, string[]>();
  const groups = new Map<Definers, SharedNames>();
  for (const [name, chain] of byName) {
    const definers = cached(paths, chain, () => pathsOf(chain));
    if (definers.length < 2) continue;
    const group = cached(groups, chain, () => ({ definers, count: 0, sample: [] }));
    if (group.count++ < SAMPLE_SIZE) group.sample.push({ name, readable: readableName(name) });
  }
  const largestFirst = [...groups.values()].sort((a, b) => b.count - a.count);
  return { groups: largestFirst, exact: byName.size < MOST_NAMES };
}
