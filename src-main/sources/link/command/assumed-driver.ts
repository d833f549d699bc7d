// What a driver that was not asked is taken to put around the user's inputs. It follows GCC, whose
// start files and libraries every other driver on Linux uses too.
import { basename, dirname } from 'node:path';
import {
  GCC_LINKS,
  GCC_OPTIONAL_LINKS,
  LINK_LIBCXX,
  SANITIZER_LINKS,
  type Dialect,
} from '../../../facts/compiler-drivers.ts';
import type { Machine } from '../../../machine/machine.ts';
import type { DriverReport } from '../../../model/link-command.ts';
import type { Piece } from '../../../model/link.ts';
import { isFile, isFolder, under } from '../files.ts';
import {
  ADDS_RUNTIME,
  CHOOSES_PROGRAM,
  COMPILER_ONLY,
  MODELLED,
  NOT_GCCS,
  OPTION_TABLES,
} from './driver-options.ts';
import type { Driver } from './drivers.ts';
import { gccBehind, type InstalledDriver, type InstalledGcc } from './installed-compiler.ts';
import { NVCC_NOT_MODELLED, isNvccFile, nvccOption } from './nvcc-options.ts';
import { unlistedFlags } from './option-names.ts';
import { flagsOf, isSource, valuesOf } from './pieces.ts';
import { foldersIn, type Shell } from './programs.ts';
import { vendorWords } from './vendor-libraries.ts';

export interface DriverAdditions extends Pick<DriverReport, 'before' | 'after'> {
  /** Unset if the driver looks for its linker, in `programFolders` first. */
  linker?: string;
  programFolders: string[];
  /** What the driver may add beyond this, each completing "... is not modelled". */
  unknown: string[];
  /** Its options that are not understood, as written. */
  unknownOptions: string[];
  /** Those that look like the compiler's own, and that it does not list. */
  unlistedOptions: string[];
}

type Has = (...flags: string[]) => boolean;

function startFiles(has: Has, isPie: boolean): [before: string[], after: string[]] {
  if (has('-nostdlib', '-nostartfiles', '-r')) return [[], []];
  if (has('-shared'))
    return [
      ['crti.o', has('-static') ? 'crtbeginT.o' : 'crtbeginS.o'],
      ['crtendS.o', 'crtn.o'],
    ];
  if (isPie)
    return [
      ['Scrt1.o', 'crti.o', 'crtbeginS.o'],
      ['crtendS.o', 'crtn.o'],
    ];
  return [
    ['crt1.o', 'crti.o', has('-static') ? 'crtbeginT.o' : 'crtbegin.o'],
    ['crtend.o', 'crtn.o'],
  ];
}

function languageLibraries({ language, family }: Driver, has: Has): string[] {
  const runtime = (word: string) =>
    has(`-static-lib${word.slice(2)}`) && !has('-static')
      ? ['-Bstatic', word, '-Bdynamic']
      : [word];
  const isGfortran = family === 'gcc' || family === 'mpi';
  if (language === 'fortran')
    return [...(isGfortran ? runtime(GCC_LINKS.fortran) : []), GCC_LINKS.math];
  return language === 'c++'
    ? [...runtime(has('-stdlib=libc++') ? LINK_LIBCXX : GCC_LINKS.cxx), GCC_LINKS.math]
    : [];
}

function supportLibraries(
  { language }: Driver,
  has: Has,
  holds: (file: string) => boolean,
): string[] {
  const { support, sharedSupport, staticUnwinder } = GCC_LINKS;
  const { quadmath, atomic } = GCC_OPTIONAL_LINKS;
  const isStatic = has('-static', '-static-pie');
  const shared =
    language === 'c'
      ? [support, '--push-state', '--as-needed', sharedSupport, '--pop-state']
      : [sharedSupport, support];
  const libgcc = isStatic || has('-static-libgcc') ? [support, staticUnwinder] : shared;
  const all = [
    ...(has('--coverage', '-coverage', '-fprofile-arcs', '-fprofile-generate')
      ? [GCC_LINKS.coverage]
      : []),
    ...libgcc,
    ...(language === 'fortran' && holds(quadmath.file) ? [quadmath.word, GCC_LINKS.math] : []),
    ...(has('-pthread', '-fopenmp', '-fopenacc') ? [GCC_LINKS.threads] : []),
    ...(holds(atomic.file) && !has('-fno-link-libatomic') ? [atomic.word] : []),
    GCC_LINKS.c,
    ...libgcc,
  ];
  return isStatic ? ['--start-group', ...all, '--end-group'] : all;
}

function outputOptions(pieces: Piece[], has: Has, isPie: boolean): string[] {
  return [
    ...['-shared', '-r'].filter((flag) => has(flag)),
    ...(has('-static', '-static-pie') ? ['-static'] : []),
    ...(isPie ? ['-pie'] : []),
    ...(has('-rdynamic') ? ['-export-dynamic'] : []),
    ...['-o', '-u', '-z', '-e', '-T', '-rpath'].flatMap((option) =>
      valuesOf(pieces, option).flatMap((value) => [option, value]),
    ),
  ];
}

/** Where the driver has `-l` look, after the user's own -L. */
function searchedBy(
  machine: Machine,
  shell: Shell,
  pieces: Piece[],
  gcc: InstalledGcc | null,
  isGcc: boolean,
): string[] {
  const { folders = [], lateFolders = [], systemFolderName = 'lib' } = gcc ?? {};
  const modules = foldersIn(shell, 'LIBRARY_PATH');
  if (!isGcc) return [...folders, ...lateFolders, ...modules];
  const given = [
    ...valuesOf(pieces, '-B').map((prefix) => under(shell.folder, prefix)),
    ...modules.map((folder) => `${folder}/../${systemFolderName}`),
  ];
  const existing = given.filter((folder) => isFolder(machine, folder));
  return [...existing, ...folders, ...modules, ...lateFolders];
}

