import { labelsOf } from '../../analysis/device/image-groups.ts';
import { imagesOf, kernelNamesOf } from '../../analysis/device/summary.ts';
import { cached } from '../../base/collections.ts';
import { InputError, attempt } from '../../base/errors.ts';
import { Binary } from '../../formats/binary.ts';
import { FileSource, stampOf } from '../../formats/file-source.ts';
import type { Machine } from '../../machine/machine.ts';
import type { DeviceImage } from '../../model/device.ts';
import { BINDING, ChunkPacker, TYPE, type NameOrigin } from '../store/chunk.ts';
import { READ_FROM_PACKED } from '../store/schema.ts';
import type { KernelReading } from './kernels.ts';

function kernelsIn(binary: Binary): Omit<KernelReading, 'stamp'> {
  const holders = new Map<string, DeviceImage[]>();
  let problem: string | null = null;
  for (const image of imagesOf(binary)) {
    const { names, undecoded } = kernelNamesOf(binary, image.id);
    if (undecoded !== null) problem ??= `some kernel names could not be read: ${undecoded}`;
    for (const name of names ?? []) cached(holders, name, () => []).push(image);
  }
  const packer = new ChunkPacker('kernel', true);
  const origins = new Map<string, NameOrigin>();
  for (const [name, images] of holders) {
    const architectures = labelsOf(images);
    const origin = cached(origins, architectures.join(), () => ({ architectures }));
    packer.add(name, origin, BINDING.GLOBAL | TYPE.FUNCTION);
  }
  return { chunks: packer.finish(), problem };
}

/** The reading, or why there is none. Without `packed`, the file is on the disks. */
export function readKernels(path: string, packed?: Machine): KernelReading | string {
  const reading = attempt(() => {
    if (packed) return { stamp: READ_FROM_PACKED, ...kernelsIn(packed.tree.open(path)) };
    const file = new FileSource(path);
    return { stamp: stampOf(file.stats), ...kernelsIn(new Binary(file)) };
  });
  return reading instanceof InputError ? reading.reason : reading;
}
