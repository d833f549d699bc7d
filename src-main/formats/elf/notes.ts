// What a file's notes say that it needs of the machine. A note is a small record that a compiler
// or linker leaves for the loader: a header of three words, the name of its owner, then its data.
import * as v from 'valibot';
import { InputError, attempt } from '../../base/errors.ts';
import type { Binary, Probe } from '../binary.ts';
import { roundUp, type Bytes } from '../bytes.ts';
import { EM, PT } from './constants.ts';
import type { ElfFile } from './elf-file.ts';

const NT_GNU_ABI_TAG = 1;
const NT_GNU_PROPERTY_TYPE_0 = 5;
const GNU_PROPERTY_X86_ISA_1_NEEDED = 0xc0008002;
const NOTE_HEADER_SIZE = 12;
const LINUX = 0;
/** The notes that ld.so reads take a few dozen bytes, and come first. Others can be megabytes. */
const MOST_BYTES_READ = 4096;

const MachineNeedsSchema = v.object({
  /** `x86-64-v2` or above, as `-z x86-64-v3` or `-mneeded` marks it. Most files have no mark. */
  cpuLevel: v.nullable(v.string()),
  /** The oldest Linux that it runs on, such as `3.2.0`. */
  kernel: v.nullable(v.string()),
});
export type MachineNeeds = v.InferOutput<typeof MachineNeedsSchema>;

function* gnuNotes(elf: ElfFile) {
  for (const { type, offset, fileSize, alignment } of elf.segments) {
    if (type !== PT.NOTE) continue;
    const bytes = elf.read(offset, Math.min(fileSize, MOST_BYTES_READ), 'notes');
    const step = alignment === 8 ? 8 : 4;
    for (let at = 0; at + NOTE_HEADER_SIZE <= bytes.length;) {
      const start = roundUp(at + NOTE_HEADER_SIZE + bytes.u32(at), step);
      const end = start + bytes.u32(at + 4);
      if (end > bytes.length) break;
      const owner = bytes.text(at + NOTE_HEADER_SIZE, bytes.u32(at));
      if (owner === 'GNU\0') yield { kind: bytes.u32(at + 8), bytes, start, end };
      at = roundUp(end, step);
    }
  }
}

/** Each property is a type, a size and a value. This one has a bit for each level, from v1 up. */
function cpuLevelIn(bytes: Bytes, start: number, end: number, is64: boolean): string | null {
  for (let at = start; at + 12 <= end; at += 8 + roundUp(bytes.u32(at + 4), is64 ? 8 : 4)) {
    if (bytes.u32(at) !== GNU_PROPERTY_X86_ISA_1_NEEDED) continue;
    const level = 32 - Math.clz32(bytes.u32(at + 8));
    return level > 1 ? `x86-64-v${level}` : null;
  }
  return null;
}

export const MACHINE_NEEDS: Probe<MachineNeeds> = {
  id: 'machine-needs',
  schema: MachineNeedsSchema,
  run({ elf }) {
    const { machine, is64 } = elf.header;
    const needs: MachineNeeds = { cpuLevel: null, kernel: null };
    for (const { kind, bytes, start, end } of gnuNotes(elf)) {
      if (kind === NT_GNU_PROPERTY_TYPE_0 && machine === EM.X86_64) {
        needs.cpuLevel = cpuLevelIn(bytes, start, end, is64);
      } else if (kind === NT_GNU_ABI_TAG && end - start === 16 && bytes.u32(start) === LINUX) {
        needs.kernel = [4, 8, 12].map((at) => bytes.u32(start + at)).join('.');
      }
    }
    return needs;
  },
};

/** Damaged notes, and those that an older snapshot does not hold, ask for nothing. */
export function machineNeedsOf(binary: Binary): MachineNeeds {
  const needs = attempt(() => binary.probe(MACHINE_NEEDS));
  return needs instanceof InputError ? { cpuLevel: null, kernel: null } : needs;
}
