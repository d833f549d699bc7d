import type { ElfFile } from '../elf/elf-file.ts';

const CHUNK_BYTES = 1 << 22;
/** More than any instruction or name that is looked for, so that a cut hides none. */
const OVERLAP = 64;

export interface Chunk {
  address: number;
  buffer: Buffer;
}

/** A range of a file's image, in pieces: vendor libraries are too large to read whole. */
export function* chunksOf(elf: ElfFile, start: number, size: number): Generator<Chunk> {
  for (let done = 0; done < size; done += CHUNK_BYTES) {
    const length = Math.min(CHUNK_BYTES + OVERLAP, size - done);
    yield { address: start + done, buffer: elf.readAt(start + done, length, 'code').buffer };
  }
}
