import type { AddressSpace } from './address-space.ts';
import { DT } from './constants.ts';
import type { DynamicSection } from './dynamic.ts';
import { GnuHashTable, SysvHashTable, type HashTable, type HashedName } from './hash.ts';
import { forEachRelocation, mostPastRelative, type Relocation } from './relocations.ts';
import { SymbolTable, checkSymbolCount, symbolEntrySize } from './symbols.ts';
import { SymbolVersions } from './versions.ts';

function readHashTable(elf: AddressSpace, dynamic: DynamicSection): HashTable | null {
  const gnu = dynamic.value(DT.GNU_HASH);
  if (gnu !== undefined) return new GnuHashTable(elf, gnu);
  const sysv = dynamic.value(DT.HASH);
  return sysv === undefined ? null : new SysvHashTable(elf, sysv);
}

/** All that ld.so reads to bind an object. It needs no section headers. */
export class DynamicSymbols {
  readonly table: SymbolTable;
  readonly versions: SymbolVersions;
  readonly hash: HashTable | null;
  /**
   * The relocations that name a symbol, in the order they are applied. They are kept in columns:
   * a large process has millions, and an object for each would take several times the memory.
   */
  readonly relocated: { symbols: Uint32Array; types: Uint32Array; offsets: Float64Array };
  /** The types of the relocations that name no symbol, and so concern the file itself. */
  readonly ownRelocationTypes = new Set<number>();

  constructor(
    elf: AddressSpace & { dynamic: DynamicSection | null },
    dynamic: DynamicSection,
    address: number,
  ) {
    this.hash = readHashTable(elf, dynamic);
    // A GNU hash table leaves out undefined symbols, so it alone cannot size the table.
    let count = Math.max(1, this.hash?.symbolCount ?? 0);
    const room = mostPastRelative(elf, dynamic);
    const symbols = new Uint32Array(room);
    const types = new Uint32Array(room);
    const offsets = new Float64Array(room);
    let used = 0;
    forEachRelocation(elf, 'pastRelative', (offset, type, symbol) => {
      if (symbol === 0) {
        this.ownRelocationTypes.add(type);
        return;
      }
      symbols[used] = symbol;
      types[used] = type;
      offsets[used++] = offset;
      if (symbol >= count) count = symbol + 1;
    });
    this.relocated = {
      symbols: symbols.subarray(0, used),
      types: types.subarray(0, used),
      offsets: offsets.subarray(0, used),
    };
    checkSymbolCount(elf.source.name, count);
    const { is64 } = elf.header;
    const entries = elf.readAt(address, count * symbolEntrySize(is64), 'dynamic symbol table');
    this.table = new SymbolTable(entries, dynamic.strings, is64);
    this.versions = new SymbolVersions(elf, dynamic, count);
  }

  /** `relocated` as rows. They are made afresh each time. */
  get relocations(): Relocation[] {
    const { symbols, types, offsets } = this.relocated;
    return Array.from(symbols, (symbol, at) => ({
      symbol,
      type: types[at] ?? 0,
      offset: offsets[at] ?? 0,
    }));
  }

  /** The entries that the hash table lists under this name, one for each version. */
  named(name: HashedName): number[] {
    const found: number[] = [];
    const { hash } = this;
    if (!hash) return found;
    for (let index = hash.first(name); index !== 0; index = hash.next(name, index)) {
      if (this.table.name(index) === name.name) found.push(index);
    }
    return found;
  }
}
