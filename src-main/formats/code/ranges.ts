export interface Range {
  address: number;
  size: number;
}

/** The position of the last of the ascending `starts` that is at or below the address, or -1. */
export function floorIndex(starts: ArrayLike<number>, address: number): number {
  let [low, high] = [0, starts.length];
  while (low < high) {
    const middle = (low + high) >>> 1;
    if ((starts[middle] ?? 0) <= address) low = middle + 1;
    else high = middle;
  }
  return low - 1;
}

/** Gives a function from an address to the start of the range that holds it. */
export function rangeFinder(ranges: Range[]): (address: number) => number | undefined {
  const sorted = ranges.toSorted((a, b) => a.address - b.address || a.size - b.size);
  const starts = sorted.map(({ address }) => address);
  const lowest = starts[0] ?? Infinity;
  const end = sorted.reduce((most, { address, size }) => Math.max(most, address + size), 0);
  return (address) => {
    if (address < lowest || address >= end) return undefined;
    const range = sorted[floorIndex(starts, address)];
    return range && address < range.address + range.size ? range.address : undefined;
  };
}
