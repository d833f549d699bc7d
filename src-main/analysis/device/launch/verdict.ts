import { distinct } from '../../../base/collections.ts';
import { counted, listed } from '../../../base/text.ts';
import { firstDriverFor, isaName } from '../../../facts/nvidia-drivers.ts';
import type { Binary } from '../../../formats/binary.ts';
import type { Container, Image } from '../../../formats/device/container.ts';
import type { LaunchVerdict } from '../../../model/device.ts';
import { labelsOf } from '../image-groups.ts';
import { nvhpcGpuFlag } from '../nvhpc-flag.ts';
import { driversInstead, leastDriverOf } from './driver-needs.ts';
import { hasKernels, type FailedLaunch, type Forecast, type SuccessfulLaunch } from './forecast.ts';
import { hasCpuVersion } from './nvhpc.ts';
import { vendorOf } from './route.ts';
import type { Platform } from './target.ts';
import { kernelsOfUnit } from './units.ts';

const LABELS: Record<LaunchVerdict['state'], string> = {
  runs: 'runs',
  jit: 'needs JIT',
  partial: 'some kernels fail',
  'no-image': 'no usable image',
  unknown: 'unknown',
};

type Judgement = Pick<LaunchVerdict, 'state' | 'reason'> & { label?: string };

export function failingKernels(failures: FailedLaunch[]): string[] {
  return distinct(failures.flatMap(({ unit }) => kernelsOfUnit(unit) ?? []));
}

/** "PTX ISA 9.0 needs driver 580 or later". */
export function driverNeededBy(images: Image[]): string {
  const isa = images.reduce((highest, image) => Math.max(highest, image.isa ?? 0), 0);
  const first = firstDriverFor(isa);
  const driver = first === null ? 'a driver newer than any known here' : `driver ${first} or later`;
  return `PTX ISA ${isaName(isa)} needs ${driver}`;
}

function whyItFails({ failures, gaps, nothingLaunches }: Forecast, { gpu }: Platform): string {
  const reasons = [];
  if (failures.length > 0) {
    const ptx = failures.flatMap((failure) => failure.ptx ?? []);
    const built = listed(labelsOf(failures.flatMap(({ unfit }) => unfit)), 6);
    const count = failingKernels(failures).length;
    const which = nothingLaunches || count === 0 ? '' : `${counted(count, 'kernel')} `;
    reasons.push(ptx.length > 0 ? driverNeededBy(ptx) : `${which}built for ${built} only`);
  }
  if (gaps.length > 0) {
    const count = distinct(gaps.flatMap(({ missing }) => missing)).length;
    reasons.push(`the image that ${gpu.arch} takes lacks ${counted(count, 'registered kernel')}`);
  }
  return reasons.join('; ');
}

function howItRuns(successes: SuccessfulLaunch[], { gpu }: Platform): Judgement {
  const compiled = successes.filter(({ state }) => state === 'jit');
  if (compiled.length === successes.length || compiled.some(hasKernels)) {
    const ptx = compiled.flatMap(({ images }) => images).filter(({ kind }) => kind === 'ptx');
    const what = `the driver compiles ${listed(labelsOf(ptx))} for ${gpu.arch}`;
    return { state: 'jit', reason: `${what}; ${driverNeededBy(ptx)}` };
  }
  const direct = successes.filter(({ state }) => state === 'runs');
  const relinks = direct.some(({ relinked }) => relinked);
  const how = relinks ? ', once the driver has linked the relocatable code again' : '';
  const taken = listed(labelsOf(direct.flatMap(({ images }) => images)));
  return { state: 'runs', reason: `${gpu.arch} takes the ${taken} code${how}` };
}

/** In an object or archive that is normal: the device link is still to come. */
function awaitsDeviceLink({ unit: { binary, container } }: SuccessfulLaunch): boolean {
  const isLinked = binary.format === 'elf' && binary.elf.kind !== 'object';
  return isLinked && container.role === 'relocatable' && container.moduleIds.length > 0;
}

/** Reports an unsuitable driver as `no-image`, since no kernel can launch with it. */
function judgeDriver(binary: Binary, { gpu, driver }: Platform): Judgement | null {
  if (gpu.vendor !== 'NVIDIA' || driver === null) return null;
  const instead = driversInstead(gpu, driver);
  if (instead) {
    const reason = `driver ${driver} does not support ${gpu.arch}, which takes ${instead}`;
    return { state: 'no-image', label: 'wrong driver', reason };
  }
  const need = leastDriverOf(binary, gpu);
  if (!need || need.driver <= driver) return null;
  const error = need.hasRuntime && !need.packing ? 'error 35: ' : '';
  const reason = `${error}${need.reason} needs driver ${need.driver} or later`;
  return { state: 'no-image', label: 'driver too old', reason };
}

function judgeNvhpcFailure(binary: Binary, reason: string, { gpu }: Platform): Judgement {
  if (gpu.vendor !== 'NVIDIA') return { state: 'no-image', reason };
  const advice = `${reason}; rebuild with ${nvhpcGpuFlag(binary, gpu.sm)}`;
  if (!hasCpuVersion(binary)) return { state: 'no-image', reason: advice };
  return { state: 'no-image', label: 'no usable image, runs on the CPU', reason: advice };
}

function judgeImages(binary: Binary, result: Forecast, platform: Platform): Judgement {
  const { failures, gaps, successes, unknowns, nothingLaunches } = result;
  if (failures.length + gaps.length > 0) {
    const reason = whyItFails(result, platform);
    if (!nothingLaunches) return { state: 'partial', reason };
    const isNvhpc = failures.some(({ unit }) => unit.container.toolchain === 'nvhpc');
    return isNvhpc ? judgeNvhpcFailure(binary, reason, platform) : { state: 'no-image', reason };
  }
  if (unknowns[0]) return { state: 'unknown', reason: unknowns[0] };
  if (successes.some(awaitsDeviceLink)) {
    const reason = 'it has relocatable code and no device link: another file must supply one';
    return { state: 'unknown', reason };
  }
  if (successes.length === 0)
    return { state: 'unknown', reason: 'it registers no kernels at start-up' };
  return howItRuns(successes, platform);
}

function caveatsOf(
  containers: Container[],
  { successes, failures, forOtherGpus }: Forecast,
): string[] {
  const loose = containers.filter(({ role }) => role === 'loose').length;
  return [
    failures.length === 0 &&
      successes.length > 0 &&
      !successes.some(hasKernels) &&
      'it holds no kernel',
    forOtherGpus.length > 0 &&
      `it chooses kernels by GPU, and has ${counted(forOtherGpus.length, 'container')} for others`,
    successes.some(({ unit }) => !unit.readsKernels) && 'large, so judged by its headers',
    loose > 0 && `not judged: ${counted(loose, 'container')} in data, loaded by its own code`,
  ].filter((caveat) => caveat !== false);
}

export function verdictOf(
  binary: Binary,
  containers: Container[],
  result: Forecast,
  platform: Platform,
): LaunchVerdict {
  const isForNvidia = containers.some(({ images }) =>
    images.some((image) => vendorOf(image) === 'NVIDIA'),
  );
  const byDriver = isForNvidia ? judgeDriver(binary, platform) : null;
  const {
    state,
    reason,
    label = LABELS[state],
  } = byDriver ?? judgeImages(binary, result, platform);
  return {
    state,
    label,
    reason: [reason, ...(byDriver ? [] : caveatsOf(containers, result))].join('; '),
  };
}
