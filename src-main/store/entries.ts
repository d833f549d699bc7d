// Finds stored names by their clues. No statement stays open between results, so a slow reader
// never holds a scan up.
import type { Database } from 'better-sqlite3';
import * as v from 'valibot';
import { cached, lazy } from '../base/collections.ts';
import type { Clue } from '../names/clues.ts';
import { BINDING, FIRST_CODE, SOURCES, type Origin, type Source } from './chunk.ts';
import { DamagedIndexError } from './index-error.ts';
import { withinRoots, type Roots } from './scope.ts';
import { SLOTS_PER_BLOCK, blockOf, sieveFor } from './sieve.ts';
import { checked, json } from './stored.ts';

const text = v.optional(v.string());
const Details = v.object({
  origins: json(
    v.array(
      v.object({ member: text, version: text, architectures: v.optional(v.array(v.string())) }),
    ),
  ),
  originCodes: v.string(),
  attributeCodes: v.string(),
});
const Slot = v.nullish(v.pipe(v.number(), v.safeInteger(), v.minValue(0), v.maxValue(2 ** 40)));
const Head = v.object({
  id: v.number(),
  content: v.number(),
  source: v.picklist(SOURCES),
  defined: v.number(),
});
const Place = v.object({ alias: v.string(), path: v.string(), kind: v.nullable(v.string()) });

export interface ChunkHead {
  content: number;
  path: string;
  kind: string | null;
  source: Source;
  defined: boolean;
}

export interface StoredChunk extends ChunkHead {
  names: string[];
  originOf(index: number): Origin;
  isLocal(index: number): boolean;
}

export interface Entry {
  chunk: StoredChunk;
  index: number;
  name: string;
}

export interface ChunkQuery {
  clues: Clue[];
  roots: Roots;
  wanted?: (head: ChunkHead) => boolean;
  /** Asked before each chunk. */
  shouldStop?: () => boolean;
}

export const meets = (clues: Clue[], name: string) =>
  clues.every((clue) => clue.some((part) => name.includes(part)));

/** The hottest read, so it is checked by hand. */
export function parseNames(db: Database, stored: unknown): string[] {
  try {
    const names: unknown = JSON.parse(String(stored));
    if (Array.isArray(names) && names.every((name) => typeof name === 'string')) return names;
  } catch {
    // Reported below.
  }
  throw new DamagedIndexError(db.name);
}

function* siftedHeads(db: Database, { clues, shouldStop }: ChunkQuery) {
  const sift = sieveFor(db, clues);
  const slotFrom = db.prepare('SELECT min(slot) FROM chunks WHERE slot >= ?').pluck();
  const inSlots = db.prepare(`SELECT chunks.id, content, source, defined
    FROM json_each(?) CROSS JOIN chunks ON slot = value ORDER BY chunks.id`);
  const nextBlock = db.transaction((from: number) => {
    const slot = checked(db, Slot, slotFrom.get(from));
    if (slot == null) return null;
    if (slot < from) throw new DamagedIndexError(db.name);
    const first = blockOf(slot) * SLOTS_PER_BLOCK;
    const bits = [...sift(blockOf(slot)).toString(2)].reverse();
    const slots = bits.flatMap((bit, at) => (bit === '1' ? first + at : []));
    const heads = checked(db, v.array(Head), inSlots.all(JSON.stringify(slots)));
    return { heads, end: first + SLOTS_PER_BLOCK };
  });
  for (let block = nextBlock(0); block; block = nextBlock(block.end)) {
    for (const head of block.heads) {
      if (shouldStop?.()) return;
      yield head;
    }
  }
}

/** Gives a content's first real path, or null if none of its names is within the roots. */
function placeFinder(db: Database, roots: Roots) {
  const isWithin = withinRoots(roots);
  const places = new Map<number, v.InferOutput<typeof Place> | null>();
  const select = db.prepare(`SELECT path AS alias, real_path AS path, kind
    FROM paths JOIN contents ON id = content WHERE content = ? ORDER BY real_path`);
  return (content: number) =>
    cached(places, content, () => {
      const names = checked(db, v.array(Place), select.all(content));
      return names.find(({ alias }) => isWithin(alias)) ?? null;
    });
}

/** The chunks whose names, taken together, meet the clues. */
export function* chunksWith(db: Database, query: ChunkQuery): Generator<StoredChunk> {
  const placeOf = placeFinder(db, query.roots);
  const selectChunk = db.prepare<[number], { names: unknown }>(`SELECT names, origins,
    origin_codes AS originCodes, attribute_codes AS attributeCodes FROM chunks WHERE id = ?`);

  for (const { id, content, source, defined } of siftedHeads(db, query)) {
    const place = placeOf(content);
    if (!place) continue;
    const head = { content, path: place.path, kind: place.kind, source, defined: defined !== 0 };
    const row = query.wanted?.(head) === false ? undefined : selectChunk.get(id);
    if (!row || !meets(query.clues, String(row.names))) continue;
    const details = lazy(() => checked(db, Details, row));
    const code = (codes: string, index: number) => codes.charCodeAt(index) - FIRST_CODE;
    yield {
      ...head,
      names: parseNames(db, row.names),
      originOf: (index) => details().origins[code(details().originCodes, index)] ?? {},
      isLocal: (index) => (code(details().attributeCodes, index) & BINDING.MASK) === BINDING.LOCAL,
    };
  }
}

export function* entriesNamed(
  db: Database,
  name: string,
  query: Omit<ChunkQuery, 'clues'>,
): Generator<Entry> {
  for (const chunk of chunksWith(db, { ...query, clues: [[JSON.stringify(name)]] })) {
    const { names } = chunk;
    for (let index = names.indexOf(name); index >= 0; index = names.indexOf(name, index + 1)) {
      yield { chunk, index, name };
    }
  }
}
