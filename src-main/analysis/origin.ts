// Who published a file, and whether some files were shipped together. A hazard among files that
// their publisher shipped and tested together is a note. In the user's own build, or between
// unrelated packages, it is not. The answers come from installers' records and from where a file
// lies, never from its name.
import { cached, groupBy, perObject } from '../base/collections.ts';
import { attempt } from '../base/errors.ts';
import type { Unseen } from '../base/unseen.ts';
import { isGlibcPart } from '../facts/glibc.ts';
import { isManylinuxLibrary } from '../facts/manylinux.ts';
import { PYTHON_MARK } from '../facts/symbol-names.ts';
import type { Machine } from '../machine/machine.ts';
import type { LoadedObject, Process } from '../model/process.ts';
import { loadedModule } from './install/easybuild.ts';
import { FactReader, foldersAbove } from './install/folders.ts';
import { prefixOf, spackDependencies, type Prefix } from './install/prefixes.ts';
import { siteFolderOf } from './install/python.ts';
import { IN_PROGRAM_FOLDER, SHARED_OBJECT_NAME } from './install/record-files.ts';
import {
  isListed,
  ownerOf,
  recordedPath,
  recordsAround,
  type InstalledPackage,
} from './install/records.ts';
import { dependencyTree, exportsAny, hashedNames, sonameOf } from './objects.ts';
import { declaredBy, recordedSize, unseenRequirements, wasBuiltLocally } from './origin-records.ts';
import { standingInSystem } from './origin-system.ts';
import { sdkAt } from './toolchains/sdk-paths.ts';

export type Origin =
  /** A published package of pip's or conda's, and the file is the one that was installed. */
  | { kind: 'package'; owner: InstalledPackage }
  /** Built from a recipe, by Spack or EasyBuild. */
  | { kind: 'recipe'; prefix: Prefix }
  /** A vendor's toolkit. */
  | { kind: 'sdk'; root: string }
  /** In the folders that belong to dpkg or rpm, and not seen to be a build of the user's. */
  | { kind: 'system' }
  /** Nothing says that anyone published it. */
  | { kind: 'own' };

/** What the installers of CUDA (old and new), ROCm and oneAPI leave at the top of a toolkit. */
const SDK_MARKS = [
  ['nvvm/libdevice'],
  ['version.json', 'targets'],
  ['.info/version'],
  ['env/vars.sh'],
];

function sdkRootOf(machine: Machine, path: string): string | undefined {
  const has = (mark: string) => ['file', 'directory'].includes(machine.locate(mark).kind);
  const isTop = (folder: string) =>
    SDK_MARKS.some((marks) => marks.every((mark) => has(`${folder}/${mark}`)));
  return sdkAt(path)?.root ?? foldersAbove(machine, path).find(isTop);
}

/** Two packages may list one file. It is then that of whichever was installed last. */
function candidateOwners(machine: Machine, path: string): InstalledPackage[] {
  const { packages } = recordsAround(machine, path);
  const first = ownerOf(machine, path);
  if (first) return [first, ...packages.filter((each) => isListed(each, path))];
  // A program outside bin, or a plug-in with another suffix, is only in the full lists.
  const isOfUsualKind = SHARED_OBJECT_NAME.test(path) || IN_PROGRAM_FOLDER.test(path);
  return isOfUsualKind ? [] : packages;
}

function publishedOwnerOf(machine: Machine, path: string): InstalledPackage | undefined {
  const recorded = recordedPath(machine, path);
  return candidateOwners(machine, recorded).find((owner) => {
    const size = recordedSize(machine, owner, recorded);
    if (size === undefined || wasBuiltLocally(machine, owner)) return false;
    const actual = size && attempt(() => machine.open(path).source.size);
    return typeof actual !== 'number' || actual === size;
  });
}

function findOrigin(machine: Machine, path: string): Origin {
  const owner = publishedOwnerOf(machine, path);
  if (owner) return { kind: 'package', owner };
  const prefix = prefixOf(machine, path);
  if (prefix?.kind === 'spack' || prefix?.kind === 'easybuild') return { kind: 'recipe', prefix };
  if (prefix) return { kind: 'own' };
  if (standingInSystem(machine, path)?.isPackaged) return { kind: 'system' };
  const root = sdkRootOf(machine, path);
  return root ? { kind: 'sdk', root } : { kind: 'own' };
}

const originsOn = perObject<Machine, Map<string, Origin>>(() => new Map());

/** `path` is a real path. */
export function originOf(machine: Machine, path: string): Origin {
  return cached(originsOn(machine), path, () => findOrigin(machine, path));
}

