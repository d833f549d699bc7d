import * as v from 'valibot';
import type { Probe } from '../../formats/binary.ts';
import { DT, ET } from '../../formats/elf/constants.ts';

/**
 * How many slots of the constructor list stay 0 at run time. In a program at a fixed address the
 * linker writes 0 for an undefined weak name, and leaves no relocation for it.
 */
export const emptyConstructors: Probe<number> = {
  id: 'empty-constructors',
  schema: v.number(),
  run({ elf }) {
    const start = elf.dynamic?.value(DT.INIT_ARRAY);
    if (start === undefined || elf.header.type !== ET.EXEC) return 0;
    const { is64 } = elf.header;
    const list = elf.readAt(start, elf.dynamic?.value(DT.INIT_ARRAYSZ) ?? 0, 'constructor list');
    const relocated = new Set(elf.dynamicSymbols?.relocations.map(({ offset }) => offset));
    let count = 0;
    for (let at = 0; at < list.length; at += is64 ? 8 : 4) {
      if (list.word(at, is64) === 0 && !relocated.has(start + at)) count++;
    }
    return count;
  },
};
