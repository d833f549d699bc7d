// The variables of one file that another file may also define. Constants are left out: two copies
// of one cannot come to differ.
import { perObject } from '../../base/collections.ts';
import { SHN, STB, STT } from '../../formats/elf/constants.ts';
import type { ElfFile } from '../../formats/elf/elf-file.ts';
import type { SymbolTable } from '../../formats/elf/symbols.ts';

export interface Variable {
  name: string;
  /** For thread-local data, the offset in the file's block. */
  address: number;
  size: number;
  isThreadLocal: boolean;
  binding: number;
  /** Defined in every file that uses it, on the understanding that one copy will serve for all. */
  isMergeable: boolean;
  /** In `.dynsym`; 0 for a copy that only `.symtab` shows. */
  index: number;
  /** The file has a relocation for it, or for another name of the same bytes. */
  isRelocated: boolean;
}

/** Vtables, typeinfo, unwinding data and CUDA's wrappers may be writable, but are never written. */
const NEVER_WRITTEN = /^(_ZT[VTISC]|DW\.ref\.|__fatbinwrap|__dso_handle$|__TMC_END__$)/;
const INTERNAL_LINKAGE = /^_Z(GV)?Z?L|12_GLOBAL__N_|[\dE]L\d+[a-zA-Z_]|\./;
const LOCAL_OR_TEMPLATE_STATIC = /^_Z(GV)?(Z|N.+I.+E\d+\w+E$)/;
/** A private libstdc++ is linked on purpose. */
const STANDARD_LIBRARY = /^_Z(GV)?Z?N?K?(S[tsiodab]|9__gnu_cxx|10__cxxabiv1|14__gnu_internal)/;

function isVariable(elf: ElfFile, table: SymbolTable, index: number): boolean {
  const type = table.type(index);
  if (type !== STT.OBJECT && type !== STT.TLS) return false;
  if (!table.isDefined(index) || table.section(index) === SHN.ABS) return false;
  if (table.size(index) === 0) return false;
  if (type === STT.OBJECT && !elf.isMutable(table.value(index))) return false;
  return !NEVER_WRITTEN.test(table.name(index));
}

function variableAt(table: SymbolTable, index: number): Variable {
  const binding = table.binding(index);
  return {
    name: table.name(index),
    address: table.value(index),
    size: table.size(index),
    isThreadLocal: table.type(index) === STT.TLS,
    binding,
    isMergeable: binding === STB.WEAK || binding === STB.GNU_UNIQUE,
    index,
    isRelocated: false,
  };
}

export const relocatedSymbols = perObject(
  (elf: ElfFile) => new Set(elf.dynamicSymbols?.relocations.map(({ symbol }) => symbol)),
);

function exportedVariables(elf: ElfFile): Variable[] {
  const table = elf.dynamicSymbols?.table;
  const found: Variable[] = [];
  for (let index = 1; table && index < table.count; index++) {
    if (!isVariable(elf, table, index) || table.binding(index) === STB.LOCAL) continue;
    found.push(variableAt(table, index));
  }
  if (found.length === 0) return found;
  const place = ({ address, isThreadLocal }: Variable) => (isThreadLocal ? -1 - address : address);
  const relocated = relocatedSymbols(elf);
  const places = new Set(found.filter(({ index }) => relocated.has(index)).map(place));
  for (const variable of found) variable.isRelocated = places.has(place(variable));
  return found;
}

/**
 * Copies that were global in their object file and are not exported. GNU ld lists those that it
 * made local after a nameless file symbol; other linkers leave their visibility hidden.
 */
function hiddenVariables(elf: ElfFile): Variable[] {
  const table = elf.symtab;
  const found: Variable[] = [];
  let isInNamelessFile = false;
  for (let index = 1; table && index < table.count; index++) {
    if (table.type(index) === STT.FILE) isInNamelessFile = table.name(index) === '';
    if (!isVariable(elf, table, index)) continue;
    const variable = { ...variableAt(table, index), index: 0 };
    const { name, binding } = variable;
    if (INTERNAL_LINKAGE.test(name) || STANDARD_LIBRARY.test(name)) continue;
    const wasGlobal = binding !== STB.LOCAL || isInNamelessFile || table.isHidden(index);
    variable.isMergeable ||= wasGlobal && LOCAL_OR_TEMPLATE_STATIC.test(name);
    if (wasGlobal || name.startsWith('_Z')) found.push(variable);
  }
  return found;
}

/** By name. An exported copy stands for its own entry in `.symtab`. */
export const variablesOf = perObject((elf: ElfFile) => {
  const constants = elf.section('.data.rel.ro');
  const isConstant = ({ address, isThreadLocal }: Variable) =>
    !isThreadLocal &&
    constants !== undefined &&
    address >= constants.address &&
    address < constants.address + constants.size;
  const all = [...hiddenVariables(elf), ...exportedVariables(elf)];
  return new Map(all.filter((each) => !isConstant(each)).map((each) => [each.name, each]));
});