/** Whether someone else built the file, so that its user cannot be told to build it differently. */
export const isPublished = (machine: Machine, path: string) =>
  originOf(machine, path).kind !== 'own';

/** The records that could not be read, if with them these files might prove to be shipped together. */
export function unseenRecordsOf(machine: Machine, paths: string[]): Unseen[] {
  const unseen = paths.map((path) => {
    const origin = originOf(machine, path);
    const requirements = origin.kind === 'package' ? unseenRequirements(machine, origin.owner) : [];
    const ofSystem = origin.kind === 'own' ? (standingInSystem(machine, path)?.unseen ?? []) : [];
    return [...recordsAround(machine, path).unseen, ...requirements, ...ofSystem];
  });
  const isSurelyOwn = (path: string, at: number) =>
    !isPublished(machine, path) && !unseen[at]?.length;
  return paths.some(isSurelyOwn) ? [] : unseen.flat();
}

const closures = new WeakMap<InstalledPackage, Set<InstalledPackage>>();

/** The package, and all installed ones that it declares, directly or not. */
function closureOf(machine: Machine, top: InstalledPackage): Set<InstalledPackage> {
  return cached(closures, top, () => {
    const byName = groupBy(recordsAround(machine, top.record).packages, ({ name }) => name);
    const closure = new Set([top]);
    for (const owner of closure) {
      for (const name of declaredBy(machine, owner)) {
        for (const declared of byName.get(name) ?? []) closure.add(declared);
      }
    }
    return closure;
  });
}

const recipeClosures = new WeakMap<Prefix, string[]>();

function prefixesOf(machine: Machine, prefix: Prefix): string[] {
  return cached(recipeClosures, prefix, () =>
    prefix.kind === 'spack'
      ? [prefix.folder, ...spackDependencies(new FactReader(machine), prefix)]
      : loadedModule(machine, prefix.folder).prefixes,
  );
}

/**
 * Whether the second file belongs to the first one's package, or to a dependency of it. False for
 * the system's files, whose dependencies are not read: only a process shows which of them go together.
 */
export function declares(machine: Machine, path: string, otherPath: string): boolean {
  const [one, other] = [originOf(machine, path), originOf(machine, otherPath)];
  if (one.kind === 'package' && other.kind === 'package') {
    return closureOf(machine, one.owner).has(other.owner);
  }
  if (one.kind === 'recipe' && other.kind === 'recipe') {
    return prefixesOf(machine, one.prefix).includes(other.prefix.folder);
  }
  return one.kind === 'sdk' && other.kind === 'sdk' && one.root === other.root;
}

const PYTHON_ITSELF = hashedNames(PYTHON_MARK);

/** The program itself, or its libpython; undefined if it is no Python and holds none. */
export const pythonHolderOf = (program: LoadedObject) =>
  [...dependencyTree(program)].find(({ symbols }) => exportsAny(symbols, PYTHON_ITSELF));

/**
 * Python and all that it needs, if the program is a Python or holds one. Every extension is built
 * to run with these.
 */
const pythonParts = perObject((program: LoadedObject) => {
  const python = pythonHolderOf(program);
  return python ? dependencyTree(python) : new Set<LoadedObject>();
});

/** Whether the publisher of `top` meant it to run with this object. */
function expects({ machine, program }: Process, top: LoadedObject, object: LoadedObject): boolean {
  if (object === top || declares(machine, top.path, object.path)) return true;
  const { kind } = originOf(machine, top.path);
  const isInHost = top.dlopen !== null && dependencyTree(program).has(object);
  if (isInHost && pythonParts(program).has(object) && siteFolderOf(machine, top.path)) return true;
  if (originOf(machine, object.path).kind !== 'system') return false;
  if (kind === 'system') {
    const isHostSystems = isInHost && originOf(machine, program.path).kind === 'system';
    return isHostSystems || dependencyTree(top).has(object);
  }
  // Every package expects the system to supply these.
  return isGlibcPart(object.name) || isManylinuxLibrary(sonameOf(object), null);
}

/**
 * Whether one published file of the process was shipped to run with all of these. What the user
 * preloads never was.
 */
export function wereShippedTogether(process: Process, parties: LoadedObject[]): boolean {
  if (parties.some(({ role }) => role === 'preload')) return false;
  const isShippedWith = (top: LoadedObject) =>
    isPublished(process.machine, top.path) &&
    parties.every((party) => expects(process, top, party));
  return parties.some(isShippedWith) || process.objects.some(isShippedWith);
}
