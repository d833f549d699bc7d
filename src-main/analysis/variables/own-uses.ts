// A definition with no relocation is either bound by the linker or unused. Only the code can tell.
import * as v from 'valibot';
import type { Probe } from '../../formats/binary.ts';
import { forEachOwnPointer } from '../../formats/code/pointers.ts';
import { rangeFinder, type Range } from '../../formats/code/ranges.ts';
import { slicesOf } from '../../formats/code/slices.ts';
import { R_X86_64, forEachReference } from '../../formats/code/x86-64.ts';
import { EM, ET, PF, PT, SHF, STB, STT } from '../../formats/elf/constants.ts';
import type { ElfFile } from '../../formats/elf/elf-file.ts';
import { forEachRelocation } from '../../formats/elf/relocations.ts';
import { relocatedSymbols, variablesOf } from './variables.ts';

const OwnUsesSchema = v.nullable(
  v.object({
    /** Of the variables, and in a -Bsymbolic file the functions, that it reaches directly. */
    addresses: v.array(v.number()),
    /** It reaches some thread-local data of its own without naming it. */
    threadLocal: v.boolean(),
  }),
);

const OWN_THREAD_LOCAL: number[] = [R_X86_64.DTPMOD64, R_X86_64.TPOFF64, R_X86_64.TLSDESC];

/** Sections are tighter: the code segment of an older link also holds constants and GPU code. */
function codeRanges(elf: ElfFile): Range[] {
  const sections = elf.sections.filter(({ flags }) => flags & SHF.EXECINSTR);
  if (sections.length > 0) return sections;
  return elf.segments
    .filter(({ type, flags }) => type === PT.LOAD && flags & PF.X)
    .map(({ address, fileSize }) => ({ address, size: fileSize }));
}

function boundFunctions(elf: ElfFile): Set<number> {
  const table = elf.dynamic?.isSymbolic ? (elf.dynamicSymbols?.table ?? []) : [];
  const starts = new Set<number>();
  for (const { index, type, binding, defined, value } of table) {
    const isStrongFunction = defined && type === STT.FUNC && binding === STB.GLOBAL;
    if (isStrongFunction && !relocatedSymbols(elf).has(index)) starts.add(value);
  }
  return starts;
}

function usedAddresses(elf: ElfFile): number[] {
  const variables = [...variablesOf(elf).values()].filter(
    ({ isRelocated, isThreadLocal }) => !isRelocated && !isThreadLocal,
  );
  const functions = boundFunctions(elf);
  if (variables.length + functions.size === 0) return [];
  const variableAt = rangeFinder(variables);
  const used = new Set<number>();
  const note = (target: number, kind: unknown) => {
    const variable = kind === 'branch' ? undefined : variableAt(target);
    if (variable !== undefined) used.add(variable);
    else if (functions.size > 0 && functions.has(target)) used.add(target);
  };
  for (const { address, size } of codeRanges(elf)) {
    for (const slice of slicesOf(elf, address, size)) forEachReference(slice, note);
  }
  forEachOwnPointer(elf, note);
  return [...used];
}

function usesOwnThreadLocal(elf: ElfFile): boolean {
  let found = false;
  if (!elf.segments.some(({ type }) => type === PT.TLS)) return found;
  forEachRelocation(elf, 'all', ({ type, symbol }) => {
    const isOwn = symbol === 0 || elf.dynamicSymbols?.table.binding(symbol) === STB.LOCAL;
    found ||= isOwn && OWN_THREAD_LOCAL.includes(type);
  });
  return found;
}

/** Null where the code cannot be read so: anything but position-independent x86-64. */
export const ownUses: Probe<v.InferOutput<typeof OwnUsesSchema>> = {
  id: 'own-uses',
  schema: OwnUsesSchema,
  run({ elf }) {
    const { machine, type, is64 } = elf.header;
    if (machine !== EM.X86_64 || !is64 || type !== ET.DYN) return null;
    return { addresses: usedAddresses(elf), threadLocal: usesOwnThreadLocal(elf) };
  },
};
