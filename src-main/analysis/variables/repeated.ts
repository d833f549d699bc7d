// Finds the variables that more than one object of a process defines. Files are compared by the
// hashes of their names, and only names with equal hashes are read.
import { cached } from '../../base/collections.ts';
import type { LoadedObject, Process } from '../../model/process.ts';
import { liveObjects } from '../objects.ts';
import { NEVER_WRITTEN, variablesOf, type Variable } from './variables.ts';

/** In load order. */
export type Copies = Map<LoadedObject, Variable>;

export function repeatedVariables(process: Process) {
  const objects = liveObjects(process).filter(({ role }) => role !== 'interpreter');
  const tables = objects.map(({ binary }) => variablesOf(binary.elf));
  // An object and one of its rows are packed into one number: there may be millions.
  const first = new Map<number, number>();
  const repeats = new Map<number, number[]>();
  for (const [position, { hashes }] of tables.entries()) {
    hashes.forEach((hash, row) => {
      const packed = row * tables.length + position;
      const earlier = first.get(hash);
      if (earlier === undefined) first.set(hash, packed);
      else cached(repeats, hash, () => [earlier]).push(packed);
    });
  }

  function* each() {
    for (const [hash, places] of repeats) {
      const byName = new Map<string, Copies>();
      for (const packed of places) {
        const [position, row] = [packed % tables.length, Math.floor(packed / tables.length)];
        const [object, table] = [objects[position], tables[position]];
        const variable = table?.at(row);
        if (!object || !table || !variable) continue;
        cached(byName, table.nameAt(row), (): Copies => new Map()).set(object, variable);
      }
      for (const [name, copies] of byName) {
        if (copies.size > 1 && !NEVER_WRITTEN.test(name)) yield { name, hash, copies };
      }
    }
  }

  return { hashes: repeats as Pick<Set<number>, 'has' | 'size'>, each };
}
