import { regionsOf } from '../../../analysis/device/regions.ts';
import { imagesOf, kernelNamesOf, listingOf } from '../../../analysis/device/summary.ts';
import { classify } from '../../../analysis/install/file-kinds.ts';
import { builtWith } from '../../../analysis/toolchains/built-with.ts';
import { InputError, attempt } from '../../../base/errors.ts';
import { unseenAt, type Unseen } from '../../../base/unseen.ts';
import type { Binary } from '../../../formats/binary.ts';
import { withThinMembers } from '../../../formats/device/archive-members.ts';
import { whyKernelsUnread } from '../../../formats/device/kernels.ts';
import { filesOfPrefix } from '../../../machine/linked-parts.ts';
import type { Machine } from '../../../machine/machine.ts';
import { skippedBy, unseenAmongSkipped } from '../../../machine/skipped.ts';
import type { Skipped } from '../../../machine/walk.ts';
import { fileLines, summaryLines, type ListedFile } from '../../../report/text/device-text.ts';
import type { Target } from '../../../model/environment.ts';
import type { ProcessOptions } from '../../options.ts';
import { printAnswer, remark } from '../../output.ts';
import { filesOf, openSession } from '../../session.ts';

const isElfOrArchive = ({ format }: Binary) => format === 'elf' || format === 'archive';

/** Throws an InputError for a library or program that is empty or zeroed: it may have had some. */
function hasDeviceCode(binary: Binary, foundAt: string): boolean {
  if (imagesOf(binary).length > 0) return true;
  const found = isElfOrArchive(binary) ? null : classify(binary, foundAt);
  if (found && typeof found !== 'string') throw new InputError(found.path, found.reason);
  return false;
}

/** The files with device code under folders, and each file named whatever it holds; none twice. */
class Search {
  readonly skipped: Skipped[] = [];
  readonly #machine: Machine;
  readonly #seen = new Set<string>();

  constructor(machine: Machine) {
    this.#machine = machine;
  }

  *from(paths: string[]): Generator<Binary> {
    for (const given of paths.map((path) => this.#machine.requireListable(path))) {
      if (given.kind === 'directory') yield* this.#inFolder(given.path);
      else if (this.#isNew(given.identity)) yield this.#named(given.path);
    }
  }

  #open(path: string): Binary {
    const machine = this.#machine;
    return withThinMembers(machine.tree.open(path), (member) =>
      machine.tree.open(machine.require(member).path),
    );
  }

  #named(path: string): Binary {
    const binary = this.#open(path);
    if (isElfOrArchive(binary) || imagesOf(binary).length > 0) return binary;
    throw new InputError(path, 'not an ELF file, an archive or a GPU image');
  }

  *#inFolder(folder: string): Generator<Binary> {
    for (const file of filesOfPrefix(this.#machine, folder)) {
      if ('reason' in file) this.skipped.push(file);
      if ('reason' in file || !this.#isNew(file.identity)) continue;
      const binary = this.#orSkip(file.path, () => this.#open(file.path));
      if (binary && this.#orSkip(file.path, () => hasDeviceCode(binary, file.foundAt)))
        yield binary;
    }
  }

  #orSkip<T>(path: string, action: () => T): T | null {
    const result = attempt(action);
    if (!(result instanceof InputError)) return result;
    this.skipped.push(skippedBy(result, path));
    return null;
  }

  #isNew(identity: string): boolean {
    return this.#seen.size < this.#seen.add(identity).size;
  }
}

function listed(binary: Binary, target: Target, withKernels: boolean): ListedFile {
  const file = {
    path: binary.path,
    builtWith: builtWith(binary),
    ...listingOf(binary, target, withKernels),
  };
  if (!withKernels) return file;
  const images = file.images.map((image) => {
    const { names, undecoded } = kernelNamesOf(binary, image.id);
    return { ...image, kernels: names, kernelsUndecoded: undecoded };
  });
  return { ...file, images, regions: regionsOf(binary) };
}

/** An image that could not be decoded may be the very one that a GPU needs. */
function unseenIn(binary: Binary, { path, images }: ListedFile): Unseen[] {
  if (binary.source.unseen) return [binary.source.unseen];
  const reason = images
    .map(
      ({ id, undecoded, kernels }) =>
        undecoded ?? (kernels === null && whyKernelsUnread(binary, id)),
    )
    .find(Boolean);
  return reason
    ? [unseenAt('not-understood', path, `some device code could not be decoded (${reason})`)]
    : [];
}

function textLines(files: ListedFile[], gpu: string | null, isWhole: boolean): string[] {
  if (files.length === 0)
    return [`No device code found${isWhole ? '' : ' in what could be read'}.`];
  const blocks = files.flatMap((file) => ['', ...fileLines(file, gpu)]).slice(1);
  return [...summaryLines(files, gpu), ...blocks];
}

export async function run(typed: string[], options: ProcessOptions & { kernels?: boolean }) {
  const given = await openSession(options, { withIndex: false });
  const { machine, paths, target, unseen } = filesOf(given, typed);
  if (target.gpu === null && options.driver !== undefined)
    remark('--driver gives no verdict without --gpu');
  const search = new Search(machine);
  const files: ListedFile[] = [];
  for (const binary of search.from(paths)) {
    // Of a run's files, as of a folder's, only those with device code are of interest.
    if (typed.length === 0 && imagesOf(binary).length === 0) continue;
    const file = listed(binary, target, options.kernels ?? false);
    files.push(file);
    unseen.push(...unseenIn(binary, file));
  }
  const { skipped } = search;
  unseen.push(...unseenAmongSkipped(skipped));
  printAnswer({ unseen }, options.json, {
    json: () => ({ files, skipped }),
    text: () => textLines(files, target.gpu, unseen.length === 0),
  });
}
