import { namesOf, type Difference } from './change.ts';
import type { Matched, Pairing } from './pairs.ts';

interface Chain {
  pair: Matched;
  previous: Chain | undefined;
}

/**
 * The most libraries that keep their order (a longest increasing subsequence); the rest are the
 * ones that moved. Of two that swapped, the one that is now first counts as moved.
 */
function unmoved(matched: Matched[]): Set<Matched> {
  const ends: Chain[] = [];
  for (const pair of matched) {
    const length = ends.findLastIndex((end) => end.pair.a.number < pair.a.number) + 1;
    ends[length] = { pair, previous: ends[length - 1] };
  }
  const kept = new Set<Matched>();
  for (let link = ends.at(-1); link; link = link.previous) kept.add(link.pair);
  return kept;
}

/** Libraries that are neighbours in both builds moved as one. */
function blocksOf(moved: Matched[]): Matched[][] {
  const blocks: Matched[][] = [];
  for (const pair of moved) {
    const block = blocks.at(-1);
    const last = block?.at(-1);
    const follows = last?.a.number === pair.a.number - 1 && last.b.number === pair.b.number - 1;
    if (block && follows) block.push(pair);
    else blocks.push([pair]);
  }
  return blocks;
}

function positions(numbers: number[]): string {
  return numbers.length > 1
    ? `positions ${numbers[0]}-${numbers.at(-1)}`
    : `position ${numbers[0]}`;
}

function move(block: Matched[], matched: Matched[]): Difference {
  const isAfter = (other: Matched, side: 'a' | 'b') =>
    block.every((pair) => other[side].number > pair[side].number);
  const overtaken = matched.filter((other) => !isAfter(other, 'a') && isAfter(other, 'b'));
  const overtakers = matched.filter((other) => isAfter(other, 'a') && !isAfter(other, 'b'));
  const place =
    overtaken.length >= overtakers.length
      ? `before ${namesOf(overtaken)}`
      : `after ${namesOf(overtakers)}`;
  return {
    kind: 'order',
    summary: `${namesOf(block)} now ${block.length > 1 ? 'load' : 'loads'} ${place}`,
    before: positions(block.map((pair) => pair.a.number)),
    after: positions(block.map((pair) => pair.b.number)),
    subjects: block,
    others: [...overtaken, ...overtakers],
    symbols: [],
  };
}

/** A library whose number changed only because another came or went has not moved. */
export function orderDifferences({ matched }: Pairing): Difference[] {
  const kept = unmoved(matched);
  return blocksOf(matched.filter((pair) => !kept.has(pair))).map((block) => move(block, matched));
}
