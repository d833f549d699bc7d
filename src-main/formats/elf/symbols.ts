import { InputError } from '../../base/errors.ts';
import { LIMITS } from '../../base/limits.ts';
import type { Bytes } from '../bytes.ts';
import { SHN, STV } from './constants.ts';
import type { StringTable } from './strings.ts';

export interface ElfSymbol {
  index: number;
  name: string;
  value: number;
  size: number;
  binding: number;
  type: number;
  visibility: number;
  section: number;
  defined: boolean;
}

const UNDERSCORE = 0x5f;
const CAPITAL_Z = 0x5a;

export const symbolEntrySize = (is64: boolean) => (is64 ? 24 : 16);

/** Called before a table is read, so that an oversized one costs nothing. */
export function checkSymbolCount(file: string, count: number): void {
  if (count <= LIMITS.symbolsPerTable) return;
  throw new InputError(file, `${count} symbols, above the limit of ${LIMITS.symbolsPerTable}`);
}

/** `.dynsym` or `.symtab`, read by index so that hot loops allocate nothing. Entry 0 is null. */
export class SymbolTable {
  readonly count: number;
  readonly strings: StringTable;
  readonly #entries: Bytes;
  readonly #is64: boolean;
  readonly #entrySize: number;
  readonly #infoAt: number;
  #hashes: Int32Array | undefined;
  #names: (string | undefined)[] | undefined;

  constructor(entries: Bytes, strings: StringTable, is64: boolean) {
    this.#entries = entries;
    this.strings = strings;
    this.#is64 = is64;
    this.#entrySize = symbolEntrySize(is64);
    this.#infoAt = is64 ? 4 : 12;
    this.count = Math.floor(entries.length / this.#entrySize);
  }

  nameOffset(index: number): number {
    return this.#entries.u32(index * this.#entrySize);
  }

  name(index: number): string {
    this.#names ??= new Array<string | undefined>(this.count);
    return (this.#names[index] ??= this.strings.at(this.nameOffset(index)));
  }

  /** The GNU hash of its name. */
  hash(index: number): number {
    this.#hashes ??= new Int32Array(this.count);
    return (this.#hashes[index] ||= this.strings.hashAt(this.nameOffset(index)));
  }

  value(index: number): number {
    return this.#entries.word(index * this.#entrySize + (this.#is64 ? 8 : 4), this.#is64);
  }

  size(index: number): number {
    return this.#entries.word(index * this.#entrySize + (this.#is64 ? 16 : 8), this.#is64);
  }

  binding(index: number): number {
    return this.#entries.u8(index * this.#entrySize + this.#infoAt) >> 4;
  }

  type(index: number): number {
    return this.#entries.u8(index * this.#entrySize + this.#infoAt) & 0xf;
  }

  other(index: number): number {
    return this.#entries.u8(index * this.#entrySize + this.#infoAt + 1);
  }

  visibility(index: number): number {
    return this.other(index) & 3;
  }

  section(index: number): number {
    return this.#entries.u16(index * this.#entrySize + this.#infoAt + 2);
  }

  isDefined(index: number): boolean {
    return this.section(index) !== SHN.UNDEF;
  }

  /** Whether its name starts with `_Z`, as C++'s do. No string is made. */
  isMangled(index: number): boolean {
    const { buffer } = this.strings.bytes;
    const at = this.nameOffset(index);
    return buffer[at] === UNDERSCORE && buffer[at + 1] === CAPITAL_Z;
  }

  isHidden(index: number): boolean {
    const visibility = this.visibility(index);
    return visibility === STV.HIDDEN || visibility === STV.INTERNAL;
  }

  /** The indices of the symbols of these types. */
  ofTypes(...types: number[]): number[] {
    const mask = types.reduce((bits, type) => bits | (1 << type), 0);
    const indices: number[] = [];
    for (let index = 1; index < this.count; index++) {
      if (mask & (1 << this.type(index))) indices.push(index);
    }
    return indices;
  }

  at(index: number): ElfSymbol {
    return {
      index,
      name: this.name(index),
      value: this.value(index),
      size: this.size(index),
      binding: this.binding(index),
      type: this.type(index),
      visibility: this.visibility(index),
      section: this.section(index),
      defined: this.isDefined(index),
    };
  }

  *[Symbol.iterator](): Iterator<ElfSymbol> {
    for (let index = 1; index < this.count; index++) yield this.at(index);
  }
}
