// Symbol tables as the section headers give them. ld.so's own way to `.dynsym` is dynamic-symbols.ts.
import { LIMITS } from '../../base/limits.ts';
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

/** Names are read in pieces of at least this size. */
const NAMES_WINDOW = 1 << 16;

/** Gives a function from an offset in the string table to its name. The offsets must ascend. */
function nameReader(elf: SectionedFile, names: Section): (offset: number) => string {
  let budget = Math.min(LIMITS.nameBytesPerTable, names.size * 64 + 2 ** 24);
  let [start, window] = [0, elf.read(names.offset, 0, 'string table')];
  return (offset) => {
    if (offset >= names.size) window.fail('an entry lies outside it', offset - start);
    let end = window.buffer.indexOf(0, offset - start);
    for (let size = NAMES_WINDOW; end < 0; size *= 4) {
      const length = Math.min(size, names.size - offset);
      [start, window] = [offset, elf.read(names.offset + offset, length, 'string table')];
      end = length < size ? window.stringEnd(0) : window.buffer.indexOf(0);
    }
    const name = window.buffer.toString('utf8', offset - start, end);
    budget -= name.length;
    if (budget < 0) window.fail('its names add up to more than the limit', offset - start);
    return name;
  };
}

/**
 * Some of a table's symbols, whose other names are never read: they can take up 200 MB. With
 * `onlyLocal` the table ends after the local symbols, which come first.
 */
export function pickSymbols(
  elf: SectionedFile,
  section: Section,
  onlyLocal: boolean,
  choose: (table: SymbolTable) => number[],
): { table: SymbolTable; picked: { index: number; name: string }[] } {
  const { is64 } = elf.header;
  const size = Math.min(onlyLocal ? section.info * symbolEntrySize(is64) : Infinity, section.size);
  const { entries, names } = readEntries(elf, section, size);
  const table = new SymbolTable(entries, new StringTable(elf.read(0, 0, 'string table')), is64);
  const picked = choose(table).map((index) => ({
    index,
    offset: table.nameOffset(index),
    name: '',
  }));
  const nameAt = nameReader(elf, names);
  for (const symbol of picked.toSorted((a, b) => a.offset - b.offset)) {
    symbol.name = nameAt(symbol.offset);
  }
  return { table, picked };
}
