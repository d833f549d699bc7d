// The least that a machine must offer for some files to run on it.
import { baseName } from '../base/paths.ts';
import { listed } from '../base/text.ts';
import type { Incompleteness } from '../base/unseen.ts';
import type { Skipped } from '../machine/walk.ts';
import type { LaunchVerdict } from './device.ts';

export const BOUND_NAMES = {
  glibc: 'glibc',
  glibcxx: 'libstdc++',
  cxxabi: 'C++ ABI',
  cpu: 'processor',
  driver: 'NVIDIA driver',
};

export type BoundKind = keyof typeof BOUND_NAMES;
export const BOUND_KINDS = Object.keys(BOUND_NAMES) as BoundKind[];

/** What it means that no file sets a bound. */
export const NO_BOUND: Record<BoundKind, string> = {
  glibc: 'no file asks for a release',
  glibcxx: 'no file asks for a release',
  cxxabi: 'no file asks for a release',
  cpu: 'no file is marked; code built with -march alone leaves no mark',
  driver: 'no file shows a CUDA release',
};

/** One lower bound, and what sets it. */
export interface Bound {
  /** `2.34`, `3.4.29`, `x86-64-v3`, `580`. */
  value: string;
  /** Every file that asks for this much, by real path. */
  files: string[];
  /** What the first of them asks for: `GLIBC_2.34, for pthread_create`. */
  reason: string;
  /** What meets it: `GCC 11 or later`, or the copy that the files bring with them. */
  metBy: string | null;
}

export interface GpuRequirement extends LaunchVerdict {
  /** As it was asked for. The verdict is that of the file that fares worst. */
  gpu: string;
  files: (LaunchVerdict & { path: string })[];
}

/** Each bound's value stands at the top. Null means that no file asks for any. */
export interface Requirements extends Record<BoundKind, string | null>, Incompleteness {
  bounds: Partial<Record<BoundKind, Bound>>;
  gpus: GpuRequirement[];
  architectures: string[];
  /** The files that were read: those named, and the libraries that they bring with them. */
  files: string[];
  /** Libraries that the other machine must have itself, glibc's aside. */
  systemLibraries: string[];
  /** Those of them that were not found here. They may be the files' own, and then ask for more. */
  notFound: string[];
  skipped: Skipped[];
}

/** The libraries that the other machine must have, by what is known of them. */
export function expectedLibraries({ systemLibraries, notFound }: Requirements) {
  return [
    { label: 'From the system', names: systemLibraries.filter((name) => !notFound.includes(name)) },
    { label: 'Not found here, so their own needs are not counted', names: notFound },
  ].filter(({ names }) => names.length > 0);
}

/** The worst file's reason, and how many fare alike or could not be judged. */
export function gpuSentence({ state, reason, files }: GpuRequirement): string {
  const alike = files.filter((file) => file.state === state);
  const unknown = state === 'unknown' ? [] : files.filter((file) => file.state === 'unknown');
  const names = (some: typeof files) =>
    listed(
      some.map(({ path }) => baseName(path)),
      1,
    );
  const unjudged = unknown.length > 0 ? `. Not judged: ${names(unknown)}` : '';
  return alike.length > 0 ? `${names(alike)}: ${reason}${unjudged}` : reason;
}
