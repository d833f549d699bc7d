// "Will it run there?", answered without that machine: the highest demand of each kind among the
// files that would be copied there. The system's own libraries are not copied, and so do not count.
import { basename, dirname } from 'node:path';
import { distinct, groupBy } from '../../base/collections.ts';
import { InputError, attempt } from '../../base/errors.ts';
import { incompleteness, unseenAt, type Unseen } from '../../base/unseen.ts';
import { compareVersions } from '../../base/versions.ts';
import { isDriverLibrary, isInStubsFolder } from '../../facts/cuda.ts';
import { isGlibcPart } from '../../facts/glibc.ts';
import { LIBSTDCXX_SERIES, firstGccWith } from '../../facts/libstdcxx.ts';
import { GNU_CXX } from '../../facts/runtimes.ts';
import type { Binary } from '../../formats/binary.ts';
import { machineName } from '../../formats/elf/constants.ts';
import { skippedBy, unseenAmongSkipped } from '../../machine/skipped.ts';
import type { Skipped } from '../../machine/walk.ts';
import type { DeviceListing, LaunchVerdict } from '../../model/device.ts';
import type { Environment } from '../../model/environment.ts';
import type { Steps } from '../../model/install.ts';
import type { LoadedObject, Process } from '../../model/process.ts';
import type { Bound, BoundKind, GpuRequirement, Requirements } from '../../model/requirements.ts';
import { loadProcess } from '../../sources/ld-so/load-process.ts';
import { denialsIn } from '../denied.ts';
import { checkTarget, listingOf } from '../device/summary.ts';
import { inLoadingOrder, withModule } from '../install/loads.ts';
import { nothingIn, surveyInstall, unreadIn, type Scope } from '../install/survey.ts';
import { demandsOf, type Demand } from './demands.ts';

const TAG_PREFIXES: Partial<Record<BoundKind, string>> = {
  glibcxx: `${LIBSTDCXX_SERIES.glibcxx}_`,
  cxxabi: `${LIBSTDCXX_SERIES.cxxabi}_`,
};
const WORST_FIRST: LaunchVerdict['state'][] = ['no-image', 'partial', 'jit', 'runs', 'unknown'];

export interface RequirementsQuery {
  gpus: string[];
  driver: string | null;
}

const unusable = (path: string, error: string) =>
  unseenAt(
    'not-understood',
    path,
    `what it requires is not known (${error})`,
    'Replace it with a sound copy.',
  );

/** Run paths often name a private folder of the builder's, so one counts only if it stops a program. */
function deniedTo({ machine, program, objects, missing }: Process): Unseen[] {
  const files = [...objects, ...missing]
    .flatMap(({ tried }) => denialsIn(machine, tried))
    .filter(({ kind }) => kind === 'file');
  const behindFailures = missing
    .filter(({ name }) => program.binary.elf.kind === 'program' && !isDriverLibrary(name))
    .flatMap(({ tried }) => denialsIn(machine, tried));
  return [...files, ...behindFailures].map(({ path }) => unseenAt('denied', path));
}

/** The files that are copied to the other machine, and the libraries that it must have itself. */
class ShippedFiles {
  readonly binaries = new Map<string, Binary>();
  readonly expected = new Set<string>();
  readonly notFound = new Set<string>();
  readonly unseen: Unseen[] = [];

  /** Whatever a run path or the library path leads to, outside the system's own folders. */
  add(process: Process, isNamed: (path: string) => boolean): void {
    const { machine, program, objects, missing, modelled } = process;
    if (modelled) this.unseen.push(...process.unseen, ...deniedTo(process));
    for (const { state, culprit, error } of missing) {
      if (state === 'unusable' && culprit) this.unseen.push(unusable(culprit, error));
    }
    const systemFolders = program.searchPath
      .filter(({ rule }) => rule === 'default')
      .map(({ directory }) => machine.locate(directory).path);
    const isSystems = ({ path, place, role }: LoadedObject) =>
      role === 'interpreter' || place.rule === 'cache' || systemFolders.includes(dirname(path));
    const isCopied = (object: LoadedObject) =>
      object === program || isNamed(object.path) || !isSystems(object);
    const copied = new Set(
      objects.filter((object) => !object.loadedBy || object.role === 'preload').filter(isCopied),
    );
    for (const { path, binary, needs } of copied) {
      this.binaries.set(path, binary);
      for (const { name, object } of needs) {
        if (object && isCopied(object)) copied.add(object);
        else this.expected.add(name);
        // The driver's libraries are the system's wherever they are.
        if (!object && modelled && !isDriverLibrary(name)) this.notFound.add(name);
      }
    }
  }
}

function metBy(kind: BoundKind, value: string, binaries: Binary[]): string | null {
  const prefix = TAG_PREFIXES[kind];
  if (!prefix) return null;
  const hasTag = ({ elf }: Binary) =>
    attempt(() => elf.dynamicSymbols?.versions.defined.has(prefix + value)) === true;
  const own = binaries.find((binary) => GNU_CXX.test(basename(binary.path)) && hasTag(binary));
  const gcc = firstGccWith(prefix + value);
  return own?.path ?? (gcc ? `GCC ${gcc} or later` : null);
}

