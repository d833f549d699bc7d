// Kinds of library of which a process should hold one, each known by what it exports.
import { perObject } from '../../base/collections.ts';
import type { DynamicSymbols } from '../../formats/elf/dynamic-symbols.ts';
import type { LoadedObject } from '../../model/process.ts';
import { KINDS } from './implementations.ts';
import { exportsAny, exportsName, hashedNames, importedNames, usesDlsym } from '../objects.ts';

/** `partial`: it answers some calls, as serial stubs do, and matters only if it wins any. */
export type Membership = 'full' | 'partial' | null;

export interface Family {
  /** Completes "two ...". */
  plural: string;
  symptom: string;
  membership(symbols: DynamicSymbols): Membership;
  isEntry(name: string): boolean;
}

const OMP_FORKS = hashedNames('GOMP_parallel', 'GOMP_parallel_start', '__kmpc_fork_call');
const OMP_QUERIES = hashedNames('omp_get_thread_num', 'omp_get_num_threads', 'omp_get_max_threads');

export const OPENMP: Family = {
  plural: 'OpenMP runtimes',
  symptom:
    'Threads all report number 0 or a team of 1, results are wrong, or cores are oversubscribed. Intel\'s runtime stops with "OMP: Error #15".',
  membership: perObject((symbols: DynamicSymbols): Membership => {
    const forks = exportsAny(symbols, OMP_FORKS);
    const answers = exportsAny(symbols, OMP_QUERIES);
    if (forks && answers) return 'full';
    if (!(forks || answers) || usesDlsym(symbols)) return null;
    return forks ? 'full' : 'partial';
  }),
  isEntry: (name) => /^(omp_|GOMP_|__kmpc_)/.test(name),
};

const MPI_ENTRIES = hashedNames('MPI_Init', 'MPI_Init_thread', 'MPI_Comm_rank', 'MPI_Comm_size');
const PMPI_ENTRIES = hashedNames('PMPI_Init', 'PMPI_Comm_rank', 'PMPI_Comm_size');

const MPI: Family = {
  plural: 'MPI libraries',
  symptom:
    'A crash or "Invalid communicator" in the first MPI calls, or every process believes it is rank 0.',
  membership: perObject((symbols: DynamicSymbols): Membership => {
    if (exportsAny(symbols, PMPI_ENTRIES) && exportsAny(symbols, MPI_ENTRIES)) return 'full';
    if (!exportsAny(symbols, MPI_ENTRIES)) return null;
    const isTool =
      usesDlsym(symbols) || importedNames(symbols).some((name) => /^pmpi_/i.test(name));
    return isTool ? null : 'full';
  }),
  isEntry: (name) => /^(P?MPI_|p?mpi_\w+_$|ompi_mpi_)/.test(name),
};

const BLAS_PRODUCTS = hashedNames('sgemm_', 'dgemm_', 'cgemm_', 'zgemm_');
/** Many a Fortran code carries its own copy of one of these, and is no BLAS for that. */
const BLAS_BASICS = hashedNames('ddot_', 'daxpy_', 'dscal_', 'dgemv_');
const BLAS_VENDORS = hashedNames('openblas_get_config', 'MKL_Get_Version', 'bli_init');
const BLAS_SWITCHES = hashedNames('flexiblas_switch', 'flexiblas_avail', 'lbt_forward');
const BLAS_ROUTINE =
  /^(cblas_)?(i[sdcz]amax|[sdcz]{1,2}(axpy|copy|swap|scal|dot[uc]?|nrm2|asum|rot[gm]?|ger[uc]?|(ge|gb|sy|sb|sp|he|hb|hp|tr|tb|tp)(mm|mv|sm|sv|r2?k?)))_?$/;

export const BLAS: Family = {
  plural: 'BLAS libraries',
  symptom:
    'Linear algebra runs in another library than was linked: it is slow, ignores its thread settings, or fails on 64-bit integers.',
  membership: perObject((symbols: DynamicSymbols): Membership => {
    const isBlas =
      exportsAny(symbols, BLAS_PRODUCTS) || BLAS_BASICS.every((name) => exportsName(symbols, name));
    if (!isBlas || exportsAny(symbols, BLAS_SWITCHES)) return null;
    // FlexiBLAS, NVBLAS and tracers pass each call on to a library that they look up.
    return usesDlsym(symbols) && !exportsAny(symbols, BLAS_VENDORS) ? null : 'full';
  }),
  isEntry: (name) => BLAS_ROUTINE.test(name),
};

export const FAMILIES = [OPENMP, MPI, BLAS];

const PROFILING_ENTRIES = hashedNames('PMPI_Init', 'PMPI_Comm_rank', 'PMPI_Comm_size');
const FORTRAN_PROFILING_ENTRIES = hashedNames('pmpi_init_', 'pmpi_comm_rank_');

/** A file with MPI's entry points that passes the calls on: Fortran bindings, or a profiler. */
export function isMpiFront({ symbols }: LoadedObject): boolean {
  if (!symbols || exportsAny(symbols, PROFILING_ENTRIES)) return false;
  if (exportsAny(symbols, FORTRAN_PROFILING_ENTRIES)) return true;
  return usesDlsym(symbols) || importedNames(symbols).some((name) => /^p?mpi_/i.test(name));
}

/** A do-nothing MPI, such as the libseq of MUMPS. The standard makes a real one define PMPI_*. */
export function isMpiStub(object: LoadedObject): boolean {
  if (!exportsAny(object.symbols, KINDS.MPI.entries)) return false;
  return !exportsAny(object.symbols, PROFILING_ENTRIES) && !isMpiFront(object);
}
