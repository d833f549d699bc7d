// What the rest of the program may ask about a file's GPU code.
import type { Binary } from '../../formats/binary.ts';
import { THIN_MEMBERS } from '../../formats/device/archive-members.ts';
import { isLinkStub } from '../../formats/device/container.ts';
import { cubinReleaseOf } from '../../formats/device/cuda-release.ts';
import { containersOf, registeredContainersOf } from '../../formats/device/inventory.ts';
import { readableKernel } from '../../formats/device/kernel-names.ts';
import { kernelNamesOf } from '../../formats/device/kernels.ts';
import type {
  DeviceImage,
  DeviceListing,
  DeviceSummary,
  KernelHolder,
  KernelList,
  LaunchVerdict,
} from '../../model/device.ts';
import type { Target } from '../../model/environment.ts';
import { builtWith } from '../toolchains/built-with.ts';
import { imageGroupsOf, labelsOf } from './image-groups.ts';
import { forecast } from './launch/forecast.ts';
import { LAUNCHED_KERNELS } from './launch/host-references.ts';
import { checkTarget, platformOf } from './launch/target.ts';
import { verdictOf } from './launch/verdict.ts';
import { regionsOf } from './regions.ts';

export { checkTarget, imageGroupsOf, kernelNamesOf, readableKernel };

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
      role: container.role,
    })),
  );
}

/** `kernelNamesOf` gives the same without demangling. */
export function kernelsOf(binary: Binary, imageId: string): KernelList {
  const { names, undecoded } = kernelNamesOf(binary, imageId);
  const kernels = names?.map((name) => ({ name, readable: readableKernel(name) })) ?? null;
  return { kernels, undecoded };
}

/** `readsAll` looks inside the images of a large file too, which takes seconds. */
export function listingOf(binary: Binary, target: Target, readsAll = false): DeviceListing {
  const images = imagesOf(binary);
  const platform = images.some(({ linkStub }) => !linkStub) ? platformOf(target) : null;
  const result = platform && forecast(binary, platform, [], readsAll);
  for (const { id } of result?.damaged ?? []) {
    const image = images.find((each) => each.id === id);
    if (image) image.undecoded = kernelNamesOf(binary, id).undecoded;
  }
  const verdict = platform && result && verdictOf(binary, containersOf(binary), result, platform);
  return { chips: imageGroupsOf(images), verdict, images };
}

export function summaryOf(binary: Binary, target: Target): DeviceSummary {
  const { chips, verdict } = listingOf(binary, target);
  return { chips, verdict };
}

/** For the code that a file registers. Searching its data for more, as a summary does, can take a second. */
export function registeredVerdictOf(binary: Binary, target: Target): LaunchVerdict | null {
  const platform = platformOf(target);
  if (!platform) return null;
  const containers = registeredContainersOf(binary);
  if (containers.every(isLinkStub)) return null;
  return verdictOf(binary, containers, forecast(binary, platform), platform);
}

export function kernelHolder(binary: Binary, kernel: string): KernelHolder | null {
  const holders = imagesOf(binary).filter(({ id }) =>
    kernelNamesOf(binary, id).names?.includes(kernel),
  );
  return holders.length > 0 ? { path: binary.path, architectures: labelsOf(holders) } : null;
}

/** Runs every device probe, so that a snapshot can store the answers. */
export function probeDeviceFacts(binary: Binary): void {
  builtWith(binary);
  const images = imagesOf(binary);
  for (const { id } of images) kernelNamesOf(binary, id);
  if (binary.format === 'archive') binary.probe(THIN_MEMBERS);
  if (images.length === 0) return;
  binary.probe(LAUNCHED_KERNELS);
  cubinReleaseOf(binary);
  regionsOf(binary);
}
