import { distinct } from '../../../base/collections.ts';
import { counted, listed } from '../../../base/text.ts';
import type { Binary } from '../../../formats/binary.ts';
import type { Image } from '../../../formats/device/container.ts';
import { containersOf } from '../../../formats/device/inventory.ts';
import type { LaunchVerdict } from '../../../model/device.ts';
import { labelsOf } from '../image-groups.ts';
import { firstDriverFor, isaName } from './drivers.ts';
import {
  forecast,
  hasKernels,
  type FailedLaunch,
  type Forecast,
  type SuccessfulLaunch,
} from './forecast.ts';
import type { Platform } from './target.ts';
import { kernelsOfUnit } from './units.ts';

const LABELS: Record<LaunchVerdict['state'], string> = {
  runs: 'runs',
  jit: 'needs JIT',
  partial: 'some kernels fail',
  'no-image': 'no usable image',
  unknown: 'unknown',
};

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

function howItRuns(
  successes: SuccessfulLaunch[],
  { gpu }: Platform,
): [LaunchVerdict['state'], string] {
  const compiled = successes.filter(({ state }) => state === 'jit');
  if (compiled.length === successes.length || compiled.some(hasKernels)) {
    const ptx = compiled.flatMap(({ images }) => images).filter(({ kind }) => kind === 'ptx');
    const what = `the driver compiles ${listed(labelsOf(ptx))} for ${gpu.arch}`;
    return ['jit', `${what}; ${driverNeededBy(ptx)}`];
  }
  const direct = successes.filter(({ state }) => state === 'runs');
  const relinks = direct.some(({ relinked }) => relinked);
  const how = relinks ? ', once the driver has linked the relocatable code again' : '';
  const taken = listed(labelsOf(direct.flatMap(({ images }) => images)));
  return ['runs', `${gpu.arch} takes the ${taken} code${how}`];
}

/** In an object or archive that is normal: the device link is still to come. */
function awaitsDeviceLink({ unit: { binary, container } }: SuccessfulLaunch): boolean {
  const isLinked = binary.format === 'elf' && binary.elf.kind !== 'object';
  return isLinked && container.role === 'relocatable' && container.moduleIds.length > 0;
}

function judge(binary: Binary, platform: Platform): [LaunchVerdict['state'], string] {
  const result = forecast(binary, platform);
  if (result.failures.length + result.gaps.length > 0) {
    return [result.nothingLaunches ? 'no-image' : 'partial', whyItFails(result, platform)];
  }
  if (result.unknowns[0]) return ['unknown', result.unknowns[0]];
  if (result.successes.some(awaitsDeviceLink)) {
    return ['unknown', 'it has relocatable code and no device link: another file must supply one'];
  }
  if (result.successes.length > 0) return howItRuns(result.successes, platform);
  return ['unknown', 'it registers no kernels at start-up'];
}

export function verdictOf(binary: Binary, platform: Platform): LaunchVerdict {
  const [state, reason] = judge(binary, platform);
  const containers = containersOf(binary);
  const loose = containers.filter(({ role }) => role === 'loose').length;
  const caveats = [
    loose > 0 && `not judged: ${counted(loose, 'container')} in data, loaded by its own code`,
    containers.some(({ toolchain }) => toolchain === 'nvhpc') && 'a heuristic for NVHPC files',
  ];
  return { state, label: LABELS[state], reason: [reason, ...caveats.filter(Boolean)].join('; ') };
}
