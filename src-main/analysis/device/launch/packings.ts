// Ways of packing a fatbin that an older driver cannot read, though it would run the code inside.
import { PACKING_DRIVERS } from '../../../facts/nvidia-drivers.ts';
import type { Binary } from '../../../formats/binary.ts';
import type { Container, Image, Payload } from '../../../formats/device/container.ts';
import { sampleOf } from '../../../formats/device/sample.ts';
import { routeInto } from './route.ts';
import type { Gpu } from './target.ts';

export interface Packing {
  /** The first driver branch that reads it. */
  driver: number;
  name: string;
  evidence: string;
  /** What a launch gives on an older driver, and how to build without it. */
  error: string;
  without: string;
  isUsedBy(payload: Payload): boolean;
}

/** The most demanding first. */
const PACKINGS: Packing[] = [
  {
    driver: PACKING_DRIVERS.concat,
    name: 'concatenated device code',
    evidence: 'its images were packed with --concat, which is new in CUDA 13.4',
    error: 'no kernel image is available for execution on the device',
    without: 'without --concat',
    isUsedBy: ({ part }) => part !== undefined,
  },
  {
    driver: PACKING_DRIVERS.zstd,
    name: 'zstd-compressed device code',
    evidence: 'its images are compressed with zstd, as --compress-mode=size does',
    error: 'device kernel image is invalid',
    without: 'with --compress-mode=speed',
    isUsedBy: ({ compression }) => compression === 'zstd',
  },
];

/** The image that the GPU takes. With no GPU, all that one might take without compiling more. */
function candidatesIn(container: Container, gpu: Gpu | undefined): Image[] {
  if (gpu) {
    const route = gpu.vendor === 'NVIDIA' && routeInto(container, { gpu, driver: null });
    return route && 'image' in route ? [route.image] : [];
  }
  const ofKind = (wanted: string) => container.images.filter(({ kind }) => kind === wanted);
  return ofKind('cubin').length > 0 ? ofKind('cubin') : ofKind('ptx');
}

/** The packing that the driver must be able to read, since some container has no image without it. */
export function packingOf(binary: Binary, gpu?: Gpu): Packing | undefined {
  const choices = sampleOf(binary)
    .filter(({ role }) => role !== 'relocatable')
    .map((container) => candidatesIn(container, gpu))
    .filter((images) => images.length > 0);
  return PACKINGS.find(({ isUsedBy }) =>
    choices.some((images) =>
      images.every(({ content }) => 'offset' in content && isUsedBy(content)),
    ),
  );
}
