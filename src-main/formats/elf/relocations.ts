import type { AddressSpace } from './address-space.ts';
import { DT } from './constants.ts';
import type { DynamicSection } from './dynamic.ts';

const ENTRIES_PER_READ = 1 << 16;

export interface Relocation {
  /** The address that is patched. */
  offset: number;
  type: number;
  symbol: number;
  /** 0 in a DT_REL table, where the addend is in the patched word. */
  addend: number;
}

interface RelocationTable {
  address: number;
  size: number;
  hasAddends: boolean;
  /** Linkers put the relative relocations first and count them. */
  leadingRelative: number;
}

function tablesOf(dynamic: DynamicSection): RelocationTable[] {
  const table = (start: number, size: number, hasAddends: boolean, relative?: number) => {
    const address = dynamic.value(start);
    if (address === undefined) return [];
    return [
      { address, size: dynamic.value(size) ?? 0, hasAddends, leadingRelative: relative ?? 0 },
    ];
  };
  const jumpSlots = table(DT.JMPREL, DT.PLTRELSZ, dynamic.value(DT.PLTREL) === DT.RELA);
  const others = [
    ...table(DT.REL, DT.RELSZ, false, dynamic.value(DT.RELCOUNT)),
    ...table(DT.RELA, DT.RELASZ, true, dynamic.value(DT.RELACOUNT)),
  ];
  // Some linkers count the jump slots in the size of the table before them too.
  for (const other of others) {
    const tail = jumpSlots.find(
      ({ address, size }) => address + size === other.address + other.size,
    );
    other.size -= tail?.size ?? 0;
  }
  return [...others, ...jumpSlots];
}

const entrySizeOf = (table: RelocationTable, is64: boolean) =>
  (is64 ? 8 : 4) * (table.hasAddends ? 3 : 2);

/** No more than this many are visited as `pastRelative`, whatever a damaged table claims. */
export function mostPastRelative(elf: AddressSpace, dynamic: DynamicSection): number {
  return tablesOf(dynamic).reduce((sum, table) => {
    const size = Math.min(table.size, elf.source.size);
    const count = Math.floor(size / entrySizeOf(table, elf.header.is64));
    return sum + Math.max(0, count - table.leadingRelative);
  }, 0);
}

/**
 * Visits dynamic relocations in the order ld.so applies them. Most only add the load address
 * to a pointer, and `pastRelative` skips the run of those that opens a table, without reading it.
 */
export function forEachRelocation(
  elf: AddressSpace & { dynamic: DynamicSection | null },
  which: 'pastRelative' | 'all',
  visit: (relocation: Relocation) => void,
): void {
  const { is64 } = elf.header;
  const wordSize = is64 ? 8 : 4;
  const [typeAt, symbolAt] = elf.header.littleEndian ? [8, 12] : [12, 8];
  for (const table of elf.dynamic ? tablesOf(elf.dynamic) : []) {
    const entrySize = entrySizeOf(table, is64);
    const count = Math.floor(table.size / entrySize);
    let done = which === 'pastRelative' ? table.leadingRelative : 0;
    for (; done < count; done += ENTRIES_PER_READ) {
      const length = Math.min(ENTRIES_PER_READ, count - done) * entrySize;
      const bytes = elf.readAt(table.address + done * entrySize, length, 'relocations');
      for (let at = 0; at < length; at += entrySize) {
        const symbol = is64 ? bytes.u32(at + symbolAt) : bytes.u32(at + 4) >>> 8;
        visit({
          offset: bytes.word(at, is64),
          type: is64 ? bytes.u32(at + typeAt) : bytes.u32(at + 4) & 0xff,
          symbol,
          addend: table.hasAddends ? bytes.word(at + 2 * wordSize, is64) : 0,
        });
      }
    }
  }
}
