// The driver loads device code in units, and each succeeds or fails by itself.
import { distinct, perObject } from '../../../base/collections.ts';
import type { Binary } from '../../../formats/binary.ts';
import { isLinkStub, type Container, type Image } from '../../../formats/device/container.ts';
import { containersOf } from '../../../formats/device/inventory.ts';
import { kernelsIn } from '../../../formats/device/kernels.ts';
import { newest } from './route.ts';

export interface PlacedContainer {
  binary: Binary;
  container: Container;
}

/** A container and, if it is a device link, the relocatable objects that it covers. */
export interface Unit extends PlacedContainer {
  objects: PlacedContainer[];
}

const objectsById = perObject(
  (binary: Binary) =>
    new Map(
      containersOf(binary)
        .filter(({ role }) => role === 'relocatable')
        .flatMap((container) => container.moduleIds.map((id) => [id, { binary, container }])),
    ),
);

const coveredIds = perObject(
  (binary: Binary) =>
    new Set(
      containersOf(binary).flatMap(({ role, moduleIds }) =>
        role === 'device-link' ? moduleIds : [],
      ),
    ),
);

/** `peers` are the other files of the process: a device link may cover an object in one of them. */
export function unitsOf(binary: Binary, peers: Binary[] = []): Unit[] {
  const files = [binary, ...peers];
  const objectWith = (id: string) =>
    files.flatMap((file) => objectsById(file).get(id) ?? []).slice(0, 1);
  const isCovered = (id: string) => files.some((file) => coveredIds(file).has(id));
  return containersOf(binary).flatMap((container) => {
    const { role, moduleIds } = container;
    if (role === 'loose' || isLinkStub(container)) return [];
    if (role === 'relocatable' && moduleIds.some(isCovered)) return [];
    const objects = role === 'device-link' ? moduleIds.flatMap(objectWith) : [];
    return [{ binary, container, objects }];
  });
}

export function imagesOfUnit(unit: Unit): Image[] {
  return [unit, ...unit.objects].flatMap(({ container }) => container.images);
}

/** nvcc registers the kernels of a source file's newest target. */
export function registeredImage({ images }: Container): Image | undefined {
  const ofKind = (wanted: string) => images.filter(({ kind }) => kind === wanted);
  return newest([...ofKind('cubin'), ...ofKind('ptx')]);
}

/** Null if they could not be decoded. */
export function registeredKernels({ binary, container }: PlacedContainer): string[] | null {
  const image = container.toolchain === 'cuda' ? registeredImage(container) : undefined;
  return kernelsIn(binary, image ? [image] : container.images);
}

/** Every kernel that a unit is there to provide. Null if none is known, but some may exist. */
export function kernelsOfUnit(unit: Unit): string[] | null {
  const lists = [unit, ...unit.objects].map(registeredKernels);
  const known = distinct(lists.flatMap((list) => list ?? []));
  return known.length === 0 && lists.includes(null) ? null : known;
}
