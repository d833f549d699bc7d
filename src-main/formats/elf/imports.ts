import { perObject } from '../../base/collections.ts';
import type { ElfFile } from './elf-file.ts';

/** The names that a file leaves for another to define, but for C++'s, which are many and long. */
export const unmangledImportsOf = perObject((elf: ElfFile): string[] => {
  const table = elf.kind === 'object' ? elf.symtab : elf.dynsym;
  const names: string[] = [];
  for (let index = 1; table && index < table.count; index++) {
    if (table.isDefined(index) || table.isMangled(index)) continue;
    names.push(table.strings.at(table.nameOffset(index)));
  }
  return names;
});
