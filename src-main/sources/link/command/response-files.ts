// `@FILE` stands for the words in that file, for drivers and linkers alike.
import { InputError } from '../../../base/errors.ts';
import type { Machine } from '../../../machine/machine.ts';
import { isFile, textOf, under } from '../files.ts';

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

/** An `@FILE` that is not there stays a word, and so becomes an input that is missing. */
export function withResponseFiles(machine: Machine, folder: string, words: string[]): string[] {
  let opened = 0;
  const expand = (word: string): string[] => {
    const path = word.startsWith('@') && under(folder, word.slice(1));
    if (!path || !isFile(machine, path)) return [word];
    if (++opened > MOST_RESPONSE_FILES)
      throw new InputError(path, 'response files name each other');
    return splitWords(textOf(machine, path)).flatMap(expand);
  };
  return words.flatMap(expand);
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
