// The names of the MPI standard, and those by which Open MPI and MPICH differ.
import { MPI_CALL } from './runtimes.ts';

/** A routine in any language's spelling. */
export const MPI_ROUTINE = /^mpi_/i;
export const MPI_OR_PMPI_ROUTINE = /^p?mpi_/i;
export const MPI_C_CALL = /^MPI_[A-Z][a-z]/;
export const MPI_FORTRAN_CALL = /^mpi_[a-z]\w*_$/;

export const STARTS_MPI = /^MPI_Init(_thread)?$/;
export const TAKES_COMMUNICATOR =
  /^MPI_(Comm_(rank|size)|Barrier|Bcast|Allreduce|Reduce|Send|Recv)$/;

export const MPI_PROFILING_ENTRIES = {
  c: ['PMPI_Init', 'PMPI_Comm_rank', 'PMPI_Comm_size'],
  fortran: ['pmpi_init_', 'pmpi_comm_rank_'],
};

/** A routine or a constant of the C interface. */
export const isCMpiName = (name: string) => name.startsWith('MPI_');
export const isOpenMpiName = (name: string) => name.startsWith('ompi_');

/** Whether an MPI library would define it. */
export const isMpiName = (name: string) => MPI_CALL.test(name) || isOpenMpiName(name);

/** In Open MPI a handle is the address of a variable. */
export const OPEN_MPI_HANDLE = /^ompi_(mpi_|request_null)/;

/** Open MPI 5 builds its components into libmpi. Older ones open them with RTLD_GLOBAL. */
export const OPEN_MPI_COMPONENT = 'mca_pml_ob1_component';

export const WORLD = 'MPI_COMM_WORLD';

/** mpif.h and `use mpi` put these COMMON blocks into every file that includes them. */
export const FORTRAN_BLOCKS = { 'Open MPI': 'mpi_fortran_bottom_', MPICH: 'mpipriv1_' };

/** In MPICH and its derivatives a handle is a number. */
export const MPICH_HANDLES = new Map([
  [WORLD, 0x44000000],
  ['MPI_COMM_SELF', 0x44000001],
  ['MPI_INT', 0x4c000405],
  ['MPI_DOUBLE', 0x4c00080b],
  ['MPI_FLOAT', 0x4c00040a],
  ['MPI_BYTE', 0x4c00010d],
  ['MPI_CHAR', 0x4c000101],
  ['MPI_INTEGER', 0x4c00041b],
  ['MPI_DOUBLE_PRECISION', 0x4c00081f],
]);

/** Strings that only the launchers of one family of MPIs hold. */
export const LAUNCHER_MARKS = {
  MPICH: ['HYDRA_', 'mpiexec.hydra'],
  'Open MPI': ['libopen-rte', 'libopen-pal', 'libprrte', 'PRTE_MCA_'],
};

/** An MPICH that loads a library with this export can take its rank from Open MPI's launcher. */
export const PMIX_ENTRY = 'PMIx_Init';

/** An export of MPI, and one of each layer under it: Open MPI's own, UCX, libfabric, hwloc and PMIx. */
export const MPI_STACK_MARKS = [
  'PMPI_Init',
  'opal_init_util',
  'ucs_status_string',
  'uct_md_open',
  'fi_getinfo',
  'hwloc_topology_load',
  PMIX_ENTRY,
];
