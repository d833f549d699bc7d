import { STB } from '../../formats/elf/constants.ts';
import type { DynamicSymbols } from '../../formats/elf/dynamic-symbols.ts';
import type { ElfFile } from '../../formats/elf/elf-file.ts';
import { Reference, type RelocationClass } from '../../formats/elf/reference.ts';
import { architectureOf } from './architectures.ts';

const CLASS_BITS = { plain: 1, plt: 2, copy: 4 };

/** What a file asks ld.so to look up: each symbol once for each class, in relocation order. */
export function mapReferences<T>(
  elf: ElfFile,
  make: (symbols: DynamicSymbols, index: number, relocationClass: RelocationClass) => T,
): T[] {
  const symbols = elf.dynamicSymbols;
  const architecture = architectureOf(elf.header);
  if (!symbols || !architecture) return [];
  const { table } = symbols;
  const classesSeen = new Uint8Array(table.count);
  const references: T[] = [];
  const { symbols: indexes, types } = symbols.relocated;
  indexes.forEach((index, at) => {
    const relocationClass = architecture.classOf(types[at] ?? 0);
    const seen = classesSeen[index] ?? 0;
    if (!relocationClass || seen & CLASS_BITS[relocationClass]) return;
    classesSeen[index] = seen | CLASS_BITS[relocationClass];
    if (table.binding(index) === STB.LOCAL || table.isHidden(index)) return;
    references.push(make(symbols, index, relocationClass));
  });
  return references;
}

/** For a file by itself. A loaded object has them in its `bindings`. */
export const referencesOf = (elf: ElfFile) =>
  mapReferences(
    elf,
    (symbols, index, relocationClass) => new Reference(symbols, index, relocationClass),
  );
