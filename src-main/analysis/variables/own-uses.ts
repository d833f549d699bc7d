// A definition with no relocation is either bound by the linker or unused. Only the code can tell.
import * as v from 'valibot';
import { perObject } from '../../base/collections.ts';
import type { Binary, Probe } from '../../formats/binary.ts';
import { hasReadableCode, usedByCode } from '../../formats/code/direct-uses.ts';
import { forEachOwnPointer } from '../../formats/code/pointers.ts';
import { rangeFinder, type Range } from '../../formats/code/ranges.ts';
import { R_X86_64 } from '../../formats/code/x86-64.ts';
import { PT, STB } from '../../formats/elf/constants.ts';
import type { ElfFile } from '../../formats/elf/elf-file.ts';
import { variablesOf } from './variables.ts';

const OwnUsesSchema = v.nullable(
  v.object({
    /** Of the variables that it reaches directly. */
    addresses: v.array(v.number()),
    /** It reaches some thread-local data of its own without naming it. */
    threadLocal: v.boolean(),
  }),
);

const OWN_THREAD_LOCAL: number[] = [R_X86_64.DTPMOD64, R_X86_64.TPOFF64, R_X86_64.TLSDESC];

/** The addresses of those targets that the file's code, or a pointer in its data, refers to. */
export function directlyUsed(elf: ElfFile, targets: Range[], options = {}): number[] {
  if (targets.length === 0) return [];
  const used = usedByCode(elf, targets, options);
  const targetAt = rangeFinder(targets);
  forEachOwnPointer(elf, (address) => {
    const target = targetAt(address);
    if (target !== undefined) used.add(target);
  });
  return [...used];
}

function usesOwnThreadLocal(elf: ElfFile): boolean {
  const symbols = elf.dynamicSymbols;
  if (!symbols || !elf.segments.some(({ type }) => type === PT.TLS)) return false;
  const { relocated, table, ownRelocationTypes } = symbols;
  const isLocal = (at: number) => table.binding(relocated.symbols[at] ?? 0) === STB.LOCAL;
  return (
    OWN_THREAD_LOCAL.some((type) => ownRelocationTypes.has(type)) ||
    relocated.types.some((type, at) => OWN_THREAD_LOCAL.includes(type) && isLocal(at))
  );
}

/** Null where the code cannot be analysed: anything but position-independent x86-64. */
export const ownUses: Probe<v.InferOutput<typeof OwnUsesSchema>> = {
  id: 'own-uses',
  schema: OwnUsesSchema,
  run({ elf }) {
    if (!hasReadableCode(elf)) return null;
    const unrelocated = variablesOf(elf)
      .all()
      .filter(({ isRelocated, isThreadLocal }) => !isRelocated && !isThreadLocal);
    return { addresses: directlyUsed(elf, unrelocated), threadLocal: usesOwnThreadLocal(elf) };
  },
};

export const usedAddresses = perObject(
  (binary: Binary) => new Set(binary.probe(ownUses)?.addresses),
);
