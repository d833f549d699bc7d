import { cached } from '../../base/collections.ts';
import { UNKNOWN, type ImageKind } from '../../formats/device/container.ts';
import type { ImageGroup, DeviceImage } from '../../model/device.ts';

type Labelled = Pick<DeviceImage, 'kind' | 'arch' | 'undecoded'>;

export const UNDECODED_LABEL = 'could not decode';

const STYLE_ORDER: ImageGroup['style'][] = ['machine', 'jit', 'undecoded'];
const FORM_NAMES = new Map<ImageKind, string>([
  ['ptx', 'PTX'],
  ['lto-ir', 'LTO'],
  ['tile-ir', 'Tile IR'],
  ['llvm-ir', 'LLVM IR'],
  ['gcc-ir', 'GCC IR'],
  ['spirv', 'SPIR-V'],
]);

function styleOf({ kind, undecoded }: Labelled): ImageGroup['style'] {
  if (undecoded !== null) return 'undecoded';
  return FORM_NAMES.has(kind) ? 'jit' : 'machine';
}

/** `sm_80`, `PTX 70`, `could not decode`. */
export function labelOf({ kind, arch, undecoded }: Labelled): string {
  if (undecoded !== null) return UNDECODED_LABEL;
  const form = FORM_NAMES.get(kind);
  if (!form) return arch;
  return arch === UNKNOWN ? form : `${form} ${arch.replace(/^sm_/, '')}`;
}

/** Orders sm_90 before sm_90a before sm_100, and gfx908 before gfx90a before gfx1030. */
function sortKey({ style, kind, arch }: ImageGroup): string {
  const padded = arch.replace(/(?<=^sm_)\d+|(?<=^gfx)[0-9a-f]+/, (id) => id.padStart(5, '0'));
  return `${STYLE_ORDER.indexOf(style)} ${kind} ${padded}`;
}

/** One group for each kind and architecture: machine code, then what is compiled later. */
export function imageGroupsOf(
  images: (Labelled & { size: number; linkStub?: boolean })[],
): ImageGroup[] {
  const groups = new Map<string, ImageGroup>();
  for (const image of images.filter(({ linkStub }) => !linkStub)) {
    const label = labelOf(image);
    const style = styleOf(image);
    const { kind, arch } = style === 'undecoded' ? { kind: UNKNOWN, arch: UNKNOWN } : image;
    const group = cached(groups, label, () => ({ kind, arch, label, style, images: 0, bytes: 0 }));
    group.images++;
    group.bytes += image.size;
  }
  return [...groups.values()].sort((a, b) => (sortKey(a) < sortKey(b) ? -1 : 1));
}

export function labelsOf(images: (Labelled & { size: number })[]): string[] {
  return imageGroupsOf(images).map(({ label }) => label);
}

type WithKernels = Pick<DeviceImage, 'role' | 'arch'> & { kernels?: string[] | null };

/** How many kernels only NVIDIA images in the file's data hold. cuobjdump does not look there. */
export function countInDataOnly(images: WithKernels[]): number {
  const namesIn = (some: WithKernels[]) => new Set(some.flatMap(({ kernels }) => kernels ?? []));
  const others = images.filter(({ role, arch }) => role !== 'loose' || !arch.startsWith('sm_'));
  return namesIn(images).size - namesIn(others).size;
}
