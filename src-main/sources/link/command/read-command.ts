// From the words of a command to the line that the linker gets.
import { basename, dirname } from 'node:path';
import { GCC_LINKS } from '../../../facts/compiler-drivers.ts';
import type { Machine } from '../../../machine/machine.ts';
import type { LinkCommand } from '../../../model/link-command.ts';
import type { LinkSettings, Piece } from '../../../model/link.ts';
import { assumedAdditions, type DriverAdditions } from './assumed-driver.ts';
import { driverOf, type Driver } from './drivers.ts';
import { installedDriver } from './installed-compiler.ts';
import { pickedLinker } from './installed-linker.ts';
import { readLinkerLine, type LinkerLine, type LinkerWord } from './linker-line.ts';
import { nvccTurnOf, piecesOf, valuesOf } from './pieces.ts';
import { variableOf } from './programs.ts';
import { commandWords, splitWords, withResponseFiles } from './response-files.ts';

export interface ReadCommand extends LinkerLine {
  driver: Driver;
  pieces: Piece[];
  /** `pieces`, and then those that a script or a variable adds. */
  allPieces: Piece[];
  /** What the driver may add unseen. */
  unknownAdditions: string[];
  /** The driver's options that are not understood. */
  unknownOptions: string[];
  unlistedOptions: string[];
  /** The response files with a byte order mark at which the link stops, and those at which it may. */
  marked: { refused: string[]; doubtful: string[] };
  notices: string[];
}

const NOTHING_ADDED = {
  before: [],
  after: [],
  unknown: [],
  unknownOptions: [],
  unlistedOptions: [],
  programFolders: [],
};

/** All that decides what the driver adds: its name, and its own options but `-L`. */
function driverKey(pieces: Piece[]): string {
  const options = pieces.flatMap(({ options }) => options).filter(([word]) => word !== '-L');
  return JSON.stringify([pieces[0], options]);
}

/** The name under which a driver looks for its linker. */
function linkerAskedFor(pieces: Piece[]): string {
  const flavour = valuesOf(pieces, '-fuse-ld').at(-1);
  const named = !flavour || flavour.includes('/') ? flavour : `ld.${flavour}`;
  return valuesOf(pieces, '--ld-path').at(-1) ?? named ?? 'ld';
}

/**
 * Reuses the driver's `-###` output if this line has the same driver options. Edited lines are
 * never run.
 */
function reported(machine: Machine, command: LinkCommand, pieces: Piece[]) {
  const { driver, folder } = command;
  if (!driver) return null;
  const asked = piecesOf(commandWords(machine, folder, driver.words));
  if (driverKey(asked) !== driverKey(pieces)) return null;
  const usersFolders = valuesOf(asked, '-L').map((path) => `-L${path}`);
  const before = driver.before.filter((word) => !usersFolders.includes(word));
  const additions = { ...NOTHING_ADDED, before, after: driver.after };
  if (basename(driver.linker) !== 'collect2') return { ...additions, linker: driver.linker };
  // collect2 lies in PREFIX/libexec/gcc/TARGET/RELEASE, and looks for the linker itself.
  const own = dirname(driver.linker);
  return {
    ...additions,
    programFolders: [own, `${own}/../../../../${basename(dirname(own))}/bin`],
  };
}

/** g++ moves the first `-lm` behind its own library, and gfortran puts its own ahead of it. */
function withMathMoved({ family, language }: Driver, words: LinkerWord[]): LinkerWord[] {
  const at = words.findIndex(({ text }) => text === GCC_LINKS.math);
  if (at < 0 || (family !== 'gcc' && family !== 'mpi') || language === 'c') return words;
  if (language === 'c++') return words.toSpliced(at, 1);
  return words.toSpliced(at, 0, { text: GCC_LINKS.fortran, piece: null });
}

/** GNU ld and gold take LD_RUN_PATH for the run path of a line that gives none. */
function applyRunPathVariable(settings: LinkSettings, command: LinkCommand): void {
  if (settings.runPath.length > 0 || !['bfd', 'gold'].includes(settings.linker)) return;
  settings.runPath = variableOf(command, 'LD_RUN_PATH').split(':').filter(Boolean);
}

