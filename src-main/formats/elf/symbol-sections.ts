// Symbol tables as the section headers give them. ld.so's own way to `.dynsym` is dynamic-symbols.ts.
import type { Bytes } from '../bytes.ts';
import type { Section } from './sections.ts';
import { StringTable } from './strings.ts';
import { SymbolTable, checkSymbolCount, symbolEntrySize } from './symbols.ts';

interface SectionedFile {
  source: { name: string };
  header: { is64: boolean };
  sections: Section[];
  read(offset: number, length: number, what: string): Bytes;
}

function readEntries(elf: SectionedFile, section: Section, size: number) {
  checkSymbolCount(elf.source.name, Math.floor(size / symbolEntrySize(elf.header.is64)));
  const entries = elf.read(section.offset, size, 'symbol table');
  const names = elf.sections[section.link] ?? entries.fail('it has no string table');
  return { entries, names };
}

export function readSymbols(elf: SectionedFile, section: Section): SymbolTable {
  const { entries, names } = readEntries(elf, section, section.size);
  const strings = new StringTable(elf.read(names.offset, names.size, 'string table'));
  return new SymbolTable(entries, strings, elf.header.is64);
}

/** How much of a string table must be read to hold the whole of the string at `offset`. */
function lengthThrough(elf: SectionedFile, names: Section, offset: number): number {
  for (let step = 256; offset + step < names.size; step *= 4) {
    if (elf.read(names.offset + offset, step, 'string table').buffer.includes(0)) {
      return offset + step;
    }
  }
  return names.size;
}

/** The local symbols, which come first in a table. Only as much is read as they take up. */
export function readLocalSymbols(elf: SectionedFile, section: Section): SymbolTable {
  const entrySize = symbolEntrySize(elf.header.is64);
  const size = Math.min(section.info * entrySize, section.size);
  const { entries, names } = readEntries(elf, section, size);
  let lastName = 0;
  for (let at = 0; at < size; at += entrySize) lastName = Math.max(lastName, entries.u32(at));
  const length = lengthThrough(elf, names, lastName);
  const strings = new StringTable(elf.read(names.offset, length, 'string table'));
  return new SymbolTable(entries, strings, elf.header.is64);
}
