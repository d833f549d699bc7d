// How alike two files are that export the same names: copies of one build, two builds of one
// library, or unrelated libraries with a name in common.
import { createHash } from 'node:crypto';
import * as v from 'valibot';
import { cached, perObject } from '../base/collections.ts';
import { attempt } from '../base/errors.ts';
import { isLinkerMade } from '../facts/linker-names.ts';
import type { Binary, Probe } from '../formats/binary.ts';
import { hasReadableCode } from '../formats/code/direct-uses.ts';
import { forEachReference } from '../formats/code/x86-64.ts';
import { SHN, STB } from '../formats/elf/constants.ts';
import type { ElfFile } from '../formats/elf/elf-file.ts';
import { hashedName } from '../formats/elf/hash.ts';
import { isDefinedFunction } from './own-calls.ts';

/** If all sizes match and there are this many distinct ones, the match is no coincidence. */
const ENOUGH_DISTINCT_SIZES = 8;
/** Files with more exports than this are compared by symbol size alone. */
const MOST_DIGESTS = 64;
const LONGEST_DIGESTED = 1 << 16;
const LONGEST_TEXT = 64;

export interface Likeness {
  /** How many strong definitions they have in common, and how many of those differ. */
  shared: number;
  differing: number;
  /** How many strong definitions each exports. */
  counts: [number, number];
  /** The common definitions are, as far as can be seen, the same code. */
  isSameCode: boolean;
}

const strongExports = perObject((elf: ElfFile): number[] => {
  const table = elf.dynamicSymbols?.table;
  const indices: number[] = [];
  for (let index = 1; table && index < table.count; index++) {
    const isStrong = table.binding(index) === STB.GLOBAL && table.isDefined(index);
    if (isStrong && table.section(index) !== SHN.ABS && table.size(index) > 0) indices.push(index);
  }
  return indices;
});

function textAt(elf: ElfFile, address: number): string {
  const length = Math.min(LONGEST_TEXT, elf.bytesFrom(address));
  const text = elf.readAt(address, length, 'text').buffer.toString('latin1');
  return /^[\t\n -~]+\0/.exec(text)?.[0] ?? '';
}

/**
 * Hashes a function's code. Addresses vary between links, so the strings they point to count
 * instead.
 */
function digestOf(elf: ElfFile, address: number, size: number): string {
  const { buffer } = elf.readAt(address, Math.min(size, LONGEST_DIGESTED), 'code');
  const masked = Buffer.from(buffer);
  const constants = elf.section('.rodata');
  const end = Math.max(...elf.segments.map((segment) => segment.address + segment.memorySize));
  const hash = createHash('sha1');
  forEachReference({ address, buffer }, (target, _kind, from) => {
    if (target < 0 || target > end) return;
    masked.fill(0, from - address + 1, from - address + 5);
    const isConstant =
      constants && target >= constants.address && target < constants.address + constants.size;
    if (isConstant) hash.update(textAt(elf, target));
  });
  return hash.update(masked).digest('base64url').slice(0, 8);
}

/** For a file with few exports, a digest of each function's code, by its `.dynsym` index. */
export const functionDigests: Probe<[number, string][]> = {
  id: 'function-digests',
  schema: v.array(v.tuple([v.number(), v.string()])),
  run({ elf }) {
    const table = elf.dynamicSymbols?.table;
    if (!table || !hasReadableCode(elf) || strongExports(elf).length > MOST_DIGESTS) return [];
    return strongExports(elf)
      .filter((index) => isDefinedFunction(table, index))
      .map((index) => [index, digestOf(elf, table.value(index), table.size(index))]);
  },
};

const digestsOf = perObject((binary: Binary): Map<number, string> => {
  const digests = attempt(() => binary.probe(functionDigests));
  return new Map(digests instanceof Error ? [] : digests);
});

const sizeIn = ({ elf }: Binary, index: number) => elf.dynamicSymbols?.table.size(index);

/** Whether two definitions, by their `.dynsym` indices, can be seen to differ. */
export function differ(one: Binary, a: number, other: Binary, b: number): boolean {
  const [mine, theirs] = [digestsOf(one).get(a), digestsOf(other).get(b)];
  return (
    sizeIn(one, a) !== sizeIn(other, b) ||
    (mine !== undefined && theirs !== undefined && mine !== theirs)
  );
}

/** The `.dynsym` indices of each pair of strong definitions that have the same name. */
function namesakes(one: ElfFile, other: ElfFile): [number, number][] {
  const [mine, theirs] = [one.dynamicSymbols, other.dynamicSymbols];
  if (!mine || !theirs) return [];
  return strongExports(one).flatMap((index): [number, number][] => {
    const name = mine.table.name(index);
    const found = theirs.named(hashedName(name)).filter((each) => theirs.table.isDefined(each));
    const match =
      found.find((each) => theirs.table.size(each) === mine.table.size(index)) ?? found[0];
    return match === undefined || isLinkerMade(name) ? [] : [[index, match]];
  });
}

function compare(one: Binary, other: Binary): Likeness {
  const counts: Likeness['counts'] = [
    strongExports(one.elf).length,
    strongExports(other.elf).length,
  ];
  const [small, large] = counts[0] <= counts[1] ? [one, other] : [other, one];
  const pairs = namesakes(small.elf, large.elf);
  const [mine, theirs] = [digestsOf(small), digestsOf(large)];
  const isDigested = ([a, b]: [number, number]) => mine.has(a) && theirs.has(b);
  const differing = pairs.filter(([a, b]) => differ(small, a, large, b)).length;
  const isTelling =
    pairs.some(isDigested) ||
    pairs.length < Math.min(...counts) ||
    new Set(pairs.map(([a]) => sizeIn(small, a))).size >= ENOUGH_DISTINCT_SIZES;
  return { shared: pairs.length, differing, counts, isSameCode: differing === 0 && isTelling };
}

const comparisons = perObject<Binary, WeakMap<Binary, Likeness>>(() => new WeakMap());

export function likenessOf(one: Binary, other: Binary): Likeness {
  return cached(comparisons(one), other, () => compare(one, other));
}
