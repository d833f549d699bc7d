import type { ByteSource } from '../../formats/source.ts';

const WINDOW_BYTES = 16_384;

/** Headers are many, small and close together, above all in an archive: one read serves several. */
export function withReadAhead(source: ByteSource): ByteSource {
  let start = 0;
  let window: Buffer = Buffer.alloc(0);
  return {
    name: source.name,
    size: source.size,
    read(offset, length) {
      if (offset < start || offset + length > start + window.length) {
        if (length >= WINDOW_BYTES) return source.read(offset, length);
        window = source.read(offset, Math.min(WINDOW_BYTES, source.size - offset));
        start = offset;
      }
      return window.subarray(offset - start, offset - start + length);
    },
  };
}
