// A library that a fix supplies has needs of its own. This follows them until the process loads.
import { basename, dirname, relative } from 'node:path';
import { distinct, groupBy } from '../../base/collections.ts';
import { InputError, attempt } from '../../base/errors.ts';
import { listed } from '../../base/text.ts';
import { isDriverLibrary } from '../../facts/cuda.ts';
import type { Environment } from '../../model/environment.ts';
import type { Fix, Rebuild } from '../../model/fix.ts';
import { isRequired, type MissingLibrary, type Process } from '../../model/process.ts';
import { loadProcess } from '../../sources/ld-so/load-process.ts';
import type { RuleInput } from '../rule.ts';
import { objectionToFolder } from '../trial/guards.ts';
import { alternativesTo, foldersNear } from './alternatives.ts';
import { searchingFirst } from './changes.ts';
import { runPathFlag } from './wording.ts';

/** Each round loads the process once, and goes one need deeper. */
const MOST_ROUNDS = 8;

export interface Supply {
  /** To go first on the library path: the given ones, then those that their needs take. */
  folders: string[];
  environment: Environment;
  /** The process under that environment; null if it cannot be loaded. */
  loaded: Process | null;
}

const canBeSupplied = ({ name, role, state, dlopen }: MissingLibrary) =>
  state !== 'uncaptured' &&
  !['preload', 'interpreter'].includes(role) &&
  isRequired(dlopen) &&
  !name.includes('/') &&
  !isDriverLibrary(name);

/** The folders that hold what a process lacks. One that serves two libraries is taken for both. */
function foldersForMissing(input: RuleInput, leftOut: string[]): string[] {
  const { process } = input;
  const folders: string[] = [];
  for (const { name, neededBy } of process.missing.filter(canBeSupplied)) {
    if (leftOut.includes(name)) continue;
    const holders = alternativesTo(input, name, neededBy)
      .filter(({ path }) => basename(path) === name)
      .map(({ path }) => dirname(path));
    if (holders.some((folder) => folders.includes(folder))) continue;
    folders.push(...holders.filter((folder) => !objectionToFolder(process, folder)).slice(0, 1));
  }
  return folders;
}

/** Puts `first` on the library path, and after it what else is needed, but for `leftOut` names. */
export function supply(input: RuleInput, first: string[], leftOut: string[] = []): Supply {
  const { process } = input;
  // A run path often gives a folder as lib/../other.
  const tidy = (folder: string) =>
    folder.includes('/..') ? process.machine.locate(folder).path : folder;
  let folders = distinct(first.map(tidy));
  for (let round = 1; ; round++) {
    const environment = searchingFirst(process, ...folders);
    const loaded = attempt(() => loadProcess(process.machine, process.program.path, environment));
    if (loaded instanceof InputError) return { folders, environment, loaded: null };
    const more = distinct([
      ...folders,
      ...foldersForMissing({ ...input, process: loaded }, leftOut).map(tidy),
    ]);
    if (more.length === folders.length || round === MOST_ROUNDS)
      return { folders, environment, loaded };
    folders = more;
  }
}

/** A folder of the same install is named from `$ORIGIN`, so that the install can be moved. */
export function runPathEntry(file: string, folder: string): string {
  const isNear = foldersNear(file).some(
    (near, index) => near === folder || (index > 0 && near === dirname(folder)),
  );
  const way = relative(dirname(file), folder);
  // ld.so splits a run path at colons before it puts $ORIGIN in, so this also gets past one.
  if (!isNear && !folder.includes(':')) return folder;
  return way ? `$ORIGIN/${way}` : '$ORIGIN';
}

/** The same fix, made with run paths. A RUNPATH is not inherited, so each user needs its own. */
export function runPathFix({ folders, loaded }: Supply): Fix[] {
  if (!loaded) return [];
  const rebuilds = loaded.objects.flatMap((user): Rebuild[] => {
    const opened = loaded.dlopens.flatMap(({ request, root }) =>
      (request.caller ?? loaded.program.path) === user.path ? [root] : [],
    );
    const own = user.searchPath
      .filter(({ owner }) => owner)
      .map(({ directory }) => loaded.machine.locate(directory).path);
    const used = [...user.needs.map(({ object }) => object), ...opened]
      .flatMap((library) =>
        library?.place.rule === 'LD_LIBRARY_PATH' ? library.place.directory : [],
      )
      .filter((folder) => folders.includes(folder))
      .map((folder) => loaded.machine.locate(folder).path)
      .filter((folder) => !own.includes(folder));
    const runPathAdded = distinct(used).map((folder) => runPathEntry(user.path, folder));
    return runPathAdded.length > 0 ? [{ file: user.path, runPathAdded }] : [];
  });
  const alike = groupBy(rebuilds, ({ runPathAdded = [] }) => listed(runPathAdded));
  const clauses = [...alike].map(
    ([entries, same]) =>
      `${listed(same.map(({ file }) => basename(file)))} with ${entries} on the run path`,
  );
  const entries = distinct(rebuilds.flatMap(({ runPathAdded = [] }) => runPathAdded));
  const isInstall = entries.some((entry) => entry.startsWith('$ORIGIN/../lib'));
  const cmake = isInstall ? ' (in CMake, CMAKE_INSTALL_RPATH)' : '';
  return [
    {
      rebuilds,
      fix: `Link ${clauses.join(', and ')}${cmake}.`,
      commands: entries.map((entry) => runPathFlag(loaded, entry)),
    },
  ];
}
