// What drivers other than GCC's add of their own, as far as their files show it.
import { basename } from 'node:path';
import {
  CLANG_OPENMP,
  CUDART_LIBRARIES,
  DEVICE_RUNTIME,
  DEVICE_RUNTIME_FILE,
  MPI_WRAPPER_LIBRARIES,
  OPEN_MPI_WRAPPER,
} from '../../../facts/compiler-drivers.ts';
import { DEFAULT_CUDA_FOLDER, cudaMajorAmong } from '../../../facts/cuda.ts';
import { LINKED_LIBRARIES } from '../../../facts/nvhpc.ts';
import { isDroppedBy } from '../../../facts/nvidia-drivers.ts';
import type { Machine } from '../../../machine/machine.ts';
import type { Piece } from '../../../model/link.ts';
import { isFile, isFolder, namesIn } from '../files.ts';
import type { Driver } from './drivers.ts';
import { prefixOf } from './programs.ts';
import { valuesOf } from './pieces.ts';

interface Question extends Driver {
  /** The driver's real path; null if it is not installed. */
  program: string | null;
  flags: string[];
  pieces: Piece[];
  /** GCC's own search folders. */
  folders: string[];
}

interface VendorWords {
  before: string[];
  after: string[];
  /** False if the driver may add more. */
  isComplete: boolean;
  /** Options that this release of the driver does not take. */
  refused?: string[];
}

const NOTHING: VendorWords = { before: [], after: [], isComplete: true };
const UNKNOWN: VendorWords = { ...NOTHING, isComplete: false };

/** `-l` for each of these names that one of the folders holds. */
function present(machine: Machine, folders: string[], names: string): string[] {
  const isThere = (name: string) =>
    folders.some((folder) =>
      ['so', 'a'].some((end) => isFile(machine, `${folder}/lib${name}.${end}`)),
    );
  return names
    .split(' ')
    .filter(isThere)
    .map((name) => `-l${name}`);
}

/** A private install is put on the run path, as these drivers do. */
const ownFolder = (folder: string) => [`-L${folder}`, '-rpath', folder];

function mpi(machine: Machine, program: string, { language, folders }: Question): VendorWords {
  const prefix = prefixOf(program);
  const isSystems = prefix === '/usr';
  const where = isSystems ? folders : [`${prefix}/lib`];
  const { openMpi, mpich, debianMpich } = MPI_WRAPPER_LIBRARIES;
  const ofMpich = isSystems ? debianMpich : mpich;
  const libraries = basename(program) === OPEN_MPI_WRAPPER ? openMpi : ofMpich;
  const after = present(machine, where, libraries[language]);
  if (after.length === 0) return UNKNOWN;
  return { ...NOTHING, before: isSystems ? [] : where.flatMap(ownFolder), after };
}

/** Each major release of CUDA drops old architectures. `folder` holds its runtime. */
function refusedByNvcc(machine: Machine, folder: string, pieces: Piece[]): string[] {
  const major = cudaMajorAmong(namesIn(machine, folder));
  const isDropped = (value: string) =>
    (value.match(/(?<=sm_|compute_)\d+/g) ?? []).some((sm) =>
      isDroppedBy(Number(major), Number(sm)),
    );
  const refused = (option: string, test: (value: string) => boolean) =>
    valuesOf(pieces, option)
      .filter(test)
      .map((value) => `${option} ${value}`);
  return [
    ...['-arch', '-code', '-gencode'].flatMap((option) => refused(option, isDropped)),
    ...refused('-cudart', (value) => !/^(none|shared|static|hybrid)$/.test(value)),
  ];
}

function nvcc(machine: Machine, program: string, { pieces, folders }: Question): VendorWords {
  const targets = `${prefixOf(program)}/targets`;
  const folder = [
    `${prefixOf(program)}/lib64`,
    ...namesIn(machine, targets).map((target) => `${targets}/${target}/lib`),
    `${prefixOf(program)}/lib`,
    ...folders,
    DEFAULT_CUDA_FOLDER,
  ].find((each) => isFile(machine, `${each}/${DEVICE_RUNTIME_FILE}`));
  if (!folder) return UNKNOWN;
  const choice = valuesOf(pieces, '-cudart').at(-1) ?? 'static';
  const names = [
    ...(valuesOf(pieces, '-cudadevrt').at(-1) === 'none' ? [] : [DEVICE_RUNTIME]),
    ...(CUDART_LIBRARIES.get(choice) ?? []),
  ];
  return {
    before: [`-L${folder}/stubs`, `-L${folder}`, '--start-group'],
    after: [...names.map((name) => `-l${name}`), '--end-group'],
    isComplete: true,
    refused: refusedByNvcc(machine, folder, pieces),
  };
}

function nvhpc(machine: Machine, program: string, { language, flags }: Question): VendorWords {
  const folder = `${prefixOf(program)}/lib`;
  if (!isFolder(machine, folder)) return UNKNOWN;
  const usesGpu = flags.some((flag) => /^-(acc(=gpu)?$|mp=gpu|stdpar(=gpu)?$|ta=)/.test(flag));
  const names = [
    ...(usesGpu ? LINKED_LIBRARIES.gpu : []),
    ...(language === 'fortran' ? LINKED_LIBRARIES.fortran : []),
    ...LINKED_LIBRARIES.always,
  ];
  return {
    ...UNKNOWN,
    before: ownFolder(folder),
    after: present(machine, [folder], names.join(' ')),
  };
}

function clang(machine: Machine, program: string, { flags }: Question): VendorWords {
  if (!flags.includes('-fopenmp')) return NOTHING;
  const folder = `${prefixOf(program)}/lib`;
  const after = present(machine, [folder], CLANG_OPENMP);
  return after.length > 0 ? { ...NOTHING, after: [...after, ...ownFolder(folder)] } : UNKNOWN;
}

export function vendorWords(machine: Machine, question: Question): VendorWords {
  const { family, program } = question;
  if (family === 'other' || program === null) return UNKNOWN;
  if (family === 'gcc' || family === 'linker') return NOTHING;
  return { mpi, nvcc, nvhpc, clang }[family](machine, program, question);
}
