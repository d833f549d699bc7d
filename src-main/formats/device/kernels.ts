// Kernel names, read one image at a time and only when asked for.
import { perObject } from '../../base/collections.ts';
import { InputError } from '../../base/errors.ts';
import { LIMITS } from '../../base/limits.ts';
import type { Binary } from '../binary.ts';
import { KernelNamesSchema, noNames, type Image, type KernelNames } from './container.ts';
import { readKernelNames } from './images/image-kernels.ts';
import { EXPANDS_TOO_FAR, expansionAllowed } from './images/region.ts';
import { containersOf, membersOf } from './inventory.ts';

const placesOf = perObject(
  (binary: Binary) =>
    new Map(
      containersOf(binary).flatMap(({ images, member }) =>
        images.map((image) => [image.id, { image, member }]),
      ),
    ),
);

/** An image above its own limit is refused unread, so it does not count against the others. */
const expandsTooFar = perObject((binary: Binary) => {
  const total = containersOf(binary)
    .flatMap(({ images }) => images)
    .map(({ content }) => ('names' in content ? 0 : content.expandedSize))
    .filter((size) => size <= LIMITS.expandedImageBytes)
    .reduce((sum, size) => sum + size, 0);
  return total > expansionAllowed(binary.source.size);
});

export function kernelNamesOf(binary: Binary, imageId: string): KernelNames {
  const place = placesOf(binary).get(imageId);
  if (!place) throw new InputError(binary.path, `has no device image ${imageId}`);
  const { image, member } = place;
  if ('names' in image.content) return image.content;
  return binary.probe({
    id: `device.kernels.${imageId}`,
    schema: KernelNamesSchema,
    run() {
      if (expandsTooFar(binary)) return noNames(`the file's device code ${EXPANDS_TOO_FAR}`);
      const source = member && membersOf(binary)[member.index]?.source;
      return readKernelNames(source ?? binary.source, image);
    },
  });
}

/** The kernels of all these images; null if one of them could not be decoded. */
export function kernelsIn(binary: Binary, images: Image[]): string[] | null {
  const lists = images.map(({ id }) => kernelNamesOf(binary, id).names);
  return lists.every((list) => list !== null) ? [...new Set(lists.flat())] : null;
}
