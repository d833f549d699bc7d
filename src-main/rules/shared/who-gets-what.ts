import { namesIn } from '../../analysis/objects.ts';
import { groupBy } from '../../base/collections.ts';
import type { Binding } from '../../model/process.ts';
import { symbolList } from './wording.ts';

/** A line for each caller: "app gets a and b from libx.so, but c from liby.so". */
export function whoGetsWhat(misbound: Binding[]): string[] {
  return [...groupBy(misbound, ({ from }) => from)].map(([caller, own]) => {
    const shares = [...groupBy(own, ({ to }) => to)].map(
      ([winner, won]) => `${symbolList(namesIn(won))} from ${winner?.name}`,
    );
    return `${caller.name} gets ${shares.join(', but ')}`;
  });
}
