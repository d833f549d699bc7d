// How the environments of the two sides differ, which is the first thing to ask when one program
// works on the login node and fails in the job.
import { isDeepStrictEqual } from 'node:util';
import { distinct } from '../base/collections.ts';
import { listed } from '../base/text.ts';
import type { Environment } from '../model/environment.ts';
import { formatDlopen } from '../model/loader-variables.ts';

const MOST_ENTRIES_NAMED = 6;

const PARTS: Record<string, (environment: Environment) => string[]> = {
  LD_LIBRARY_PATH: ({ libraryPath }) => libraryPath,
  LD_PRELOAD: ({ preload }) => preload,
  dlopen: ({ dlopen }) => dlopen.map(formatDlopen),
  'Link order': ({ linkOrder }) => linkOrder,
  Processor: ({ hwcaps }) => hwcaps,
};

/** One sentence for each part that differs. */
export function settingDifferences(a: Environment, b: Environment): string[] {
  return Object.entries(PARTS).flatMap(([part, entriesOf]) => {
    const [inA, inB] = [distinct(entriesOf(a)), distinct(entriesOf(b))];
    const only = (side: string, own: string[], other: string[]) => {
      const entries = own.filter((entry) => !other.includes(entry));
      return entries.length > 0 ? `only ${side} has ${listed(entries, MOST_ENTRIES_NAMED)}` : [];
    };
    const shared = (own: string[], other: string[]) => own.filter((entry) => other.includes(entry));
    const isReordered = !isDeepStrictEqual(shared(inA, inB), shared(inB, inA));
    const facts = [
      only('A', inA, inB),
      only('B', inB, inA),
      isReordered ? 'the order differs' : [],
    ].flat();
    return facts.length > 0 ? `${part}: ${facts.join('; ')}.` : [];
  });
}
