import { cached, perObject } from '../../base/collections.ts';
import { STB } from '../../formats/elf/constants.ts';
import type { ElfFile } from '../../formats/elf/elf-file.ts';
import {
  RELOCATION_CLASSES,
  Reference,
  type ReferenceColumns,
} from '../../formats/elf/reference.ts';
import { architectureOf } from './architectures.ts';

/** What a file asks ld.so to look up: each symbol once for each class, in relocation order. */
export const referenceColumnsOf = perObject((elf: ElfFile): ReferenceColumns | null => {
  const symbols = elf.dynamicSymbols;
  const architecture = architectureOf(elf.header);
  if (!symbols || !architecture) return null;
  const { table, relocated } = symbols;
  const classesSeen = new Uint8Array(table.count);
  const indexes = new Uint32Array(relocated.symbols.length);
  const classes = new Uint8Array(indexes.length);
  const codes = new Map<number, number>();
  const codeOf = (type: number) =>
    cached(codes, type, () =>
      RELOCATION_CLASSES.findIndex((name) => name === architecture.classOf(type)),
    );
  let [rows, type, code] = [0, -1, -1];
  for (let at = 0; at < indexes.length; at++) {
    // Relocations come in long runs of one type.
    if (relocated.types[at] !== type) {
      type = relocated.types[at] ?? 0;
      code = codeOf(type);
    }
    if (code < 0) continue;
    const index = relocated.symbols[at] ?? 0;
    const seen = classesSeen[index] ?? 0;
    if (seen & (1 << code)) continue;
    classesSeen[index] = seen | (1 << code);
    if (table.binding(index) === STB.LOCAL || table.isHidden(index)) continue;
    indexes[rows] = index;
    classes[rows++] = code;
  }
  return { symbols, indexes: indexes.subarray(0, rows), classes: classes.subarray(0, rows) };
});

/** For a file by itself. A loaded object has them in its `bindings`. */
export function referencesOf(elf: ElfFile): Reference[] {
  const columns = referenceColumnsOf(elf);
  return columns ? Array.from(columns.indexes, (_, row) => new Reference(columns, row)) : [];
}
