// What can be learnt of a compiler from its files, without running it.
import { basename, dirname } from 'node:path';
import { cached, perObject } from '../../../base/collections.ts';
import { InputError, attempt } from '../../../base/errors.ts';
import { compareVersions } from '../../../base/versions.ts';
import { OPEN_MPI_WRAPPER } from '../../../facts/compiler-drivers.ts';
import type { Machine } from '../../../machine/machine.ts';
import { isFile, isFolder, namesIn, programBytes, textOf } from '../files.ts';
import { driverNamed, driverOf, type Driver } from './drivers.ts';
import { prefixOf, startedBy, variableOf, type Shell } from './programs.ts';
import { specsIn, type Specs } from './specs.ts';

export interface InstalledGcc {
  /** The driver's real path. */
  program: string;
  /** Holds crtbegin.o and libgcc.a. */
  ownFolder: string;
  /** Where it has `-l` look, in order. */
  folders: string[];
  /** Those that it searches after the folders of LIBRARY_PATH. */
  lateFolders: string[];
  /** `lib` or `lib64`. It looks in this sibling of each folder of LIBRARY_PATH before its own. */
  systemFolderName: string;
  /** Where it looks for the linker before PATH. */
  programFolders: string[];
  specs: Specs;
  sysroot: string;
  /** These two defaults differ between distributions. */
  linksAsNeeded: boolean;
  makesPie: boolean;
}

const newestFirst = (a: string, b: string) => compareVersions(b, a);

function ownFolderOf(machine: Machine, program: string): string | undefined {
  const name = basename(program);
  const version = /-(\d+)$/.exec(name)?.[1];
  const { architecture } = machine.cpu();
  const processor = architecture.replace('x86-64', 'x86_64').replace('ppc', 'powerpc');
  const targets = ['lib/gcc', 'lib64/gcc', 'lib/gcc-cross'].flatMap((place) => {
    const root = `${prefixOf(program)}/${place}`;
    return namesIn(machine, root).map((target) => ({ target, path: `${root}/${target}` }));
  });
  const own =
    targets.find(({ target }) => name.startsWith(target)) ??
    targets.find(({ target }) => target.startsWith(processor));
  const releases = (own ? namesIn(machine, own.path) : [])
    .filter((release) => isFile(machine, `${own?.path}/${release}/crtbegin.o`))
    .sort(newestFirst);
  const release = releases.find((each) => each.split('.')[0] === version) ?? releases[0];
  return release && `${own?.path}/${release}`;
}

