// What the code does to a variable. Two copies of one that is only read cannot come to differ.
import { createHash } from 'node:crypto';
import * as v from 'valibot';
import { lazy, perObject } from '../../base/collections.ts';
import { attempt } from '../../base/errors.ts';
import { GUARD_CALLS, REGISTER_DESTRUCTOR, isCxxName } from '../../facts/cxx.ts';
import type { Binary, Probe } from '../../formats/binary.ts';
import { effectsOf, type Effect } from '../../formats/code/address-flow.ts';
import { hasReadableCode } from '../../formats/code/direct-uses.ts';
import { Functions, WRAPPER_BYTES } from '../../formats/code/functions.ts';
import * as x86 from '../../formats/code/instructions.ts';
import { forEachOwnPointer } from '../../formats/code/pointers.ts';
import { rangeFinder } from '../../formats/code/ranges.ts';
import { codeSlices, type CodeSlice } from '../../formats/code/slices.ts';
import { R_X86_64, forEachReference } from '../../formats/code/x86-64.ts';
import { STT } from '../../formats/elf/constants.ts';
import type { ElfFile } from '../../formats/elf/elf-file.ts';
import { hashedName } from '../../formats/elf/hash.ts';
import type { DuplicateVariable } from './copies.ts';
import { variablesOf, type Variable } from './variables.ts';

/**
 * In order, the most harmless first.
 * - `initialised`: only its initializer writes it or passes its address on.
 * - `escapes`: its address gets to code that was not followed, or the code could not be read.
 */
const ACCESSES = ['read', 'initialised', 'escapes', 'written'] as const;
export type Access = (typeof ACCESSES)[number];

const worse = (one: Access, other: Access) =>
  ACCESSES.indexOf(one) > ACCESSES.indexOf(other) ? one : other;

/** Once its address has escaped, only so many more mentions of a variable are searched for a write. */
const MOST_MENTIONS_AFTER_ESCAPE = 8;
const LONGEST_INITIALIZER = 400;
const LONGEST_DIGESTED = 1 << 16;

/** A variable that the file defines or imports. */
interface Subject {
  hash: number;
  own: Variable | undefined;
  access: Access | null;
  mentionsAfterEscape: number;
}

class AccessReader {
  readonly subjects: Subject[] = [];
  readonly #elf: ElfFile;
  readonly #functions: Functions;
  readonly #byAddress = new Map<number, Subject[]>();
  readonly #bySlot = new Map<number, Subject[]>();
  #current: { code: CodeSlice; instructions: x86.Instruction[] } | null = null;

