// Finds the files of an install that ld.so may load, tells what kind each is, and lists the ones
// that are damaged and the places that could not be seen.
import { basename, dirname } from 'node:path';
import { cached, distinct } from '../../base/collections.ts';
import { InputError, UnseenError, sightOf } from '../../base/errors.ts';
import { listed } from '../../base/text.ts';
import { incompleteness, unseenAt, type Unseen } from '../../base/unseen.ts';
import { TEST_DATA } from '../../facts/folders.ts';
import { isElsewhere } from '../../machine/linked-parts.ts';
import { isWithin, type Machine } from '../../machine/machine.ts';
import { unseenFile, type Skipped } from '../../machine/walk.ts';
import type { Member } from '../../model/install.ts';
import { isChangedSinceInstall } from '../origin-records.ts';
import { candidatesUnder } from './candidates.ts';
import { importablesOf, type Importable } from './editables.ts';
import { classify, type Damage } from './file-kinds.ts';
import { FactReader, ownEntry } from './folders.ts';
import { foreignAmong } from './foreign.ts';
import { lostConfigOf, lostPythonOf, type LostPython } from './lost-python.ts';
import type { InstallModules } from './module-trees.ts';
import { movedVenvOf, type MovedVenv } from './moved-venv.ts';
import { damageOfNonFile } from './non-files.ts';
import { prefixOf } from './prefixes.ts';
import { siteFolderOf } from './python.ts';
import { noteLinkedFile } from './records.ts';

export const NOTHING_THERE = 'no program, library, plug-in or Python extension is there';

export interface Scope {
  machine: Machine;
  /** The real paths of the files and folders that were given. */
  paths: string[];
  /** Set for a job's step: the real path of the Python that imports them, in the job's own environment. */
  python?: string;
  /** Set where a module command may be asked, or a tree of modulefiles was given. */
  installModules?: InstallModules;
}

export interface Survey extends Scope {
  members: Member[];
  /** The paths of all files and symlinks that may be loaded, by their names. */
  files: Map<string, string[]>;
  /** The site-packages folders and conda prefixes that hold the paths, or lie below them. */
  sites: string[];
  condaPrefixes: string[];
  damaged: Damage[];
  lostPythons: LostPython[];
  movedVenvs: MovedVenv[];
  /** What was left out because nothing loads it. */
  skipped: Skipped[];
  /** Files and folders that may be loaded, and could not be read. */
  unseen: Unseen[];
}

class Surveyor {
  readonly members = new Map<string, Member | null>();
  readonly files = new Map<string, string[]>();
  readonly damaged = new Map<string, Damage>();
  readonly skipped: Skipped[] = [];
  readonly unseen: Unseen[] = [];
  readonly #scope: Scope;

  constructor(scope: Scope) {
    this.#scope = scope;
  }

  add({ foundAt, importedAs }: Importable): void {
    const { machine, paths } = this.#scope;
    const found = machine.locate(foundAt);
    const { path } = found;
    const isLinkedIn = path !== foundAt && basename(path) === basename(foundAt);
    if (isLinkedIn && isElsewhere(machine, paths, path)) noteLinkedFile(machine, path, foundAt);
    const hidden = unseenFile(foundAt, found);
    if (hidden) return void this.unseen.push(hidden.unseen);
    if (['file', 'absent', 'loop'].includes(found.kind))
      cached(this.files, basename(foundAt), (): string[] => []).push(foundAt);
    if (found.kind !== 'file') return this.addDamage(damageOfNonFile(machine, foundAt, found));
    // Hard links in two folders have different $ORIGINs, and so are different files to ld.so.
    const key = `${found.identity} ${dirname(path)}`;
    // Prefer the file's real name to that of a symlink to it.
    const known = this.members.get(key);
    if (known?.importedAs || (known !== undefined && known?.path !== foundAt)) return;
    const sight = sightOf(() => classify(machine.open(path), foundAt));
    if (sight.state === 'unseen') this.unseen.push(sight.unseen);
    const kind = sight.state === 'present' ? sight.value : null;
    if (typeof kind !== 'string') return this.addDamage(kind);
    if (!importedAs) this.members.set(key, { kind, path, foundAt });
    else if (kind === 'extension') this.members.set(key, { kind, path, foundAt, importedAs });
  }

