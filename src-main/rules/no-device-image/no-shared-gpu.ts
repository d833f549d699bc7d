// With no target given: is there any GPU at all on which every file of the process can launch?
import type { DeviceFiles } from '../../analysis/device/files.ts';
import { labelsOf } from '../../analysis/device/image-groups.ts';
import { isFor } from '../../analysis/device/launch/forecast.ts';
import { routeOf } from '../../analysis/device/launch/route.ts';
import {
  KNOWN_GPUS,
  parseGpu,
  type Gpu,
  type Vendor,
} from '../../analysis/device/launch/target.ts';
import { imagesOfUnit, unitsOf } from '../../analysis/device/launch/units.ts';
import { distinct } from '../../base/collections.ts';
import { InputError, attempt } from '../../base/errors.ts';
import { listed } from '../../base/text.ts';
import type { Image } from '../../formats/device/container.ts';
import type { Draft } from '../rule.ts';
import { CUDA_ERROR, buildFor } from '../shared/device-wording.ts';

function gpusAmong(architectures: string[], vendor: Vendor): Gpu[] {
  return distinct(architectures)
    .map((arch) => attempt(() => parseGpu(arch)))
    .flatMap((gpu) => (gpu instanceof InputError || gpu.vendor !== vendor ? [] : [gpu]));
}

/** Generous on purpose: one image anywhere in the file will do, and headers are enough to tell. */
function mayRun(images: Image[], gpu: Gpu): boolean {
  return routeOf(images, { gpu, driver: null }).by !== 'nothing';
}

export function noSharedGpu(files: DeviceFiles, vendor: Vendor): Draft[] {
  const holders = files.objects.flatMap((object) => {
    const units = unitsOf(object.binary, files.binaries).filter((unit) => isFor(vendor, unit));
    const images = units.flatMap(imagesOfUnit);
    return units[0] ? [{ object, images, toolchain: units[0].container.toolchain }] : [];
  });
  const built = holders.flatMap(({ images }) => images.map(({ arch }) => arch));
  const gpus = gpusAmong([...built, ...KNOWN_GPUS.map(({ arch }) => arch)], vendor);
  const leftOutBy = (gpu: Gpu) => holders.filter(({ images }) => !mayRun(images, gpu));
  // Ties go to the first file's own architecture, which is usually what the user meant.
  const [closest] = gpus
    .map((gpu) => ({ gpu, leftOut: leftOutBy(gpu) }))
    .sort((a, b) => a.leftOut.length - b.leftOut.length);
  const outlier = closest?.leftOut[0];
  if (!closest || !outlier || closest.leftOut.length === holders.length) return [];

  const ordered = distinct([...closest.leftOut, ...holders]);
  const rebuild = buildFor(closest.gpu, outlier.toolchain);
  const error = vendor === 'NVIDIA' ? CUDA_ERROR[209] : 'hipErrorNoBinaryForGpu';
  return [
    {
      severity: 'warning',
      certainty: 'likely',
      message: `${listed(ordered.map(({ object }) => object.name))} share no GPU architecture`,
      symptom: `On any GPU, the kernels of one of them fail to launch, usually with ${error}.`,
      evidence: ordered.map(
        ({ object, images }) => `${object.name} is built for ${listed(labelsOf(images), 12)}.`,
      ),
      fix: `Build all of them for your GPU; --gpu checks one. For ${closest.gpu.arch}, rebuild ${outlier.object.name}. ${rebuild.fix}`,
      commands: rebuild.commands,
      symbols: [],
      objects: ordered.map(({ object }) => object.path),
      tryFix: null,
    },
  ];
}
