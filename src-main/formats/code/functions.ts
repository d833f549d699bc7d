// The functions of an x86-64 file, and which of its imports each call leads to. Both are known in a
// stripped file too.
import { cached, lazy } from '../../base/collections.ts';
import { DT } from '../elf/constants.ts';
import type { ElfFile } from '../elf/elf-file.ts';
import { isCall, isIndirectJump, instructionsFrom, type Instruction } from './instructions.ts';
import { forEachOwnPointer } from './pointers.ts';
import { floorIndex } from './ranges.ts';
import type { CodeSlice } from './slices.ts';

const PT_GNU_EH_FRAME = 0x6474e550;
/** The one layout of `.eh_frame_hdr` that linkers write: 32-bit offsets from its start. */
const UNWIND_TABLE_FORMAT = 0x3b031b01;
const LONGEST_FUNCTION = 1 << 20;
const PLT_ENTRY_BYTES = 16;
/** `jmp *offset(%rip)`. Looking for it is much quicker than decoding. */
const JUMP_THROUGH_SLOT = Buffer.from([0xff, 0x25]);
const ENDBR = 0x11e;
/** Unoptimised code reaches the real initializer through a wrapper of no more than this. */
export const WRAPPER_BYTES = 256;

/** The unwinder's search table lists every function. */
function functionStarts(elf: ElfFile): Float64Array {
  const segment = elf.segments.find(({ type }) => type === PT_GNU_EH_FRAME);
  const table = segment && elf.readAt(segment.address, segment.fileSize, 'unwind table');
  if (!table || table.length < 12 || table.u32(0) !== UNWIND_TABLE_FORMAT)
    return new Float64Array();
  const starts = new Float64Array(Math.floor((table.length - 12) / 8));
  for (let row = 0; row < starts.length; row++) {
    starts[row] = segment.address + (table.u32(12 + row * 8) | 0);
  }
  return starts;
}

export class Functions {
  readonly #elf: ElfFile;
  readonly #starts = lazy(() => functionStarts(this.#elf));
  readonly #pltSymbols = new Map<number, number>();

  /** The `.dynsym` index of the symbol whose address ld.so puts at each place. */
  readonly slotSymbols = lazy(() => {
    const bySlot = new Map<number, number>();
    const { offsets = [], symbols = [] } = this.#elf.dynamicSymbols?.relocated ?? {};
    for (let at = 0; at < offsets.length; at++) bySlot.set(offsets[at] ?? 0, symbols[at] ?? 0);
    return bySlot;
  });

  /** The static initializers, and `__dso_handle`, which is the word that points to itself. */
  readonly landmarks = lazy(() => {
    const start = this.#elf.dynamic?.value(DT.INIT_ARRAY) ?? 0;
    const size = this.#elf.dynamic?.value(DT.INIT_ARRAYSZ) ?? 0;
    const initializers: number[] = [];
    const handles = new Set<number>();
    forEachOwnPointer(this.#elf, (target, slot) => {
      if (slot >= start && slot < start + size) initializers.push(target);
      if (target === slot) handles.add(slot);
    });
    return { initializers, handles };
  });

  constructor(elf: ElfFile) {
    this.#elf = elf;
  }

  /** False for a file with no unwind table. */
  get areKnown(): boolean {
    return this.#starts().length > 0;
  }

  isStart(address: number): boolean {
    return this.#starts()[floorIndex(this.#starts(), address)] === address;
  }

  codeAt(address: number, size: number): CodeSlice {
    const length = Math.max(0, Math.min(size, this.#elf.bytesFrom(address)));
    return { address, buffer: this.#elf.readAt(address, length, 'code').buffer };
  }

  /** The code of the function that holds an address. */
  holding(address: number): CodeSlice {
    const starts = this.#starts();
    const position = floorIndex(starts, address);
    const start = starts[position] ?? address;
    const size = Math.min((starts[position + 1] ?? Infinity) - start, LONGEST_FUNCTION);
    return this.codeAt(start, position < 0 ? 0 : size);
  }

  /** The symbol that a PLT entry jumps to; 0 if this is no PLT entry. Entries are 8-byte aligned. */
  pltSymbol(address: number): number {
    return address % 8 === 0 ? cached(this.#pltSymbols, address, this.#readPltEntry) : 0;
  }

  readonly #readPltEntry = (address: number): number => {
    const entry = this.codeAt(address, PLT_ENTRY_BYTES);
    if (!entry.buffer.includes(JUMP_THROUGH_SLOT)) return 0;
    for (const each of instructionsFrom(entry)) {
      if (isIndirectJump(each)) return this.slotSymbols().get(each.target ?? -1) ?? 0;
      // mold first loads the number of the entry.
      if (each.opcode !== ENDBR && each.opcode !== 0xbb) break;
    }
    return 0;
  };

  /** The name that a call or a jump asks ld.so for; '' if it asks for none. */
  importCalledBy(instruction: Instruction): string {
    const { opcode, target } = instruction;
    const isDirect = opcode === 0xe8 || opcode === 0xe9;
    if (target === null || !(isDirect || isCall(instruction) || isIndirectJump(instruction)))
      return '';
    const symbol = isDirect ? this.pltSymbol(target) : this.slotSymbols().get(target);
    return symbol ? (this.#elf.dynamicSymbols?.table.name(symbol) ?? '') : '';
  }
}
