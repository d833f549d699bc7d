// Which of its exported functions a library calls directly, so that nothing can replace them there.
import * as v from 'valibot';
import { perObject } from '../base/collections.ts';
import type { Binary, Probe } from '../formats/binary.ts';
import { hasReadableCode } from '../formats/code/direct-uses.ts';
import { STB, STT, STV } from '../formats/elf/constants.ts';
import type { ElfFile } from '../formats/elf/elf-file.ts';
import type { HashedName } from '../formats/elf/hash.ts';
import type { SymbolTable } from '../formats/elf/symbols.ts';
import { directlyUsed } from './variables/own-uses.ts';
import { relocatedSymbols } from './variables/variables.ts';

export const isDefinedFunction = (table: SymbolTable, index: number) =>
  table.type(index) === STT.FUNC && table.isDefined(index);

/**
 * -Bsymbolic-functions and --dynamic-list set no flag. We recognise them by the library having no
 * relocation for any of its own functions.
 */
const bindsOwnFunctions = perObject((elf: ElfFile): boolean => {
  const table = elf.dynamicSymbols?.table;
  if (!table || elf.kind !== 'library') return false;
  const isLeft = (mark: number, index: number) => mark === 1 && isDefinedFunction(table, index);
  return elf.dynamic?.isSymbolic === true || !relocatedSymbols(elf).some(isLeft);
});

/** The `.dynsym` indices of the functions that the linker may have bound inside the library. */
export const boundFunctions = perObject((elf: ElfFile): Set<number> => {
  const table = elf.dynamicSymbols?.table;
  const relocated = relocatedSymbols(elf);
  const bindsAll = bindsOwnFunctions(elf);
  const bound = new Set<number>();
  if (!table || elf.kind !== 'library') return bound;
  for (let index = 1; index < table.count; index++) {
    if (!bindsAll && table.visibility(index) !== STV.PROTECTED) continue;
    if (isDefinedFunction(table, index) && !relocated[index]) bound.add(index);
  }
  return bound;
});

/** The addresses of the bound functions that the library calls. Null if its code cannot be read. */
export const ownCalls: Probe<number[] | null> = {
  id: 'own-calls',
  schema: v.nullable(v.array(v.number())),
  run({ elf }) {
    const table = elf.dynamicSymbols?.table;
    if (!table || !hasReadableCode(elf)) return null;
    const starts = [...boundFunctions(elf)].map((index) => ({
      address: table.value(index),
      size: 1,
    }));
    return directlyUsed(elf, starts, { calls: true });
  },
};

const calledAddresses = perObject((binary: Binary): Set<number> | null => {
  const addresses = binary.probe(ownCalls);
  return addresses && new Set(addresses);
});

/** The `.dynsym` index of the library's bound function of this name. */
export function boundFunctionNamed(elf: ElfFile, name: HashedName): number | undefined {
  return elf.dynamicSymbols?.named(name).find((index) => boundFunctions(elf).has(index));
}

/** Whether the library calls this bound function. Null if its code cannot be read. */
export function callsDirectly(binary: Binary, index: number): boolean | null {
  const address = binary.elf.dynamicSymbols?.table.value(index) ?? 0;
  return calledAddresses(binary)?.has(address) ?? null;
}

/**
 * Whether replacing a function could change anything. Inline C++ functions are weak, and all of
 * their copies are equal.
 */
export function isReplaceable(table: SymbolTable, index: number): boolean {
  return table.binding(index) === STB.GLOBAL || !table.isMangled(index);
}
