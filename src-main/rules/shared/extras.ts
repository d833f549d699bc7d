// A wheel that runs on a GPU often leaves NVIDIA's libraries to an extra: tensorflow[and-cuda].
import { dirname } from 'node:path';
import * as v from 'valibot';
import { readFacts, textProbe } from '../../analysis/install/folders.ts';
import { normalisedName } from '../../analysis/install/record-files.ts';
import { pipRecords, type InstalledPackage } from '../../analysis/install/records.ts';
import { distinct, groupBy } from '../../base/collections.ts';
import { listed } from '../../base/text.ts';
import {
  CUDA_WHEEL_SUFFIX,
  cudaMajorOf,
  isNvidiaWheel,
  wheelWith,
} from '../../facts/gpu-libraries.ts';
import type { Machine } from '../../machine/machine.ts';
import type { Advice } from '../../model/fix.ts';
import { installCommand } from '../missing-library/install-command.ts';

const EXTRAS = textProbe(
  'pip-extras',
  v.array(v.object({ extra: v.string(), wheel: v.string() })),
  (text) =>
    [...text.matchAll(/^Requires-Dist: *([\w.-]+).*extra *== *['"]([\w.-]+)['"]/gm)].map(
      ([, wheel = '', extra = '']) => ({ extra, wheel: normalisedName(wheel) }),
    ),
);

/** The extras of a package that are mostly NVIDIA's wheels, fit the libraries, and are not installed. */
function gpuExtrasOf(machine: Machine, owner: InstalledPackage, libraries: string[]): string[] {
  const facts = readFacts(machine, `${dirname(owner.record)}/METADATA`, EXTRAS);
  if (facts.state !== 'present') return [];
  const installed = new Set(pipRecords(machine, owner.home).packages.map(({ name }) => name));
  const major = libraries.map(cudaMajorOf).find(Boolean);
  const isForOtherCuda = (wheel: string) =>
    major && (CUDA_WHEEL_SUFFIX.exec(wheel)?.[1] ?? major) !== major;
  const extras = [...groupBy(facts.value, ({ extra }) => extra)].flatMap(([extra, rows]) => {
    const wheels = rows.map(({ wheel }) => wheel).filter(isNvidiaWheel);
    const lacking = wheels.filter((wheel) => !installed.has(wheel));
    const fits = 2 * wheels.length > rows.length && !wheels.some(isForOtherCuda);
    return fits && lacking.length > 0 ? { extra, lacking } : [];
  });
  const offered = extras.flatMap(({ lacking }) =>
    lacking.map((each) => each.replace(CUDA_WHEEL_SUFFIX, '')),
  );
  const helps = libraries.some((library) => offered.includes(wheelWith(library) ?? ''));
  return helps ? distinct(extras.map(({ extra }) => extra)) : [];
}

/** How to get absent CUDA libraries through the extras of one of these packages; null if none has any. */
export function extrasAdvice(
  machine: Machine,
  packages: InstalledPackage[],
  libraries: string[],
): Advice | null {
  for (const owner of packages) {
    if (owner.installer !== 'pip' || owner.libraries.length === 0) continue;
    const extras = gpuExtrasOf(machine, owner, libraries);
    if (extras.length === 0) continue;
    const requirement = `${owner.name}[${extras.join(',')}]==${owner.version}`;
    const noun = extras.length > 1 ? 'extras' : 'extra';
    return {
      fix: `Install ${owner.name} with its ${noun} ${listed(extras)}, for NVIDIA's libraries. If it then does not find them by itself, put their folders, under site-packages/nvidia, in LD_LIBRARY_PATH.`,
      commands: [installCommand(machine, owner, [requirement])],
    };
  }
  return null;
}
