// For its error messages, NVHPC stores the path and the name of each function that has a region,
// as two strings side by side. The path is that of the file with the function's text, which for
// a Fortran `include` is not the file that was compiled.
import * as v from 'valibot';
import type { Probe } from '../binary.ts';
import { SHT } from '../elf/constants.ts';
import { sectionsOf } from './signs.ts';

const STRING_SECTION = /^\.(ro)?data(\.|$)/;
const LARGEST_SECTION = 64 << 20;
const SOURCE_PATH = /\.(f\d*|for|ftn|fpp|cuf|inc|[ch](c|h|pp|xx)?)$/i;
const FUNCTION_NAME = /^\w+$/;

export const FUNCTION_FILES: Probe<[name: string, path: string][]> = {
  id: 'device.functionFiles',
  schema: v.array(v.tuple([v.string(), v.string()])),
  run({ elf }) {
    const pairs: [string, string][] = [];
    for (const { name, type, offset, size } of sectionsOf(elf)) {
      if (type !== SHT.PROGBITS || !STRING_SECTION.test(name) || size > LARGEST_SECTION) continue;
      let previous = '';
      for (const [text] of elf
        .read(offset, size, 'data')
        .buffer.toString('latin1')
        .matchAll(/[ -~]+/g)) {
        const start = previous.indexOf('/');
        if (start >= 0 && SOURCE_PATH.test(previous.slice(-5)) && FUNCTION_NAME.test(text)) {
          pairs.push([text, previous.slice(start)]);
        }
        previous = text;
      }
    }
    return pairs;
  },
};
