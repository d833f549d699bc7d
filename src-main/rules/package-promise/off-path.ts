// A library that a package bundles, and that no run path of it leads to.
import { basename, dirname, relative } from 'node:path';
import * as v from 'valibot';
import { readFacts, textProbe } from '../../analysis/install/folders.ts';
import { runPathFolders, type PackagedFile } from '../../analysis/packages/contents.ts';
import { distinct, groupBy } from '../../base/collections.ts';
import { shellWord } from '../../base/text.ts';
import type { PackageFile } from '../../machine/file-tree.ts';
import type { Machine } from '../../machine/machine.ts';
import { filesUnder } from '../../machine/walk.ts';
import { draftAbout, namesOfFiles, pathInPackage, type OwnDraft } from './drafts.ts';

const LOADS_LIBRARIES = textProbe('python-loads-libraries', v.boolean(), (text) =>
  /CDLL|LoadLibrary|load_library|load_\w*lib\w*\(|dlopen|LD_LIBRARY_PATH|LD_PRELOAD/.test(text),
);

/** Python code may load a library by its path, and ld.so then has no need to search for it. */
function mayLoadByPath(machine: Machine, archive: PackageFile): boolean {
  return [...filesUnder(machine, archive.path, (name) => name.endsWith('.py'))].some((file) => {
    const sight = 'reason' in file ? null : readFacts(machine, file.path, LOADS_LIBRARIES);
    return sight?.state !== 'present' || sight.value;
  });
}

/** `loaded` are those of `files` that are sure to be loaded. */
export function bundledOffPath(
  machine: Machine,
  archive: PackageFile,
  files: PackagedFile[],
  loaded: PackagedFile[],
): OwnDraft[] {
  // Any file's run path will do, since that file may be loaded first or hand its RPATH down.
  const folders = distinct(files.flatMap(runPathFolders));
  const isFound = (name: string) =>
    folders.some((folder) => machine.locate(`${folder}/${name}`).kind === 'file');
  const copyOf = (name: string) =>
    files.find(
      ({ path }) => basename(path) === name || machine.open(path).elf.dynamic?.soname === name,
    );
  const needs = loaded.flatMap((file) =>
    file.insideNeeds.flatMap((name) =>
      isFound(name) || copyOf(name)?.kind === 'extension' ? [] : { file, name },
    ),
  );
  if (needs.length === 0 || mayLoadByPath(machine, archive)) return [];
  return [...groupBy(needs, ({ name }) => name)].flatMap(([name, some]) => {
    const copy = copyOf(name);
    const users = some.map(({ file }) => file);
    if (!copy) return [];
    const runPaths = users.map(({ path }) =>
      `$ORIGIN/${relative(dirname(path), dirname(copy.path))}`.replace(/\/$/, ''),
    );
    return draftAbout(
      archive,
      users,
      { kind: 'bundled-off-path', libraries: [name] },
      {
        severity: 'error',
        message: `${archive.name} bundles ${name}, but ${namesOfFiles(users)} would not find it`,
        symptom: `On any machine but the one that built it: "${name}: cannot open shared object file".`,
        evidence: [
          `the package has ${pathInPackage(archive, copy.path)}`,
          ...users.map(
            ({ path, runPath }) =>
              `${pathInPackage(archive, path)} has ${runPath.length > 0 ? `the run path ${runPath.join(':')}` : 'no run path'}`,
          ),
        ],
        fix: `Link with a run path that starts from $ORIGIN, and keep the library under the name ${name}.`,
        commands: distinct(runPaths).map((folder) => shellWord(`-Wl,-rpath,${folder}`)),
        libraries: [name],
      },
    );
  });
}
