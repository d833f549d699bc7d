// The one place where a link runs a program: the driver that the user typed after `--`, with
// `-###`, under which it prints its commands and runs none. Only the command line may import this.
import { spawnSync } from 'node:child_process';
import { InputError, reasonOf } from '../../../base/errors.ts';
import { GCC_LINKS } from '../../../facts/compiler-drivers.ts';
import type { Machine } from '../../../machine/machine.ts';
import type { DriverReport, LinkCommand } from '../../../model/link-command.ts';
import { wordsOf } from '../../../model/link.ts';
import { unknownOptionsAmong } from './assumed-driver.ts';
import { driverNamed } from './drivers.ts';
import { isSource, piecesOf } from './pieces.ts';
import { commandWords, splitWords } from './response-files.ts';

/** Other drivers have no `-###`, or might run something despite it. */
const ASKED_FAMILIES = ['gcc', 'clang', 'mpi'];
const PATIENCE_MS = 30_000;

/** g++ and gfortran move these to where their own libraries go. */
const isMoved = (word: string) => [GCC_LINKS.math, GCC_LINKS.c, GCC_LINKS.fortran].includes(word);

/** Where the user's inputs start and end among the linker's arguments. */
function spanOf(given: string[], all: string[]): [start: number, end: number] | null {
  const wanted = given.filter((word) => !isMoved(word));
  const fixed = [...all.entries()].filter(([, word]) => !isMoved(word));
  const isSame = (mine: string, word = '') =>
    mine === word || ((isSource(mine) || mine === '-') && word.endsWith('.o'));
  const isStartFile = (word: string) => /crt\w*\.o$/.test(word) && !wanted.includes(word);
  const first = fixed.findIndex(
    ([, word], at) =>
      !isStartFile(word) && wanted.every((mine, step) => isSame(mine, fixed[at + step]?.[1])),
  );
  const [start, last] = [fixed[first]?.[0], fixed[first + wanted.length - 1]?.[0]];
  return start === undefined || last === undefined ? null : [start, last + 1];
}

/** Null if this is no driver that can be asked, or if its answer is not understood. */
export function askDriver(machine: Machine, command: LinkCommand): DriverReport | null {
  const { words: typed, folder, variables } = command;
  // Given a response file, GCC would write one of its own and print only its name.
  const pieces = piecesOf(commandWords(machine, folder, typed));
  const [program = '', ...words] = wordsOf(pieces);
  if (!ASKED_FAMILIES.includes(driverNamed(program)?.family ?? '')) return null;
  // An option in a response file could name a program for the driver to run, as mpicc's -cc= does.
  const typedOptions = unknownOptionsAmong(piecesOf(typed), 'gnu');
  if (unknownOptionsAmong(pieces, 'gnu').some((each) => !typedOptions.includes(each))) return null;
  const { error, stderr } = spawnSync(program, ['-###', ...words], {
    encoding: 'utf8',
    stdio: ['ignore', 'ignore', 'pipe'],
    timeout: PATIENCE_MS,
    maxBuffer: 1 << 28,
    env: { ...process.env, ...variables, LC_ALL: 'C' },
  });
  if (error) throw new InputError(program, `could not be asked how it links: ${reasonOf(error)}`);

  const lines = stderr.split('\n');
  const refusal = lines.find((line) =>
    /error: (unrecognized|unknown|unsupported|invalid)/.test(line),
  );
  if (refusal) throw new InputError(program, refusal.replace(/^.*?error: /, ''));
  const [linker, ...all] = splitWords(lines.findLast((line) => /^ ["/]/.test(line)) ?? '');
  const given = pieces.flatMap(({ linkerWords }) => linkerWords);
  const span = spanOf(given, all);
  if (!linker || !span) return null;
  return { words: typed, linker, before: all.slice(0, span[0]), after: all.slice(span[1]) };
}