function assumptionsOf(program: string, isAssumed: boolean, settings: LinkSettings): string[] {
  const { linkerProgram, runPath, usesRunpathTag } = settings;
  const isTagAssumed =
    linkerProgram.writesRunpath === null && !usesRunpathTag && runPath.length > 0;
  const libraries = `${basename(program)} was not run: the libraries that it adds are assumed from its name.`;
  const tag = `${linkerProgram.path} is assumed to write DT_RPATH, as GNU ld does unless it was configured otherwise.`;
  return [...(isAssumed ? [libraries] : []), ...(isTagAssumed ? [tag] : [])];
}

/** Response files with a byte order mark: those of the command itself, and those behind `-Wl,`. */
type MarkedFiles = Record<'ofDriver' | 'ofLinker', string[]>;

/** Only clang and lld drop the mark. GCC reads the linker's files too, before any linker does. */
function judgeMarked({ family }: Driver, { linker }: LinkSettings, files: MarkedFiles) {
  const { ofDriver, ofLinker } = files;
  const all = [...ofDriver, ...ofLinker];
  const ifNotLld = (paths: string[]) => (linker === 'lld' ? [] : paths);
  if (family === 'gcc' || family === 'nvcc') return { refused: all, doubtful: [] };
  if (family === 'linker') return { refused: ifNotLld(all), doubtful: [] };
  if (family === 'clang') return { refused: ifNotLld(ofLinker), doubtful: [] };
  return { refused: [], doubtful: all };
}

export function readCommand(machine: Machine, command: LinkCommand): ReadCommand {
  const { folder } = command;
  const program = command.words[0] ?? '';
  const isLinker = driverOf(program).family === 'linker';
  const installed = installedDriver(machine, command, program);
  const { driver } = installed;
  const marked: MarkedFiles = { ofDriver: [], ofLinker: [] };
  const pieces = piecesOf(commandWords(machine, folder, command.words, marked.ofDriver), driver);
  const known: DriverAdditions | null = isLinker
    ? { ...NOTHING_ADDED, linker: program }
    : reported(machine, command, pieces);
  const nvccFlags = ['NVCC_PREPEND_FLAGS', 'NVCC_APPEND_FLAGS'].flatMap((name) =>
    driver.family === 'nvcc' ? splitWords(variableOf(command, name)) : [],
  );
  const unwritten = known ? [] : [...installed.added, ...nvccFlags];
  const allPieces = [...pieces, ...piecesOf([program, ...unwritten], driver).slice(1)];
  const additions = known ?? assumedAdditions(machine, command, installed, allPieces);
  const { linker: name = linkerAskedFor(allPieces), programFolders } = additions;
  const linker = pickedLinker(machine, command, allPieces, name, programFolders);

  const added = (text: string): LinkerWord => ({ text, piece: null });
  const numbered = allPieces.map((each, at) => ({ each, piece: at < pieces.length ? at : null }));
  if (driver.family === 'nvcc') numbered.sort((a, b) => nvccTurnOf(a.each) - nvccTurnOf(b.each));
  const folders = numbered.flatMap(({ each, piece }) =>
    valuesOf([each], '-L').map((path) => ({ text: `-L${path}`, piece })),
  );
  const given = numbered.flatMap(({ each, piece }) =>
    withResponseFiles(machine, folder, each.linkerWords, marked.ofLinker).map((text) => ({
      text,
      piece,
    })),
  );
  const { settings, inputs, unknown } = readLinkerLine(linker.program, [
    ...linker.added.map(added),
    ...folders,
    ...additions.before.map(added),
    ...withMathMoved(driver, given),
    ...additions.after.map(added),
  ]);
  applyRunPathVariable(settings, command);
  return {
    driver,
    pieces,
    allPieces,
    settings,
    inputs,
    unknown,
    unknownAdditions: [...additions.unknown, ...linker.unknown],
    unknownOptions: additions.unknownOptions,
    unlistedOptions: additions.unlistedOptions,
    marked: judgeMarked(driver, settings, marked),
    notices: assumptionsOf(program, !known, settings),
  };
}
