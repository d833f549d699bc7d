// Which exported variables a file's static initializers set up. An initializer passes the address
// of each object to its constructor, and then to __cxa_atexit along with its destructor.
import * as v from 'valibot';
import { mutableTest, variablesOf } from '../../analysis/variables/variables.ts';
import { REGISTER_DESTRUCTOR } from '../../facts/cxx.ts';
import type { Probe } from '../../formats/binary.ts';
import { hasReadableCode } from '../../formats/code/direct-uses.ts';
import { Functions, WRAPPER_BYTES } from '../../formats/code/functions.ts';
import { rangeFinder } from '../../formats/code/ranges.ts';
import { forEachReference } from '../../formats/code/x86-64.ts';
import { PF, PT } from '../../formats/elf/constants.ts';
import type { ElfFile } from '../../formats/elf/elf-file.ts';
import { hashedName } from '../../formats/elf/hash.ts';

const INDIRECT_BRANCH = 0xff;
const ATEXIT = hashedName(REGISTER_DESTRUCTOR);

const ConstructedSchema = v.nullable(
  v.object({
    constructed: v.array(v.number()),
    destroyed: v.array(v.number()),
    /** Of `destroyed`, those that are set up with no call, and so start with nothing to free. */
    empty: v.optional(v.array(v.number())),
  }),
);

class InitializerReader {
  readonly constructed = new Set<number>();
  readonly destroyed = new Set<number>();
  /** Variables that were mentioned before a call, which may have filled them. */
  readonly filled = new Set<number>();
  readonly #elf: ElfFile;
  readonly #functions: Functions;
  readonly #handles: Set<number>;
  readonly #slotSymbols: Map<number, number>;
  readonly #ownVariableAt: (address: number) => number | undefined;
  readonly #isMutable: (address: number) => boolean;
  /** Variables and GOT slots lie at or above it. */
  readonly #firstWritable: number;
  readonly #visited = new Set<number>();

  constructor(elf: ElfFile, functions: Functions) {
    this.#elf = elf;
    this.#functions = functions;
    this.#handles = functions.landmarks().handles;
    this.#slotSymbols = functions.slotSymbols();
    this.#isMutable = mutableTest(elf);
    const writable = elf.segments.filter(({ type, flags }) => type === PT.LOAD && flags & PF.W);
    this.#firstWritable = Math.min(...writable.map(({ address }) => address));
    const variables = variablesOf(elf).exported();
    this.#ownVariableAt = rangeFinder(variables.filter((each) => !each.isThreadLocal));
  }

  read(start: number, mayBeWrapper: boolean): void {
    if (!this.#functions.isStart(start) || this.#visited.has(start)) return;
    this.#visited.add(start);
    // The object whose destructor is registered is the last variable that was mentioned.
    let last: number | undefined;
    let hasCalled = false;
    const code = this.#functions.holding(start);
    const isWrapper = mayBeWrapper && code.buffer.length <= WRAPPER_BYTES;
    forEachReference(code, (target, kind, from) => {
      // Most operands are strings and other constants.
      if (kind === 'operand' && target < this.#firstWritable) return;
      if (kind === 'operand' && this.#isData(target)) {
        last = this.#variableAt(target);
        if (last !== undefined) this.constructed.add(last);
        return;
      }
      const symbol =
        kind === 'branch' ? this.#functions.pltSymbol(target) : this.#slotSymbols.get(target);
      if (symbol && this.#elf.dynamicSymbols?.table.hash(symbol) === ATEXIT.hash) {
        if (last !== undefined) this.destroyed.add(last);
        if (last !== undefined && hasCalled) this.filled.add(last);
        hasCalled = false;
        return;
      }
      if (hasCalled && !isWrapper) return;
      const isOwnFunction = kind === 'branch' && !symbol && this.#functions.isStart(target);
      const isCall = kind === 'branch' || code.buffer[from - start - 1] === INDIRECT_BRANCH;
      hasCalled ||= isOwnFunction || (isCall && Boolean(symbol));
      if (isOwnFunction && isWrapper) this.read(target, false);
    });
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
}

/** Addresses of variables. Null for anything but position-independent x86-64 with unwind data. */
export const constructedVariables: Probe<v.InferOutput<typeof ConstructedSchema>> = {
  id: 'constructed-variables',
  schema: ConstructedSchema,
  run({ elf }) {
    const functions = new Functions(elf);
    if (!hasReadableCode(elf) || !functions.areKnown) return null;
    const reader = new InitializerReader(elf, functions);
    for (const entry of functions.landmarks().initializers) reader.read(entry, true);
    const destroyed = [...reader.destroyed];
    const empty = destroyed.filter((address) => !reader.filled.has(address));
    return { constructed: [...reader.constructed], destroyed, empty };
  },
};