/** The options whose effect is not known, as they are written. */
export function unknownOptionsAmong(pieces: Piece[], dialect: Dialect): string[] {
  const isGccs = (flag: string) =>
    [MODELLED, COMPILER_ONLY, ADDS_RUNTIME].some((known) => known.test(flag)) &&
    !CHOOSES_PROGRAM.test(flag) &&
    !NOT_GCCS.test(flag);
  const forwards = flagsOf(pieces).some((flag) => flag.startsWith('-forward-unknown'));
  const isKnown = (piece: Piece) => {
    const [word = ''] = piece.words;
    const flags = flagsOf([piece]);
    if (dialect !== 'nvcc') {
      if (piece.words.length === 1 && /^-[olL]$/.test(word)) return false;
      return flags.every((flag) => isGccs(flag) || OPTION_TABLES[dialect].known.test(flag));
    }
    const { name, takesNext } = nvccOption(word) ?? {};
    if (takesNext && piece.words.length === 1) return false;
    if (name === '-Xcompiler') return flags.every(isGccs);
    if (!word.startsWith('-')) return isNvccFile(word) || isSource(word);
    // nvcc refuses its host compiler's options, unless it is told to forward them.
    if (!name) return forwards && flags.every(isGccs);
    return !NVCC_NOT_MODELLED.test(name);
  };
  return pieces
    .slice(1)
    .filter((piece) => !isKnown(piece))
    .map(({ words }) => words.join(' '));
}

export function assumedAdditions(
  machine: Machine,
  shell: Shell,
  installed: InstalledDriver,
  pieces: Piece[],
): DriverAdditions {
  const { driver, path: program } = installed;
  const name = pieces[0]?.words[0] ?? '';
  const flags = flagsOf(pieces);
  const has: Has = (...wanted) => wanted.some((flag) => flags.includes(flag));

  const host = valuesOf(pieces, '-ccbin').at(-1);
  const { gcc, isItsOwn: usesGcc } = gccBehind(machine, shell, installed, host);
  const folders = searchedBy(machine, shell, pieces, gcc, usesGcc);
  const located = (file: string) =>
    folders.map((each) => `${each}/${file}`).find((path) => isFile(machine, path)) ?? [];
  const isPieByDefault = usesGcc ? gcc?.makesPie === true : driver.family === 'clang';
  const isPie =
    has('-pie', '-static-pie') || (isPieByDefault && !has('-no-pie', '-shared', '-static', '-r'));
  const [first, last] = startFiles(has, isPie);
  const vendor = vendorWords(machine, { ...driver, program, flags, pieces, folders });
  const libraries = [
    ...vendor.after,
    ...languageLibraries(driver, has),
    ...(usesGcc && has('-fopenmp', '-fopenacc') ? [GCC_LINKS.openMp] : []),
    ...supportLibraries(driver, has, (file) => located(file).length > 0),
  ];
  const sanitizers = usesGcc ? flags.flatMap((flag) => SANITIZER_LINKS.get(flag) ?? []) : [];
  const addsRuntime = (flag: string) =>
    ADDS_RUNTIME.test(flag) && !(usesGcc && SANITIZER_LINKS.has(flag));
  const specs = usesGcc && gcc ? gcc.specs : { words: [], otherLibraries: [] };
  const isComplete = vendor.isComplete && gcc !== null && (usesGcc || driver.family === 'clang');
  const unknownDriver =
    program === null
      ? `${name} is not installed here, so what it adds`
      : `All that ${basename(name)} adds to a link`;
  const unknownOptions = unknownOptionsAmong(pieces, driver.dialect);
  // nvcc's own options, such as -gencode, are not its host compiler's.
  const forCompiler = flags.filter((flag) => driver.family !== 'nvcc' || !nvccOption(flag));
  const compiler = driver.family === 'clang' ? program : usesGcc && gcc?.program;
  const unlisted = compiler
    ? unlistedFlags(machine, usesGcc ? 'gcc' : 'clang', compiler, forCompiler)
    : [];
  return {
    programFolders: usesGcc && gcc ? gcc.programFolders : [dirname(program ?? '/usr/bin/cc')],
    before: [
      ...(usesGcc && gcc?.linksAsNeeded && sanitizers.length === 0 ? ['--as-needed'] : []),
      ...(gcc?.sysroot ? [`--sysroot=${gcc.sysroot}`] : []),
      ...outputOptions(pieces, has, isPie),
      ...first.flatMap(located),
      ...sanitizers,
      ...vendor.before,
      ...folders.map((each) => `-L${each}`),
    ],
    after: [
      ...(gcc && !has('-nostdlib', '-nodefaultlibs', '-r') ? libraries : []),
      ...last.flatMap(located),
      ...(has('-static') ? [] : specs.words),
    ],
    unknown: [
      ...(isComplete ? [] : [unknownDriver]),
      ...flags.filter(addsRuntime).map((flag) => `What ${basename(name)} adds for ${flag}`),
      ...specs.otherLibraries.map((word) => `When ${gcc?.ownFolder}/specs adds ${word}`),
    ],
    unknownOptions,
    unlistedOptions: [
      ...unlisted.filter((flag) => !unknownOptions.includes(flag)),
      ...(vendor.refused ?? []),
    ],
  };
}
