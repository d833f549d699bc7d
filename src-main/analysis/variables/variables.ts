// The variables of one file that another file may also define. Constants are left out: two copies
// of one cannot come to differ. A file may have 100,000 variables, so each is decoded on demand.
import { lazy, perObject } from '../../base/collections.ts';
import { FATBIN_WRAPPER } from '../../facts/cuda.ts';
import {
  INTERNAL_LINKAGE,
  LOCAL_OR_TEMPLATE_STATIC,
  STANDARD_LIBRARY,
  isCxxName,
} from '../../facts/cxx.ts';
import { isNeverWrittenName } from '../../facts/excused-names.ts';
import { floorIndex, rangeFinder } from '../../formats/code/ranges.ts';
import { PF, PT, SHN, SHT, STB, STT } from '../../formats/elf/constants.ts';
import type { ElfFile } from '../../formats/elf/elf-file.ts';
import { hashedName } from '../../formats/elf/hash.ts';
import type { Segment } from '../../formats/elf/segments.ts';
import { pickSymbols } from '../../formats/elf/symbol-sections.ts';
import type { SymbolTable } from '../../formats/elf/symbols.ts';
import { referenceColumnsOf } from '../../sources/ld-so/references.ts';

const VARIABLE_TYPES = [STT.OBJECT, STT.TLS];

export interface Variable {
  /** For thread-local data, the offset in the file's block. */
  address: number;
  size: number;
  isThreadLocal: boolean;
  binding: number;
  /** Defined in every file that uses it. ld.so is expected to merge the copies into one. */
  isMergeable: boolean;
  /** In `.dynsym`; 0 for a copy that only `.symtab` shows. */
  index: number;
  /** The file has a relocation for it, or for another name of the same bytes. */
  isRelocated: boolean;
}

/** CUDA's wrappers, too, are writable and never written. */
export const isNeverWritten = (name: string) =>
  isNeverWrittenName(name) || name.startsWith(FATBIN_WRAPPER);

/** Returns a predicate: whether the running program can write to an address. */
export const mutableTest = perObject((elf: ElfFile) => {
  const rangesOf = (isWanted: (segment: Segment) => unknown) =>
    elf.segments.filter(isWanted).map(({ address, memorySize }) => ({ address, size: memorySize }));
  const writableAt = rangeFinder(rangesOf(({ type, flags }) => type === PT.LOAD && flags & PF.W));
  const protectedAt = rangeFinder(rangesOf(({ type }) => type === PT.GNU_RELRO));
  // Under -z norelro these constants stay writable.
  const constantAt = rangeFinder(elf.sections.filter(({ name }) => name === '.data.rel.ro'));
  return (address: number) =>
    (protectedAt(address) ?? constantAt(address)) === undefined &&
    writableAt(address) !== undefined;
});

/** Returns a predicate: whether a symbol is a writable variable. */
export const variableTest = perObject((elf: ElfFile) => {
  const isMutable = mutableTest(elf);
  return (table: SymbolTable, index: number): boolean => {
    const type = table.type(index);
    if (type !== STT.OBJECT && type !== STT.TLS) return false;
    const section = table.section(index);
    if (section === SHN.UNDEF || section === SHN.ABS || table.size(index) === 0) return false;
    return type === STT.TLS || isMutable(table.value(index));
  };
});

function variableAt(table: SymbolTable, index: number): Variable {
  const binding = table.binding(index);
  return {
    address: table.value(index),
    size: table.size(index),
    isThreadLocal: table.type(index) === STT.TLS,
    binding,
    isMergeable: binding === STB.WEAK || binding === STB.GNU_UNIQUE,
    index,
    isRelocated: false,
  };
}

/** For each entry of `.dynsym`, whether the file asks ld.so to look it up. */
export const relocatedSymbols = perObject((elf: ElfFile) => {
  const marks = new Uint8Array(elf.dynamicSymbols?.table.count ?? 0);
  const indexes = referenceColumnsOf(elf)?.indexes ?? [];
  for (let row = 0; row < indexes.length; row++) marks[indexes[row] ?? 0] = 1;
  return marks;
});

const placeOf = (table: SymbolTable, index: number) =>
  table.type(index) === STT.TLS ? -1 - table.value(index) : table.value(index);

/**
 * Copies that were global in their object file and are not exported. GNU ld lists those that it
 * made local after a nameless file symbol; other linkers leave their visibility hidden.
 */
