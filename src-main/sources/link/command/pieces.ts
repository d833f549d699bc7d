// Cuts a command into pieces, and says what the driver and the linker get for each.
import type { Dialect } from '../../../facts/compiler-drivers.ts';
import type { Piece } from '../../../model/link.ts';
import { NO_LINK, OPTION_TABLES } from './driver-options.ts';
import { driverOf } from './drivers.ts';
import { takesValue } from './linker-options.ts';
import { isNvccStop, nvccOption } from './nvcc-options.ts';

/** The piece that starts at `words[at]`. */
type PieceReader = (words: string[], at: number) => Piece;

export const isSource = (word: string) =>
  /\.(c|cc|cp|cpp|cxx|c\+\+|C|cu|cuf|CUF|hip|i|ii|s|S|m|mm|[fF](or|pp|tn|77|9[05]|0[38])?)$/.test(
    word,
  );

/** Whether a word is spelled like a file that linkers take. */
export const looksLinkable = (word: string) => /^[^-].*\.(o|obj|a|so(\.[\w.]+)?|lo|la)$/.test(word);

const isOption = (word: string) => word.startsWith('-') && word !== '-';

function gccStyle(dialect: Exclude<Dialect, 'nvcc'>): PieceReader {
  const { withValue, known, forLinker } = OPTION_TABLES[dialect];
  return (all, at) => {
    const [first = '', next = ''] = all.slice(at, at + 2);
    // Many of the vendors' options, such as Intel's -check, may also stand without their value.
    const standsAlone = known.test(first) && (isOption(next) || looksLinkable(next));
    const words = all.slice(at, at + (withValue.has(first) && !standsAlone ? 2 : 1));
    const [word = '', value] = words;
    const forTheLinker = (linkerWords: string[]) => ({ words, linkerWords, options: [] });
    const forTheDriver = (option: string[]) => ({ words, linkerWords: [], options: [option] });
    if (!isOption(word) || forLinker.test(word)) return forTheLinker(words);
    // A vendor's -list is no library, and its -openmp no output. Its -e is no entry point either.
    if (known.test(word)) return forTheDriver([word]);
    if (word.startsWith('-Wl,')) return forTheLinker(word.split(',').slice(1));
    if (word === '-Xlinker') return forTheLinker(words.slice(1));
    if (word.startsWith('-l')) return forTheLinker([word + (value ?? '')]);
    const isJoined = /^-[oLBuzeT]./.test(word) && word !== '-undef';
    return forTheDriver(isJoined ? [word.slice(0, 2), word.slice(2)] : words);
  };
}

function cut(words: string[], read: PieceReader): Piece[] {
  const pieces: Piece[] = [];
  for (let at = 0; at < words.length;) {
    const piece = read(words, at);
    pieces.push(piece);
    at += piece.words.length;
  }
  return pieces;
}

const readGnu = gccStyle('gnu');

/** nvcc splits a value at commas, and the shell that it starts splits it at spaces. */
const itemsOf = (list: string) => list.split(/[,\s]+/).filter(Boolean);

const readNvcc: PieceReader = (all, at) => {
  const option = isOption(all[at] ?? '') && nvccOption(all[at] ?? '');
  if (!option) return readGnu(all, at);
  const words = all.slice(at, at + (option.takesNext ? 2 : 1));
  const { name, value = words[1] ?? '' } = option;
  const piece: Piece = { words, linkerWords: [], options: [] };
  if (name === '-l') return { ...piece, linkerWords: itemsOf(value).map((each) => `-l${each}`) };
  if (name === '-L') return { ...piece, options: value.split(',').map((each) => [name, each]) };
  if (name === '-Xlinker') return { ...piece, linkerWords: itemsOf(value) };
  if (name === '-Xcompiler') {
    // A comma that is meant for the host compiler, as in -Wl\,-z\,now, is escaped or quoted.
    const items = value.match(/(?:\\,|"[^"]*"|[^,\s"])+/g) ?? [];
    const hosts = cut(
      items.map((item) => item.replace(/"|\\(?=,)/g, '')),
      readGnu,
    );
    const linkerWords = hosts.flatMap((host) => host.linkerWords);
    return { words, linkerWords, options: hosts.flatMap((host) => host.options) };
  }
  // nvcc's -e names kernels, and is no entry point.
  return name === '-e' ? piece : { ...piece, options: [[name, value]] };
};

const readLinker: PieceReader = (all, at) => {
  const words = all.slice(at, at + (takesValue(all[at] ?? '') ? 2 : 1));
  return { words, linkerWords: words, options: [] };
};

/** The first piece is the driver. `words` has no response files left in it. */
export function piecesOf(
  [program = '', ...words]: string[],
  { family, dialect } = driverOf(program),
): Piece[] {
  const ofDriver = dialect === 'nvcc' ? readNvcc : gccStyle(dialect);
  const rest = cut(words, family === 'linker' ? readLinker : ofDriver);
  return [{ words: [program], linkerWords: [], options: [] }, ...rest];
}

/** nvcc hands on its host compiler's options first, then its files, -Xlinker and -l, in that order. */
export function nvccTurnOf({ words: [word = ''] }: Piece): number {
  if (!isOption(word)) return 1;
  return { '-Xlinker': 2, '-l': 3 }[nvccOption(word)?.name ?? ''] ?? 0;
}

/** nvlink gets nvcc's own files and -l, and nothing that is meant for the host's tools. */
export const isForNvlink = ({ words: [word = ''] }: Piece) =>
  !isOption(word) || nvccOption(word)?.name === '-l';

/** The options that the driver acts on itself, without their values. */
export const flagsOf = (pieces: Piece[]) =>
  pieces.flatMap(({ options }) => options.map(([word = '']) => word));

/** The values of an option, whether written `-Lx`, `-L x` or `--name=x`. */
export function valuesOf(pieces: Piece[], option: string): string[] {
  return pieces
    .flatMap(({ options }) => options)
    .flatMap(([word = '', value]) => {
      if (word === option) return value ?? [];
      return word.startsWith(`${option}=`) ? word.slice(option.length + 1) : [];
    });
}

/** False for a command that only compiles, or that has nothing to link. */
export function isLinking(pieces: Piece[]): boolean {
  const { dialect } = driverOf(pieces[0]?.words[0] ?? '');
  const stops = pieces.some(({ words: [word = '', value], linkerWords }) =>
    dialect === 'nvcc'
      ? isNvccStop(word)
      : NO_LINK.test(word) && value === undefined && linkerWords.length === 0,
  );
  const isInput = (word: string) => !word.startsWith('-') || word.startsWith('-l');
  return !stops && pieces.some(({ linkerWords }) => linkerWords.some(isInput));
}

/** The folders of -I and -isystem. */
export function includeFoldersOf(words: string[]): string[] {
  return words.flatMap((word, at) => {
    const [, joined] = /^-(?:I|isystem)=?(.*)$/.exec(word) ?? [];
    return joined === undefined ? [] : joined || (words[at + 1] ?? []);
  });
}
