// The functions and plain variables of a file, by which two files are seen to hold the same code.
import { isDefinedFunction } from '../../analysis/own-calls.ts';
import { isNeverWritten, variableTest } from '../../analysis/variables/variables.ts';
import { perObject } from '../../base/collections.ts';
import { STANDARD_LIBRARY } from '../../facts/cxx.ts';
import { BOILERPLATE } from '../../facts/symbol-names.ts';
import { SHT, STB, STT } from '../../formats/elf/constants.ts';
import type { ElfFile } from '../../formats/elf/elf-file.ts';

interface Contents {
  /** The sizes of its strong functions, exported or not, by name. */
  functions: Map<string, number>;
  /** The names of its plain variables, by a key that also holds their size and source file. */
  variables: Map<string, string>;
}

export const variableKey = (source: string, name: string, size: number) =>
  [source, name, size].join('\0');

export const contentsOf = perObject((elf: ElfFile): Contents => {
  const table = elf.symbolSection(SHT.SYMTAB) ?? elf.dynamicSymbols?.table;
  const isVariable = variableTest(elf);
  const contents: Contents = { functions: new Map(), variables: new Map() };
  let source = '';
  for (let index = 1; table && index < table.count; index++) {
    const binding = table.binding(index);
    if (table.type(index) === STT.FILE) source = table.name(index);
    if (binding === STB.GLOBAL && isDefinedFunction(table, index)) {
      contents.functions.set(table.name(index), table.size(index));
    }
    const isPlain = binding === STB.GLOBAL || (binding === STB.LOCAL && source !== '');
    if (!isPlain || table.isHidden(index) || !isVariable(table, index)) continue;
    const name = table.name(index);
    if (BOILERPLATE.test(name) || STANDARD_LIBRARY.test(name) || isNeverWritten(name)) continue;
    const key = variableKey(binding === STB.LOCAL ? source : '', name, table.size(index));
    contents.variables.set(key, name);
  }
  return contents;
});
