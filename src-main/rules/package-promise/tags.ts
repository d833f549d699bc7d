// A package's files against what its tag says of the processor, of glibc and of Python.
import { basename, dirname } from 'node:path';
import { pythonVersionOf, stemOf } from '../../analysis/install/python.ts';
import type { PackagedFile } from '../../analysis/packages/contents.ts';
import { distinct, groupBy } from '../../base/collections.ts';
import { listed, shellWord } from '../../base/text.ts';
import { compareVersions } from '../../base/versions.ts';
import { LIBC, glibcReleaseFor } from '../../facts/glibc.ts';
import {
  hasManylinuxPolicy,
  oldestManylinuxWith,
  platformPromiseOf,
  type PlatformPromise,
} from '../../facts/manylinux.ts';
import { isMuslNeed } from '../../facts/musl.ts';
import type { PackageFile } from '../../machine/file-tree.ts';
import { draftAbout, namesOfFiles, pathInPackage, type OwnDraft } from './drafts.ts';

export interface TagPromise extends PlatformPromise {
  /** As the package spells it. */
  tag: string;
}

const requirementOn = ({ requirements }: PackageFile, name: string) =>
  requirements.find((each) => each.split(' ')[0] === name);

/** The most demanding first. */
export function promisesOf(archive: PackageFile): TagPromise[] {
  const platforms = distinct(
    archive.tags.map((tag) => (archive.kind === 'wheel' ? tag.replace(/.*-/, '') : tag)),
  );
  const glibc = archive.kind === 'conda' ? requirementOn(archive, '__glibc') : undefined;
  const release = glibc && />=([\d.]*\d)/.exec(glibc)?.[1];
  return platforms
    .flatMap((tag): TagPromise[] => {
      const promise = platformPromiseOf(tag);
      if (!promise) return [];
      return [
        release
          ? { ...promise, tag: `${tag}, ${glibc}`, libc: 'glibc', release }
          : { ...promise, tag },
      ];
    })
    .sort((a, b) => compareVersions(a.release ?? '99', b.release ?? '99'));
}

function platformOfFile(
  { architecture, outsideNeeds }: PackagedFile,
  { libc }: TagPromise,
): string {
  if (libc === 'glibc' && outsideNeeds.some(isMuslNeed)) return `${architecture} with musl`;
  return libc === 'musl' && outsideNeeds.includes(LIBC)
    ? `${architecture} with glibc`
    : architecture;
}

/** A package for `any` platform is taken to pick among its files as it runs. */
export const fitsPlatform = (file: PackagedFile, promise: TagPromise) =>
  promise.architecture === null || platformOfFile(file, promise) === promise.architecture;

/**
 * A package may choose among helpers for several platforms, but Python cannot choose among
 * extensions.
 */
export function otherPlatform(
  archive: PackageFile,
  files: PackagedFile[],
  promise: TagPromise,
): OwnDraft[] {
  const { tag, architecture } = promise;
  const platformOf = (file: PackagedFile) => platformOfFile(file, promise);
  const own = files.filter((file) => platformOf(file) === architecture);
  const needed = new Set(own.flatMap(({ insideNeeds }) => insideNeeds));
  const hasTwin = (file: PackagedFile) =>
    own.some(({ path }) => stemOf(path) === stemOf(file.path));
  const isUsed = (file: PackagedFile) =>
    file.kind === 'extension' || needed.has(basename(file.path));
  const isForMany = architecture === null && distinct(files.map(platformOf)).length > 1;
  const wrong =
    own.length === 0
      ? files
      : files.filter((file) => !own.includes(file) && isUsed(file) && !hasTwin(file));
  if (wrong.length === 0 || isForMany) return [];
  const builtFor = distinct(wrong.map(platformOf));
  return [
    draftAbout(
      archive,
      wrong,
      { kind: 'other-platform-than-tag', tag, builtFor },
      {
        severity: architecture === null && !wrong.some(isUsed) ? 'warning' : 'error',
        message: `${archive.name} is tagged ${tag}, but ${namesOfFiles(wrong)} ${wrong.length > 1 ? 'are' : 'is'} built for ${listed(builtFor)}`,
        symptom:
          'It installs on a machine that cannot load it: "cannot open shared object file", "wrong ELF class" or "Exec format error".',
        evidence: wrong.map(
          (file) => `${pathInPackage(archive, file.path)} is for ${platformOf(file)}`,
        ),
        fix:
          architecture === null
            ? 'Build it as a package for one platform, so that its tag names the processor.'
            : `Build every file for ${tag}, or tag the package for what it holds.`,
      },
    ),
  ];
}

