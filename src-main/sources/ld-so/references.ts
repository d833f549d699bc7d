import { perObject } from '../../base/collections.ts';
import { STB } from '../../formats/elf/constants.ts';
import type { ElfFile } from '../../formats/elf/elf-file.ts';
import { Reference } from '../../formats/elf/reference.ts';
import { architectureOf } from './architectures.ts';

const CLASS_BITS = { plain: 1, plt: 2, copy: 4 };

/** What a file asks ld.so to look up: each symbol once for each class, in relocation order. */
export const referencesOf = perObject((elf: ElfFile): Reference[] => {
  const symbols = elf.dynamicSymbols;
  const architecture = architectureOf(elf.header);
  if (!symbols || !architecture) return [];
  const { table } = symbols;
  const classesSeen = new Uint8Array(table.count);
  const references: Reference[] = [];
  const { symbols: indexes, types } = symbols.relocated;
  indexes.forEach((index, at) => {
    const relocationClass = architecture.classOf(types[at] ?? 0);
    const seen = classesSeen[index] ?? 0;
    if (!relocationClass || seen & CLASS_BITS[relocationClass]) return;
    classesSeen[index] = seen | CLASS_BITS[relocationClass];
    if (table.binding(index) === STB.LOCAL || table.isHidden(index)) return;
    references.push(new Reference(symbols, index, relocationClass));
  });
  return references;
});
