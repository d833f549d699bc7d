import type { AddressSpace } from './address-space.ts';
import { DT } from './constants.ts';
import type { DynamicSection } from './dynamic.ts';
import { GnuHashTable, SysvHashTable, type HashTable, type HashedName } from './hash.ts';
import { forEachRelocation, type Relocation } from './relocations.ts';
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
  /** Those that name a symbol, in the order they are applied. */
  readonly relocations: Relocation[] = [];

  constructor(
    elf: AddressSpace & { dynamic: DynamicSection | null },
    dynamic: DynamicSection,
    address: number,
  ) {
    this.hash = readHashTable(elf, dynamic);
    // A GNU hash table leaves out undefined symbols, so it alone cannot size the table.
    let count = Math.max(1, this.hash?.symbolCount ?? 0);
    forEachRelocation(elf, 'symbolic', (relocation) => {
      this.relocations.push(relocation);
      count = Math.max(count, relocation.symbol + 1);
    });
    checkSymbolCount(elf.source.name, count);
    const { is64 } = elf.header;
    const entries = elf.readAt(address, count * symbolEntrySize(is64), 'dynamic symbol table');
    this.table = new SymbolTable(entries, dynamic.strings, is64);
    this.versions = new SymbolVersions(elf, dynamic, count);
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