export function newerThanTag(
  archive: PackageFile,
  files: PackagedFile[],
  promise: TagPromise,
): OwnDraft[] {
  const { tag, libc, release, architecture } = promise;
  if (libc !== 'glibc' || release === null) return [];
  // conda brings its own C++ runtime.
  const hasPolicy = archive.kind === 'wheel' && hasManylinuxPolicy(release);
  const oldestWith = (version: string) =>
    (hasPolicy ? oldestManylinuxWith(version, architecture) : glibcReleaseFor(version)) ?? '0';
  const newestFirst = (a: string, b: string) =>
    compareVersions(oldestWith(b), oldestWith(a)) || compareVersions(b, a);
  const tooNew = ({ outsideVersions }: PackagedFile) =>
    outsideVersions
      .filter((version) => compareVersions(oldestWith(version), release) > 0)
      .sort(newestFirst);
  const wrong = files.filter((file) => tooNew(file).length > 0);
  const versions = distinct(wrong.flatMap(tooNew)).sort(newestFirst);
  const [newest] = versions;
  if (!newest) return [];
  const needed = oldestWith(newest).split('.', 2).join('.');
  const worst = wrong.toSorted((a, b) => newestFirst(tooNew(a)[0] ?? '', tooNew(b)[0] ?? ''));
  const trueTag = tag.replace(/^manylinux(\d+|_\d+_\d+)/, `manylinux_${needed.replace('.', '_')}`);
  const canRetag = archive.kind === 'wheel' && hasManylinuxPolicy(oldestWith(newest));
  const retag = canRetag ? `, or tag it ${trueTag}` : '';
  return [
    draftAbout(
      archive,
      worst,
      { kind: 'newer-than-tag', tag, versions, release: needed },
      {
        severity: 'error',
        message: `${archive.name} is tagged ${tag}, but needs ${newest}`,
        symptom: `It installs on systems where it then fails to load: "version \`${newest}' not found".`,
        evidence: worst.map(
          (file) => `${pathInPackage(archive, file.path)} needs ${listed(tooNew(file))}`,
        ),
        fix:
          archive.kind === 'wheel'
            ? `Build it in the ${tag} image${retag}.`
            : `Build it against the sysroot of glibc ${release}, or make it depend on __glibc >=${needed}.`,
        commands: canRetag
          ? [`python -m wheel tags --platform-tag ${shellWord(trueTag)} ${shellWord(archive.path)}`]
          : [],
      },
    ),
  ];
}

/** The CPython releases that it is promised to work with. `isOpen`: also with all later ones. */
function pythonsPromised(
  archive: PackageFile,
): { tag: string; versions: string[]; isOpen: boolean } | null {
  if (archive.kind === 'conda') {
    const tag = requirementOn(archive, 'python_abi') ?? '';
    const [, minor] = /_cp3(\d+t?)/.exec(tag) ?? [];
    return minor ? { tag, versions: [`3.${minor}`], isOpen: false } : null;
  }
  const tags = distinct(archive.tags.map((tag) => tag.replace(/-[^-]*$/, '')));
  if (!tags.every((tag) => /^(cp|py)\d/.test(tag))) return null;
  const versions = tags.flatMap((tag) => {
    const minor = /-cp3(\d+t?)/.exec(tag)?.[1] ?? /^cp3(\d+)-none/.exec(tag)?.[1];
    return minor ? `3.${minor}` : [];
  });
  return { tag: tags.join(', '), versions, isOpen: versions.length < tags.length };
}

/** Extensions that the Python of the tag does not look for. */
function notImported(
  archive: PackageFile,
  wrong: PackagedFile[],
  tag: string,
  words: { onlyBy: string; reason(file: PackagedFile): string; fix: string },
): OwnDraft[] {
  if (wrong.length === 0) return [];
  return [
    draftAbout(
      archive,
      wrong,
      { kind: 'other-python-than-tag', tag },
      {
        severity: 'error',
        message: `${archive.name} is tagged ${tag}, but only ${words.onlyBy} ${namesOfFiles(wrong)}`,
        symptom: 'It installs under a Python that does not see the module: "ModuleNotFoundError".',
        evidence: wrong.map((file) => `${pathInPackage(archive, file.path)} ${words.reason(file)}`),
        fix: words.fix,
      },
    ),
  ];
}

/** A cross build may give an extension the suffix of the Python that ran the build. */
export function otherSuffix(
  archive: PackageFile,
  files: PackagedFile[],
  { tag }: TagPromise,
): OwnDraft[] {
  const wrong = files.filter(({ kind, foundAt, architecture }) => {
    const named = /\.cpython-\w+-(x86_64|aarch64)-linux-\w+\.so$/.exec(foundAt)?.[1];
    const namedFor = named && platformPromiseOf(`linux_${named}`)?.architecture;
    return kind === 'extension' && namedFor && namedFor !== architecture;
  });
  return notImported(archive, wrong, tag, {
    onlyBy: "another processor's Python looks for",
    reason: ({ architecture }) => `is built for ${architecture}`,
    fix: "In a cross build, take the extensions' suffix from the target's Python.",
  });
}

/** A module may come in a build for each Python, and then one that fits is enough. */
export function otherPython(archive: PackageFile, files: PackagedFile[]): OwnDraft[] {
  const promised = pythonsPromised(archive);
  if (!promised) return [];
  const { tag, versions, isOpen } = promised;
  const versionOf = ({ foundAt }: PackagedFile) => pythonVersionOf(basename(foundAt));
  const extensions = files.filter(({ kind }) => kind === 'extension');
  // Builds for several Pythons may also lie in a folder each.
  const modules = groupBy(
    extensions,
    ({ foundAt }) => `${dirname(dirname(foundAt))} ${stemOf(foundAt)}`,
  );
  const wrong = [...modules.values()].flatMap((builds) => {
    const built = distinct(builds.map(versionOf));
    const fits = isOpen ? built.length > 1 : versions.every((version) => built.includes(version));
    return fits || built.includes(null) ? [] : builds;
  });
  const built = listed(distinct(wrong.flatMap((file) => versionOf(file) ?? [])));
  return notImported(archive, wrong, tag, {
    onlyBy: `Python ${built} imports`,
    reason: () => 'has the suffix of one Python',
    fix: isOpen
      ? 'Build its extensions for the limited API, so that they end in .abi3.so, or build a wheel for each Python.'
      : `Build it with Python ${listed(versions)}, in a build folder that no other Python has used.`,
  });
}
