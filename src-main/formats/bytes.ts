import { InputError } from '../base/errors.ts';

interface Origin {
  file: string;
  what: string;
  offset: number;
}

const OUTSIDE = 'an entry lies outside it';

export const roundUp = (value: number, step: number) => Math.ceil(value / step) * step;

/** Bytes read from a file. A read past their end is an error naming the file and the structure. */
export class Bytes {
  readonly buffer: Buffer;
  readonly length: number;
  readonly littleEndian: boolean;
  readonly #origin: Origin;
  readonly #view: DataView;

  constructor(buffer: Buffer, origin: Origin, littleEndian: boolean) {
    this.buffer = buffer;
    this.length = buffer.length;
    this.littleEndian = littleEndian;
    this.#origin = origin;
    this.#view = new DataView(buffer.buffer, buffer.byteOffset, buffer.length);
  }

  u8(at: number): number {
    return this.buffer[at] ?? this.fail(OUTSIDE, at);
  }

  u16(at: number): number {
    this.#check(at, 2);
    return this.#view.getUint16(at, this.littleEndian);
  }

  u32(at: number): number {
    this.#check(at, 4);
    return this.#view.getUint32(at, this.littleEndian);
  }

  /** Exact up to 2^53, which covers every offset and user-space address. */
  u64(at: number): number {
    this.#check(at, 8);
    const first = this.#view.getUint32(at, this.littleEndian);
    const second = this.#view.getUint32(at + 4, this.littleEndian);
    const high = this.littleEndian ? second : first;
    const low = this.littleEndian ? first : second;
    return high === 0 ? low : high * 2 ** 32 + low;
  }

  /** An address or size, whose width follows the ELF class. */
  word(at: number, is64: boolean): number {
    return is64 ? this.u64(at) : this.u32(at);
  }

  /** All of it as 32-bit numbers, for tables that are too long to read one field at a time. */
  words(): Int32Array {
    const { buffer, byteOffset, length } = this.buffer;
    if (this.littleEndian && byteOffset % 4 === 0)
      return new Int32Array(buffer, byteOffset, length / 4);
    const copy = new Uint8Array(this.buffer);
    if (!this.littleEndian) Buffer.from(copy.buffer).swap32();
    return new Int32Array(copy.buffer);
  }

  text(at: number, length: number): string {
    this.#check(at, length);
    return this.buffer.toString('utf8', at, at + length);
  }

  /** The offset of the NUL that ends the string starting at `at`. */
  stringEnd(at: number): number {
    this.#check(at, 1);
    const end = this.buffer.indexOf(0, at);
    return end < 0 ? this.fail('a string has no end', at) : end;
  }

  cString(at: number): string {
    return this.buffer.toString('utf8', at, this.stringEnd(at));
  }

  fail(problem: string, at = 0): never {
    const { file, what, offset } = this.#origin;
    throw new InputError(file, `damaged ${what}: ${problem} (offset ${offset + at})`);
  }

  #check(at: number, length: number): void {
    if (!(at >= 0 && at + length <= this.length)) this.fail(OUTSIDE, at);
  }
}
