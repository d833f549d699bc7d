// Changes to a link line. Each gives the words of the whole new command.
import { basename, dirname, relative } from 'node:path';
import { linkName } from '../../facts/library-names.ts';
import { isWithin } from '../../machine/machine.ts';
import { wordsOf, type Link, type LinkInput } from '../../model/link.ts';
import { driverNamed } from '../../sources/link/command/drivers.ts';
import { isFile } from '../../sources/link/files.ts';

/** One change, and what it does in a few words: "move -la after -lb". */
export interface Edit {
  words: string[];
  steps: string[];
}

const CLOSES_REGION = /^--?(no-whole-archive|Bdynamic|pop-state|end-group|\))$/;

const familyOf = ({ command }: Link) => driverNamed(command.words[0] ?? '')?.family;

/** Hands options to the linker in the way that this line's driver wants. */
export function forLinker(link: Link, ...options: string[]): string[] {
  const family = familyOf(link);
  if (family === 'linker') return options;
  if (family === 'nvcc') return ['-Xlinker', options.join(',')];
  const hasComma = options.some((option) => option.includes(','));
  return hasComma
    ? options.flatMap((option) => ['-Xlinker', option])
    : [`-Wl,${options.join(',')}`];
}

/** A path as the line would spell it: from its own folder, if it lies there. */
export function spelled({ command: { folder } }: Link, path: string): string {
  const inside = isWithin(folder, path) && folder !== '/' ? relative(folder, path) || '.' : path;
  return /^[-@]/.test(inside) ? `./${inside}` : inside;
}

/** `-lNAME` if the search would end at this file, and otherwise its path. */
export function wordFor(link: Link, path: string): string {
  const { machine, searchFolders } = link;
  const stem = linkName(path);
  const first = searchFolders
    .flatMap((folder) => [`${folder}/lib${stem}.so`, `${folder}/lib${stem}.a`])
    .find((each) => isFile(machine, each));
  const isFound = stem && first && machine.locate(first).path === machine.locate(path).path;
  if (isFound) return `-l${stem}`;
  return searchFolders.includes(dirname(path)) && /\.so\./.test(path)
    ? `-l:${basename(path)}`
    : spelled(link, path);
}

export const usersInputs = ({ inputs }: Link) =>
  inputs.filter((input): input is LinkInput & { piece: number } => input.piece !== null);

export const inputAt = (link: Link, piece: number) =>
  link.inputs.find((input) => input.piece === piece);

export const pieceText = ({ pieces }: Link, piece: number) => pieces[piece]?.words.join(' ') ?? '';

/** Whether a piece only ends a range of inputs, as --no-whole-archive does. */
export function closesRegion({ pieces }: Link, piece: number): boolean {
  const words = pieces[piece]?.linkerWords ?? [];
  return words.length > 0 && words.every((word) => CLOSES_REGION.test(word));
}

function inserted({ pieces }: Link, before: number, words: string[]): string[] {
  return [...wordsOf(pieces.slice(0, before)), ...words, ...wordsOf(pieces.slice(before))];
}

/** After the last input, and outside any such range that it is in. */
export function appended(link: Link, words: string[]): string[] {
  let place = (usersInputs(link).at(-1)?.piece ?? link.pieces.length - 1) + 1;
  while (closesRegion(link, place)) place++;
  return inserted(link, place, words);
}

export function prepended(link: Link, words: string[]): string[] {
  return inserted(link, 1, words);
}

/** `change` gives the new words of a piece, or undefined to keep it. */
export function rewritten(
  { pieces }: Link,
  change: (piece: number) => string[] | undefined,
): string[] {
  return pieces.flatMap(({ words }, piece) => change(piece) ?? words);
}

export function replaced(link: Link, piece: number, words: string[]): string[] {
  return rewritten(link, (each) => (each === piece ? words : undefined));
}

/** Words that keep these libraries among the output's needs, though nothing in it calls them. */
export function insistedOn(link: Link, words: string[]): string[] {
  return [
    ...forLinker(link, '--push-state', '--no-as-needed'),
    ...words,
    ...forLinker(link, '--pop-state'),
  ];
}

export function wholly(link: Link, words: string[]): string[] {
  return [
    ...forLinker(link, '--whole-archive'),
    ...words,
    ...forLinker(link, '--no-whole-archive'),
  ];
}
