// With no target given: is there any GPU at all on which every file of the process can launch?
import type { DeviceFiles } from '../../analysis/device/files.ts';
import { labelsOf } from '../../analysis/device/image-groups.ts';
import { isFor } from '../../analysis/device/launch/forecast.ts';
import { isPlainCudaFortran } from '../../analysis/device/launch/nvhpc.ts';
import { routeOf, vendorOf } from '../../analysis/device/launch/route.ts';
import { parseGpu, type Gpu, type Vendor } from '../../analysis/device/launch/target.ts';
import {
  imagesOfUnit,
  isTiny,
  kernelsOfUnit,
  unitsOf,
  type Unit,
} from '../../analysis/device/launch/units.ts';
import { distinct } from '../../base/collections.ts';
import { InputError, attempt } from '../../base/errors.ts';
import { listed } from '../../base/text.ts';
import { KNOWN_GPUS } from '../../facts/gpu-names.ts';
import type { Binary } from '../../formats/binary.ts';
import type { Image } from '../../formats/device/container.ts';
import { hasMuchDeviceCode, sampleOf } from '../../formats/device/sample.ts';
import type { NoDeviceImageCause } from '../../model/causes/device.ts';
import type { Draft } from '../rule.ts';
import { CUDA_ERROR, buildFor } from '../shared/device-wording.ts';

function gpusAmong(architectures: string[], vendor: Vendor): Gpu[] {
  return distinct(architectures)
    .map((arch) => attempt(() => parseGpu(arch)))
    .flatMap((gpu) => (gpu instanceof InputError || gpu.vendor !== vendor ? [] : [gpu]));
}

/** Deliberately lenient: one image anywhere in the file will do, and headers are enough to tell. */
function mayRun(images: Image[], gpu: Gpu): boolean {
  return routeOf(images, { gpu, driver: null }).by !== 'nothing';
}

/** The GPU that leaves out the fewest files. Ties go to the first file's own architecture. */
function closestGpu<T extends { images: Image[] }>(holders: T[], vendor: Vendor) {
  const built = holders.flatMap(({ images }) => images.map(({ arch }) => arch));
  const gpus = gpusAmong([...built, ...KNOWN_GPUS.map(({ arch }) => arch)], vendor);
  let closest: { gpu: Gpu; leftOut: T[] } | undefined;
  for (const gpu of gpus) {
    const leftOut = holders.filter(({ images }) => !mayRun(images, gpu));
    if (!closest || leftOut.length < closest.leftOut.length) closest = { gpu, leftOut };
    if (leftOut.length === 0) break;
  }
  return closest;
}

/** NVHPC's runtime takes nothing but its device link. */
const usableImages = (unit: Unit) =>
  unit.container.toolchain === 'nvhpc' && !isPlainCudaFortran(unit.binary)
    ? unit.container.images
    : imagesOfUnit(unit);

/** Leaves out what has no kernels, such as the empty image that the link step adds. */
function sampledImagesWithCode(binary: Binary): Image[] {
  if (hasMuchDeviceCode(binary)) {
    return sampleOf(binary).flatMap((container) => (isTiny(container) ? [] : container.images));
  }
  const units = unitsOf(binary);
  const isEmpty = (unit: Unit) => isTiny(unit.container) && kernelsOfUnit(unit)?.length === 0;
  return units.filter((unit) => !isEmpty(unit)).flatMap(usableImages);
}

/** Nearly always the first containers of each file show a GPU that suits all, and the rest go unread. */
function samplesShareGpu({ binaries }: DeviceFiles, vendor: Vendor): boolean {
  const samples = binaries
    .map((binary) => ({ images: sampledImagesWithCode(binary) }))
    .filter(({ images }) => images.some((image) => vendorOf(image) === vendor));
  return !closestGpu(samples, vendor)?.leftOut.length;
}

export function noSharedGpu(files: DeviceFiles, vendor: Vendor): Draft<NoDeviceImageCause>[] {
  if (files.objects.length < 2 || samplesShareGpu(files, vendor)) return [];
  const holders = files.objects.flatMap((object) => {
    const units = unitsOf(object.binary, files.binaries).filter((unit) => isFor(vendor, unit));
    const withKernels = units.find((unit) => kernelsOfUnit(unit)?.length !== 0);
    const images = units.flatMap(usableImages);
    return withKernels ? [{ object, images, toolchain: withKernels.container.toolchain }] : [];
  });
  const closest = closestGpu(holders, vendor);
  const outlier = closest?.leftOut[0];
  if (!closest || !outlier || closest.leftOut.length === holders.length) return [];

  const ordered = distinct([...closest.leftOut, ...holders]);
  const rebuild = buildFor(closest.gpu, outlier.toolchain, outlier.object);
  const cudaError = outlier.toolchain === 'nvhpc' ? '"Rebuild this file with"' : CUDA_ERROR[209];
  const error = vendor === 'NVIDIA' ? cudaError : 'hipErrorNoBinaryForGpu';
  return [
    {
      cause: { kind: 'no-shared-gpu', file: outlier.object.path, vendor },
      severity: 'warning',
      certainty: 'likely',
      message: `some kernels will fail on any GPU: ${listed(ordered.map(({ object }) => object.name))} share no GPU architecture`,
      symptom: `On any GPU, the kernels of one of them fail to launch, usually with ${error}.`,
      evidence: ordered.map(
        ({ object, images }) => `${object.name} is built for ${listed(labelsOf(images), 12)}.`,
      ),
      fix: `Build all of them for your GPU; --gpu checks one. For ${closest.gpu.arch}, rebuild ${outlier.object.name}. ${rebuild.fix}`,
      commands: rebuild.commands,
      symbols: [],
      objects: ordered.map(({ object }) => object.path),
    },
  ];
}
