// Cuts a command into pieces, and says what the linker gets for each.
import type { Piece } from '../../../model/link.ts';
import { driverNamed, type Driver } from './drivers.ts';
import { takesValue } from './linker-options.ts';

const DRIVER_OPTIONS_WITH_VALUE = new Set(
  `-o -l -L -u -z -e -T -B -x -I -D -U -J -MF -MT -MQ -include -isystem -iquote -idirafter -isysroot
  -Xlinker -Xassembler -Xpreprocessor -Xclang -Xcompiler -Xptxas -Xnvlink -Xcudafe -Xfatbin -mllvm
  -target --target --param -specs --sysroot -rpath -module -gencode -arch -code -ccbin -cudart -tp
  --cudart --generate-code --gpu-architecture --compiler-bindir --compiler-options -rdc -maxrregcount
  --linker-options --output-file --default-stream -wrapper`.split(/\s+/),
);
const NO_LINK =
  /^(-[cSE]|-MM?|-fsyntax-only|--version|--help|-dump\w+|-print-.*|--?showme.*|-show)$/;
const NO_HOST_LINK =
  /^(-dc|-dw|-dlink|--device-link|--device-c|-lib|-ptx|-cubin|-fatbin|--compile)$/;

export const isSource = (word: string) =>
  /\.(c|cc|cp|cpp|cxx|c\+\+|C|cu|cuf|hip|i|ii|s|S|m|mm|[fF](or|pp|tn|77|9[05]|0[38])?)$/.test(word);

function linkerWordsOf([word = '', value]: string[], { family }: Driver): string[] {
  if (word.startsWith('-Wl,')) return word.split(',').slice(1);
  const [, passed = value] = /^(?:-Xlinker|--linker-options)(?:=(.*))?$/.exec(word) ?? ['', ''];
  if (passed) return family === 'nvcc' ? passed.split(/[, ]/) : [passed];
  if (word.startsWith('-l')) return [word + (value ?? '')];
  return word.startsWith('-') && word !== '-' ? [] : [word];
}

/** The first piece is the driver. `words` has no response files left in it. */
export function piecesOf([program = '', ...words]: string[]): Piece[] {
  const driver = driverNamed(program) ?? { family: 'other', language: 'c' };
  const isLinker = driver.family === 'linker';
  const pieces: Piece[] = [{ words: [program], linkerWords: [] }];
  for (let at = 0; at < words.length;) {
    const word = words[at] ?? '';
    const hasValue = isLinker ? takesValue(word) : DRIVER_OPTIONS_WITH_VALUE.has(word);
    const own = words.slice(at, (at += hasValue ? 2 : 1));
    pieces.push({ words: own, linkerWords: isLinker ? own : linkerWordsOf(own, driver) });
  }
  return pieces;
}

/** The pieces that the driver acts on itself. */
export const driverOptions = (pieces: Piece[]) =>
  pieces.filter(({ words, linkerWords }) => linkerWords.length === 0 && words[0]?.startsWith('-'));

/** The values of an option, whether written `-Lx`, `-L x` or `--name=x`. */
export function valuesOf(pieces: Piece[], option: string): string[] {
  return driverOptions(pieces).flatMap(({ words: [word = '', value] }) => {
    if (word === option) return value ?? [];
    const prefix = option.length === 2 ? option : `${option}=`;
    return word.startsWith(prefix) ? word.slice(prefix.length) : [];
  });
}

/** False for a command that only compiles, or that has nothing to link. */
export function isLinking(pieces: Piece[]): boolean {
  const stops = driverOptions(pieces).some(
    ({ words: [word = ''] }) => NO_LINK.test(word) || NO_HOST_LINK.test(word),
  );
  const isInput = (word: string) => !word.startsWith('-') || word.startsWith('-l');
  return !stops && pieces.some(({ linkerWords }) => linkerWords.some(isInput));
}
