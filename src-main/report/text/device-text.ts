import { imageGroupsOf, labelsOf } from '../../analysis/device/image-groups.ts';
import { byteSize, counted } from '../../base/text.ts';
import { readableKernel } from '../../formats/device/kernel-names.ts';
import type { DeviceImage, DeviceSummary } from '../../model/device.ts';
import { columns } from './columns.ts';

export interface ListedImage extends DeviceImage {
  /** With `--kernels`. Null if they could not be read; `kernelsUndecoded` then says why. */
  kernels?: string[] | null;
  kernelsUndecoded?: string | null;
}

export interface ListedFile extends DeviceSummary {
  path: string;
  images: ListedImage[];
}

function imageLines(images: ListedImage[]): string[] {
  const places = Map.groupBy(images, ({ member, section }) =>
    member === null ? section : `${member}: ${section}`,
  );
  const rows = [...places].flatMap(([place, here]) =>
    imageGroupsOf(here).map(({ label, kind, images: count, bytes }) => [
      `  ${label}`,
      kind,
      counted(count, 'image'),
      byteSize(bytes).padStart(9),
      place,
    ]),
  );
  const stubs = images.filter(({ linkStub }) => linkStub).length;
  const reasons = new Set(images.flatMap(({ undecoded }) => undecoded ?? []));
  return [
    ...columns(rows),
    ...(stubs > 0 ? [`  and ${counted(stubs, 'empty image')} from nvcc's link step`] : []),
    ...[...reasons].map((reason) => `  could not decode: ${reason}`),
  ];
}

/** Kernels under the set of architectures that hold them, so that the odd ones stand out. */
function kernelLines(images: ListedImage[]): string[] {
  const holders = Map.groupBy(
    images.flatMap((image) => (image.kernels ?? []).map((name) => ({ name, image }))),
    ({ name }) => name,
  );
  const groups = Map.groupBy(holders, ([, held]) => labelsOf(held.map((h) => h.image)).join(', '));
  const unread = Map.groupBy(
    images.filter(({ kernels, undecoded }) => kernels === null && undecoded === null),
    ({ kernelsUndecoded }) => kernelsUndecoded,
  );
  return [
    ...[...groups].flatMap(([labels, kernels]) => [
      `  ${counted(kernels.length, 'kernel')} in ${labels}:`,
      ...kernels.map(([name]) => `    ${readableKernel(name)}`),
    ]),
    ...[...unread].map(
      ([reason, some]) => `  kernels of ${labelsOf(some).join(', ')} are unknown: ${reason}`,
    ),
  ];
}

export function fileLines({ path, images, verdict }: ListedFile, gpu: string | null): string[] {
  if (images.length === 0) return [path, '  no device code found'];
  return [
    path,
    ...(verdict ? [`  on ${gpu}: ${verdict.label} (${verdict.reason})`] : []),
    ...imageLines(images),
    ...kernelLines(images),
  ];
}
