// What a `specs` file beside GCC's libraries adds to every link. conda-forge's adds a run path, and
// so do those that Spack writes.
import { InputError, attempt } from '../../../base/errors.ts';
import { GCC_LINKS } from '../../../facts/compiler-drivers.ts';
import type { Machine } from '../../../machine/machine.ts';
import { textOf, under } from '../files.ts';

export interface Specs {
  /** For a link that is not static. */
  words: string[];
  /** Libraries that it names, and GCC's own rules do not. When they apply is not worked out. */
  otherLibraries: string[];
}

const FOLLOWED = /(?<=^|[\s:])(-rpath(-link)?[ =]|-L ?)\/[^\s};]+|--?(en|dis)able-new-dtags/g;

/** `builtIn` is the driver itself, which holds its own rules as text, all but those for libgcc. */
export function specsIn(machine: Machine, folder: string, builtIn: Buffer): Specs {
  const read = (name: string) => {
    const text = attempt(() => textOf(machine, under(folder, name)));
    return text instanceof InputError ? '' : text.replace(/^#.*/gm, '');
  };
  const main = read('specs');
  const included = [...main.matchAll(/^%include(?:_noerr)? <(.+)>/gm)];
  const text = [main, ...included.map(([, name = '']) => read(name))].join('\n');
  const libraries = new Set(text.match(/(?<=^|[\s:])-l[\w+.-]+/g));
  return {
    words: (text.match(FOLLOWED) ?? []).flatMap((option) => option.split(' ')),
    otherLibraries: [...libraries].filter(
      (word) => !word.startsWith(GCC_LINKS.support) && !builtIn.includes(word),
    ),
  };
}
