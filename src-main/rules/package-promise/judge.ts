import { basename, dirname } from 'node:path';
import { isImportedByPackage } from '../../analysis/install/python-imports.ts';
import { moduleOfMember } from '../../analysis/install/python.ts';
import type { Survey } from '../../analysis/install/survey.ts';
import { contentsOf, type PackagedFile } from '../../analysis/packages/contents.ts';
import { groupBy } from '../../base/collections.ts';
import { InputError } from '../../base/errors.ts';
import type { PackageFile } from '../../machine/file-tree.ts';
import { isWithin, type Machine } from '../../machine/machine.ts';
import type { OwnDraft } from './drafts.ts';
import { bundledOffPath } from './off-path.ts';
import {
  fitsPlatform,
  newerThanTag,
  otherPlatform,
  otherPython,
  otherSuffix,
  promisesOf,
} from './tags.ts';
import { undeclaredLibraries } from './undeclared.ts';

/** Its programs, the extensions that importing it loads, and the bundled libraries that those need. */
function surelyLoaded(
  machine: Machine,
  archive: PackageFile,
  files: PackagedFile[],
): PackagedFile[] {
  const isEntry = (file: PackagedFile) =>
    file.kind === 'extension'
      ? isImportedByPackage({ machine, paths: [archive.path] }, moduleOfMember(machine, file))
      : dirname(file.foundAt) === `${archive.path}/bin`;
  const byName = groupBy(
    files,
    ({ path }) => machine.open(path).elf.dynamic?.soname ?? basename(path),
  );
  const loaded = new Set(files.filter(isEntry));
  for (const { insideNeeds } of loaded) {
    for (const file of insideNeeds.flatMap((name) => byName.get(name) ?? [])) loaded.add(file);
  }
  return [...loaded];
}

function brokenPromises(machine: Machine, archive: PackageFile): OwnDraft[] {
  const promises = promisesOf(archive);
  const [strictest] = promises;
  if (!strictest)
    throw new InputError(
      archive.path,
      `it is not for Linux, but for ${archive.tags[0] ?? 'no platform'}`,
    );
  const { files } = contentsOf(machine, archive);
  // A static program may be tagged for glibc and for musl alike.
  const [misfit] = promises.flatMap((promise) => otherPlatform(archive, files, promise));
  const own = files.filter((file) => fitsPlatform(file, strictest));
  const loaded = surelyLoaded(machine, archive, own);
  return [
    ...(misfit ? [misfit] : []),
    ...newerThanTag(archive, own, strictest),
    ...otherPython(archive, own),
    ...otherSuffix(archive, own, strictest),
    ...undeclaredLibraries(archive, own, loaded, strictest),
    ...bundledOffPath(machine, archive, own, loaded),
  ];
}

export function judgePackages({ machine, paths }: Survey): OwnDraft[] {
  return (machine.tree.packages ?? [])
    .filter((archive) => paths.some((path) => isWithin(path, archive.path)))
    .flatMap((archive) => brokenPromises(machine, archive));
}