function examine(machine: Machine, program: string): InstalledGcc | null {
  const ownFolder = ownFolderOf(machine, program);
  // The driver holds its link rules and its configure line as plain text.
  const builtIn = programBytes(machine, program);
  if (!ownFolder || !builtIn.includes('COLLECT_GCC_OPTIONS')) return null;
  const prefix = prefixOf(program);
  const target = basename(dirname(ownFolder));
  const bundled = `${prefix}/${target}/sysroot`;
  const sysroot = isFolder(machine, bundled) ? bundled : '';
  const system = [`lib/${target}`, 'lib/x86_64-linux-gnu', 'lib64'].flatMap((place) => [
    `${sysroot}/${place}`,
    `${sysroot}/usr/${place}`,
  ]);
  const existing = (folders: string[]) => folders.filter((folder) => isFolder(machine, folder));
  const late = [`${prefix}/${target}/lib`, `${prefix}/lib`, `${sysroot}/lib`, `${sysroot}/usr/lib`];
  return {
    program,
    ownFolder,
    folders: existing([ownFolder, `${prefix}/${target}/lib64`, `${prefix}/lib64`, ...system]),
    lateFolders: existing(late),
    systemFolderName: isFolder(machine, `${sysroot}/usr/lib/${target}`) ? 'lib' : 'lib64',
    programFolders: [
      ownFolder.replace(/\/lib(64)?\/gcc\//, '/libexec/gcc/'),
      ownFolder,
      `${prefix}/${target}/bin`,
    ],
    specs: specsIn(machine, ownFolder, builtIn),
    sysroot,
    linksAsNeeded: builtIn.includes('%{!fsanitize=*:--as-needed}'),
    makesPie: builtIn.includes('--enable-default-pie'),
  };
}

const installedOn = perObject<Machine, Map<string, InstalledGcc | null>>(() => new Map());

/** `program` is a real path. */
function installedGcc(machine: Machine, program: string): InstalledGcc | null {
  return cached(installedOn(machine), program, () => {
    const gcc = attempt(() => examine(machine, program));
    return gcc instanceof InputError ? null : gcc;
  });
}

export interface InstalledDriver {
  driver: Driver;
  /** Its real path; null if it is not installed. */
  path: string | null;
  /** What a script in its place adds to the line. */
  added: string[];
}

/** The name does not always tell: `cc` may be a link to Clang, or Cray's wrapper. */
export function installedDriver(machine: Machine, shell: Shell, name: string): InstalledDriver {
  const named = driverOf(name);
  const { path = null, added = [] } = startedBy(machine, shell, name) ?? {};
  const as = (change: Partial<Driver>) => ({ driver: { ...named, ...change }, path, added });
  if (path === null) return as({});
  if (named.family === 'mpi')
    return as({ dialect: driverOf(wrappedBy(machine, shell, as({}))).dialect });
  if (named.family !== 'gcc' || installedGcc(machine, path)) return as({});
  const { family, dialect } = driverOf(path);
  if (family !== 'gcc') return as({ family, dialect });
  return as({ family: 'other', dialect: /cray/i.test(path) ? 'cray' : 'gnu' });
}

const MPI_SETTINGS = {
  c: { variable: 'CC', wrapper: 'mpicc' },
  'c++': { variable: 'CXX', wrapper: 'mpic++' },
  fortran: { variable: 'FC', wrapper: 'mpifort' },
};

/** The compiler that an MPI wrapper starts. Open MPI's names it in a file, and MPICH's in itself. */
function wrappedBy(machine: Machine, shell: Shell, { driver, path }: InstalledDriver): string {
  const { variable, wrapper } = MPI_SETTINGS[driver.language];
  const isOpenMpi = basename(path ?? '') === OPEN_MPI_WRAPPER;
  const chosen = variableOf(shell, `${isOpenMpi ? 'OMPI' : 'MPICH'}_${variable}`);
  if (chosen || path === null) return chosen;
  const file = isOpenMpi ? `${prefixOf(path)}/share/openmpi/${wrapper}-wrapper-data.txt` : path;
  const text = attempt(() => textOf(machine, file));
  const setting = new RegExp(`^(?:compiler|${variable})="?([^\\s"]+)`, 'm');
  return text instanceof InputError ? '' : (setting.exec(text)?.[1] ?? '');
}

/**
 * The GCC whose start files a driver uses. `isItsOwn` is false where the driver starts another
 * compiler, and the GCC on PATH stands in. `host` is the value of nvcc's -ccbin.
 */
export function gccBehind(machine: Machine, shell: Shell, installed: InstalledDriver, host = '') {
  const gccNamed = (name: string) => {
    const path = driverNamed(name)?.family === 'gcc' && startedBy(machine, shell, name)?.path;
    return path ? installedGcc(machine, path) : null;
  };
  const { driver, path } = installed;
  const given = host || variableOf(shell, 'NVCC_CCBIN') || 'g++';
  const started: Partial<Record<Driver['family'], () => InstalledGcc | null>> = {
    gcc: () => (path === null ? null : installedGcc(machine, path)),
    mpi: () => gccNamed(wrappedBy(machine, shell, installed)),
    nvcc: () => gccNamed(given) ?? gccNamed(`${given}/g++`),
  };
  const own = started[driver.family]?.() ?? null;
  return { gcc: own ?? gccNamed('gcc'), isItsOwn: own !== null };
}