function hiddenVariables(elf: ElfFile, exportedPlaces: Set<number>): Map<string, Variable> {
  const found = new Map<string, Variable>();
  const section = elf.sections.find(({ type }) => type === SHT.SYMTAB);
  if (!section) return found;
  const isVariable = variableTest(elf);
  const choose = (table: SymbolTable) =>
    table
      .ofTypes(...VARIABLE_TYPES)
      .filter((index) => isVariable(table, index) && !exportedPlaces.has(placeOf(table, index)));
  // In a library the linker has made local all that is not exported; a program leaves it global.
  const { table, picked } = pickSymbols(elf, section, elf.kind === 'library', choose);
  const files = table.ofTypes(STT.FILE);
  for (const { index, name } of picked) {
    const file = files[floorIndex(files, index)];
    const isInNamelessFile = file !== undefined && table.nameOffset(file) === 0;
    const wasGlobal =
      table.binding(index) !== STB.LOCAL || isInNamelessFile || table.isHidden(index);
    if (!wasGlobal && !isCxxName(name)) continue;
    if (INTERNAL_LINKAGE.test(name) || STANDARD_LIBRARY.test(name)) continue;
    const variable = variableAt(table, index);
    variable.index = 0;
    variable.isMergeable ||= wasGlobal && LOCAL_OR_TEMPLATE_STATIC.test(name);
    found.set(name, variable);
  }
  return found;
}

/** Rows are numbered from 0: first the exported variables, then the hidden ones. */
class FileVariables {
  /** The GNU hash of each row's name, by which files are compared without making the names. */
  readonly hashes: Int32Array;
  readonly #elf: ElfFile;
  readonly #exported: Uint32Array;
  readonly #relocatedPlaces = new Set<number>();
  readonly #hidden: Map<string, Variable>;
  readonly #hiddenNames: string[];

  constructor(elf: ElfFile) {
    this.#elf = elf;
    const table = elf.dynamicSymbols?.table;
    const isVariable = variableTest(elf);
    const relocated = relocatedSymbols(elf);
    const [exported, hashes, places] = [[] as number[], [] as number[], new Set<number>()];
    for (const index of table?.ofTypes(...VARIABLE_TYPES) ?? []) {
      if (!table || !isVariable(table, index) || table.binding(index) === STB.LOCAL) continue;
      exported.push(index);
      hashes.push(table.strings.hashAt(table.nameOffset(index)));
      places.add(placeOf(table, index));
      if (relocated[index]) this.#relocatedPlaces.add(placeOf(table, index));
    }
    this.#exported = new Uint32Array(exported);
    this.#hidden = hiddenVariables(elf, places);
    this.#hiddenNames = [...this.#hidden.keys()];
    this.hashes = new Int32Array(
      hashes.concat(this.#hiddenNames.map((name) => hashedName(name).hash)),
    );
  }

  nameAt(row: number): string {
    const table = this.#elf.dynamicSymbols?.table;
    const index = this.#exported[row];
    if (table && index) return table.strings.bytes.cString(table.nameOffset(index));
    return this.#hiddenNames[row - this.#exported.length] ?? '';
  }

  at(row: number): Variable | undefined {
    const table = this.#elf.dynamicSymbols?.table;
    const index = this.#exported[row];
    if (!table || !index) return this.#hidden.get(this.nameAt(row));
    const variable = variableAt(table, index);
    variable.isRelocated = this.#relocatedPlaces.has(placeOf(table, index));
    return variable;
  }

  /** The exported variable with this index in `.dynsym`. */
  exportedAs(index: number): Variable | undefined {
    const row = floorIndex(this.#exported, index);
    return this.#exported[row] === index ? this.at(row) : undefined;
  }

  named(name: string, hashed = hashedName(name)): Variable | undefined {
    const indices = this.#elf.dynamicSymbols?.named(hashed) ?? [];
    return indices.map((index) => this.exportedAs(index)).find(Boolean) ?? this.#hidden.get(name);
  }

  all(): Variable[] {
    return this.#first(this.hashes.length);
  }

  exported(): Variable[] {
    return this.#first(this.#exported.length);
  }

  #first(length: number): Variable[] {
    return Array.from({ length }, (_, row) => this.at(row)).filter((each) => each !== undefined);
  }

  /** The bindings (weak, global or unique) of which the linker left some variable to ld.so. */
  readonly relocatedBindings = lazy(
    () => new Set(this.exported().flatMap((each) => (each.isRelocated ? each.binding : []))),
  );
}

export const variablesOf = perObject((elf: ElfFile) => new FileVariables(elf));
