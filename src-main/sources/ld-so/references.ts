import { perObject } from '../../base/collections.ts';
import { STB, STV } from '../../formats/elf/constants.ts';
import type { ElfFile } from '../../formats/elf/elf-file.ts';
import { gnuHash } from '../../formats/elf/hash.ts';
import type { Reference } from '../../model/process.ts';
import { architectureOf } from './architectures.ts';

const CLASS_BITS = { plain: 1, plt: 2, copy: 4 };

/** What a file asks ld.so to look up: each symbol once for each class, in relocation order. */
export const referencesOf = perObject((elf: ElfFile): Reference[] => {
  const symbols = elf.dynamicSymbols;
  const architecture = architectureOf(elf.header);
  if (!symbols || !architecture) return [];
  const { table, versions } = symbols;
  const classesSeen = new Uint8Array(table.count);
  const references: Reference[] = [];
  for (const { symbol: index, type } of symbols.relocations) {
    const relocationClass = architecture.classOf(type);
    const seen = classesSeen[index] ?? 0;
    if (!relocationClass || seen & CLASS_BITS[relocationClass]) continue;
    classesSeen[index] = seen | CLASS_BITS[relocationClass];
    const binding = table.binding(index);
    if (binding === STB.LOCAL || table.isHidden(index)) continue;
    references.push({
      name: table.name(index),
      hash: gnuHash(table.strings.bytes.buffer, table.nameOffset(index)),
      index,
      version: versions.of(index),
      relocationClass,
      weak: binding === STB.WEAK,
      protected: table.visibility(index) === STV.PROTECTED,
    });
  }
  return references;
});
