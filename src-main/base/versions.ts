/** [3, 13] for `3.13t`. */
export const numbersIn = (version: string) => version.match(/\d+/g)?.map(Number) ?? [];

/**
 * Orders two versions of one thing, the older first, by their numbers alone: `23.9` before `23.11`,
 * `GFORTRAN_8` before `GFORTRAN_10`, `x86-64-v2` before `x86-64-v3`. A missing number counts as 0.
 */
export function compareVersions(a: string, b: string): number {
  const [left, right] = [numbersIn(a), numbersIn(b)];
  for (let at = 0; at < Math.max(left.length, right.length); at++) {
    const difference = (left[at] ?? 0) - (right[at] ?? 0);
    if (difference !== 0) return difference;
  }
  return 0;
}
