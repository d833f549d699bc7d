// A GPU runs only machine code of its own generation, or PTX that its driver can compile. Kernels
// with neither fail at their first launch, or, where the compiler built one in, fall back to a CPU
// version.
import { deviceFilesOf, type DeviceFiles } from '../../analysis/device/files.ts';
import {
  hasDroppedGpu,
  leastDriverOf,
  withWorkingDriver,
} from '../../analysis/device/launch/driver-needs.ts';
import { forecast, type FailedLaunch } from '../../analysis/device/launch/forecast.ts';
import { newest, smOf, vendorOf } from '../../analysis/device/launch/route.ts';
import {
  nvidiaGpu,
  parseDriver,
  platformOf,
  type Gpu,
  type Platform,
} from '../../analysis/device/launch/target.ts';
import { groupBy } from '../../base/collections.ts';
import { UnseenError, unseenOf } from '../../base/errors.ts';
import { unseenAt } from '../../base/unseen.ts';
import { isLinkStub, type Image } from '../../formats/device/container.ts';
import { registeredContainersOf } from '../../formats/device/inventory.ts';
import { sampleOf } from '../../formats/device/sample.ts';
import type { NoDeviceImageCause } from '../../model/causes/device.ts';
import type { Finding } from '../../model/finding.ts';
import { isUnloaded, type LoadedObject } from '../../model/process.ts';
import type { KeyPart } from '../key.ts';
import type { Draft, Rule } from '../rule.ts';
import { DEVICE_CHANGES, noLens } from '../shared/declarations.ts';
import { inLightOfPublisher } from '../shared/spare-kernels.ts';
import { hostOnlyRegions } from './host-only-regions.ts';
import { noSharedGpu } from './no-shared-gpu.ts';
import { chooseByGpu, notJudged, reliesOnJit } from './notes.ts';
import { unusableImages, type FailedLaunchGroup } from './unusable-images.ts';

function byCause(
  failures: FailedLaunch[],
  shared: Omit<FailedLaunchGroup, 'failures'>,
): Draft<NoDeviceImageCause>[] {
  const groups = groupBy(failures, ({ cause, ptx, unit }) =>
    // Where nothing launches, the errors differ only by which kernel is tried first.
    [shared.nothingLaunches ? ptx !== null : cause, unit.container.toolchain].join(),
  );
  return [...groups.values()].flatMap(([first, ...rest]) =>
    first ? [unusableImages({ ...shared, failures: [first, ...rest] })] : [],
  );
}

/** A CUDA release that has dropped the GPU fails every file that it built, which is one cause. */
function asOneCause(
  drafts: Draft<NoDeviceImageCause>[],
  files: DeviceFiles,
  gpu: Gpu,
): Draft<NoDeviceImageCause>[] {
  const dropped = new Set(
    files.objects.flatMap(({ binary, path }) => (hasDroppedGpu(binary, gpu) ? path : [])),
  );
  const isDropped = ({ severity, objects }: Pick<Draft, 'severity' | 'objects'>) =>
    severity === 'error' && dropped.has(objects[0] ?? '');
  const first = drafts.find(isDropped);
  const explains = (other: Finding) => other.rule === 'no-device-image' && isDropped(other);
  return drafts.map((draft) => (draft === first ? { ...draft, explains } : draft));
}

/** An image that cannot be decoded may hide a launch that fails. */
const isUndecoded = ({ binary }: LoadedObject, damaged: Image[]) =>
  damaged.length > 0 ||
  sampleOf(binary).some(({ images }) => images.some(({ undecoded }) => undecoded));

function onGpu(files: DeviceFiles, given: Platform): Draft<NoDeviceImageCause>[] {
  const suits = ({ binary }: LoadedObject) =>
    sampleOf(binary).some(({ images }) => images.some((i) => vendorOf(i) === given.gpu.vendor));
  const judged = files.objects.map((object) => {
    const platform = withWorkingDriver(object.binary, given);
    return { object, platform, ...forecast(object.binary, platform, files.binaries) };
  });
  const drafts = judged.flatMap(({ object, platform, failures, nothingLaunches, ...rest }) => {
    const found = byCause(failures, { object, platform, nothingLaunches });
    // Beside code for this GPU, another vendor's is most often a back end that goes unused.
    const isSpare = found.length > 0 && !suits(object) && files.objects.some(suits);
    return [
      ...found.map((finding): Draft<NoDeviceImageCause> =>
        isSpare ? { ...finding, severity: 'warning' } : finding,
      ),
      ...rest.unknowns.slice(0, 1).map((reason) => ({
        ...notJudged(object, reason),
        unsettledBy: isUndecoded(object, rest.damaged)
          ? [unseenAt('not-understood', object.path, reason)]
          : [],
      })),
      ...reliesOnJit(object, rest.successes, given.gpu),
    ];
  });
  const choosers = judged.filter(({ forOtherGpus }) => forOtherGpus.length > 0);
  return [...asOneCause(drafts, files, given.gpu), ...chooseByGpu(choosers, given.gpu)];
}

/** Code with no machine code at all needs the JIT on every GPU, so the driver alone decides. */
function withDriverAlone(files: DeviceFiles, driver: number): Draft<NoDeviceImageCause>[] {
  return files.objects.flatMap((object) => {
    if ((leastDriverOf(object.binary)?.driver ?? 0) > driver) return [];
    const images = registeredContainersOf(object.binary).flatMap((each) =>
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

function keyParts(cause: NoDeviceImageCause): KeyPart[] {
  switch (cause.kind) {
    case 'images-unusable':
      return [{ file: cause.file, name: cause.name }, cause.failure, cause.toolchain];
    case 'relies-on-jit':
      return [{ file: cause.file, name: cause.name }, 'jit'];
    case 'kernels-chosen-by-gpu':
      return ['chosen by GPU', { group: cause.libraries.slice(0, 1) }];
    case 'no-shared-gpu':
      return [{ file: cause.file }, cause.kind, cause.vendor];
    case 'launch-not-judged':
      return [{ file: cause.file }, cause.kind];
    case 'regions-on-host':
      return [{ file: cause.file }];
  }
}

export const noDeviceImage = {
  id: 'no-device-image',
  side: 'device',
  subject: 'kernels',
  key: keyParts,
  explainedBy: DEVICE_CHANGES,
  lens: noLens,
  check(input) {
    const { process, target } = input;
    const weighed = (drafts: Draft<NoDeviceImageCause>[]) =>
      drafts.map((draft) => inLightOfPublisher(input, draft));
    const files = deviceFilesOf(process);
    const platform = platformOf(target);
    const driver = parseDriver(target.driver);
    const onCpu = process.objects
      .filter((object) => object.symbols && !isUnloaded(object))
      .flatMap(hostOnlyRegions);
    // Damaged device code can hide an error only where a GPU or a driver was named.
    const unseen = files.unreadable
      .filter(({ error }) => platform || driver !== null || error instanceof UnseenError)
      .map(({ error }) => unseenOf(error));
    if (platform) {
      const unread = files.unreadable.map(({ object, error }) => notJudged(object, error.reason));
      return [...weighed(onGpu(files, platform)), ...unread, ...onCpu, ...unseen];
    }
    return [
      ...unseen,
      ...(driver === null ? [] : weighed(withDriverAlone(files, driver))),
      ...weighed([...noSharedGpu(files, 'NVIDIA'), ...noSharedGpu(files, 'AMD')]),
      ...onCpu,
    ];
  },
} as const satisfies Rule<NoDeviceImageCause>;
