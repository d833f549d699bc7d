import { LIMITS } from '../base/limits.ts';
import type { Bytes } from './bytes.ts';

/** A string table that refuses to yield more text than any real one holds. */
export class StringTable {
  readonly bytes: Bytes;
  #budget: number;

  constructor(bytes: Bytes) {
    this.bytes = bytes;
    // Linkers share the tails of names, and symbol versions repeat whole ones, but not 64-fold.
    this.#budget = Math.min(LIMITS.nameBytesPerTable, bytes.length * 64 + 2 ** 24);
  }

  /** Callers keep what they get: each call counts against the limit. */
  at(offset: number): string {
    const text = this.bytes.cString(offset);
    this.#budget -= text.length;
    if (this.#budget < 0) this.bytes.fail('its names add up to more than the limit', offset);
    return text;
  }
}
