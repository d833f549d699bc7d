import { regionsOf } from '../../../analysis/device/regions.ts';
import { imagesOf, kernelNamesOf, listingOf } from '../../../analysis/device/summary.ts';
import { builtWith } from '../../../analysis/toolchains/built-with.ts';
import { InputError, attempt } from '../../../base/errors.ts';
import type { Binary } from '../../../formats/binary.ts';
import { withThinMembers } from '../../../formats/device/archive-members.ts';
import type { Machine } from '../../../machine/machine.ts';
import { filesUnder, type Skipped } from '../../../machine/walk.ts';
import { fileLines, summaryLines, type ListedFile } from '../../../report/text/device-text.ts';
import type { Target } from '../../../model/environment.ts';
import type { ProcessOptions } from '../../options.ts';
import { printJson, printLines, remark } from '../../output.ts';
import { filesOf, openSession } from '../../session.ts';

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
    if (['elf', 'archive'].includes(binary.format) || imagesOf(binary).length > 0) return binary;
    throw new InputError(path, 'not an ELF file, an archive or a GPU image');
  }

  *#inFolder(folder: string): Generator<Binary> {
    for (const file of filesUnder(this.#machine, folder)) {
      if ('reason' in file) this.skipped.push(file);
      if ('reason' in file || !this.#isNew(file.identity)) continue;
      const binary = this.#orSkip(file.path, () => this.#open(file.path));
      if (binary && this.#orSkip(file.path, () => imagesOf(binary).length)) yield binary;
    }
  }

  #orSkip<T>(path: string, action: () => T): T | null {
    const result = attempt(action);
    if (!(result instanceof InputError)) return result;
    this.skipped.push({ path, reason: result.reason });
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

export async function run(typed: string[], options: ProcessOptions & { kernels?: boolean }) {
  const given = await openSession(options, { withIndex: false });
  const { target } = given;
  if (target.gpu === null && target.driver !== null)
    remark('--driver gives no verdict without --gpu');
  const { machine, paths } = filesOf(given, typed);
  const search = new Search(machine);
  const files: ListedFile[] = [];
  for (const binary of search.from(paths)) {
    // Of a run's files, as of a folder's, only those with device code are of interest.
    if (typed.length === 0 && imagesOf(binary).length === 0) continue;
    files.push(listed(binary, target, options.kernels ?? false));
  }
  const { skipped } = search;
  if (options.json) return printJson({ files, skipped });
  for (const { path, reason } of skipped) remark(`skipped ${path}: ${reason}`);
  const blocks = files.flatMap((file) => ['', ...fileLines(file, target.gpu)]).slice(1);
  printLines(
    blocks.length > 0 ? [...summaryLines(files, target.gpu), ...blocks] : ['No device code found.'],
  );
}
