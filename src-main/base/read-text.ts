import fs from 'node:fs';
import type * as Encodings from './encodings.ts';
import { InputError, atPath } from './errors.ts';
import { onFirstUse } from './on-first-use.ts';
import { byteSize } from './text.ts';

export const encodings = onFirstUse<typeof Encodings>(() => import.meta.resolve('./encodings.ts'));

/** What errors call a file that the user named; `-` is standard input. */
export const inputName = (file: string) => (file === '-' ? 'standard input' : file);

/** As a browser does it: UTF-8, or what a byte order mark says. The mark is dropped. */
export function decodeText(bytes: Uint8Array): string {
  return encodings().legacyHookDecode(bytes);
}

/** What a byte order mark says that a file is; null if it has none. Few tools of Unix allow one. */
export function markedEncoding(start: Buffer): 'UTF-8' | 'UTF-16' | null {
  const hex = start.toString('hex', 0, 3);
  if (hex === 'efbbbf') return 'UTF-8';
  return /^(fffe|feff)/.test(hex) ? 'UTF-16' : null;
}

/** A text file, a pipe or `-`. A device such as /dev/zero never ends, hence the limit. */
export function readText(file: string, mostBytes: number): string {
  return atPath(inputName(file), () => {
    const descriptor = file === '-' ? 0 : fs.openSync(file, 'r');
    try {
      // Pages that are never written take no memory.
      const buffer = Buffer.allocUnsafe(mostBytes + 1);
      let length = 0;
      while (length <= mostBytes) {
        const count = fs.readSync(descriptor, buffer, length, buffer.length - length, null);
        if (count === 0) return decodeText(buffer.subarray(0, length));
        length += count;
      }
      throw new InputError(inputName(file), `larger than the limit of ${byteSize(mostBytes)}`);
    } finally {
      if (file !== '-') fs.closeSync(descriptor);
    }
  });
}
