// The sieve tells a search which chunks it need not read. Chunks are dealt into slots of about one
// full chunk's size, and each slot has a Bloom filter of the runs of three and five characters in
// its names. The filters of a block of slots are stored side by side, bit by bit, so that one small
// read tests one bit of them all. Bits of deleted chunks stay behind: that costs time, not matches.
import type { Database } from 'better-sqlite3';
import { cached } from '../base/collections.ts';
import type { Clue } from '../names/clues.ts';
import { CHUNK_CHARACTERS, type Chunk } from './chunk.ts';
import { DamagedIndexError } from './index-error.ts';

export const SLOTS_PER_BLOCK = 128;
const FILTER_BITS_LOG = 15;
const ROW_BYTES = SLOTS_PER_BLOCK / 8;
const BLOCK_BYTES = ROW_BYTES << FILTER_BITS_LOG;
const PAGE_BYTES = 1024;
const PAGES_PER_BLOCK = BLOCK_BYTES / PAGE_BYTES;
const EVERY_SLOT = (1n << BigInt(SLOTS_PER_BLOCK)) - 1n;
const MOST_PROBES = 24;

/** Visits the offset in a block of the row for each run of `text`. It is part of the format. */
function forEachRow(text: string, visit: (offset: number) => void): void {
  const shift = 32 - FILTER_BITS_LOG;
  let lastFour = 0;
  for (let at = 0; at < text.length; at++) {
    const fifth = lastFour >>> 24;
    lastFour = (lastFour << 8) | (text.charCodeAt(at) & 0xff);
    if (at >= 2) visit((Math.imul(lastFour & 0xffffff, 0x9e3779b1) >>> shift) * ROW_BYTES);
    if (at >= 4) {
      const mixed = Math.imul(lastFour, 0x85ebca6b) + Math.imul(fifth, 0xc2b2ae35);
      visit((mixed >>> shift) * ROW_BYTES);
    }
  }
}

export const blockOf = (slot: number) => Math.floor(slot / SLOTS_PER_BLOCK);

function pageReader(db: Database): (page: number) => Buffer {
  const select = db.prepare('SELECT bits FROM sieve WHERE page = ?').pluck();
  return (page) => {
    const bits = select.get(page);
    if (Buffer.isBuffer(bits) && bits.length === PAGE_BYTES) return bits;
    throw new DamagedIndexError(db.name);
  };
}

/** Gives new chunks their slots. It lives for one transaction, which must end with `save`. */
export class SieveWriter {
  readonly #db: Database;
  readonly #blocks = new Map<number, Buffer>();
  /** Needed names have slots of their own, so that a search for definers passes them by. */
  readonly #open = new Map<boolean, { slot: number; characters: number }>();
  readonly #firstSlot: number;
  #nextSlot: number;

  constructor(db: Database) {
    this.#db = db;
    const unused = db.prepare('SELECT coalesce(max(slot) + 1, 0) FROM chunks').pluck().get();
    this.#firstSlot = this.#nextSlot = Number(unused);
  }

  add(chunk: Chunk): number {
    const slot = this.#slotFor(chunk);
    const block = cached(this.#blocks, blockOf(slot), () => this.#load(blockOf(slot)));
    const byte = (slot % SLOTS_PER_BLOCK) >> 3;
    const bit = 1 << (slot & 7);
    forEachRow(chunk.names, (row) => (block[row + byte] = (block[row + byte] ?? 0) | bit));
    return slot;
  }

  save(): void {
    const write = this.#db.prepare('REPLACE INTO sieve VALUES (?, ?)');
    for (const [block, bits] of this.#blocks) {
      for (let page = 0; page < PAGES_PER_BLOCK; page++) {
        const start = page * PAGE_BYTES;
        write.run(block * PAGES_PER_BLOCK + page, bits.subarray(start, start + PAGE_BYTES));
      }
    }
  }

  #slotFor({ defined, names }: Chunk): number {
    let open = this.#open.get(defined);
    if (!open || open.characters + names.length > CHUNK_CHARACTERS * 1.5) {
      open = { slot: this.#nextSlot++, characters: 0 };
      this.#open.set(defined, open);
    }
    open.characters += names.length;
    return open.slot;
  }

  #load(block: number): Buffer {
    if (block * SLOTS_PER_BLOCK >= this.#firstSlot) return Buffer.alloc(BLOCK_BYTES);
    const read = pageReader(this.#db);
    const first = block * PAGES_PER_BLOCK;
    return Buffer.concat(Array.from({ length: PAGES_PER_BLOCK }, (_, at) => read(first + at)));
  }
}

export function dropEmptyBlocks(db: Database): void {
  const firstSlot = `page / ${PAGES_PER_BLOCK} * ${SLOTS_PER_BLOCK}`;
  const emptyBlocks = db.prepare<[], number>(
    `SELECT page FROM sieve WHERE page % ${PAGES_PER_BLOCK} = 0 AND NOT EXISTS (
       SELECT 1 FROM chunks WHERE slot >= ${firstSlot} AND slot < ${firstSlot} + ${SLOTS_PER_BLOCK})`,
  );
  const drop = db.prepare('DELETE FROM sieve WHERE page >= ? AND page < ?');
  for (const page of emptyBlocks.pluck().all()) drop.run(page, page + PAGES_PER_BLOCK);
}

/** A few rows, spread over the whole text, rule out nearly all that every row would. */
function probesOf(text: string): number[] {
  const rows: number[] = [];
  forEachRow(text, (row) => rows.push(row));
  const scattered = [...new Set(rows)].sort((a, b) => a - b);
  return scattered.slice(0, MOST_PROBES);
}

/** For a block, the slots that may meet every clue: bit n stands for its slot n. */
export function sieveFor(db: Database, clues: Clue[]): (block: number) => bigint {
  const read = pageReader(db);
  const probes = clues.map((clue) => clue.map(probesOf));

  const narrow = (block: number, slots: bigint, rows: number[]) =>
    rows.reduce((left, row) => {
      if (left === 0n) return left;
      const page = read(block * PAGES_PER_BLOCK + Math.floor(row / PAGE_BYTES));
      const at = row % PAGE_BYTES;
      return left & (page.readBigUInt64LE(at) | (page.readBigUInt64LE(at + 8) << 64n));
    }, slots);

  return (block) =>
    probes.reduce(
      (slots, texts) => texts.reduce((any, rows) => any | narrow(block, slots, rows), 0n),
      EVERY_SLOT,
    );
}
