// What a package's records say beyond its list of files. They are read only for a package that a
// finding is about.
import { basename, dirname, join } from 'node:path';
import * as v from 'valibot';
import { attempt } from '../base/errors.ts';
import type { Unseen } from '../base/unseen.ts';
import type { Probe } from '../formats/binary.ts';
import type { Machine } from '../machine/machine.ts';
import { readFacts, textProbe } from './install/folders.ts';
import { IN_PROGRAM_FOLDER, SHARED_OBJECT_NAME, normalisedName } from './install/record-files.ts';
import { isListed, ownerOf, type InstalledPackage } from './install/records.ts';

const Sizes = v.array(v.tuple([v.string(), v.number()]));
const NOT_CODE =
  /\.(py[cix]?|[ch](pp|xx)?|cuh|txt|json|ya?ml|xml|html?|md|rst|csv|png|svg|gz|mo|[a\d])$/;
const SMALLEST_ELF = 1024;

/** Programs and plug-ins go by any name, so only what is plainly neither is left out. */
const isLoadable = ([file, size]: [string, number]) =>
  SHARED_OBJECT_NAME.test(file) ||
  IN_PROGRAM_FOLDER.test(file) ||
  (size >= SMALLEST_ELF && !NOT_CODE.test(file));

const PIP_SIZES = textProbe('pip-sizes', Sizes, (text) =>
  [...text.matchAll(/^"?(.*?)"?,[^,\n]*,(\d+)\r?$/gm)]
    .map(([, file = '', size]): [string, number] => [file, Number(size)])
    .filter(isLoadable),
);

const CondaPaths = v.pipe(
  v.string(),
  v.parseJson(),
  v.object({
    paths_data: v.object({
      paths: v.array(v.object({ _path: v.string(), size_in_bytes: v.nullish(v.number(), 0) })),
    }),
  }),
);

const CONDA_SIZES = textProbe('conda-sizes', Sizes, (text) => {
  const { success, output } = v.safeParse(CondaPaths, text);
  return (success ? output.paths_data.paths : [])
    .map(({ _path, size_in_bytes }): [string, number] => [_path, size_in_bytes])
    .filter(isLoadable);
});

/** PyPI refuses a wheel with a plain `linux` tag, which is what a build on the spot gives. */
const IS_LOCAL_WHEEL = textProbe('pip-local-wheel', v.boolean(), (text) =>
  /^Tag: .*-linux_\w+\s*$/m.test(text),
);

const PIP_REQUIREMENTS = textProbe('pip-requirements', v.array(v.string()), (text) =>
  [...text.matchAll(/^Requires-Dist: *([\w.-]+)/gm)].map(([, name = '']) => normalisedName(name)),
);

function factsIn<T>(machine: Machine, path: string, probe: Probe<T>): T | undefined {
  const facts = readFacts(machine, path, probe);
  return facts.state === 'present' ? facts.value : undefined;
}

const besideRecord = ({ record }: InstalledPackage, name: string) => `${dirname(record)}/${name}`;

/** Undefined if the package does not list the file, and 0 if it gives no size. */
export function recordedSize(
  machine: Machine,
  owner: InstalledPackage,
  path: string,
): number | undefined {
  const sizes = factsIn(machine, owner.record, owner.installer === 'pip' ? PIP_SIZES : CONDA_SIZES);
  const name = basename(path);
  const row = sizes?.find(([file]) => file.endsWith(name) && join(owner.home, file) === path);
  return row?.[1] ?? (isListed(owner, path) ? 0 : undefined);
}

/** Whether a record lists the file with another size than it has now. */
export function isChangedSinceInstall(machine: Machine, path: string): boolean {
  const owner = ownerOf(machine, path);
  const size = owner && recordedSize(machine, owner, path);
  if (!size) return false;
  return attempt(() => machine.open(machine.locate(path).path).source.size !== size) === true;
}

export function wasBuiltLocally(machine: Machine, owner: InstalledPackage): boolean {
  if (owner.installer !== 'pip') return false;
  return factsIn(machine, besideRecord(owner, 'WHEEL'), IS_LOCAL_WHEEL) === true;
}

/** The names of the packages that it declares, those of its extras too. */
export function declaredBy(machine: Machine, owner: InstalledPackage): string[] {
  if (owner.installer === 'conda') return owner.depends;
  return factsIn(machine, besideRecord(owner, 'METADATA'), PIP_REQUIREMENTS) ?? [];
}

export function unseenRequirements(machine: Machine, owner: InstalledPackage): Unseen[] {
  if (owner.installer === 'conda') return [];
  const facts = readFacts(machine, besideRecord(owner, 'METADATA'), PIP_REQUIREMENTS);
  return facts.state === 'unseen' ? [facts.unseen] : [];
}
