import { InputError } from '../../base/errors.ts';
import { readBytes, type ByteSource } from '../source.ts';

export interface ElfHeader {
  is64: boolean;
  littleEndian: boolean;
  osAbi: number;
  abiVersion: number;
  type: number;
  machine: number;
  version: number;
  entry: number;
  flags: number;
  segmentTable: HeaderTable;
  sectionTable: HeaderTable;
  sectionNamesIndex: number;
}

export const isSameArchitecture = (a: ElfHeader, b: ElfHeader) =>
  a.machine === b.machine && a.is64 === b.is64;

export interface HeaderTable {
  offset: number;
  entrySize: number;
  count: number;
}

export type Format = 'elf' | 'archive' | 'script' | 'other';

/** Files are recognised by content, never by name. */
export function formatOf(source: ByteSource): Format {
  const start = source.read(0, Math.min(8, source.size)).toString('latin1');
  if (start.startsWith('\x7fELF')) return 'elf';
  if (start === '!<arch>\n' || start === '!<thin>\n') return 'archive';
  return start.startsWith('#!') ? 'script' : 'other';
}

export function readHeader(source: ByteSource): ElfHeader {
  if (formatOf(source) !== 'elf') throw new InputError(source.name, 'not an ELF file');
  const ident = readBytes(source, 0, 16, 'ELF header');
  if (![1, 2].includes(ident.u8(4))) ident.fail('neither 32 nor 64 bit', 4);
  if (![1, 2].includes(ident.u8(5))) ident.fail('unknown byte order', 5);
  const is64 = ident.u8(4) === 2;
  const littleEndian = ident.u8(5) === 1;
  const bytes = readBytes(source, 0, is64 ? 64 : 52, 'ELF header', littleEndian);
  const tail = is64 ? 48 : 36;
  return {
    is64,
    littleEndian,
    osAbi: bytes.u8(7),
    abiVersion: bytes.u8(8),
    type: bytes.u16(16),
    machine: bytes.u16(18),
    version: bytes.u32(20),
    entry: bytes.word(24, is64),
    flags: bytes.u32(tail),
    segmentTable: {
      offset: bytes.word(is64 ? 32 : 28, is64),
      entrySize: bytes.u16(tail + 6),
      count: bytes.u16(tail + 8),
    },
    sectionTable: {
      offset: bytes.word(is64 ? 40 : 32, is64),
      entrySize: bytes.u16(tail + 10),
      count: bytes.u16(tail + 12),
    },
    sectionNamesIndex: bytes.u16(tail + 14),
  };
}

/** Mach-O, PE and WebAssembly: packages for several systems bring such files under the name .so. */
export const isForOtherSystem = (start: Buffer) =>
  /^(c[ef]faedfe|feedfac[ef]|cafebabe|4d5a|0061736d)/.test(start.toString('hex', 0, 4));
