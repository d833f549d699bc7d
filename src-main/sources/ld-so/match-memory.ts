// The programs of a folder share most of their libraries. Which references of one file another
// file can satisfy depends on those two alone, so it is worked out once for the pair.
import { cached, perObject } from '../../base/collections.ts';
import { STB } from '../../formats/elf/constants.ts';
import type { DynamicSymbols } from '../../formats/elf/dynamic-symbols.ts';
import { matchIn } from './match.ts';
import type { Binding, LoadedObject, Reference } from '../../model/process.ts';
import { referencesOf } from './references.ts';

/** A table costs more than the lookups of one process, which stop at the first match. */
const LOADS_BEFORE_REMEMBERING = 2;

/** Stands for a definition that the first match alone does not settle. */
const NEEDS_LOOKUP = -1;

const memoryOf = perObject<Reference[], { loads: number; tables: WeakMap<object, number[]> }>(
  () => ({ loads: 0, tables: new WeakMap() }),
);

/** Pairs of numbers: the position of a reference, then its definition. */
function matchTable(references: Reference[], definer: DynamicSymbols): number[] {
  const table: number[] = [];
  references.forEach((reference, position) => {
    const index = matchIn(definer, reference);
    if (index <= 0) return;
    const isSpecial =
      reference.protected ||
      reference.relocationClass === 'copy' ||
      definer.table.binding(index) === STB.GNU_UNIQUE;
    table.push(position, isSpecial ? NEEDS_LOOKUP : index);
  });
  return table;
}

/** Fills in the bindings that a first match settles, and returns the rest, in relocation order. */
export function bindFromMemory({ binary, bindings, scope }: LoadedObject): Binding[] {
  const references = referencesOf(binary.elf);
  const memory = memoryOf(references);
  if (memory.loads++ < LOADS_BEFORE_REMEMBERING) return bindings;
  for (const object of scope) {
    const { symbols } = object;
    if (!symbols) continue;
    const table = cached(memory.tables, symbols, () => matchTable(references, symbols));
    for (let at = 0; at < table.length; at += 2) {
      const binding = bindings[table[at] ?? 0];
      if (!binding || binding.to) continue;
      binding.to = object;
      binding.definition = table[at + 1] ?? 0;
    }
  }
  return bindings.filter(({ definition }) => definition === NEEDS_LOOKUP);
}
