// Sorts the libraries into the boxes of the picture.
import { max } from 'd3';
import { distinct, groupBy } from '../../../base/collections.ts';
import { counted } from '../../../base/text.ts';
import { EXTENSION_SUFFIX, libraryStem } from '../../../facts/library-names.ts';
import type { MissingView, ObjectView, ProcessView } from '../../data/process.ts';
import { isOnFloor } from './weights.ts';

export interface Group {
  /** Made of a name or a path, so that it survives a change of order. */
  id: string;
  /** `library`: one file, in a box of its own. `others`: several quiet origins together. */
  kind: 'origin' | 'library' | 'others' | 'missing' | 'floor';
  title: string;
  detail: string;
  /** What is left of `detail` in a box with little room. */
  briefDetail?: string;
  /** A title that repeats no library's name, for a box that names some of them below it. */
  summary?: string;
  members: ObjectView[];
  missing: MissingView[];
}

/** With so few libraries or origins, boxes by origin would hide all the edges. */
const FEW_LIBRARIES = 8;
const FEW_ORIGINS = 2;
/** This many packages whose names start alike, such as nvidia-cublas, share a box. */
const SMALLEST_FAMILY = 4;
const LONGEST_LIST = 24;
const MOST_LISTED = 4;
/** A quiet library that brings this many others with it has a box apart from the rest. */
const LARGE_BRANCH = 8;

/** `libhdf5` for libhdf5-1a2b3c4d.so.310, and `_C` for _C.cpython-312-x86_64-linux-gnu.so. */
export const shortName = (name: string) =>
  libraryStem(name.replace(EXTENSION_SUFFIX, '.so')) || name;

const words = (...parts: string[]) => parts.filter(Boolean).join(' · ');

function group(kind: Group['kind'], id: string, members: ObjectView[], title = '', detail = '') {
  return { kind, id, title, detail, members, missing: [] } satisfies Group;
}

function libraryGroup(object: ObjectView): Group {
  const { name, version, source } = object.origin;
  const origin = source.startsWith('/') && !version ? `in ${name}/` : `${name} ${version}`.trim();
  return group('library', object.path, [object], shortName(object.name), origin);
}

function familyOf({ origin }: ObjectView): string {
  const [first, second] = origin.name.split('-');
  return origin.kind === 'package' && second ? `${first}-*` : origin.id;
}

function originGroups(members: ObjectView[], splitsSystem: boolean): Group[] {
  return [...groupBy(members, ({ origin }) => origin.id)].flatMap(([id, files]) => {
    const origin = files[0]?.origin;
    if (!origin || (origin.kind === 'system' && splitsSystem)) return files.map(libraryGroup);
    const source = origin.source.startsWith('/') ? '' : origin.source;
    const detail = words(origin.version, source);
    return { ...group('origin', id, files, origin.name, detail), briefDetail: origin.version };
  });
}

/** A box for each origin, before any are merged for lack of room. */
export function unitsOf({ objects }: ProcessView): Group[] {
  const libraries = objects.filter((object) => !isOnFloor(object));
  const origins = (some: ObjectView[]) => distinct(some.map(({ origin }) => origin.id)).length;
  if (libraries.length <= FEW_LIBRARIES || origins(libraries) <= FEW_ORIGINS) {
    return libraries.map(libraryGroup);
  }
  // The system's packages are not known. Where it is most of the picture, each file stands alone.
  const systems = libraries.filter(({ origin }) => origin.kind === 'system');
  const splitsSystem = systems.length > libraries.length / 2;
  return [...groupBy(libraries, familyOf)].flatMap(([family, members]) => {
    const packages = origins(members);
    if (packages < SMALLEST_FAMILY) return originGroups(members, splitsSystem);
    const detail = counted(packages, `${members[0]?.origin.source} package`);
    return group('origin', family, members, family, detail);
  });
}

const weightOf = ({ members }: Group, weights: number[]) =>
  (max(members, ({ number }) => weights[number]) ?? 0) + 2 * Math.log2(members.length);

/** "curl, krb5" and "+6": as many of the names as are short enough. */
function othersGroup(id: string, units: Group[], summary: string): Group {
  const titles = units.map(({ title }) => title);
  const fitting = titles
    .slice(0, MOST_LISTED)
    .filter((_, at) => at === 0 || titles.slice(0, at + 1).join(', ').length <= LONGEST_LIST);
  const rest = titles.length - fitting.length;
  const members = units.flatMap(({ members }) => members).sort((a, b) => a.number - b.number);
  const merged = group('others', id, members, fitting.join(', '), rest ? `+${rest}` : '');
  return units.every(({ kind }) => kind === 'library') ? { ...merged, summary } : merged;
}

/** Keeps the heaviest units. The others merge, by the nearest kept unit that loaded them. */
export function mergedGroups(
  units: Group[],
  { objects }: ProcessView,
  weights: number[],
  most: number,
): Group[] {
  const heaviestFirst = units.toSorted((a, b) => weightOf(b, weights) - weightOf(a, weights));
  const kept = heaviestFirst.slice(0, most);
  const keptAt = new Map(kept.flatMap((unit) => unit.members.map(({ number }) => [number, unit])));
  const quiet = heaviestFirst.slice(most);
  const quietAt = new Map(
    quiet.flatMap((unit) => unit.members.map(({ number }) => [number, unit])),
  );
  /** The nearest kept unit above it, and the first quiet one on the way down from that. */
  const pathTo = (unit: Group) => {
    let [at, branch] = [unit.members[0], unit];
    for (; at && !keptAt.has(at.number); at = objects[at.parent ?? -1])
      branch = quietAt.get(at.number) ?? branch;
    return { anchor: keptAt.get(at?.number ?? 0), branch };
  };
  const branches = groupBy(quiet, (unit) => pathTo(unit).branch);
  const topOf = (unit: Group) => {
    const { anchor, branch } = pathTo(unit);
    return (branches.get(branch)?.length ?? 0) > LARGE_BRANCH ? branch : anchor;
  };
  const merged = [...groupBy(quiet, topOf)].flatMap(([top, units]) => {
    if (!top || units.length === 1) return units;
    const others = units.filter((unit) => unit !== top);
    return others.length < units.length
      ? othersGroup(`under ${top.id}`, [top, ...others], `through ${top.title}`)
      : othersGroup(`under ${top.id}`, units, `more for ${top.title}`);
  });
  const first = ({ members }: Group) => members[0]?.number ?? 0;
  return [...kept, ...merged].sort((a, b) => first(a) - first(b));
}

const MISSING_TITLES: Record<MissingView['state'], string> = {
  missing: 'not found',
  unusable: 'not loadable',
  uncaptured: 'could not be seen',
};

export function missingGroups({ missing }: ProcessView): Group[] {
  return [...groupBy(missing, ({ state }) => state)].map(([state, missing]) => ({
    ...group('missing', state, [], MISSING_TITLES[state]),
    missing,
  }));
}

export function floorGroup({ objects }: ProcessView): Group {
  return group('floor', 'floor', objects.filter(isOnFloor), 'C and language runtimes');
}
