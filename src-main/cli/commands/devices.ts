import type { DeviceImage, DeviceSummary } from '../../api/device.ts';
import type { Target } from '../../api/spec.ts';
import { InputError, attempt } from '../../base/errors.ts';
import { counted } from '../../base/text.ts';
import { labelsOf } from '../../device/chips.ts';
import {
  checkTarget,
  chipsOf,
  imagesOf,
  kernelNamesOf,
  readableKernel,
  summaryOf,
} from '../../device/index.ts';
import type { Binary } from '../../elf/binary.ts';
import type { Machine } from '../../machine/machine.ts';
import { openSetting, type ProcessOptions } from '../options.ts';
import { columns, printJson, printLines, remark } from '../output.ts';

type Options = ProcessOptions & { kernels?: boolean };

interface ListedImage extends DeviceImage {
  /** With `--kernels`. Null if they could not be read; `kernelsUndecoded` then says why. */
  kernels?: string[] | null;
  kernelsUndecoded?: string | null;
}

interface ListedFile extends DeviceSummary {
  path: string;
  images: ListedImage[];
}

interface Listing {
  files: ListedFile[];
  skipped: { path: string; reason: string }[];
}

function listFile(binary: Binary, target: Target, withKernels = false): ListedFile {
  const images = imagesOf(binary).map((image) => {
    if (!withKernels) return image;
    const { names, undecoded } = kernelNamesOf(binary, image.id);
    return { ...image, kernels: names, kernelsUndecoded: undecoded };
  });
  return { path: binary.path, ...summaryOf(binary, target), images };
}

function listPaths(machine: Machine, paths: string[], list: (binary: Binary) => ListedFile) {
  const listing: Listing = { files: [], skipped: [] };
  const seen = new Set<string>();
  const isNew = (identity: string) => seen.size < seen.add(identity).size;

  function visit(path: string): void {
    const found = machine.locate(path);
    const problem = attempt(() => {
      if (found.kind === 'denied') throw new InputError(path, 'permission denied');
      if (found.kind === 'directory' && isNew(found.path)) walk(found.path);
      if (found.kind !== 'file' || !isNew(found.identity)) return;
      const file = list(machine.tree.open(found.path));
      if (file.images.length > 0) listing.files.push(file);
    });
    if (problem instanceof InputError) listing.skipped.push({ path, reason: problem.reason });
  }

  function walk(folder: string): void {
    for (const name of machine.tree.list(folder)) {
      const path = `${folder === '/' ? '' : folder}/${name}`;
      // A link to a folder may lead anywhere, and back here.
      const isDetour = machine.entry(path).kind === 'link' && machine.locate(path).kind !== 'file';
      if (!isDetour) visit(path);
    }
  }

  for (const given of paths.map((path) => machine.require(path))) {
    if (!isNew(given.kind === 'file' ? given.identity : given.path)) continue;
    if (given.kind === 'directory') walk(given.path);
    else listing.files.push(listNamedFile(machine.tree.open(given.path), list));
  }
  return listing;
}

function listNamedFile(binary: Binary, list: (binary: Binary) => ListedFile): ListedFile {
  const file = list(binary);
  if (file.images.length > 0 || binary.format === 'elf' || binary.format === 'archive') return file;
  throw new InputError(binary.path, 'not an ELF file, an archive or a GPU image');
}

function sized(bytes: number): string {
  const power = Math.min(3, Math.floor(Math.log10(Math.max(1, bytes)) / 3));
  const unit = ['B', 'kB', 'MB', 'GB'][power];
  return `${(bytes / 1000 ** power).toFixed(power === 0 ? 0 : 1)} ${unit}`;
}

function imageLines(images: ListedImage[]): string[] {
  const places = Map.groupBy(images, ({ member, section }) =>
    member === null ? section : `${member}: ${section}`,
  );
  const rows = [...places].flatMap(([place, here]) =>
    chipsOf(here).map(({ label, kind, images: count, bytes }) => [
      `  ${label}`,
      kind,
      counted(count, 'image'),
      sized(bytes).padStart(9),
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

function fileLines({ path, images, verdict }: ListedFile, gpu: string | null): string[] {
  if (images.length === 0) return [path, '  no device code found'];
  return [
    path,
    ...(verdict ? [`  on ${gpu}: ${verdict.label} (${verdict.reason})`] : []),
    ...imageLines(images),
    ...kernelLines(images),
  ];
}

export async function run(paths: string[], options: Options) {
  const { machine, target } = await openSetting(options);
  checkTarget(target);
  if (target.gpu === null && target.driver !== null) remark('--driver gives no verdict without --gpu');
  const listing = listPaths(machine, paths, (binary) => listFile(binary, target, options.kernels));
  if (options.json) return printJson(listing);
  for (const { path, reason } of listing.skipped) remark(`skipped ${path}: ${reason}`);
  const blocks = listing.files.flatMap((file) => ['', ...fileLines(file, target.gpu)]).slice(1);
  printLines(blocks.length > 0 ? blocks : ['No device code found.']);
}
