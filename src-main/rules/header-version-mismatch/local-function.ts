import type { Range } from '../../formats/code/ranges.ts';
import { SHT, STT } from '../../formats/elf/constants.ts';
import type { ElfFile } from '../../formats/elf/elf-file.ts';
import { pickSymbols } from '../../formats/elf/symbol-sections.ts';

/** A function that the file need not export. Only functions of up to `mostBytes` have their names read. */
export function localFunction(
  elf: ElfFile,
  isWanted: (name: string) => boolean,
  mostBytes = Infinity,
): Range | undefined {
  const section = elf.sections.find(({ type }) => type === SHT.SYMTAB);
  if (!section) return undefined;
  const { table, picked } = pickSymbols(elf, section, false, (all) =>
    all.ofTypes(STT.FUNC).filter((at) => all.isDefined(at) && all.size(at) <= mostBytes),
  );
  const found = picked.find(({ name }) => isWanted(name));
  return found && { address: table.value(found.index), size: table.size(found.index) };
}
