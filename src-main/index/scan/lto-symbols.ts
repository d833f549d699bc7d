// An object compiled with GCC's -flto holds no code yet. Its symbols are in a table of GCC's own,
// which nm reads through the linker plug-in.
import type { ElfFile } from '../../formats/elf/elf-file.ts';
import { checkSymbolCount } from '../../formats/elf/symbols.ts';
import { BINDING, HIDDEN, TYPE } from '../store/chunk.ts';

/** By the plug-in interface's numbers: defined, weak, undefined, weak undefined, common. */
const KINDS = [
  { defined: true, attributes: BINDING.GLOBAL },
  { defined: true, attributes: BINDING.WEAK },
  { defined: false, attributes: BINDING.GLOBAL },
  { defined: false, attributes: BINDING.WEAK },
  { defined: true, attributes: BINDING.GLOBAL | TYPE.COMMON },
];
const FIRST_HIDDEN_VISIBILITY = 2;
/** Kind, visibility, size and slot follow the name and the COMDAT group's name. */
const TAIL_BYTES = 14;

export function* ltoSymbols(elf: ElfFile) {
  let count = 0;
  for (const { name: section, offset, size } of elf.sections) {
    if (!section.startsWith('.gnu.lto_.symtab')) continue;
    const table = elf.read(offset, size, 'LTO symbol table');
    for (let at = 0; at < table.length;) {
      checkSymbolCount(elf.source.name, ++count);
      const tail = table.stringEnd(table.stringEnd(at) + 1) + 1;
      const { defined, attributes } = KINDS[table.u8(tail)] ?? table.fail('unknown kind', tail);
      const hidden = table.u8(tail + 1) >= FIRST_HIDDEN_VISIBILITY ? HIDDEN : 0;
      yield { name: table.cString(at), defined, attributes: attributes | hidden };
      at = tail + TAIL_BYTES;
    }
  }
}