  readonly #initializers = lazy(() => {
    const withCallees = (start: number) => {
      const code = this.#functions.holding(start);
      const wrapper = code.buffer.length <= WRAPPER_BYTES ? [...x86.instructionsFrom(code)] : [];
      return [start, ...wrapper.flatMap(({ opcode, target }) => (opcode === 0xe8 && target) || [])];
    };
    return new Set(this.#functions.landmarks().initializers.flatMap(withCallees));
  });

  constructor(elf: ElfFile, functions: Functions) {
    this.#elf = elf;
    this.#functions = functions;
    const variables = variablesOf(elf);
    variables.hashes.forEach((hash, row) => {
      const own = variables.at(row);
      if (!own || own.isThreadLocal) return;
      const aliases = this.#byAddress.get(own.address) ?? [];
      this.#byAddress.set(own.address, [...aliases, this.#add(hash, own)]);
    });
  }

  read(): void {
    const ownAt = rangeFinder(this.subjects.flatMap(({ own }) => own ?? []));
    const subjectsAt = (address: number) => this.#byAddress.get(ownAt(address) ?? -1);
    this.#findSlots();
    forEachOwnPointer(this.#elf, (target) => this.#note(subjectsAt(target), 'escapes'));
    for (const slice of codeSlices(this.#elf)) {
      forEachReference(slice, (target, kind, from) => {
        if (kind !== 'operand') return;
        const inSlot = this.#bySlot.get(target);
        const subjects = inSlot ?? subjectsAt(target);
        if (subjects) this.#follow(subjects, from, inSlot !== undefined);
      });
    }
  }

  #add(hash: number, own?: Variable): Subject {
    const subject = { hash, own, access: null, mentionsAfterEscape: 0 };
    this.subjects.push(subject);
    return subject;
  }

  #findSlots(): void {
    const symbols = this.#elf.dynamicSymbols;
    const imported = new Map<number, Subject[]>();
    symbols?.relocated.symbols.forEach((index, at) => {
      const { table, relocated } = symbols;
      if (table.type(index) !== STT.OBJECT) return;
      if (!table.isDefined(index) && !imported.has(index)) {
        imported.set(index, [this.#add(table.hash(index))]);
      }
      const subjects = imported.get(index) ?? this.#byAddress.get(table.value(index));
      const isSlot = relocated.types[at] === R_X86_64.GLOB_DAT;
      if (subjects && isSlot) this.#bySlot.set(relocated.offsets[at] ?? 0, subjects);
      else if (relocated.types[at] !== R_X86_64.COPY) this.#note(subjects, 'escapes');
    });
  }

  #note(subjects: Subject[] | undefined, access: Access): void {
    for (const subject of subjects ?? []) subject.access = worse(subject.access ?? access, access);
  }

  #functionHolding(address: number) {
    const last = this.#current?.code;
    if (
      !this.#current ||
      !last ||
      address < last.address ||
      address >= last.address + last.buffer.length
    ) {
      const code = this.#functions.holding(address);
      this.#current = { code, instructions: [...x86.instructionsFrom(code)] };
    }
    return this.#current;
  }

  #follow(subjects: Subject[], mention: number, isSlot: boolean): void {
    const [subject] = subjects;
    if (!subject || subject.access === 'written') return;
    if (subject.access === 'escapes' && subject.mentionsAfterEscape++ > MOST_MENTIONS_AFTER_ESCAPE)
      return;
    const { code, instructions } = this.#functionHolding(mention);
    const instruction = instructions.find(({ end }) => end > mention);
    if (!instruction) return this.#note(subjects, 'escapes');
    // The bytes only looked like an operand.
    if (!instruction.hasMemory || instruction.target === null) return;
    const mayHoldPointer = !subject.own || this.#elf.bytesFrom(subject.own.address) === 0;
    const accesses = effectsOf(code, { instruction, isSlot, mayHoldPointer }).map(
      (effect): Access => {
        if (this.#isInInitializer(code, effect)) return 'initialised';
        return effect.kind === 'write' ? 'written' : 'escapes';
      },
    );
    this.#note(subjects, accesses.reduce(worse, 'read'));
  }

  /** A function's static is set up between the calls that take and release its guard. */
  #isInInitializer(code: CodeSlice, { at }: Effect): boolean {
    if (this.#initializers().has(code.address)) return true;
    if (this.#functions.importCalledBy(at) === REGISTER_DESTRUCTOR) return true;
    let each: x86.Instruction | null = at;
    for (
      let steps = 0;
      each && !x86.isReturn(each.opcode) && steps < LONGEST_INITIALIZER;
      steps++
    ) {
      const called = this.#functions.importCalledBy(each);
      if (called.startsWith(GUARD_CALLS.prefix)) return called === GUARD_CALLS.release;
      each = x86.decode(code, x86.isDirectJump(each.opcode) ? (each.target ?? 0) : each.end);
    }
    return false;
  }
}

function digestOf(elf: ElfFile, { address, size }: Variable): string {
  const length = Math.min(size, elf.bytesFrom(address), LONGEST_DIGESTED);
  const { buffer } = elf.readAt(address, length, 'data');
  return createHash('sha1').update(buffer).digest('base64url').slice(0, 8);
}

const AccessesSchema = v.array(v.tuple([v.number(), v.picklist(ACCESSES), v.string()]));

/**
 * By the GNU hash of its name: the access to each variable, and for one that is only read a digest
 * of its first value. Those that escape are left out.
 */
export const variableAccesses: Probe<v.InferOutput<typeof AccessesSchema>> = {
  id: 'variable-accesses',
  schema: AccessesSchema,
  run({ elf }) {
    const functions = new Functions(elf);
    if (!hasReadableCode(elf) || !functions.areKnown) return [];
    const reader = new AccessReader(elf, functions);
    reader.read();
    return reader.subjects.flatMap(({ hash, own, access }): [number, Access, string][] => {
      if (!access || access === 'escapes') return [];
      return [[hash, access, access === 'read' && own ? digestOf(elf, own) : '']];
    });
  },
};

const accessesIn = perObject((binary: Binary) => {
  const rows = attempt(() => binary.probe(variableAccesses));
  const known = rows instanceof Error ? [] : rows;
  return new Map(known.map(([hash, access, digest]) => [hash, { access, digest }]));
});

export const isWrittenBy = (binary: Binary, name: string) =>
  accessesIn(binary).get(hashedName(name).hash)?.access === 'written';

/** The most harmful kind of access that any of its users makes. */
export function accessTo({ name, uses }: DuplicateVariable): Access {
  const { hash } = hashedName(name);
  return uses
    .map(({ user }) => accessesIn(user.binary).get(hash)?.access ?? 'escapes')
    .reduce(worse, 'read');
}

/** Whether all copies of a variable that is only read have one value. C++ requires it of inline ones. */
export function startAlike({ name, uses, copies, isMergeable }: DuplicateVariable): boolean {
  const owners = uses.map(({ owner }) => owner);
  if (new Set(owners.map((owner) => copies.get(owner)?.size)).size > 1) return false;
  if (isMergeable && isCxxName(name)) return true;
  const { hash } = hashedName(name);
  return new Set(owners.map(({ binary }) => accessesIn(binary).get(hash)?.digest)).size === 1;
}
