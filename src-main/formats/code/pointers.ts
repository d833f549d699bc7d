import { DT } from '../elf/constants.ts';
import type { ElfFile } from '../elf/elf-file.ts';
import { forEachRelocation } from '../elf/relocations.ts';
import { R_X86_64 } from './x86-64.ts';

const WORD = 8;

/** DT_RELR: an even word is an address, an odd one a bitmap of the 63 words that follow. */
function* packedSlots(elf: ElfFile): Generator<number> {
  const address = elf.dynamic?.value(DT.RELR);
  if (address === undefined) return;
  const table = elf.readAt(address, elf.dynamic?.value(DT.RELRSZ) ?? 0, 'relocations');
  let next = 0;
  for (let at = 0; at + WORD <= table.length; at += WORD) {
    if ((table.u8(at) & 1) === 0) {
      yield table.u64(at);
      next = table.u64(at) + WORD;
      continue;
    }
    for (let bit = 1; bit < 64; bit++, next += WORD) {
      if ((table.u8(at + (bit >> 3)) >> (bit & 7)) & 1) yield next;
    }
  }
}

/** Visits the pointers that an x86-64 file's data holds to the file itself. */
export function forEachOwnPointer(
  elf: ElfFile,
  visit: (target: number, slot: number) => void,
): void {
  forEachRelocation(elf, 'all', (offset, type, _symbol, addend) => {
    if (type === R_X86_64.RELATIVE) visit(addend, offset);
  });
  const pageSize = 1 << 16;
  let page = elf.read(0, 0, 'data');
  let pageAddress = 0;
  for (const slot of packedSlots(elf)) {
    if (slot < pageAddress || slot + WORD > pageAddress + page.length) {
      page = elf.readAt(slot, Math.min(pageSize, elf.bytesFrom(slot)), 'relocated data');
      pageAddress = slot;
    }
    visit(page.u64(slot - pageAddress), slot);
  }
}
