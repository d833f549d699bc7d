import * as fc from 'fast-check';

/** `FUZZ_RUNS=100000 FUZZ_SEED=7 npm test -- host-fuzz device-faults` makes a longer run. */
export const fuzzOptions = (runs) => ({
  numRuns: Number(process.env.FUZZ_RUNS ?? runs),
  seed: Number(process.env.FUZZ_SEED ?? 1),
});

const TELLING_WORDS = [0, 1, 2, 8, 24, 0xff, 0xffff, 0x10000, 0x7fffffff, 0xfffffff0, 0xffffffff];

/** Copies of a file with a few bytes or words overwritten, and sometimes cut short. */
export function damaged(original) {
  // Padding fills most of a small binary, and damage to it would test nothing.
  const busy = [];
  for (let at = 0; at + 4 <= original.length; at += 4) {
    if (original.subarray(Math.max(0, at - 8), at + 12).some(Boolean)) busy.push(at);
  }
  const place = fc.noBias(fc.nat(busy.length - 1)).map((index) => busy[index]);
  const word = fc.oneof(
    fc.constantFrom(...TELLING_WORDS),
    fc.nat(original.length),
    fc.nat(0xffffffff),
  );
  const edit = fc.record({ at: place, word, lane: fc.constantFrom(null, null, 0, 1, 2, 3) });
  const edits = fc.array(edit, { minLength: 1, maxLength: 12, size: 'max' });
  const isCutShort = fc.noBias(fc.nat(7)).map((draw) => draw === 0);
  return fc.tuple(edits, isCutShort, fc.nat(original.length)).map(([changes, isCut, cut]) => {
    const copy = Buffer.from(original);
    for (const { at, word: value, lane } of changes) {
      if (lane === null) copy.writeUInt32LE(value, at);
      else copy[at + lane] = value & 0xff;
    }
    return isCut ? copy.subarray(0, cut) : copy;
  });
}