function boundsOf(demands: (Demand & { path: string })[], binaries: Binary[]) {
  const bounds: Partial<Record<BoundKind, Bound>> = {};
  for (const [kind, all] of groupBy(demands, ({ kind }) => kind)) {
    const highest = all.reduce((a, b) => (compareVersions(b.value, a.value) > 0 ? b : a));
    const { value } = highest;
    const files = distinct(all.filter((each) => each.value === value).map(({ path }) => path));
    // If another file needs that release by its number, a patched older glibc will not do.
    const strictest = all.find((each) => each.value === value && !each.metBy) ?? highest;
    const met = strictest.metBy ?? metBy(kind, value, binaries);
    bounds[kind] = { value, files, reason: strictest.reason(), metBy: met };
  }
  return bounds;
}

/** An image that could not be decoded may hide a launch that fails. */
function undecodedBehind({ verdict, images }: DeviceListing, path: string): Unseen[] {
  if (verdict?.state !== 'unknown') return [];
  const isUndecoded = images.some(({ role, undecoded }) => role !== 'loose' && undecoded !== null);
  return isUndecoded ? [unseenAt('not-understood', path, verdict.reason)] : [];
}

function onGpu(gpu: string, files: GpuRequirement['files']): GpuRequirement {
  const rank = ({ state }: LaunchVerdict) => WORST_FIRST.indexOf(state);
  const sorted = files.toSorted((a, b) => rank(a) - rank(b));
  const none = { state: 'unknown', label: 'no device code', reason: 'no file has any' } as const;
  const { state, label, reason } = sorted[0] ?? none;
  return { gpu, state, label, reason, files: sorted };
}

function* requirementsOf(
  { binaries: byPath, expected, notFound, unseen }: ShippedFiles,
  { gpus, driver }: RequirementsQuery,
  skipped: Skipped[],
): Steps<Requirements> {
  const binaries = [...byPath.values()];
  const demands: (Demand & { path: string })[] = [];
  const verdicts = new Map(gpus.map((gpu) => [gpu, [] as GpuRequirement['files']]));
  for (const [filesDone, binary] of binaries.entries()) {
    yield { filesDone, filesTotal: binaries.length };
    const { path } = binary;
    const failure = attempt(() => {
      demands.push(...demandsOf(binary).map((demand) => ({ ...demand, path })));
      for (const [gpu, files] of verdicts) {
        const listing = listingOf(binary, { gpu, driver });
        if (listing.verdict) files.push({ path, ...listing.verdict });
        unseen.push(...undecodedBehind(listing, path));
      }
    });
    if (failure) skipped.push(skippedBy(failure, path));
  }
  const bounds = boundsOf(demands, binaries);
  const names = new Set(binaries.flatMap(({ path, elf }) => [basename(path), elf.dynamic?.soname]));
  const systemLibraries = [...expected]
    .filter((name) => !isGlibcPart(name) && !names.has(name))
    .sort();
  return {
    glibc: bounds.glibc?.value ?? null,
    glibcxx: bounds.glibcxx?.value ?? null,
    cxxabi: bounds.cxxabi?.value ?? null,
    cpu: bounds.cpu?.value ?? null,
    driver: bounds.driver?.value ?? null,
    bounds,
    gpus: [...verdicts].map(([gpu, files]) => onGpu(gpu, files)),
    architectures: distinct(binaries.map(({ elf }) => machineName(elf.header))),
    files: [...byPath.keys()],
    systemLibraries,
    notFound: systemLibraries.filter((name) => notFound.has(name)),
    skipped,
    ...incompleteness([
      ...unseen,
      ...unseenAmongSkipped(skipped),
      ...binaries.flatMap(({ source }) => source.unseen ?? []),
    ]),
  };
}

function checkQuery({ gpus, driver }: RequirementsQuery): void {
  for (const gpu of [null, ...gpus]) checkTarget({ gpu, driver });
}

export function processRequirements(process: Process, query: RequirementsQuery) {
  checkQuery(query);
  const shipped = new ShippedFiles();
  shipped.add(process, () => false);
  return requirementsOf(shipped, query, []);
}

export function* installRequirements(
  scope: Scope,
  environment: Environment,
  query: RequirementsQuery,
): Steps<Requirements> {
  checkQuery(query);
  const install = surveyInstall(scope);
  const members = inLoadingOrder(install).filter(({ path }) => !isInStubsFolder(path));
  const named = new Set(members.map(({ path }) => path));
  const skipped = unreadIn(install);
  const shipped = new ShippedFiles();
  for (const [filesDone, member] of members.entries()) {
    yield { filesDone, filesTotal: members.length };
    const { path } = member;
    if (shipped.binaries.has(path)) continue;
    const { environment: own } = withModule(install, member, environment);
    const process = attempt(() => loadProcess(scope.machine, path, own));
    if (process instanceof InputError) skipped.push(skippedBy(process, path));
    else shipped.add(process, (each) => named.has(each));
  }
  if (shipped.binaries.size === 0) throw nothingIn(install, skipped);
  return yield* requirementsOf(shipped, query, skipped);
}
