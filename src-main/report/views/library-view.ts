import { basename } from 'node:path';
import { namesIn } from '../../analysis/objects.ts';
import { distinct } from '../../base/collections.ts';
import { machineName } from '../../formats/elf/constants.ts';
import { WILDCARD, globMatcher } from '../../formats/names/glob.ts';
import { readableName } from '../../formats/names/readable.ts';
import type { Catalog } from '../../model/catalog.ts';
import type { LoadedObject, Process, SearchRule } from '../../model/process.ts';
import type { LibraryView, Name } from '../data/process.ts';
import { placesTried, whyThisPath } from '../text/search-text.ts';

const SYMBOLS_SHOWN_PER_USER = 50;
const SYSTEM_RULES: SearchRule[] = ['cache', 'default', 'interpreter'];

export const nameOf = (name: string): Name => ({ name, readable: readableName(name) });

/** Found by the ld.so cache or in a default folder. */
export const isSystem = ({ place }: LoadedObject) => SYSTEM_RULES.includes(place.rule);

export function namesTaken(user: LoadedObject, library: LoadedObject): string[] {
  return namesIn(user.bindings.reaching(library)).sort();
}

/** By substring or glob, whatever the case. A whole name, or one less its version, comes first. */
export function librariesMatching({ objects }: Process, pattern: string): LoadedObject[] {
  const wanted = pattern.toLowerCase();
  const fits = WILDCARD.test(wanted) ? globMatcher(wanted) : () => false;
  const rankOf = (object: LoadedObject) => {
    const name = object.name.toLowerCase();
    if (name === wanted) return 0;
    if (name.startsWith(`${wanted}.`)) return 1;
    return name.includes(wanted) || fits(name) ? 2 : Infinity;
  };
  return objects.filter((each) => rankOf(each) < Infinity).sort((a, b) => rankOf(a) - rankOf(b));
}

function usersOf(process: Process, library: LoadedObject): LibraryView['users'] {
  return process.objects.flatMap((user) => {
    const names = namesTaken(user, library);
    const needsIt = user.needs.some(({ object }) => object === library);
    if (user === library || (!needsIt && names.length === 0)) return [];
    const symbols = names.slice(0, SYMBOLS_SHOWN_PER_USER).map(nameOf);
    return { object: user.number, needsIt, symbolCount: names.length, symbols };
  });
}

/** Files of the same name in the index, and further along the search path. */
function otherCopies(process: Process, library: LoadedObject, catalog: Catalog): string[] {
  const names = distinct([library.name, basename(library.path)]);
  const places = library.loadedBy?.searchPath ?? [];
  const candidates = [
    ...places.map(({ directory }) => `${directory}/${library.name}`),
    ...names.flatMap((name) => catalog.filesNamed(name)),
  ];
  const files = candidates.map((path) => process.machine.locate(path));
  const others = files.filter(({ kind, path }) => kind === 'file' && path !== library.path);
  return distinct(others.map(({ path }) => path));
}

export function libraryView(
  process: Process,
  library: LoadedObject,
  catalog: Catalog,
): LibraryView {
  const { elf, source } = library.binary;
  return {
    number: library.number,
    path: library.path,
    foundAt: library.foundAt,
    soname: elf.dynamic?.soname ?? null,
    machine: machineName(elf.header),
    size: source.size,
    rpath: elf.dynamic?.rpath ?? null,
    runpath: elf.dynamic?.runpath ?? null,
    why: whyThisPath(library),
    tried: placesTried(library.tried),
    otherCopies: otherCopies(process, library, catalog),
    users: usersOf(process, library),
  };
}
