import { imagesOf, kernelNamesOf, summaryOf } from '../../../analysis/device/summary.ts';
import { InputError, attempt } from '../../../base/errors.ts';
import type { Binary } from '../../../formats/binary.ts';
import type { Machine } from '../../../machine/machine.ts';
import { filesUnder, type Skipped } from '../../../machine/walk.ts';
import { fileLines, type ListedFile, type ListedImage } from '../../../report/text/device-text.ts';
import type { ProcessOptions } from '../../options.ts';
import { printJson, printLines, remark } from '../../output.ts';
import { openSession } from '../../session.ts';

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

  #named(path: string): Binary {
    const binary = this.#machine.tree.open(path);
    if (['elf', 'archive'].includes(binary.format) || imagesOf(binary).length > 0) return binary;
    throw new InputError(path, 'not an ELF file, an archive or a GPU image');
  }

  *#inFolder(folder: string): Generator<Binary> {
    for (const file of filesUnder(this.#machine, folder)) {
      if ('reason' in file) this.skipped.push(file);
      if ('reason' in file || !this.#isNew(file.identity)) continue;
      const binary = this.#orSkip(file.path, () => this.#machine.tree.open(file.path));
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

function imagesWithKernels(binary: Binary): ListedImage[] {
  return imagesOf(binary).map((image) => {
    const { names, undecoded } = kernelNamesOf(binary, image.id);
    return { ...image, kernels: names, kernelsUndecoded: undecoded };
  });
}

export async function run(paths: string[], options: ProcessOptions & { kernels?: boolean }) {
  const { session, target } = await openSession(options, { withIndex: false });
  if (target.gpu === null && target.driver !== null)
    remark('--driver gives no verdict without --gpu');
  const search = new Search(session.machine);
  const files: ListedFile[] = [];
  for (const binary of search.from(paths)) {
    const images = options.kernels ? imagesWithKernels(binary) : imagesOf(binary);
    files.push({ path: binary.path, ...summaryOf(binary, target), images });
  }
  const { skipped } = search;
  if (options.json) return printJson({ files, skipped });
  for (const { path, reason } of skipped) remark(`skipped ${path}: ${reason}`);
  const blocks = files.flatMap((file) => ['', ...fileLines(file, target.gpu)]).slice(1);
  printLines(blocks.length > 0 ? blocks : ['No device code found.']);
}
