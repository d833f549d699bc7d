// The driver loads device code in units, and each succeeds or fails by itself.
import { distinct, perObject } from '../../../base/collections.ts';
import type { Binary } from '../../../formats/binary.ts';
import { isLinkStub, type Container, type Image } from '../../../formats/device/container.ts';
import { registeredContainersOf } from '../../../formats/device/inventory.ts';
import { kernelsIn } from '../../../formats/device/kernels.ts';
import { newest } from './route.ts';

/**
 * Kernel names are inside the images, which must be expanded at about 100 MB a second. Those that
 * one GPU takes from PyTorch's libraries come to 2 GB, so a large file is judged by its headers.
 */
const MOST_BYTES_TO_EXPAND = 16 << 20;
/** An image with no kernels is smaller than this. Images so small are read even in a large file. */
const TINY_IMAGE = 4 << 10;
/** Of an image that is not compressed, only the tables are read. */
const COST_OF_TABLES = 64 << 10;

export interface PlacedContainer {
  binary: Binary;
  container: Container;
}

/** A container and, if it is a device link, the relocatable objects that it covers. */
export interface Unit extends PlacedContainer {
  objects: PlacedContainer[];
  /** False in a large file: its kernels are then unknown, and its images are assumed undamaged. */
  readsKernels: boolean;
}

/** nvcc registers the kernels of a source file's newest target. */
export function registeredImage({ images }: Container): Image | undefined {
  const ofKind = (wanted: string) => images.filter(({ kind }) => kind === wanted);
  return newest([...ofKind('cubin'), ...ofKind('ptx')]);
}

function costOf({ images }: Container): number {
  const costs = images.map(({ content }) =>
    'names' in content ? 0 : content.expandedSize || Math.min(content.size, COST_OF_TABLES),
  );
  return costs.reduce((most, cost) => Math.max(most, cost), 0);
}

export const isTiny = (container: Container) => costOf(container) <= TINY_IMAGE;

export const isQuickToExpand = perObject(
  (binary: Binary) =>
    registeredContainersOf(binary).reduce((sum, container) => sum + costOf(container), 0) <=
    MOST_BYTES_TO_EXPAND,
);

const objectsOf = perObject((binary: Binary) =>
  registeredContainersOf(binary).filter(({ role }) => role === 'relocatable'),
);

const objectsById = perObject(
  (binary: Binary) =>
    new Map(
      objectsOf(binary).flatMap((container) =>
        container.moduleIds.map((id) => [id, { binary, container }]),
      ),
    ),
);

/** NVHPC's link is left out: it covers objects of its own file only, and its ids are not unique. */
const idsCoveredByNvcc = perObject(
  (binary: Binary) =>
    new Set(
      registeredContainersOf(binary).flatMap(({ role, toolchain, moduleIds }) =>
        role === 'device-link' && toolchain !== 'nvhpc' ? moduleIds : [],
      ),
    ),
);

function objectsCoveredBy(link: Container, binary: Binary, peers: Binary[]): PlacedContainer[] {
  if (link.toolchain === 'nvhpc') {
    const ids = new Set(link.moduleIds);
    return objectsOf(binary)
      .filter(({ moduleIds }) => moduleIds.some((id) => ids.has(id)))
      .map((container) => ({ binary, container }));
  }
  return link.moduleIds.flatMap((id) => {
    const holder = [binary, ...peers].find((file) => objectsById(file).has(id));
    return (holder && objectsById(holder).get(id)) ?? [];
  });
}

/** Whether its units can differ from one process to another. */
export function dependsOnPeers(binary: Binary): boolean {
  const containers = registeredContainersOf(binary);
  return containers.some(({ role }) => role === 'device-link' || role === 'relocatable');
}

/**
 * `peers` are the other files of the process: a device link may cover an object in one of them.
 * `readsAll` has kernels read however large the file is.
 */
export function unitsOf(binary: Binary, peers: Binary[] = [], readsAll = false): Unit[] {
  const units = registeredContainersOf(binary)
    .filter((container) => !isLinkStub(container))
    .map((container) => ({
      binary,
      container,
      objects: container.role === 'device-link' ? objectsCoveredBy(container, binary, peers) : [],
    }));
  const linkedHere = new Set(units.flatMap(({ objects }) => objects.map((o) => o.container)));
  const isLinked = (object: Container) =>
    linkedHere.has(object) ||
    object.moduleIds.some((id) =>
      [binary, ...peers].some((file) => idsCoveredByNvcc(file).has(id)),
    );
  const isQuick = readsAll || isQuickToExpand(binary);
  return units
    .filter(({ container }) => container.role !== 'relocatable' || !isLinked(container))
    .map((unit) => {
      const parts = [unit, ...unit.objects];
      return { ...unit, readsKernels: isQuick || parts.every((part) => isTiny(part.container)) };
    });
}

export function imagesOfUnit(unit: Unit): Image[] {
  return [unit, ...unit.objects].flatMap(({ container }) => container.images);
}

/** Null if they could not be decoded. */
export function registeredKernels({ binary, container }: PlacedContainer): string[] | null {
  const isFatbin = container.toolchain === 'cuda' || container.toolchain === 'nvhpc';
  const image = isFatbin ? registeredImage(container) : undefined;
  return kernelsIn(binary, image ? [image] : container.images);
}

/** Every kernel that a unit should provide. Null if there may be some but none could be read. */
export function kernelsOfUnit(unit: Unit): string[] | null {
  if (!unit.readsKernels) return null;
  const lists = [unit, ...unit.objects].map(registeredKernels);
  const known = distinct(lists.flatMap((list) => list ?? []));
  return known.length === 0 && lists.includes(null) ? null : known;
}
