// Libraries that a package needs, and that neither it, nor its dependencies, nor every Linux has.
import { normalisedName } from '../../analysis/install/record-files.ts';
import { runPathFolders, type PackagedFile } from '../../analysis/packages/contents.ts';
import { distinct, groupBy, lazy } from '../../base/collections.ts';
import { listed, shellWord } from '../../base/text.ts';
import { isGlibcPart } from '../../facts/glibc.ts';
import { LIBGL, isManylinuxLibrary } from '../../facts/manylinux.ts';
import { isMusllinuxLibrary } from '../../facts/musl.ts';
import {
  BACK_END_LIBRARY,
  NVIDIA_DRIVER_PART,
  SITE_LIBRARY,
  areLibrariesKnown,
  maySupply,
} from '../../facts/suppliers.ts';
import { productOf } from '../../facts/vendor-libraries.ts';
import type { PackageFile } from '../../machine/file-tree.ts';
import { draftAbout, namesOfFiles, pathInPackage, type OwnDraft } from './drafts.ts';
import type { TagPromise } from './tags.ts';

/** `optional`: nothing is known to load the file. `unsettled`: a dependency may hold the library. */
type Verdict = 'broken' | 'optional' | 'unsettled';

export const dependenciesOf = ({ requirements }: PackageFile) =>
  distinct(requirements.map((each) => normalisedName(/^[\w.-]*/.exec(each)?.[0] ?? '')));

class PackageNeeds {
  readonly #archive: PackageFile;
  readonly #files: PackagedFile[];
  readonly #promise: TagPromise;
  /** Extras count: they say where the library comes from. */
  readonly dependencies: string[];
  readonly #hasSoundFile = lazy(() =>
    this.#files.some((file) => this.undeclaredBy(file).length === 0),
  );

  constructor(archive: PackageFile, files: PackagedFile[], promise: TagPromise) {
    this.#archive = archive;
    this.#files = files;
    this.#promise = promise;
    this.dependencies = dependenciesOf(archive);
  }

  undeclaredBy(file: PackagedFile): string[] {
    if (this.#leadsIntoDependency(file))
      return file.outsideNeeds.filter((name) => name.startsWith('/'));
    const isDeclared = (name: string) => this.dependencies.some((each) => maySupply(each, name));
    return file.outsideNeeds.filter(
      (name) => name.includes('/') || !(this.#isOnEverySystem(name) || isDeclared(name)),
    );
  }

  verdictOn(file: PackagedFile, library: string, isLoaded: boolean): Verdict {
    if (library.includes('/')) return 'broken';
    const isLeftOnBuildMachine = this.#archive.kind === 'wheel' && buildFoldersOf(file).length > 0;
    if (this.#archive.kind === 'conda' && !this.dependencies.every(areLibrariesKnown))
      return 'unsettled';
    if (isLoaded) return 'broken';
    if (SITE_LIBRARY.test(library)) return 'optional';
    if (!this.#hasSoundFile()) return 'broken';
    if (BACK_END_LIBRARY.test(library) || productOf(library)) return 'optional';
    return file.kind === 'extension' || isLeftOnBuildMachine ? 'broken' : 'optional';
  }

  #isOnEverySystem(name: string): boolean {
    if (isGlibcPart(name) || NVIDIA_DRIVER_PART.test(name)) return true;
    const { libc, release } = this.#promise;
    if (libc === 'musl' || isMusllinuxLibrary(name))
      return isMusllinuxLibrary(name) && this.#archive.kind === 'wheel';
    // conda has packages of its own for all but the graphics driver.
    return this.#archive.kind === 'wheel' ? isManylinuxLibrary(name, release) : name === LIBGL;
  }

  /** As `$ORIGIN/../torch/lib` does: whatever the file needs may lie there. */
  #leadsIntoDependency(file: PackagedFile): boolean {
    return runPathFolders(file).some((folder) => {
      const [, top] =
        /\/site-packages\/([^/]+)/.exec(folder.slice(this.#archive.path.length)) ?? [];
      return top && this.dependencies.includes(normalisedName(top.replace(/\.libs$/, '')));
    });
  }
}

const buildFoldersOf = ({ runPath }: PackagedFile) =>
  runPath.filter((entry) => entry.startsWith('/'));

function describe(
  archive: PackageFile,
  verdict: Verdict,
  libraries: string[],
  files: PackagedFile[],
): OwnDraft {
  const isWheel = archive.kind === 'wheel';
  const them = libraries.length > 1 ? 'them' : 'it';
  const [first = ''] = libraries;
  const evidence = files.flatMap((file) => [
    `${pathInPackage(archive, file.path)} needs ${listed(file.outsideNeeds.filter((name) => libraries.includes(name)))}`,
    ...buildFoldersOf(file).map(
      (folder) => `its run path names ${folder}, a folder of the build machine`,
    ),
  ]);
  const symptom = `On a machine without ${them}: "${first}: cannot open shared object file".`;
  const words = {
    broken: {
      severity: 'error',
      message: `${archive.name} needs ${listed(libraries)}, which it neither bundles nor declares`,
      fix: isWheel
        ? `Bundle ${them} with auditwheel, on the machine that built the wheel, or add the package that has ${them} to its dependencies.`
        : `Add the package that has ${them} to the recipe's host and run requirements.`,
      commands: isWheel ? [`auditwheel repair ${shellWord(archive.path)}`] : [],
    },
    optional: {
      severity: 'note',
      message: `${archive.name} leaves ${listed(libraries)} to the machine, for ${namesOfFiles(files)}`,
      fix: `Nothing, if that part is meant to be optional. Otherwise bundle or declare ${them}.`,
    },
    unsettled: {
      severity: 'note',
      message: `Not known whether a dependency of ${archive.name} has ${listed(libraries)}`,
      fix: 'Install the package into a new environment, and check that.',
    },
  } satisfies Record<Verdict, Partial<OwnDraft>>;
  // A dependency that is not here cannot be looked into.
  const certainty = archive.requirements.length > 0 ? 'likely' : 'certain';
  return draftAbout(
    archive,
    files,
    { kind: 'library-undeclared', libraries },
    { ...words[verdict], certainty, symptom, evidence, libraries },
  );
}

/** `loaded` are those of `files` that are sure to be loaded. */
export function undeclaredLibraries(
  archive: PackageFile,
  files: PackagedFile[],
  loaded: PackagedFile[],
  promise: TagPromise,
): OwnDraft[] {
  const needs = new PackageNeeds(archive, files, promise);
  const all = files.flatMap((file) =>
    needs.undeclaredBy(file).map((library) => ({
      file,
      library,
      verdict: needs.verdictOn(file, library, loaded.includes(file)),
    })),
  );
  const broken = new Set(
    all.filter(({ verdict }) => verdict === 'broken').map(({ library }) => library),
  );
  const groups = groupBy(all, ({ library, verdict }) =>
    broken.has(library) ? `broken ${library}` : verdict,
  );
  return [...groups].map(([key, some]) => {
    const libraries = distinct(some.map(({ library }) => library)).sort();
    const verdict = key === 'optional' || key === 'unsettled' ? key : 'broken';
    return describe(archive, verdict, libraries, distinct(some.map(({ file }) => file)));
  });
}
