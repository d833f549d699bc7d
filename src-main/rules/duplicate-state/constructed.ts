// Which exported variables a file's static initializers set up. An initializer passes the address
// of each object to its constructor, and then to __cxa_atexit along with its destructor.
import * as v from 'valibot';
import { variablesOf } from '../../analysis/variables/variables.ts';
import type { Probe } from '../../formats/binary.ts';
import { forEachOwnPointer } from '../../formats/code/pointers.ts';
import { floorIndex, rangeFinder } from '../../formats/code/ranges.ts';
import { forEachReference } from '../../formats/code/x86-64.ts';
import { DT, EM, ET } from '../../formats/elf/constants.ts';
import type { ElfFile } from '../../formats/elf/elf-file.ts';

const PT_GNU_EH_FRAME = 0x6474e550;
/** The one layout of `.eh_frame_hdr` that linkers write: 32-bit offsets from its start. */
const UNWIND_TABLE_FORMAT = 0x3b031b01;
const LONGEST_INITIALIZER = 1 << 20;
/** Unoptimised code reaches the real initializer through a wrapper. */
const WRAPPER_BYTES = 256;
const PLT_ENTRY_BYTES = 16;

const ConstructedSchema = v.nullable(
  v.object({ constructed: v.array(v.number()), destroyed: v.array(v.number()) }),
);

/** The unwinder's search table lists every function, in a stripped file too. */
function functionStarts(elf: ElfFile): number[] | null {
  const segment = elf.segments.find(({ type }) => type === PT_GNU_EH_FRAME);
  if (!segment) return null;
  const table = elf.readAt(segment.address, segment.fileSize, 'unwind table');
  if (table.length < 12 || table.u32(0) !== UNWIND_TABLE_FORMAT) return null;
  const starts: number[] = [];
  for (let at = 12; at + 8 <= table.length; at += 8) {
    starts.push(segment.address + (table.u32(at) | 0));
  }
  return starts;
}

/** `__dso_handle`, the third argument of __cxa_atexit, is the word that points to itself. */
function landmarks(elf: ElfFile) {
  const start = elf.dynamic?.value(DT.INIT_ARRAY) ?? 0;
  const size = elf.dynamic?.value(DT.INIT_ARRAYSZ) ?? 0;
  const initializers: number[] = [];
  const handles = new Set<number>();
  forEachOwnPointer(elf, (target, slot) => {
    if (slot >= start && slot < start + size) initializers.push(target);
    if (target === slot) handles.add(slot);
  });
  return { initializers, handles };
}

class InitializerReader {
  readonly constructed = new Set<number>();
  readonly destroyed = new Set<number>();
  readonly #elf: ElfFile;
  readonly #starts: number[];
  readonly #handles: Set<number>;
  readonly #slotNames = new Map<number, string>();
  readonly #ownVariableAt: (address: number) => number | undefined;
  readonly #visited = new Set<number>();

  constructor(elf: ElfFile, starts: number[], handles: Set<number>) {
    this.#handles = handles;
    this.#elf = elf;
    this.#starts = starts;
    const symbols = elf.dynamicSymbols;
    for (const { offset, symbol } of symbols?.relocations ?? []) {
      this.#slotNames.set(offset, symbols?.table.name(symbol) ?? '');
    }
    const variables = [...variablesOf(elf).values()];
    this.#ownVariableAt = rangeFinder(
      variables.filter((each) => each.index && !each.isThreadLocal),
    );
  }

  read(start: number, mayBeWrapper: boolean): void {
    const position = floorIndex(this.#starts, start);
    if (this.#starts[position] !== start || this.#visited.has(start)) return;
    this.#visited.add(start);
    const size = Math.min((this.#starts[position + 1] ?? Infinity) - start, LONGEST_INITIALIZER);
    // The object whose destructor is registered is the last variable that was mentioned.
    let last: number | undefined;
    forEachReference(this.#code(start, size), (target, kind) => {
      if (kind === 'operand' && this.#isData(target)) {
        last = this.#variableAt(target);
        if (last !== undefined) this.constructed.add(last);
        return;
      }
      const callee = kind === 'branch' ? this.#pltName(target) : this.#slotNames.get(target);
      if (callee === '__cxa_atexit' && last !== undefined) this.destroyed.add(last);
      const isWrapped = mayBeWrapper && size <= WRAPPER_BYTES;
      if (kind === 'branch' && !callee && isWrapped) this.read(target, false);
    });
  }

  #code(address: number, size: number) {
    const length = Math.max(0, Math.min(size, this.#elf.bytesFrom(address)));
    return { address, buffer: this.#elf.readAt(address, length, 'code').buffer };
  }

  #isData(target: number): boolean {
    if (this.#slotNames.has(target)) return this.#variableAt(target) !== undefined;
    return this.#elf.isMutable(target) && !this.#handles.has(target);
  }

  /** Through a GOT slot, or directly where the linker has bound the name. */
  #variableAt(target: number): number | undefined {
    const name = this.#slotNames.get(target);
    const variable = name === undefined ? undefined : variablesOf(this.#elf).get(name);
    return variable?.address ?? this.#ownVariableAt(target);
  }

  #pltName(target: number): string | undefined {
    let name: string | undefined;
    const entry = this.#code(target, PLT_ENTRY_BYTES);
    forEachReference(entry, (slot, kind, from) => {
      const isJump = kind === 'operand' && entry.buffer[from - target - 1] === 0xff;
      if (isJump) name ??= this.#slotNames.get(slot);
    });
    return name;
  }
}

/** Addresses of variables. Null for anything but position-independent x86-64 with unwind data. */
export const constructedVariables: Probe<v.InferOutput<typeof ConstructedSchema>> = {
  id: 'constructed-variables',
  schema: ConstructedSchema,
  run({ elf }) {
    const { machine, type, is64 } = elf.header;
    const starts = machine === EM.X86_64 && is64 && type === ET.DYN ? functionStarts(elf) : null;
    if (!starts) return null;
    const { initializers, handles } = landmarks(elf);
    const reader = new InitializerReader(elf, starts, handles);
    for (const entry of initializers) reader.read(entry, true);
    return { constructed: [...reader.constructed], destroyed: [...reader.destroyed] };
  },
};
