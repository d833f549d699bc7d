// Kinds of library of which a process should hold one, each known by what it exports.
import { perObject } from '../../base/collections.ts';
import { GFORTRAN_IO_CALL, GFORTRAN_IO_ENTRIES } from '../../facts/fortran.ts';
import { MPI_OR_PMPI_ROUTINE, MPI_PROFILING_ENTRIES, MPI_ROUTINE } from '../../facts/mpi.ts';
import { BLAS_EXPORTS, OPENMP_QUERIES, RUNTIME_GLOBS } from '../../facts/runtimes.ts';
import type { LoadedObject } from '../../model/process.ts';
import { exportsAny, exportsName, hashedNames, importedNames, usesDlsym } from '../objects.ts';
import { KINDS, type ExportedKind } from './implementations.ts';
import { isSupportLibrary } from './openacc.ts';

/**
 * - `full`: it can do the whole job.
 * - `partial`: it answers some calls, as serial stubs do, and matters only if it wins any.
 */
type Membership = 'full' | 'partial' | null;

export interface Family {
  kind: ExportedKind;
  /** Completes "two ...". */
  plural: string;
  /** What goes wrong, for a headline. */
  consequence: string;
  symptom: string;
  membership(object: LoadedObject): Membership;
  isEntry(name: string): boolean;
  /** For a version script that hides a private copy. */
  globs: string[];
}

const OMP_QUERIES = hashedNames(...OPENMP_QUERIES);

export const OPENMP: Family = {
  kind: 'OpenMP',
  plural: 'OpenMP runtimes',
  consequence: 'Parallel regions may run on one thread, or on too many',
  symptom:
    'Threads all report number 0 or a team of 1, results are wrong, or cores are oversubscribed.',
  membership(object) {
    const { symbols } = object;
    const forks = exportsAny(symbols, KINDS.OpenMP.entries);
    const answers = exportsAny(symbols, OMP_QUERIES);
    // NVHPC's C support library has serial stand-ins for all of them.
    if (answers && isSupportLibrary(object)) return 'partial';
    if (forks && answers) return 'full';
    if (!symbols || !(forks || answers) || usesDlsym(symbols)) return null;
    return forks ? 'full' : 'partial';
  },
  isEntry: (name) => KINDS.OpenMP.calls.test(name),
  globs: RUNTIME_GLOBS.OpenMP,
};

const PROFILING_ENTRIES = hashedNames(...MPI_PROFILING_ENTRIES.c);
const FORTRAN_PROFILING_ENTRIES = hashedNames(...MPI_PROFILING_ENTRIES.fortran);

/**
 * The standard makes a real MPI define PMPI_* as well, which a do-nothing one such as the libseq of
 * MUMPS does not. A `tool` passes calls on, by those names or through dlsym.
 */
export const mpiPartOf = perObject((object: LoadedObject) => {
  const { symbols, bindings } = object;
  if (!symbols || !exportsAny(symbols, KINDS.MPI.entries)) return null;
  if (exportsAny(symbols, PROFILING_ENTRIES)) return 'library';
  if (exportsAny(symbols, FORTRAN_PROFILING_ENTRIES)) return 'fortran-bindings';
  if (importedNames(symbols).some((name) => MPI_OR_PMPI_ROUTINE.test(name))) return 'tool';
  const callsOwn = bindings.some(({ reference }) => MPI_ROUTINE.test(reference.name));
  return usesDlsym(symbols) && !callsOwn ? 'tool' : 'stubs';
});

const MPI_MEMBERSHIP = {
  library: 'full',
  'fortran-bindings': 'partial',
  stubs: 'partial',
  tool: null,
} as const;

export const MPI: Family = {
  kind: 'MPI',
  plural: 'MPI libraries',
  consequence: 'MPI may crash, or make every process rank 0',
  symptom:
    'A crash or "Invalid communicator" in the first MPI calls, or every process believes it is rank 0.',
  membership: (object) => MPI_MEMBERSHIP[mpiPartOf(object) ?? 'tool'],
  isEntry: (name) => KINDS.MPI.calls.test(name),
  globs: RUNTIME_GLOBS.MPI,
};

const BLAS_PRODUCTS = hashedNames(...BLAS_EXPORTS.matrixProducts);
const BLAS_BASICS = hashedNames(...BLAS_EXPORTS.basics);
const BLAS_VENDORS = hashedNames(...BLAS_EXPORTS.ofVendors);
const BLAS_SWITCHES = hashedNames(...BLAS_EXPORTS.ofSwitches);

export const isBlasSwitch = ({ symbols }: LoadedObject) => exportsAny(symbols, BLAS_SWITCHES);

export const BLAS: Family = {
  kind: 'BLAS',
  plural: 'BLAS libraries',
  consequence: 'Linear algebra may run in the wrong library',
  symptom:
    'Linear algebra runs in another library than was linked: it is slow, ignores its thread settings, or fails on 64-bit integers.',
  membership({ symbols }) {
    const isBlas =
      exportsAny(symbols, BLAS_PRODUCTS) || BLAS_BASICS.every((name) => exportsName(symbols, name));
    if (!symbols || !isBlas || exportsAny(symbols, BLAS_SWITCHES)) return null;
    // FlexiBLAS, NVBLAS and tracers pass each call on to a library that they look up.
    return usesDlsym(symbols) && !exportsAny(symbols, BLAS_VENDORS) ? null : 'full';
  },
  isEntry: (name) => KINDS.BLAS.calls.test(name),
  globs: [],
};

const FORTRAN_IO = hashedNames(...GFORTRAN_IO_ENTRIES);

/** Two copies are harmless unless one caller's I/O calls are split between them. */
const FORTRAN: Family = {
  kind: 'Fortran',
  plural: 'Fortran runtimes',
  consequence: 'Fortran input and output will go astray',
  symptom:
    'A unit that one statement opened is unknown to the next: output lands in fort.N or out of order, or the run crashes.',
  membership: ({ symbols }) => (exportsAny(symbols, FORTRAN_IO) ? 'partial' : null),
  isEntry: (name) => GFORTRAN_IO_CALL.test(name),
  globs: RUNTIME_GLOBS.Fortran,
};

export const FAMILIES = [OPENMP, MPI, BLAS, FORTRAN];
