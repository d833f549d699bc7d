import type { ByteSource } from '../source.ts';

/** What clang's -flto writes in place of an object file. */
export function isLlvmBitcode(source: ByteSource): boolean {
  return source.size >= 4 && source.read(0, 4).toString('latin1') === 'BC\xc0\xde';
}
