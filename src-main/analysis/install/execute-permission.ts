// Programs that nobody may execute. A zip file, a CI artifact or a copy by way of Windows drops the permission.
import { dirname } from 'node:path';
import { distinct } from '../../base/collections.ts';
import { attempt } from '../../base/errors.ts';
import { TEST_DATA, isUsualPrefix } from '../../facts/folders.ts';
import { isWithin, type Machine } from '../../machine/machine.ts';
import { architectureOf } from '../../sources/ld-so/architectures.ts';
import { isPublished } from '../origin.ts';
import { mayNameProgram } from './file-kinds.ts';
import { isFile, isFolder } from './folders.ts';
import { prefixOf } from './prefixes.ts';
import { siteFolderOf } from './python.ts';
import { IN_PROGRAM_FOLDER } from './record-files.ts';
import { ownerOf } from './records.ts';
import type { Survey } from './survey.ts';

/** `path` is real. A package's installer decides the permissions of its files. */
export function hasNoExecuteBit(machine: Machine, path: string): boolean {
  const entry = machine.entry(path);
  return entry.kind === 'file' && entry.isExecutable === false && !machine.tree.packages;
}

/** Firmware and device code have a program's ELF type too, for other processors. */
export function lacksExecutePermission(machine: Machine, path: string): boolean {
  if (!hasNoExecuteBit(machine, path)) return false;
  const isProgram = attempt(() => {
    const { elf } = machine.open(path);
    return ['program', 'static-program'].includes(elf.kind) && Boolean(architectureOf(elf.header));
  });
  return isProgram === true;
}

/**
 * Whether it is in the `bin`, `sbin` or `libexec` of a prefix. A Python package's own `bin` does not
 * count: many are shipped without the permission, and set it when they first need it.
 */
function isCommandOfPrefix({ machine, paths }: Survey, foundAt: string): boolean {
  // A copy such as `solver.old` is often disabled on purpose.
  if (!mayNameProgram(foundAt)) return false;
  const parent = dirname(dirname(foundAt));
  const prefix = prefixOf(machine, foundAt);
  if (prefix) return prefix.folder === parent;
  if (siteFolderOf(machine, foundAt) || isFile(machine, `${parent}/__init__.py`)) return false;
  const top = paths.find((each) => isWithin(each, parent));
  if (top === undefined || top === parent) return true;
  if (isUsualPrefix(machine.spelledInside(parent))) return true;
  if (TEST_DATA.test(foundAt.slice(top.length))) return false;
  // Below the folder that was named, `lib` tells a prefix from some tool's own files.
  return ['lib', 'lib64'].some((lib) => isFolder(machine, `${parent}/${lib}`));
}

/**
 * A copy drops the bit from all of a package's programs. If only some lack it, the package was shipped
 * so: conda-forge's krb5 disables `ksu`, which would need to be setuid.
 */
function isDisabledByPublisher(machine: Machine, path: string, programs: Set<string>): boolean {
  if (!isPublished(machine, path)) return false;
  const others =
    ownerOf(machine, path)?.programs.filter((each) => programs.has(each)) ??
    [...programs].filter((each) => dirname(each) === dirname(path));
  return others.some((each) => !hasNoExecuteBit(machine, each));
}

/** The real paths of such programs that were named, or that are commands of a prefix. */
export function programsWithoutPermission(survey: Survey): string[] {
  const { machine, paths, members, files } = survey;
  const programs = new Set(
    members.filter(({ kind }) => kind === 'program').map(({ path }) => path),
  );
  const lacking = [...files.values()].flat().flatMap((foundAt) => {
    const isNamed = paths.includes(foundAt);
    if (!isNamed && !IN_PROGRAM_FOLDER.test(foundAt)) return [];
    const { path } = machine.locate(foundAt);
    if (!programs.has(path) || !lacksExecutePermission(machine, path)) return [];
    if (isNamed) return path;
    const isCommand = isCommandOfPrefix(survey, foundAt);
    return isCommand && !isDisabledByPublisher(machine, path, programs) ? path : [];
  });
  return distinct(lacking);
}
