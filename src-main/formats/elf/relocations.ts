import type { Bytes } from '../bytes.ts';
import type { AddressSpace } from './address-space.ts';
import { DT } from './constants.ts';
import type { DynamicSection } from './dynamic.ts';

const ENTRIES_PER_READ = 1 << 16;

export interface Relocation {
  /** The address that is patched. */
  offset: number;
  type: number;
  symbol: number;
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

/** `addend` is 0 in a DT_REL table, where it is in the patched word. */
type Visitor = (offset: number, type: number, symbol: number, addend: number) => void;

const joined = (high = 0, low = 0) => (high >>> 0) * 2 ** 32 + (low >>> 0);

function visitEntries64(entries: Bytes, hasAddends: boolean, visit: Visitor): void {
  const words = entries.words();
  const [low, high] = entries.littleEndian ? [0, 1] : [1, 0];
  for (let at = 0; at < words.length; at += hasAddends ? 6 : 4) {
    const type = (words[at + 2 + low] ?? 0) >>> 0;
    const symbol = (words[at + 2 + high] ?? 0) >>> 0;
    const addend = hasAddends ? joined(words[at + 4 + high], words[at + 4 + low]) : 0;
    visit(joined(words[at + high], words[at + low]), type, symbol, addend);
  }
}

function visitEntries32(entries: Bytes, hasAddends: boolean, visit: Visitor): void {
  for (let at = 0; at < entries.length; at += hasAddends ? 12 : 8) {
    const info = entries.u32(at + 4);
    visit(entries.u32(at), info & 0xff, info >>> 8, hasAddends ? entries.u32(at + 8) : 0);
  }
}

/**
 * Visits dynamic relocations in the order ld.so applies them. Most only add the load address
 * to a pointer, and `pastRelative` skips the run of those that opens a table, without reading it.
 */
export function forEachRelocation(
  elf: AddressSpace & { dynamic: DynamicSection | null },
  which: 'pastRelative' | 'all',
  visit: Visitor,
): void {
  const { is64 } = elf.header;
  const visitEntries = is64 ? visitEntries64 : visitEntries32;
  for (const table of elf.dynamic ? tablesOf(elf.dynamic) : []) {
    const entrySize = entrySizeOf(table, is64);
    const count = Math.floor(table.size / entrySize);
    let done = which === 'pastRelative' ? table.leadingRelative : 0;
    for (; done < count; done += ENTRIES_PER_READ) {
      const length = Math.min(ENTRIES_PER_READ, count - done) * entrySize;
      const entries = elf.readAt(table.address + done * entrySize, length, 'relocations');
      visitEntries(entries, table.hasAddends, visit);
    }
  }
}
