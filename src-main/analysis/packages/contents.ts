// What a wheel or a conda package holds, read from its own files alone.
import { basename, dirname, normalize } from 'node:path';
import { cached, distinct, perObject } from '../../base/collections.ts';
import { InputError, attempt } from '../../base/errors.ts';
import { glibcReleaseFor } from '../../facts/glibc.ts';
import { compareVersions } from '../../base/versions.ts';
import { startsWithOrigin, withOrigin } from '../../facts/run-paths.ts';
import { EM, machineName } from '../../formats/elf/constants.ts';
import type { PackageFile } from '../../machine/file-tree.ts';
import type { Machine } from '../../machine/machine.ts';
import type { PackageSummary } from '../../model/shipped.ts';
import type { Member } from '../../model/install.ts';
import { imageGroupsOf, imagesOf } from '../device/summary.ts';
import { surveyInstall } from '../install/survey.ts';

export interface PackagedFile extends Member {
  architecture: string;
  /** The libraries that it needs and that the package does not hold. */
  outsideNeeds: string[];
  /** The symbol versions that it expects of those. */
  outsideVersions: string[];
  /** The names of the package's own libraries that it needs. */
  insideNeeds: string[];
  runPath: string[];
}

const contentsOn = perObject<Machine, Map<string, { files: PackagedFile[]; names: Set<string> }>>(
  () => new Map(),
);

/** Where the entries of its run path that start from $ORIGIN lead. */
export function runPathFolders({ foundAt, runPath }: PackagedFile): string[] {
  const entries = runPath.filter(startsWithOrigin);
  return entries.map((entry) => normalize(withOrigin(entry, dirname(foundAt))));
}

function packagedFile(machine: Machine, member: Member, names: Set<string>): PackagedFile[] {
  const { header, dynamic, dynamicSymbols } = machine.open(member.path).elf;
  if ([EM.CUDA, EM.AMDGPU].some((gpu) => gpu === header.machine)) return [];
  const needs = (dynamic?.dependencies ?? [])
    .filter(({ kind }) => kind === 'needed')
    .map(({ name }) => name);
  const isInside = (name: string) => !name.startsWith('/') && names.has(basename(name));
  const versions = (dynamicSymbols?.versions.needed ?? []).filter(
    ({ weak, file }) => !weak && !isInside(file),
  );
  return [
    {
      ...member,
      architecture: machineName(header),
      outsideNeeds: needs.filter((name) => !isInside(name)),
      outsideVersions: distinct(versions.map(({ name }) => name)),
      insideNeeds: needs.filter(isInside).map((name) => basename(name)),
      runPath: (dynamic?.runpath ?? dynamic?.rpath ?? '').split(':').filter(Boolean),
    },
  ];
}

/** `names` are those that its libraries answer to. The check of the install reports a file that cannot be read. */
export function contentsOf(machine: Machine, { path }: PackageFile) {
  return cached(contentsOn(machine), path, () => {
    const { members, files } = surveyInstall({ machine, paths: [path] });
    const sonames = members.map((member) =>
      attempt(() => machine.open(member.path).elf.dynamic?.soname),
    );
    const names = new Set([...files.keys(), ...sonames.filter((name) => typeof name === 'string')]);
    const read = members.map((member) => attempt(() => packagedFile(machine, member, names)));
    return { files: read.flatMap((each) => (each instanceof InputError ? [] : each)), names };
  });
}

export function summaryOfPackage(machine: Machine, each: PackageFile): PackageSummary {
  const { files } = contentsOf(machine, each);
  const releases = files.flatMap(({ outsideVersions }) =>
    outsideVersions.flatMap((tag) => glibcReleaseFor(tag) ?? []),
  );
  const gpus = files.flatMap(({ path }) => {
    const groups = attempt(() => imageGroupsOf(imagesOf(machine.open(path))));
    const architectures =
      groups instanceof InputError ? ['could not decode'] : groups.map(({ label }) => label);
    return architectures.length > 0 ? { path, architectures } : [];
  });
  const { path, name, version, tags } = each;
  return { path, name, version, tags, glibc: releases.sort(compareVersions).at(-1) ?? null, gpus };
}
