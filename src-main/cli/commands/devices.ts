import type { Target } from '../../api/spec.ts';
import { InputError, attempt } from '../../base/errors.ts';
import { checkTarget, imagesOf, kernelNamesOf, summaryOf } from '../../device/index.ts';
import type { Binary } from '../../elf/binary.ts';
import type { Machine } from '../../machine/machine.ts';
import { fileLines, type ListedFile } from '../device-text.ts';
import { openSetting, type ProcessOptions } from '../options.ts';
import { printJson, printLines, remark } from '../output.ts';

type Options = ProcessOptions & { kernels?: boolean };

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

export async function run(paths: string[], options: Options) {
  const { machine, target } = await openSetting(options);
  checkTarget(target);
  if (target.gpu === null && target.driver !== null)
    remark('--driver gives no verdict without --gpu');
  const listing = listPaths(machine, paths, (binary) => listFile(binary, target, options.kernels));
  if (options.json) return printJson(listing);
  for (const { path, reason } of listing.skipped) remark(`skipped ${path}: ${reason}`);
  const blocks = listing.files.flatMap((file) => ['', ...fileLines(file, target.gpu)]).slice(1);
  printLines(blocks.length > 0 ? blocks : ['No device code found.']);
}
