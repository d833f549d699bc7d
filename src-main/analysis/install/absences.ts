// Why a library is absent from an environment, as far as conda's and pip's records can tell.
import { basename, dirname, normalize } from 'node:path';
import { perObject } from '../../base/collections.ts';
import type { Unseen } from '../../base/unseen.ts';
import { libraryStem } from '../../facts/library-names.ts';
import { isWithin, type Machine } from '../../machine/machine.ts';
import type { LoadedObject, MissingLibrary } from '../../model/process.ts';
import type { Damage } from './file-kinds.ts';
import { isAbsent, ownEntry } from './folders.ts';
import { unseenPrefixMarks } from './prefixes.ts';
import { isLoadedByName } from './record-files.ts';
import {
  condaRecords,
  isListed,
  ownerOf,
  pipRecords,
  recordsAround,
  type InstalledPackage,
  type Records,
} from './records.ts';
import type { Survey } from './survey.ts';
import { linkTarget } from './venvs.ts';

export type Absence =
  /** `owner` installed it, and `file` is gone: the library itself, or what its symlink leads to. */
  | { kind: 'lost'; owner: InstalledPackage; file: string; link?: string }
  /** `owner` depends on a package that is not installed. */
  | { kind: 'uninstalled'; owner: InstalledPackage; dependency: string }
  /** A package that `owner` depends on has the library under another version. */
  | { kind: 'other-version'; owner: InstalledPackage; file: string }
  /** No record lists it, and the rest of the package works without it, unless `unsettledBy`. */
  | { kind: 'optional'; user: string; unsettledBy: Unseen[] };

export type Request = Pick<MissingLibrary, 'name' | 'neededBy' | 'role' | 'state'>;

/** The search for a loaded library, as if it had failed. Null for one that nothing needs. */
export function asMissed({ name, loadedBy: neededBy }: LoadedObject): Request | null {
  return neededBy && { name, neededBy, role: 'needed', state: 'missing' };
}

type Loss = Extract<Absence, { kind: 'lost' }>;

function lostAs(machine: Machine, recorded: string, lister: InstalledPackage): Loss {
  const target = linkTarget(machine, recorded);
  const file = basename(target) === basename(recorded) ? recorded : target;
  return {
    kind: 'lost',
    owner: file === recorded ? lister : (ownerOf(machine, file) ?? lister),
    file,
    ...(file !== recorded && { link: recorded }),
  };
}

function recordsOf({ machine, sites, condaPrefixes }: Survey): Records[] {
  return [
    ...condaPrefixes.map((prefix) => condaRecords(machine, prefix)),
    ...sites.map((site) => pipRecords(machine, site)),
  ];
}

/** Records of the install that could not be read, and may list a file that is gone. */
export function unseenRecords(install: Survey): Unseen[] {
  const { machine, paths } = install;
  return [
    ...paths.flatMap((path) => unseenPrefixMarks(machine, path)),
    ...recordsOf(install).flatMap(({ unseen }) => unseen),
  ];
}

function isGone(machine: Machine, file: string): boolean {
  if (!isAbsent(machine, file)) return false;
  const folder = machine.see(dirname(file), 'directory');
  if (folder.state !== 'present' || isLoadedByName(file)) return true;
  return ownEntry(machine, file).kind !== 'link';
}

/**
 * `pip install --target --upgrade` replaces a package's files, and leaves its earlier record. Then the
 * other record is whole, and this one lists no library of its own that is still there.
 */
function isSuperseded(machine: Machine, owner: InstalledPackage, all: InstalledPackage[]): boolean {
  const isLost = (file: string) => isAbsent(machine, file);
  return all.some(
    (other) =>
      other.name === owner.name &&
      other.home === owner.home &&
      other !== owner &&
      other.libraries.length > 0 &&
      !other.libraries.some(isLost) &&
      owner.libraries.every((file) => isListed(other, file) || isLost(file)),
  );
}

/** The recorded libraries, extensions and programs that are gone. */
export const lostFiles = perObject((install: Survey): Loss[] => {
  const { machine, paths } = install;
  const all = recordsOf(install).flatMap(({ packages }) => packages);
  const losses = all.flatMap((owner) => {
    const gone = [...owner.libraries, ...owner.programs].filter(
      (file) => paths.some((path) => isWithin(path, file)) && isGone(machine, file),
    );
    const hasLostLibrary = gone.some((file) => owner.libraries.includes(file));
    if (hasLostLibrary && isSuperseded(machine, owner, all)) return [];
    return gone.map((file) => lostAs(machine, file, owner));
  });
  return [...new Map(losses.map((loss) => [loss.file, loss])).values()];
});

export const hasBrokenFiles = (install: Survey) =>
  install.damaged.length > 0 || lostFiles(install).length > 0;

/** The damaged file of an install that a search passed over, or would have been given in the end. */
export function damageBehindSearch(
  { machine, damaged, files }: Survey,
  { name, tried }: Pick<MissingLibrary, 'tried'> & { name?: string },
): Damage | undefined {
  if (damaged.length === 0) return undefined;
  const paths = [...tried.map(({ path }) => path), ...(files.get(name ?? '') ?? [])];
  const targets = paths.map((path) => linkTarget(machine, path));
  return damaged.find(({ path }) => targets.includes(path));
}

/** Null if the records say nothing of it. */
export function recordedAbsence(machine: Machine, missing: Request): Absence | null {
  const { name, neededBy, role, state } = missing;
  if (role !== 'needed' || state !== 'missing') return null;
  // A run path gives `bin/../lib`, under which the same records would count as another package's.
  const plain = normalize(neededBy.foundAt);
  const foundAt = machine.locate(plain).path === neededBy.path ? plain : neededBy.foundAt;
  const { packages, unseen } = recordsAround(machine, foundAt);
  for (const each of packages) {
    const recorded = each.libraries.find(
      (path) => basename(path) === basename(name) && isAbsent(machine, path),
    );
    if (recorded) return lostAs(machine, recorded, each);
  }
  // A package has the library, which is only off the search path.
  if (packages.some(({ libraries }) => libraries.some((path) => basename(path) === name)))
    return null;
  const owner = ownerOf(machine, neededBy.path) ?? ownerOf(machine, foundAt);
  if (!owner) return null;
  const stem = libraryStem(name);
  const unmet = owner.depends.filter((wanted) => packages.every((each) => each.name !== wanted));
  const word = stem.replace(/^lib/, '').toLowerCase();
  // Either name may be the longer: libonig is of oniguruma, and libfftw3f of fftw.
  const holds = (whole: string, part: string) => part.length > 2 && whole.includes(part);
  const dependency = unmet.find(
    (wanted) => holds(wanted, word) || holds(word, wanted.replace(/^lib/, '')),
  );
  // A record that cannot be read may be that package's own.
  if (dependency && unseen.length === 0) return { kind: 'uninstalled', owner, dependency };
  // Only for conda: a wheel may hold a build for each CUDA or FFmpeg version, and pick one at import.
  const file = packages
    .filter((each) => owner.installer === 'conda' && owner.depends.includes(each.name))
    .flatMap(({ libraries }) => libraries)
    .find((path) => libraryStem(path) === stem && /\.so\.\d/.test(path) && basename(path) !== name);
  return file && /\.so\.\d/.test(name) ? { kind: 'other-version', owner, file } : null;
}
