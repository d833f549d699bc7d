import { InputError } from '../../../base/errors.ts';
import { LIMITS } from '../../../base/limits.ts';
import { bufferSource, sliceSource, type ByteSource } from '../../source.ts';
import type { FoundImage, Payload } from '../container.ts';

/** What a read costs beyond its bytes, in bytes. */
const READ_OVERHEAD = 1024;
const READS_OF_EACH_BYTE = 16;
const READS_OF_EXPANDED_BYTE = 4;
const FREE_WORK = 64 * 2 ** 20;

/**
 * Limits the work spent on one file, since malformed headers can overlap and repeat without end.
 */
class Budget {
  readonly #file: string;
  #reading: number;
  #expanding: number;
  #images = LIMITS.deviceImagesPerFile;

  constructor(file: ByteSource) {
    this.#file = file.name;
    this.#reading = FREE_WORK + READS_OF_EACH_BYTE * file.size;
    this.#expanding = expansionAllowed(file.size);
  }

  read(bytes: number): void {
    if ((this.#reading -= bytes + READ_OVERHEAD) < 0)
      this.#refuse('takes more reading than any real file of its size');
  }

  expand(bytes: number): void {
    if ((this.#expanding -= bytes) < 0) this.#refuse(EXPANDS_TOO_FAR);
    this.#reading += READS_OF_EXPANDED_BYTE * bytes;
  }

  /** Counts the cost of reading the image's kernel names later. */
  addImage(size: number): void {
    this.#reading -= size;
    if (--this.#images >= 0) return;
    this.#refuse(`has more images than the limit of ${LIMITS.deviceImagesPerFile}`);
  }

  #refuse(problem: string): never {
    throw new OverBudgetError(this.#file, `its device code ${problem}`);
  }
}

/** Refuses the whole file, where other errors only mark one image as undecoded. */
class OverBudgetError extends InputError {}

export const EXPANDS_TOO_FAR = `expands beyond the limit of ${LIMITS.expansionRatio} times the file's size`;

export function expansionAllowed(fileSize: number): number {
  return LIMITS.expandedImageBytes + LIMITS.expansionRatio * fileSize;
}

/** A range of a file, with its offset in that file. */
export interface Span extends ByteSource {
  readonly start: number;
  /** How many containers enclose it. */
  readonly depth: number;
  readonly budget: Budget;
}

/** The images of one container, and how many bytes it takes. */
export interface Parsed {
  images: FoundImage[];
  size: number;
  source?: string;
}

export function spanOf(source: ByteSource, budget = new Budget(source), depth = 0): Span {
  const read = (offset: number, length: number) => {
    budget.read(length);
    return source.read(offset, length);
  };
  return { name: source.name, size: source.size, start: 0, depth, budget, read };
}

export function partOf(span: Span, at: number, size = span.size - at): Span {
  const { name, depth, budget } = span;
  const { read } = sliceSource(span, at, size);
  return { name, size, start: span.start + at, depth, budget, read };
}

/** The span as the content of a container. */
export function nested(span: Span): Span {
  if (span.depth < LIMITS.containerNesting) return { ...span, depth: span.depth + 1 };
  const reason = `containers nested deeper than the limit of ${LIMITS.containerNesting}`;
  throw new InputError(span.name, reason);
}

export function expandedSpan(span: Span, bytes: Buffer): Span {
  return nested(spanOf(bufferSource(span.name, bytes), span.budget, span.depth));
}

export function storedPlain(span: Span): Payload {
  return { offset: span.start, size: span.size, compression: 'none', expandedSize: 0 };
}

export function leadingBytes(source: ByteSource, count: number): Buffer {
  return source.read(0, Math.min(count, source.size));
}

export function startsWith(bytes: Buffer, magic: Buffer): boolean {
  return magic.equals(bytes.subarray(0, magic.length));
}

/** The result of `parse`, or the error that says how the bytes are damaged. */
export function tryParse<T>(parse: () => T): T | InputError {
  try {
    return parse();
  } catch (error) {
    if (error instanceof InputError && !(error instanceof OverBudgetError)) return error;
    throw error;
  }
}
