import { deviceFilesOf, type DeviceFiles } from '../../analysis/device/files.ts';
import { forecast, isFor, type FailedLaunch } from '../../analysis/device/launch/forecast.ts';
import { newest, smOf } from '../../analysis/device/launch/route.ts';
import {
  nvidiaGpu,
  parseDriver,
  platformOf,
  type Platform,
} from '../../analysis/device/launch/target.ts';
import { unitsOf } from '../../analysis/device/launch/units.ts';
import { groupBy } from '../../base/collections.ts';
import { isLinkStub } from '../../formats/device/container.ts';
import { containersOf } from '../../formats/device/inventory.ts';
import { isUnloaded, type LoadedObject } from '../../model/process.ts';
import type { Draft, Rule } from '../rule.ts';
import { DEVICE_CHANGES, noLens } from '../shared/declarations.ts';
import { hostOnlyRegions } from './host-only-regions.ts';
import { noSharedGpu } from './no-shared-gpu.ts';
import { unusableImages, type FailureGroup } from './unusable-images.ts';

function byCause(failures: FailedLaunch[], shared: Omit<FailureGroup, 'failures'>): Draft[] {
  const groups = groupBy(failures, ({ cause, unit }) => `${cause} ${unit.container.toolchain}`);
  return [...groups.values()].flatMap(([first, ...rest]) =>
    first ? [unusableImages({ ...shared, failures: [first, ...rest] })] : [],
  );
}

function notJudged(object: LoadedObject, reason: string): Draft {
  return {
    severity: 'note',
    certainty: 'likely',
    message: `Whether the kernels of ${object.name} will launch is unknown`,
    symptom: 'None is predicted, and none is ruled out.',
    evidence: [`Not judged: ${reason}.`],
    fix: 'List its images with linkscope devices, and try it on the GPU.',
    commands: [],
    symbols: [],
    objects: [object.path],
    tryFix: null,
  };
}

function onGpu(files: DeviceFiles, platform: Platform): Draft[] {
  const suits = ({ binary }: LoadedObject) =>
    unitsOf(binary).some((unit) => isFor(platform.gpu.vendor, unit));
  return files.objects.flatMap((object) => {
    const { failures, nothingLaunches, unknowns } = forecast(
      object.binary,
      platform,
      files.binaries,
    );
    const found = byCause(failures, { object, platform, nothingLaunches });
    // Beside code for this GPU, another vendor's is most often a back end that goes unused.
    const isSpare = !suits(object) && files.objects.some(suits);
    return [
      ...found.map((finding): Draft => (isSpare ? { ...finding, severity: 'warning' } : finding)),
      ...unknowns.slice(0, 1).map((reason) => notJudged(object, reason)),
    ];
  });
}

/** Code with no machine code at all needs the JIT on every GPU, so the driver alone decides. */
function withDriverAlone(files: DeviceFiles, driver: number): Draft[] {
  return files.objects.flatMap((object) => {
    const images = containersOf(object.binary).flatMap((each) =>
      isLinkStub(each) ? [] : each.images,
    );
    const highest = newest(images);
    const sm = highest && smOf(highest)?.sm;
    if (!sm) return [];
    const platform = { gpu: nvidiaGpu(sm), driver };
    const { failures, nothingLaunches } = forecast(object.binary, platform, files.binaries);
    const everywhere = failures.filter(
      ({ ptx, unfit }) => ptx !== null && unfit.every(({ kind }) => kind !== 'cubin'),
    );
    const isAll = nothingLaunches && everywhere.length === failures.length;
    return byCause(everywhere, { object, platform, nothingLaunches: isAll });
  });
}

export const noDeviceImage = {
  id: 'no-device-image',
  side: 'device',
  subject: 'kernels',
  explainedBy: DEVICE_CHANGES,
  lens: noLens,
  check({ process, target }) {
    const files = deviceFilesOf(process);
    const platform = platformOf(target);
    const driver = parseDriver(target.driver);
    const onCpu = process.objects
      .filter((object) => object.symbols && !isUnloaded(object))
      .flatMap(hostOnlyRegions);
    if (platform) {
      const unread = files.unreadable.map(({ object, reason }) => notJudged(object, reason));
      return [...onGpu(files, platform), ...unread, ...onCpu];
    }
    return [
      ...(driver === null ? [] : withDriverAlone(files, driver)),
      ...noSharedGpu(files, 'NVIDIA'),
      ...noSharedGpu(files, 'AMD'),
      ...onCpu,
    ];
  },
} as const satisfies Rule;
