import type { AddressSpace } from './address-space.ts';

/** A name with its GNU hash, worked out once for the many objects it is looked up in. */
export interface HashedName {
  name: string;
  hash: number;
}

/** Yields the symbols that may bear a name, in the order ld.so would try them; 0 ends the walk. */
export interface HashTable {
  readonly symbolCount: number;
  /** The last place before `end` in `hashes` that may be the hash of one of its names, or -1. */
  lastCandidate(hashes: Int32Array, end: number): number;
  first(name: HashedName): number;
  next(name: HashedName, previous: number): number;
}

export const GNU_HASH_SEED = 5381;
/** Left signed: V8 would allocate each unsigned one above 2^31. */
export const nextGnuHash = (hash: number, byte: number) => (Math.imul(hash, 33) + byte) | 0;

export function hashedName(name: string): HashedName {
  const bytes = Buffer.from(name);
  let hash = GNU_HASH_SEED;
  for (let at = 0; at < bytes.length; at++) hash = nextGnuHash(hash, bytes[at] ?? 0);
  return { name, hash };
}

function chainLength(elf: AddressSpace, address: number): number {
  const available = Math.floor(elf.bytesFrom(address) / 4);
  for (let step = 4; ; step *= 4) {
    const chain = elf.readAt(address, Math.min(step, available) * 4, 'GNU hash table');
    const end = chain.words().findIndex((entry) => (entry & 1) === 1);
    if (end >= 0) return end + 1;
    if (step >= available) chain.fail('its last chain has no end');
  }
}

export class GnuHashTable implements HashTable {
  readonly symbolCount: number;
  readonly #firstHashed: number;
  readonly #bloom: Int32Array;
  readonly #bloomShift: number;
  readonly #bloomBitMask: number;
  readonly #wordBitMask: number;
  readonly #halvesSwapped: number;
  readonly #buckets: Int32Array;
  readonly #chains: Int32Array;

  constructor(elf: AddressSpace, address: number) {
    const { is64, littleEndian } = elf.header;
    const read = (at: number, count: number) => elf.readAt(at, count * 4, 'GNU hash table').words();
    const header = elf.readAt(address, 16, 'GNU hash table');
    const [bucketCount, firstHashed, bloomSize] = [header.u32(0), header.u32(4), header.u32(8)];
    this.#firstHashed = firstHashed;
    this.#bloom = read(address + 16, bloomSize * (is64 ? 2 : 1));
    this.#bloomShift = header.u32(12);
    this.#bloomBitMask = bloomSize * (is64 ? 64 : 32) - 1;
    this.#halvesSwapped = is64 && !littleEndian ? 1 : 0;
    this.#wordBitMask = is64 ? 63 : 31;
    const bucketsAt = address + 16 + this.#bloom.byteLength;
    this.#buckets = read(bucketsAt, bucketCount);

    // The table states no length: it ends with the chain that starts last.
    const chainsAt = bucketsAt + bucketCount * 4;
    const lastChain = this.#buckets.reduce((most, start) => Math.max(most, start), 0);
    const before = lastChain - firstHashed;
    const isEmpty = lastChain === 0 || before < 0;
    const count = isEmpty ? 0 : before + chainLength(elf, chainsAt + before * 4);
    this.#chains = count === 0 ? new Int32Array() : read(chainsAt, count);
    this.symbolCount = count === 0 ? 0 : firstHashed + count;
  }

  lastCandidate(hashes: Int32Array, end: number): number {
    let at = end - 1;
    while (at >= 0 && this.#firstWith(hashes[at] ?? 0) === 0) at--;
    return at;
  }

  first({ hash }: HashedName): number {
    return this.#firstWith(hash);
  }

  next({ hash }: HashedName, previous: number): number {
    const endsChain = (this.#chains[previous - this.#firstHashed] ?? 1) & 1;
    return endsChain ? 0 : this.#scan(hash, previous + 1);
  }

  /** A Bloom filter, with two bits for each name, rejects most hashes before any chain is read. */
  #firstWith(hash: number): number {
    const bit = hash & this.#bloomBitMask;
    const other = (bit & ~this.#wordBitMask) | ((hash >>> this.#bloomShift) & this.#wordBitMask);
    const first = (this.#bloom[(bit >>> 5) ^ this.#halvesSwapped] ?? 0) >>> bit;
    const second = (this.#bloom[(other >>> 5) ^ this.#halvesSwapped] ?? 0) >>> other;
    // One test of both bits is quicker than two: the processor cannot predict either alone.
    if ((first & second & 1) === 0) return 0;
    const start = this.#buckets[(hash >>> 0) % this.#buckets.length];
    return start ? this.#scan(hash, start) : 0;
  }

  #scan(hash: number, start: number): number {
    for (let index = start; ; index++) {
      const entry = this.#chains[index - this.#firstHashed];
      if (entry === undefined) return 0;
      if ((entry ^ hash) >>> 1 === 0) return index;
      if (entry & 1) return 0;
    }
  }
}

function sysvHash(name: string): number {
  let hash = 0;
  for (const byte of Buffer.from(name)) {
    hash = (hash << 4) + byte;
    hash = (hash ^ ((hash & 0xf0000000) >>> 24)) & 0x0fffffff;
  }
  return hash;
}

export class SysvHashTable implements HashTable {
  readonly symbolCount: number;
  readonly #buckets: Int32Array;
  readonly #chains: Int32Array;

  constructor(elf: AddressSpace, address: number) {
    const header = elf.readAt(address, 8, 'hash table');
    const bucketCount = header.u32(0);
    this.symbolCount = header.u32(4);
    const table = elf
      .readAt(address + 8, (bucketCount + this.symbolCount) * 4, 'hash table')
      .words();
    this.#buckets = table.subarray(0, bucketCount);
    this.#chains = table.subarray(bucketCount);

    // Check that no symbol is in a chain twice, so that a damaged table cannot make a lookup loop.
    const linked = new Uint8Array(this.symbolCount);
    for (const index of table) {
      if (index !== 0 && linked[index] !== 0) header.fail('a chain loops or leaves the table');
      linked[index] = 1;
    }
  }

  /** It is built on another hash function, so it can rule out none of these. */
  lastCandidate(_hashes: Int32Array, end: number): number {
    return end - 1;
  }

  first({ name }: HashedName): number {
    return this.#buckets[sysvHash(name) % this.#buckets.length] ?? 0;
  }

  next(_name: HashedName, previous: number): number {
    return this.#chains[previous] ?? 0;
  }
}
