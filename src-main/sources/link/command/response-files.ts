// `@FILE` stands for the words in that file, for drivers and linkers alike.
import { InputError } from '../../../base/errors.ts';
import type { Machine } from '../../../machine/machine.ts';
import { isFile, isMarked, typedTextOf, under } from '../files.ts';
import { driverOf } from './drivers.ts';
import { nvccOption } from './nvcc-options.ts';

const MOST_RESPONSE_FILES = 2000;

/** Quotes and backslashes work, and nothing else of a shell does. `-###` prints this form too. */
export function splitWords(text: string): string[] {
  const words = text.match(/(?:"(?:\\[^]|[^"\\])*"|'[^']*'|\\[^]|[^\s"'\\])+/g) ?? [];
  return words.map((word) =>
    word.replace(/"((?:\\[^]|[^"\\])*)"|'([^']*)'|\\([^])/g, (_, double, single, escaped) =>
      double === undefined ? (single ?? escaped) : double.replace(/\\([^])/g, '$1'),
    ),
  );
}

/**
 * An `@FILE` that is not there stays a word, and so becomes an input that is missing.
 * A file with a byte order mark is read as it was meant, and its path is added to `marked`.
 */
export function withResponseFiles(
  machine: Machine,
  folder: string,
  words: string[],
  marked: string[] = [],
  respell = (all: string[]) => all,
): string[] {
  let opened = 0;
  const expand = (word: string): string[] => {
    const path = word.startsWith('@') && under(folder, word.slice(1));
    if (!path || !isFile(machine, path)) return [word];
    if (++opened > MOST_RESPONSE_FILES)
      throw new InputError(path, 'response files name each other');
    if (isMarked(machine, path)) marked.push(path);
    return respell(splitWords(typedTextOf(machine, path))).flatMap(expand);
  };
  return respell(words).flatMap(expand);
}

/** nvcc spells a response file `--options-file FILE,...`. */
function withOptionsFilesAsResponseFiles(words: string[]): string[] {
  const rest = words.values();
  const changed: string[] = [];
  for (const word of rest) {
    const option = nvccOption(word);
    const files = option?.name === '-optf' && (option.value ?? rest.next().value);
    changed.push(...(files ? files.split(',').map((file) => `@${file}`) : [word]));
  }
  return changed;
}

/** A whole command with its response files spelled out. The program is never taken from a file. */
export function commandWords(
  machine: Machine,
  folder: string,
  [program = '', ...words]: string[],
  marked?: string[],
): string[] {
  const isNvcc = driverOf(program).family === 'nvcc';
  const respell = isNvcc ? withOptionsFilesAsResponseFiles : undefined;
  return [program, ...withResponseFiles(machine, folder, words, marked, respell)];
}

/** Puts each `@FILE` of the original back, where an edit has left its words together. */
export function withResponseFilesKept(
  machine: Machine,
  { folder, words: original }: { folder: string; words: string[] },
  edited: string[],
): string[] {
  let line = `\0${edited.join('\0')}\0`;
  for (const word of original.filter((each) => each.startsWith('@'))) {
    const inside = withResponseFiles(machine, folder, [word]);
    line = line.replace(`\0${inside.join('\0')}\0`, () => `\0${word}\0`);
  }
  return line.slice(1, -1).split('\0');
}
