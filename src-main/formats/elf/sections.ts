import { LIMITS } from '../../base/limits.ts';
import type { Bytes } from '../bytes.ts';
import { readBytes, type ByteSource } from '../source.ts';
import { SHN } from './constants.ts';
import type { ElfHeader } from './header.ts';
import { StringTable } from './strings.ts';

export interface Section {
  index: number;
  name: string;
  type: number;
  flags: number;
  address: number;
  offset: number;
  size: number;
  link: number;
  info: number;
}

function sectionAt(table: Bytes, at: number, index: number, is64: boolean): Section {
  return {
    index,
    name: '',
    type: table.u32(at + 4),
    flags: table.word(at + 8, is64),
    address: table.word(at + (is64 ? 16 : 12), is64),
    offset: table.word(at + (is64 ? 24 : 16), is64),
    size: table.word(at + (is64 ? 32 : 20), is64),
    link: table.u32(at + (is64 ? 40 : 24)),
    info: table.u32(at + (is64 ? 44 : 28)),
  };
}

export function readSections(source: ByteSource, header: ElfHeader): Section[] {
  const { is64, littleEndian, sectionTable, sectionNamesIndex } = header;
  const { offset, entrySize } = sectionTable;
  if (offset === 0) return [];
  const readTable = (count: number) =>
    readBytes(source, offset, count * entrySize, 'section headers', littleEndian);

  // Numbers too large for the ELF header are kept in section 0.
  const first = readTable(1);
  if (entrySize !== (is64 ? 64 : 40)) first.fail(`entries of ${entrySize} bytes`);
  const overflow = sectionAt(first, 0, 0, is64);
  const count = sectionTable.count || overflow.size;
  if (count > LIMITS.sections)
    first.fail(`${count} sections, above the limit of ${LIMITS.sections}`);

  const table = readTable(count);
  const sections = Array.from({ length: count }, (_, index) =>
    sectionAt(table, index * entrySize, index, is64),
  );
  const names = sections[sectionNamesIndex === SHN.XINDEX ? overflow.link : sectionNamesIndex];
  if (!names || names.index === 0) return sections;
  const strings = new StringTable(readBytes(source, names.offset, names.size, 'section names'));
  for (const section of sections) section.name = strings.at(table.u32(section.index * entrySize));
  return sections;
}
