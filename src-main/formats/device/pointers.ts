// Follows a pointer in a file's data to the place in the same file that it points to.
import { lazy } from '../../base/collections.ts';
import type { Bytes } from '../bytes.ts';
import { PT, SHT } from '../elf/constants.ts';
import type { ElfFile } from '../elf/elf-file.ts';
import { forEachRelocation } from '../elf/relocations.ts';

const RELA_SIZE = 24;

/** Where some data is. In an object file, `address` counts from the start of section `index`. */
export interface DataPlace {
  index: number;
  address: number;
}

/** An object file has no addresses yet: each pointer is a relocation that names a symbol. */
function objectTargets(elf: ElfFile, place: DataPlace): Map<number, number> {
  const targets = new Map<number, number>();
  const table = elf.sections.find(({ type, info }) => type === SHT.RELA && info === place.index);
  const { symtab } = elf;
  if (!table || !symtab) return targets;
  const entries = elf.read(table.offset, table.size, 'relocations');
  for (let at = 0; at < entries.length; at += RELA_SIZE) {
    const symbol = entries.u32(at + (elf.header.littleEndian ? 12 : 8));
    const section = symtab.isDefined(symbol) && elf.sections[symtab.section(symbol)];
    if (!section) continue;
    const target = section.offset + symtab.value(symbol) + entries.u64(at + 16);
    targets.set(entries.u64(at) - place.address, target);
  }
  return targets;
}

function relocatedAddresses(elf: ElfFile, place: DataPlace, size: number): Map<number, number> {
  const addresses = new Map<number, number>();
  forEachRelocation(elf, 'all', (offset, _type, symbol, addend) => {
    const at = offset - place.address;
    if (at < 0 || at >= size) return;
    addresses.set(at, (symbol === 0 ? 0 : (elf.dynsym?.value(symbol) ?? 0)) + addend);
  });
  return addresses;
}

/** A pointer may also mark the end of something, and so lie just past its segment. */
function offsetOfAddress(elf: ElfFile, address: number): number | null {
  const segment = elf.segments.findLast(
    ({ type, address: start, fileSize }) =>
      type === PT.LOAD && address >= start && address <= start + fileSize,
  );
  return segment ? segment.offset + address - segment.address : null;
}

/**
 * For `data`, which was read from `place`: the offset in the file that the pointer at a position
 * leads to, or null if it leads nowhere. This needs no knowledge of the processor.
 */
export function pointerReader(elf: ElfFile, place: DataPlace, data: Bytes) {
  if (elf.kind === 'object') {
    const targets = lazy(() => objectTargets(elf, place));
    return (at: number): number | null => targets().get(at) ?? null;
  }
  const relocated = lazy(() => relocatedAddresses(elf, place, data.length));
  return (at: number): number | null => {
    // GNU ld also writes the address in place; lld leaves it to the relocation.
    const address = data.u64(at) || relocated().get(at);
    return address ? offsetOfAddress(elf, address) : null;
  };
}