  addDamage(damage: Damage | null): void {
    if (!damage) return;
    const { path, foundAt, reason } = damage;
    const top = this.#scope.paths.find((each) => isWithin(each, foundAt)) ?? dirname(foundAt);
    const isAmongTests = TEST_DATA.test(foundAt.slice(top.length));
    if (isAmongTests && !isChangedSinceInstall(this.#scope.machine, foundAt)) {
      this.skipped.push({ path: foundAt, reason: `taken for test data; ${reason}` });
    } else if (!this.damaged.has(path) || path === foundAt) this.damaged.set(path, damage);
  }
}

/** For a name that its folder has just listed. A dangling symlink is still there itself. */
function hasVanished(machine: Machine, foundAt: string): boolean {
  return machine.locate(foundAt).kind === 'absent' && ownEntry(machine, foundAt).kind === 'absent';
}

export function surveyInstall(scope: Scope): Survey {
  const { machine, paths } = scope;
  const found = candidatesUnder(machine, paths);
  const insides = paths.map((path) => `${path}/-`);
  const around = insides.flatMap((path) => prefixOf(machine, path) ?? []);
  const prefixes = (kind: string, below: string[]) =>
    distinct([
      ...around.filter((each) => each.kind === kind).map(({ folder }) => folder),
      ...below,
    ]);
  const sites = distinct([
    ...found.sites,
    ...insides.flatMap((path) => siteFolderOf(machine, path) ?? []),
  ]);
  const ofPythons = new FactReader(machine);
  const lostPythons = [
    ...prefixes('venv', found.venvs).flatMap((venv) => lostPythonOf(ofPythons, venv) ?? []),
    ...sites.flatMap((site) => lostConfigOf(machine, site) ?? []),
  ];
  const movedVenvs = found.venvs.flatMap((venv) => movedVenvOf(ofPythons, venv) ?? []);
  const isLostPython = (path: string) =>
    lostPythons.some(({ prefix }) => path.startsWith(`${prefix}/bin/python`));
  const importables = found.sites.map((site) => importablesOf(machine, site));

  const surveyor = new Surveyor(scope);
  for (const foundAt of found.files) {
    if (hasVanished(machine, foundAt)) surveyor.unseen.push(unseenAt('changed', foundAt));
    else surveyor.add({ foundAt });
  }
  for (const file of importables.flatMap(({ files }) => files)) surveyor.add(file);
  const members = [...surveyor.members.values()].filter((member) => member !== null);
  const unseenFiles = [...found.unseen, ...surveyor.unseen];
  for (const damage of foreignAmong(machine, members, unseenFiles)) surveyor.addDamage(damage);
  const readers = [found, surveyor, ofPythons, ...importables, scope.installModules];
  return {
    ...scope,
    members: members.filter(({ path }) => !surveyor.damaged.has(path)),
    files: new Map([...surveyor.files].map(([name, all]) => [name, distinct(all)])),
    sites,
    condaPrefixes: prefixes('conda', found.condaPrefixes),
    damaged: [...surveyor.damaged.values()].filter(({ foundAt }) => !isLostPython(foundAt)),
    lostPythons,
    movedVenvs,
    skipped: [...found.skipped, ...surveyor.skipped],
    unseen: incompleteness(readers.flatMap((each) => each?.unseen ?? [])).unseen,
  };
}

/** For an answer's `skipped`: what nothing loads, and what could not be seen. */
export function leftOutOf({ skipped, unseen }: Survey): Skipped[] {
  return [
    ...skipped,
    ...unseen.map((each) => ({ path: each.what, reason: each.reason, unseen: each })),
  ];
}

/** As `leftOutOf`, for an answer that needs the contents of every file, and has no findings. */
export function unreadIn(install: Survey): Skipped[] {
  const damaged = install.damaged
    .filter(({ kind, problem }) => kind !== 'archive' && problem !== 'dangling')
    .map(({ path, reason }) => ({
      path,
      reason,
      unseen: unseenAt('not-understood', path, reason, 'Replace it with a sound copy.'),
    }));
  return [...leftOutOf(install), ...damaged];
}

/** Finding nothing to check is an error, so that an empty build folder does not pass. */
export function nothingIn({ paths, damaged, unseen }: Survey, skipped: Skipped[]): InputError {
  const [first] = [...damaged, ...skipped];
  if (unseen[0]) return new UnseenError(unseen[0]);
  if (first) return new InputError(first.path, `${first.reason}; nothing else is there to check`);
  return new InputError(listed(paths), NOTHING_THERE);
}
