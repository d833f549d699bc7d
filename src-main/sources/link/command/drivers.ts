// What a program's name says about how it links.
import { basename } from 'node:path';
import type { Linker } from '../../../model/link.ts';

export type Language = 'c' | 'c++' | 'fortran';

export interface Driver {
  /** `linker` is a linker called directly. What an `other` driver adds is not known. */
  family: 'gcc' | 'clang' | 'mpi' | 'nvcc' | 'nvhpc' | 'other' | 'linker';
  language: Language;
}

/** C, C++ and Fortran names. Each may have a target in front and a version behind. */
const NAMES: [Driver['family'], c: string, cxx: string, fortran: string][] = [
  ['gcc', 'gcc cc', 'g++ c++', 'gfortran f95 f77'],
  ['clang', 'clang', 'clang++', ''],
  ['mpi', 'mpicc', 'mpicxx mpic++ mpiCC', 'mpifort mpif90 mpif77'],
  ['nvcc', '', 'nvcc', ''],
  ['nvhpc', 'nvc pgcc', 'nvc++ pgc++', 'nvfortran pgfortran pgf90'],
  [
    'other',
    'icx icc mpiicc mpiicx amdclang craycc xlc h5cc h5pcc',
    'icpx icpc mpiicpc mpiicpx amdclang++ hipcc CC crayCC xlC nvcc_wrapper h5c++',
    'ifx ifort mpiifort mpiifx amdflang flang flang-new ftn crayftn xlf h5fc h5pfc',
  ],
  ['linker', 'ld ld.bfd ld.gold ld.lld ld.mold gold mold', '', ''],
];
const LANGUAGES: Language[] = ['c', 'c++', 'fortran'];

const DRIVERS = new Map(
  NAMES.flatMap(([family, ...lists]) =>
    LANGUAGES.flatMap((language, at) =>
      (lists[at]?.match(/\S+/g) ?? []).map((name): [string, Driver] => [
        name,
        { family, language },
      ]),
    ),
  ),
);

/** Programs that only pass a command on. */
const LAUNCHERS = ['ccache', 'sccache', 'distcc', 'time', 'nice'];

export function withoutLauncher(words: string[]): string[] {
  return LAUNCHERS.includes(basename(words[0] ?? '')) ? withoutLauncher(words.slice(1)) : words;
}

export function driverNamed(program: string): Driver | undefined {
  const name = basename(program).replace(/-[\d.]+$|\.(openmpi|mpich)$/, '');
  return DRIVERS.get(name) ?? DRIVERS.get(name.slice(name.lastIndexOf('-') + 1));
}

/** From a linker's file name, or the value of `-fuse-ld`. */
export function linkerNamed(program: string): Linker {
  const name = basename(program);
  return (['lld', 'mold', 'gold'] as const).find((linker) => name.includes(linker)) ?? 'bfd';
}

/** The same toolchain's driver for another language: `gcc-12` gives `g++-12`. Null if none. */
export function driverFor(program: string, language: Language): string | null {
  const driver = driverNamed(program);
  const lists = NAMES.find(([family]) => family === driver?.family)?.slice(1);
  if (!driver || !lists || driver.family === 'other') return null;
  const [wanted] = lists[LANGUAGES.indexOf(language)]?.split(' ') ?? [];
  const name = basename(program);
  const own = lists[LANGUAGES.indexOf(driver.language)]
    ?.split(' ')
    .find((each) => name.includes(each));
  if (!wanted || !own) return null;
  const at = program.lastIndexOf(own);
  return program.slice(0, at) + wanted + program.slice(at + own.length);
}
