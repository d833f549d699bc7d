import { SHN, STB } from '../elf/constants.ts';
import type { SymbolTable } from '../elf/symbols.ts';

/** A symbol that other files of a link can see. */
export interface GlobalSymbol {
  /** `name@VERSION` where one version is meant. The default version goes by the bare name. */
  name: string;
  /** `common` is a variable that may be merged with others: a COMMON block, or C with -fcommon. */
  kind: 'undefined' | 'common' | 'defined';
  weak: boolean;
  /** In the file's symbol table, which has its type, size and visibility. */
  index: number;
}

export function globalSymbol(table: SymbolTable, index: number, name: string): GlobalSymbol {
  const section = table.section(index);
  const filled = section === SHN.COMMON || section === LARGE_COMMON ? 'common' : 'defined';
  const kind = section === SHN.UNDEF ? 'undefined' : filled;
  return { name, kind, weak: table.binding(index) === STB.WEAK, index };
}

/** x86-64 keeps the large COMMON blocks of -mcmodel=medium apart. */
const LARGE_COMMON = 0xff02;

export const withoutVersion = (name: string) => name.replace(/@.*/, '');
