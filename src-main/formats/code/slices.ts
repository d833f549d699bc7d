import type { ElfFile } from '../elf/elf-file.ts';

const SLICE_BYTES = 1 << 22;
/** More than any instruction or name that is looked for, so that a cut hides none. */
const OVERLAP = 64;

export interface CodeSlice {
  address: number;
  buffer: Buffer;
}

/** A range of a file's image, in pieces: vendor libraries are too large to read whole. */
export function* slicesOf(elf: ElfFile, start: number, size: number): Generator<CodeSlice> {
  for (let done = 0; done < size; done += SLICE_BYTES) {
    const length = Math.min(SLICE_BYTES + OVERLAP, size - done);
    yield { address: start + done, buffer: elf.readAt(start + done, length, 'code').buffer };
  }
}
