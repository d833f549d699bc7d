// Which exported variables a file's static initializers set up. An initializer passes the address
// of each object to its constructor, and then to __cxa_atexit along with its destructor.
import * as v from 'valibot';
import { mutableTest, variablesOf } from '../../analysis/variables/variables.ts';
import { cached } from '../../base/collections.ts';
import type { Probe } from '../../formats/binary.ts';
import { hasReadableCode } from '../../formats/code/direct-uses.ts';
import { forEachOwnPointer } from '../../formats/code/pointers.ts';
import { floorIndex, rangeFinder } from '../../formats/code/ranges.ts';
import { forEachReference } from '../../formats/code/x86-64.ts';
import { DT } from '../../formats/elf/constants.ts';
import type { ElfFile } from '../../formats/elf/elf-file.ts';
import { hashedName } from '../../formats/elf/hash.ts';
import { referencesOf } from '../../sources/ld-so/references.ts';

const PT_GNU_EH_FRAME = 0x6474e550;
/** The one layout of `.eh_frame_hdr` that linkers write: 32-bit offsets from its start. */
const UNWIND_TABLE_FORMAT = 0x3b031b01;
const LONGEST_INITIALIZER = 1 << 20;
/** Unoptimised code reaches the real initializer through a wrapper. */
const WRAPPER_BYTES = 256;
const PLT_ENTRY_BYTES = 16;
const INDIRECT_BRANCH = 0xff;
const ATEXIT = hashedName('__cxa_atexit');

const ConstructedSchema = v.nullable(
  v.object({
    constructed: v.array(v.number()),
    destroyed: v.array(v.number()),
    /** Of `destroyed`, those that are set up with no call, and so start with nothing to free. */
    empty: v.optional(v.array(v.number())),
  }),
);

/** The unwinder's search table lists every function, in a stripped file too. */
function functionStarts(elf: ElfFile): Float64Array | null {
  const segment = elf.segments.find(({ type }) => type === PT_GNU_EH_FRAME);
  if (!segment) return null;
  const table = elf.readAt(segment.address, segment.fileSize, 'unwind table');
  if (table.length < 12 || table.u32(0) !== UNWIND_TABLE_FORMAT) return null;
  const starts = new Float64Array(Math.floor((table.length - 12) / 8));
  for (let row = 0; row < starts.length; row++) {
    starts[row] = segment.address + (table.u32(12 + row * 8) | 0);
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
  /** Variables that were mentioned before a call, which may have filled them. */
  readonly filled = new Set<number>();
  readonly #elf: ElfFile;
  readonly #starts: Float64Array;
  readonly #handles: Set<number>;
  readonly #slotSymbols = new Map<number, number>();
  readonly #pltSymbols = new Map<number, number>();
  readonly #atexit = new Set<number>();
  readonly #ownVariableAt: (address: number) => number | undefined;
  readonly #isMutable: (address: number) => boolean;
  readonly #visited = new Set<number>();

  constructor(elf: ElfFile, starts: Float64Array, handles: Set<number>) {
    this.#handles = handles;
    this.#elf = elf;
    this.#starts = starts;
    this.#isMutable = mutableTest(elf);
    for (const { index, hash } of referencesOf(elf))
      if (hash === ATEXIT.hash) this.#atexit.add(index);
    const relocated = elf.dynamicSymbols?.relocated;
    relocated?.offsets.forEach((slot, at) =>
      this.#slotSymbols.set(slot, relocated.symbols[at] ?? 0),
    );
    const variables = variablesOf(elf).all();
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
    let hasCalled = false;
    const code = this.#code(start, size);
    forEachReference(code, (target, kind, from) => {
      if (kind === 'operand' && this.#isData(target)) {
        last = this.#variableAt(target);
        if (last !== undefined) this.constructed.add(last);
        return;
      }
      const symbol = kind === 'branch' ? this.#pltSymbol(target) : this.#slotSymbols.get(target);
      if (symbol && this.#atexit.has(symbol)) {
        if (last !== undefined) this.destroyed.add(last);
        if (last !== undefined && hasCalled) this.filled.add(last);
        hasCalled = false;
        return;
      }
      const isOwnFunction = kind === 'branch' && !symbol && this.#isFunction(target);
      const isCall = kind === 'branch' || code.buffer[from - start - 1] === INDIRECT_BRANCH;
      hasCalled ||= isOwnFunction || (isCall && Boolean(symbol));
      if (isOwnFunction && mayBeWrapper && size <= WRAPPER_BYTES) this.read(target, false);
    });
  }

  #isFunction(address: number): boolean {
    return this.#starts[floorIndex(this.#starts, address)] === address;
  }

  #code(address: number, size: number) {
    const length = Math.max(0, Math.min(size, this.#elf.bytesFrom(address)));
    return { address, buffer: this.#elf.readAt(address, length, 'code').buffer };
  }

  #isData(target: number): boolean {
    if (this.#slotSymbols.has(target)) return this.#variableAt(target) !== undefined;
    return this.#isMutable(target) && !this.#handles.has(target);
  }

  /** Through a GOT slot, or directly where the linker has bound the name. */
  #variableAt(target: number): number | undefined {
    const symbol = this.#slotSymbols.get(target);
    const variable = symbol ? variablesOf(this.#elf).exportedAs(symbol) : undefined;
    return variable?.address ?? this.#ownVariableAt(target);
  }

  /** The symbol that a PLT entry jumps to; 0 if this is no PLT entry. Entries are 8-byte aligned. */
  #pltSymbol(target: number): number {
    if (target % 8 !== 0) return 0;
    return cached(this.#pltSymbols, target, () => {
      let symbol: number | undefined;
      const entry = this.#code(target, PLT_ENTRY_BYTES);
      forEachReference(entry, (slot, kind, from) => {
        const isJump = kind === 'operand' && entry.buffer[from - target - 1] === INDIRECT_BRANCH;
        if (isJump) symbol ??= this.#slotSymbols.get(slot);
      });
      return symbol ?? 0;
    });
  }
}

/** Addresses of variables. Null for anything but position-independent x86-64 with unwind data. */
export const constructedVariables: Probe<v.InferOutput<typeof ConstructedSchema>> = {
  id: 'constructed-variables',
  schema: ConstructedSchema,
  run({ elf }) {
    const starts = hasReadableCode(elf) ? functionStarts(elf) : null;
    if (!starts) return null;
    const { initializers, handles } = landmarks(elf);
    const reader = new InitializerReader(elf, starts, handles);
    for (const entry of initializers) reader.read(entry, true);
    const destroyed = [...reader.destroyed];
    const empty = destroyed.filter((address) => !reader.filled.has(address));
    return { constructed: [...reader.constructed], destroyed, empty };
  },
};
