// Which MPI's header a file was compiled with. In Open MPI, MPI_COMM_WORLD is the address of a
// variable, which leaves a reference. In MPICH and its derivatives it is a number, which stands in
// the code.
import * as v from 'valibot';
import { variablesOf } from '../../analysis/variables/variables.ts';
import {
  FORTRAN_BLOCKS,
  MPICH_HANDLES,
  MPI_C_CALL,
  MPI_FORTRAN_CALL,
  OPEN_MPI_HANDLE,
  WORLD,
} from '../../facts/mpi.ts';
import type { Probe } from '../../formats/binary.ts';
import { Functions } from '../../formats/code/functions.ts';
import { decode, isCall, isDirectJump, isReturn } from '../../formats/code/instructions.ts';
import { codeSlices, slicesOf, type CodeSlice } from '../../formats/code/slices.ts';
import { EM } from '../../formats/elf/constants.ts';
import type { ElfFile } from '../../formats/elf/elf-file.ts';
import { referencesOf } from '../../sources/ld-so/references.ts';

function word(value: number): Buffer {
  const bytes = Buffer.alloc(4);
  bytes.writeUInt32LE(value);
  return bytes;
}

function holds(
  slices: Iterable<CodeSlice>,
  isMark: (slice: CodeSlice, at: number) => boolean,
  marks: Map<string, Buffer>,
) {
  for (const slice of slices) {
    for (const [name, bytes] of marks) {
      for (let at = -1; (at = slice.buffer.indexOf(bytes, at + 1)) >= 0;) {
        if (isMark(slice, at)) return name;
      }
    }
  }
  return null;
}

const HANDLE_BYTES = new Map([...MPICH_HANDLES].map(([name, value]) => [name, word(value)]));
const WORLD_BYTES = new Map([...HANDLE_BYTES].filter(([name]) => name === WORLD));
const isAligned = ({ address }: CodeSlice, at: number) => (address + at) % 4 === 0;

/** `mov $N` into a register that passes arguments: ecx, edx, esi, edi, r8d or r9d. */
function isArgument({ buffer }: CodeSlice, at: number): boolean {
  const opcode = buffer[at - 1] ?? 0;
  return [0xb9, 0xba, 0xbe, 0xbf].includes(opcode) || (opcode === 0xb8 && buffer[at - 2] === 0x41);
}

/** `mov wN, #0x44000000` for each register that passes arguments. */
const AARCH64_WORLD = Array.from({ length: 8 }, (_, register) => word(0x52a88000 + register));

function handleInCode(elf: ElfFile): string | null {
  if (elf.header.machine === EM.X86_64) return holds(codeSlices(elf), isArgument, HANDLE_BYTES);
  if (elf.header.machine !== EM.AARCH64) return null;
  const loads = new Map(AARCH64_WORLD.map((bytes, register) => [`w${register}`, bytes]));
  return holds(codeSlices(elf), isAligned, loads) && WORLD;
}

/** Fortran passes a constant by its address, so there the handle is among the data. */
function handleInConstants(elf: ElfFile): string | null {
  const constants = elf.section('.rodata');
  return constants
    ? holds(slicesOf(elf, constants.address, constants.size), isAligned, HANDLE_BYTES)
    : null;
}

/** The name of one of MPICH's handles that a caller of MPI holds; null if it shows none. */
export const mpichHandle: Probe<string | null> = {
  id: 'mpich-handle',
  schema: v.nullable(v.string()),
  run({ elf }) {
    const calls = (pattern: RegExp) => referencesOf(elf).some(({ name }) => pattern.test(name));
    if (calls(OPEN_MPI_HANDLE)) return null;
    return (
      (calls(MPI_C_CALL) ? handleInCode(elf) : null) ??
      (calls(MPI_FORTRAN_CALL) ? handleInConstants(elf) : null)
    );
  },
};

const MOST_STEPS_TO_CALL = 24;

/** Whether the next call that the code makes from this address on is one of MPI's. */
function leadsToMpiCall(functions: Functions, code: CodeSlice, address: number): boolean {
  let each = decode(code, address);
  for (let steps = 0; each && !isReturn(each.opcode) && steps < MOST_STEPS_TO_CALL; steps++) {
    const called = functions.importCalledBy(each);
    if (called || isCall(each)) return MPI_C_CALL.test(called);
    each = decode(code, isDirectJump(each.opcode) ? (each.target ?? 0) : each.end);
  }
  return false;
}

/** As `mpichHandle`, for a file with parts that were compiled for Open MPI: the number is passed to MPI. */
export const mpichHandleInCall: Probe<string | null> = {
  id: 'mpich-handle-in-call',
  schema: v.nullable(v.string()),
  run({ elf }) {
    if (elf.header.machine !== EM.X86_64) return null;
    const functions = new Functions(elf);
    const isPassed = (slice: CodeSlice, at: number) =>
      isArgument(slice, at) && leadsToMpiCall(functions, slice, slice.address + at + 4);
    return holds(codeSlices(elf), isPassed, WORLD_BYTES);
  },
};

export function fortranBlock(elf: ElfFile, family: keyof typeof FORTRAN_BLOCKS): string | null {
  const name = FORTRAN_BLOCKS[family];
  return variablesOf(elf).named(name) ? name : null;
}
