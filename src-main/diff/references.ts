import type { Binding } from '../model/process.ts';
import type { Matched } from './pairs.ts';

/** One reference of a file in both builds; null in the build that makes none to that name. */
export interface Counterparts {
  name: string;
  a: Binding | null;
  b: Binding | null;
}

function closest(candidates: Binding[], { reference }: Binding): Binding | null {
  const alike = candidates.filter(
    (other) => other.reference.relocationClass === reference.relocationClass,
  );
  const same = alike.find((other) => other.reference.version?.name === reference.version?.name);
  return same ?? alike[0] ?? candidates[0] ?? null;
}

/** The references of one file that `keep` accepts. It sees them all, so it must be quick. */
export function counterpartsOf(
  { a, b }: Matched,
  keep: (a: Binding | null, b: Binding | null) => boolean,
): Counterparts[] {
  const kept: Counterparts[] = [];
  const offer = (name: string, before: Binding | null, after: Binding | null) => {
    if (keep(before, after)) kept.push({ name, a: before, b: after });
  };
  const nameOf = (binding: Binding) => binding.name;

  // Most files are the same in both builds, and their references then line up without a table.
  const linedUp =
    a.bindings.length === b.bindings.length &&
    !b.bindings.some(({ row, index, name }) => {
      const other = a.bindings.at(row);
      return other?.index !== index || other.name !== name;
    });
  if (linedUp) {
    b.bindings.forEach((after) => offer(after.name, a.bindings.at(after.row) ?? null, after));
    return kept;
  }

  const earlier = Map.groupBy(a.bindings, nameOf);
  const later = new Set(Array.from(b.bindings, nameOf));
  for (const after of b.bindings) {
    offer(after.reference.name, closest(earlier.get(after.reference.name) ?? [], after), after);
  }
  for (const before of a.bindings) {
    if (!later.has(before.reference.name)) offer(before.reference.name, before, null);
  }
  return kept;
}
