import { basename, dirname, relative } from 'node:path';
import { groupFit } from '../../analysis/device/launch/group-fit.ts';
import { platformOf } from '../../analysis/device/launch/target.ts';
import { traitsAmong } from '../../analysis/install/traits.ts';
import { sdkAt } from '../../analysis/toolchains/sdk-paths.ts';
import { cached, distinct, groupBy } from '../../base/collections.ts';
import { compareVersions } from '../../base/versions.ts';
import { cudartRelease } from '../../facts/cuda.ts';
import { leftoverAt } from '../../facts/leftovers.ts';
import { libraryStem } from '../../facts/library-names.ts';
import { isWithin, type Machine } from '../../machine/machine.ts';
import type { Target } from '../../model/environment.ts';
import type { SizedFile } from '../../model/index-rows.ts';
import type { InstallMap } from '../data/map.ts';
import type { OriginView } from '../data/origin.ts';
import { contentOf, fieldOfPackage } from './map-contents.ts';
import { originInInstall } from './origin-view.ts';

/** Looking up a package takes time, so smaller files than these go by their folder. */
const LARGEST_LOOKED_UP = 3000;
const FOLDER_DEPTH = 3;

/** The top folders of its path, below the root that it lies in, or below site-packages. */
function folderOrigin(path: string, roots: string[]): OriginView {
  const root = roots.find((each) => each !== path && isWithin(each, path)) ?? dirname(path);
  const inside = relative(root, dirname(path)).replace(/.*\/site-packages\//, '');
  const below = inside.split('/').slice(0, FOLDER_DEPTH).join('/');
  // A link can lead out of the roots, and there a bare name would seem to be one of their folders.
  const isOutside = !roots.some((each) => isWithin(each, path));
  const name = isOutside ? root : below || basename(root) || '/';
  return { id: `${root}/${below}`, kind: 'own', name, version: '', source: '' };
}

function releasesAmong(files: SizedFile[]): string[] {
  const folders = distinct(files.map(({ path }) => dirname(path)));
  const sdks = folders.flatMap((folder) => sdkAt(folder) ?? []);
  // The real name of the CUDA runtime has its whole release: libcudart.so.12.4.127.
  const runtimes = files.flatMap(({ path }) => {
    const major = cudartRelease(basename(path));
    return major === null ? [] : (/\.so\.(\d+\.\d+)\.\d+$/.exec(path)?.[1] ?? major);
  });
  const cudas = distinct([...sdks.flatMap(({ cuda }) => cuda ?? []), ...runtimes]);
  return [
    ...distinct(sdks.map(({ product, release }) => `${product} ${release}`)).sort(),
    ...cudas.sort(compareVersions).map((release) => `CUDA ${release}`),
  ];
}

/** A wheel cannot hold links, so libfoo.so and libfoo.so.3 are whole copies there. */
function duplicateBytes(files: SizedFile[]): number {
  const alike = groupBy(files, ({ path, size }) => `${size} ${libraryStem(path)}`);
  return [...alike.values()]
    .flatMap((copies) => copies.slice(1))
    .reduce((sum, { size }) => sum + size, 0);
}

export function installMap(
  machine: Machine,
  roots: string[],
  found: SizedFile[],
  target: Target,
): InstallMap {
  const gpu = platformOf(target)?.gpu;
  const sorted = found.toSorted((a, b) => b.size - a.size || (a.path < b.path ? -1 : 1));
  const origins: OriginView[] = [];
  const numbers = new Map<string, number>();
  const byFolder = new Map<string, OriginView>();
  const numberOf = (path: string, rank: number) => {
    const named = rank < LARGEST_LOOKED_UP ? originInInstall(machine, path) : null;
    const isFolder = !named || named.kind === 'system' || named.source.startsWith('/');
    const origin = isFolder
      ? cached(byFolder, dirname(path), () => folderOrigin(path, roots))
      : named;
    return cached(numbers, origin.id, () => origins.push(origin) - 1);
  };
  const placed = sorted.map((file, rank) => ({ ...file, origin: numberOf(file.path, rank) }));
  const byOrigin = groupBy(placed, ({ origin }) => origin);
  const fields = origins.map(({ kind }, at) =>
    kind === 'own' ? undefined : fieldOfPackage(byOrigin.get(at) ?? []),
  );
  const traitsOf = traitsAmong(machine, sorted);
  const programs = sorted.filter(
    ({ kind, path }) => (kind === 'program' || kind === 'static-program') && !leftoverAt(path),
  );
  return {
    roots,
    origins,
    files: placed.map((file) => ({
      path: file.path,
      size: file.size,
      origin: file.origin,
      ...(file.isUnread && { isUnread: true }),
      content: contentOf(file, fields[file.origin]),
      chips: file.chips.map((group) => ({ ...group, fit: gpu ? groupFit(group, gpu) : null })),
    })),
    programs: programs.map((file, rank) => ({
      path: file.path,
      isOwn: rank < LARGEST_LOOKED_UP && originInInstall(machine, file.path).kind === 'own',
      traits: traitsOf(file),
    })),
    gpu: target.gpu,
    releases: releasesAmong(sorted),
    duplicateBytes: duplicateBytes(sorted),
  };
}
