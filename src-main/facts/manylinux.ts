// What a wheel's platform tag promises. `manylinux_2_28` (PEP 600) says that the wheel works on every
// mainstream Linux with glibc 2.28 or later, so it may use only what all of those have.
import { compareVersions } from '../base/versions.ts';
import { glibcReleaseFor } from './glibc.ts';

export interface PlatformPromise {
  /** Null for `linux_x86_64`, which promises only the processor. */
  libc: 'glibc' | 'musl' | null;
  release: string | null;
  /** As `machineName` gives it. Null for `any`. */
  architecture: string | null;
}

const OLD_NAMES: Record<string, string> = { 1: '2.5', 2010: '2.12', 2014: '2.17' };
const ARCHITECTURES: Record<string, string> = {
  x86_64: 'x86-64',
  64: 'x86-64',
  i686: 'i386',
  32: 'i386',
  armv6l: 'arm',
  armv7l: 'arm',
  s390x: 's390',
  riscv64: 'riscv',
  loongarch64: 'machine 258',
};

/** Of a wheel's platform tag or a conda package's subdir. Null if it is not for Linux. */
export function platformPromiseOf(platform: string): PlatformPromise | null {
  if (['any', 'noarch'].includes(platform))
    return { libc: null, release: null, architecture: null };
  const [, family, old = '', major, minor, processor] =
    /^(many|musl|)linux(\d*)[-_](?:(\d+)_(\d+)_)?(\w+)$/.exec(platform) ?? [];
  if (processor === undefined) return null;
  return {
    libc: family === '' ? null : family === 'musl' ? 'musl' : 'glibc',
    release: major ? `${major}.${minor}` : (OLD_NAMES[old] ?? null),
    architecture: ARCHITECTURES[processor] ?? processor,
  };
}

export const LIBGL = 'libGL.so.1';

/** The libraries that a manylinux wheel may expect besides glibc's own, and from which tag on. */
const SYSTEM_LIBRARIES: [since: string, names: string][] = [
  ['2.5', `libgcc_s.so.1 libstdc++.so.6 libatomic.so.1 libz.so.1 ${LIBGL}`],
  ['2.5', 'libX11.so.6 libXext.so.6 libXrender.so.1 libICE.so.6 libSM.so.6'],
  ['2.5', 'libglib-2.0.so.0 libgobject-2.0.so.0 libgthread-2.0.so.0'],
  ['2.12', 'libexpat.so.1'],
];

export function isManylinuxLibrary(name: string, release: string | null): boolean {
  return SYSTEM_LIBRARIES.some(
    ([since, names]) =>
      names.split(' ').includes(name) && (release === null || compareVersions(since, release) <= 0),
  );
}

const SERIES = ['GLIBCXX', 'CXXABI', 'GCC', 'ZLIB'];
/** From each glibc release on, the newest tag of each of those series that every system has. */
const NEWEST_TAGS: [since: string, ...newest: string[]][] = [
  ['2.5', '3.4.8', '1.3.1', '4.2.0', '0'],
  ['2.12', '3.4.13', '1.3.3', '4.3.0', '1.2.2.4'],
  ['2.17', '3.4.19', '1.3.7', '4.8.0', '1.2.5.2'],
  ['2.24', '3.4.22', '1.3.10', '4.8.0', '1.2.5.2'],
  ['2.27', '3.4.24', '1.3.11', '7.0.0', '1.2.9'],
  ['2.31', '3.4.28', '1.3.12', '7.0.0', '1.2.9'],
  ['2.34', '3.4.29', '1.3.13', '7.0.0', '1.2.9'],
  ['2.35', '3.4.30', '1.3.13', '12.0.0', '1.2.9'],
  ['2.37', '3.4.30', '1.3.13', '12.0.0', '1.2.12'],
  ['2.39', '3.4.33', '1.3.15', '14.0.0', '1.2.12'],
];
/** The table ends here. A later tag is held only to its glibc. */
const LAST_KNOWN = '2.41';

/**
 * The oldest manylinux release whose systems all have a version tag, such as 2.31 for GLIBCXX_3.4.26.
 * Null for a tag that no policy limits.
 */
export function oldestManylinuxWith(tag: string, architecture: string | null): string | null {
  const isArm = architecture === 'aarch64';
  const glibc = glibcReleaseFor(tag);
  // CentOS 7 for Arm has these in its glibc 2.17.
  if (glibc) return isArm && glibc === '2.18' ? '2.17' : glibc;
  const [, series = '', number = ''] = /^([A-Z]+)_(\d[\d.]*)$/.exec(tag) ?? [];
  const column = SERIES.indexOf(series) + 1;
  if (column === 0) return null;
  if (isArm && tag === 'GCC_11.0') return '2.34';
  const [since] = NEWEST_TAGS.find((row) => compareVersions(number, row[column] ?? '') <= 0) ?? [];
  // On other processors the systems of 2.26 already had GCC 7.
  if (since === '2.27' && architecture !== 'x86-64' && architecture !== 'i386') return '2.26';
  return since ?? `${LAST_KNOWN}.1`;
}

export const hasManylinuxPolicy = (release: string) => compareVersions(release, LAST_KNOWN) <= 0;
