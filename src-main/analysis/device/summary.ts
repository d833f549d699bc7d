// What the rest of the program may ask about a file's GPU code.
import type { Binary } from '../../formats/binary.ts';
import { isLinkStub } from '../../formats/device/container.ts';
import { containersOf } from '../../formats/device/inventory.ts';
import { readableKernel } from '../../formats/device/kernel-names.ts';
import { kernelNamesOf } from '../../formats/device/kernels.ts';
import type { DeviceImage, DeviceSummary, KernelHolder, KernelList } from '../../model/device.ts';
import type { Target } from '../../model/environment.ts';
import { imageGroupsOf, labelsOf } from './image-groups.ts';
import { LAUNCHED_KERNELS } from './launch/host-references.ts';
import { KNOWN_GPUS, checkTarget, platformOf } from './launch/target.ts';
import { verdictOf } from './launch/verdict.ts';

export { KNOWN_GPUS, checkTarget, imageGroupsOf, kernelNamesOf, readableKernel };

/** Reads headers only, and no data at all of a file that shows no sign of GPU code. */
export function imagesOf(binary: Binary): DeviceImage[] {
  return containersOf(binary).flatMap((container) =>
    container.images.map(({ id, kind, arch, features, section, size, undecoded }) => ({
      id,
      kind,
      arch,
      features,
      section,
      size,
      member: container.member?.name ?? null,
      undecoded,
      linkStub: isLinkStub(container),
    })),
  );
}

/** `kernelNamesOf` gives the same without demangling. */
export function kernelsOf(binary: Binary, imageId: string): KernelList {
  const { names, undecoded } = kernelNamesOf(binary, imageId);
  const kernels = names?.map((name) => ({ name, readable: readableKernel(name) })) ?? null;
  return { kernels, undecoded };
}

export function summaryOf(binary: Binary, target: Target): DeviceSummary {
  const chips = imageGroupsOf(imagesOf(binary));
  const platform = platformOf(target);
  return { chips, verdict: platform && chips.length > 0 ? verdictOf(binary, platform) : null };
}

export function kernelHolder(binary: Binary, kernel: string): KernelHolder | null {
  const holders = imagesOf(binary).filter(({ id }) =>
    kernelNamesOf(binary, id).names?.includes(kernel),
  );
  return holders.length > 0 ? { path: binary.path, architectures: labelsOf(holders) } : null;
}

/** Runs every device probe, so that a snapshot can store the answers. */
export function probeDeviceFacts(binary: Binary): void {
  const images = imagesOf(binary);
  for (const { id } of images) kernelNamesOf(binary, id);
  if (images.length > 0) binary.probe(LAUNCHED_KERNELS);
}
