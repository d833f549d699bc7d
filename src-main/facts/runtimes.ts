// The runtimes of which a process should have only one, and the products that implement each.
import { FORTRAN_CALL } from './fortran.ts';
import { libraryPattern } from './library-names.ts';
import { LIBSTDCXX_SERIES } from './libstdcxx.ts';
import { FORTRAN_LIBRARY, OPENMP_LIBRARY } from './nvhpc.ts';
import { HIP_CALL } from './symbol-names.ts';

/** libgomp, and its plug-ins for devices. */
export const GNU_OPENMP = /^libgomp/;
export const GNU_CXX = /^libstdc\+\+/;
export const GNU_FORTRAN = /^libgfortran/;
export const INTEL_FORTRAN = /^libifcore/;
export const CUDA_RUNTIME = /^libcudart/;
const CRAY_MPICH = /^libmpi(ch)?_(gnu|cray|intel|nvidia|aocc|amd)/;

/** Open MPI and MPICH both call their library so. */
export const MPI_STEM = 'libmpi';

/** For a listing of file names, where no exports can be read. The MPIs differ in their numbers. */
export const BY_NAME_ALONE = {
  openMpi: /^libmpi\.so\.[24]0\b/,
  mpich: new RegExp(String.raw`^libmpi\.so\.12\b|^libmpich|${CRAY_MPICH.source}`),
  gnuOpenMp: libraryPattern('gomp'),
  otherOpenMp: libraryPattern('iomp5', 'omp', 'nvomp'),
};

/** The products that some rule treats apart from the rest of their kind. */
export const PRODUCT = {
  openMpi: 'Open MPI',
  crayMpich: 'Cray MPICH',
  trampoline: 'MPItrampoline',
  openBlas: 'OpenBLAS',
  mkl: 'Intel MKL',
  libgomp: 'GNU libgomp',
  cudart: 'CUDA runtime',
} as const;

type Abi = 'Open MPI' | 'MPICH' | 'gomp' | 'kmp' | 'libc++';

interface Product {
  name: string;
  /** Exports that no other product has. */
  marks: string[];
  /** The product's sonames. A file with another soname has the product linked in statically. */
  soname: RegExp;
  /** Products with the same ABI take each other's calls and handles. */
  abi?: Abi;
}

interface KindOfRuntime {
  /** A file that exports any of these implements this kind of runtime. */
  entries: string[];
  /** The calls that count as using this kind of runtime. */
  calls: RegExp;
  /** The first that fits wins. One with no marks is known by its soname alone. */
  products: Product[];
}

const product = (name: string, soname: RegExp, ...marks: string[]): Product => ({
  name,
  soname,
  marks,
});

const withAbi = (abi: Abi, base: Product): Product => ({ ...base, abi });

/** Builds with 64-bit integers add a suffix, and the one in Python wheels a prefix too. */
const blasSpellings = (name: string) => [name, `${name}64_`, `scipy_${name}`, `scipy_${name}64_`];

const FLEXIBLAS_MARKS = ['flexiblas_switch', 'flexiblas_avail'];
const TRAMPOLINE_MARK = 'lbt_forward';
const OPENBLAS_MARK = 'openblas_get_config';
const MKL_MARK = 'MKL_Get_Version';
const BLIS_MARK = 'bli_init';

export const BLAS_EXPORTS = {
  matrixProducts: ['dgemm_', 'sgemm_', 'zgemm_', 'cgemm_'],
  /** Many Fortran programs carry their own copy of one of these, which does not make them a BLAS. */
  basics: ['ddot_', 'daxpy_', 'dscal_', 'dgemv_'],
  /** The marks of libraries that do the work themselves, although they call dlsym. */
  ofVendors: [OPENBLAS_MARK, MKL_MARK, BLIS_MARK],
  /** The marks of libraries that pass each call on to another BLAS. */
  ofSwitches: [...FLEXIBLAS_MARKS, TRAMPOLINE_MARK],
};

/** The soname of a BLAS or LAPACK whose integers have 64 bits. */
export const WIDE_BLAS_SONAME = /ilp64|(blas|lapack|blis)\w*64/;

const LINEAR_ALGEBRA = [
  product('FlexiBLAS', /blas|lapack/, ...FLEXIBLAS_MARKS),
  product('libblastrampoline', /blas/, TRAMPOLINE_MARK),
  product(PRODUCT.openBlas, /blas|lapack/, ...blasSpellings(OPENBLAS_MARK)),
  product(PRODUCT.mkl, /^libmkl_/, MKL_MARK, 'mkl_get_version'),
  product('BLIS', /blis|blas/, BLIS_MARK),
  product('libFLAME', /flame/, 'FLA_Init'),
  product('Arm Performance Libraries', /^libarmpl/, 'armplversion'),
  product('ATLAS', /atlas|blas|lapack/, 'ATL_buildinfo'),
  product('NVPL', /^libnvpl_/),
  product('NVBLAS', /^libnvblas/),
  product('Cray LibSci', /^libsci_/),
  product('IBM ESSL', /^libessl/),
];

const BLAS_ROUTINE =
  /^(scipy_)?(cblas_)?(i[sdcz]amax|[sdcz]{1,2}(axpy|copy|swap|scal|dot[uc]?|nrm2|asum|rot[gm]?|ger[uc]?|(ge|gb|sy|sb|sp|he|hb|hp|tr|tb|tp)(mm|mv|sm|sv|r2?k?)))_?(64_)?$/;
const LAPACK_ROUTINE =
  /^(scipy_)?(LAPACKE_\w+|[sdcz](ge|gb|gt|gg|po|pp|pb|pt|sy|sp|sb|st|he|hp|hb|tr|or|un|la)(?!(mm|mv|sm|r2?k?|r[uc])_|(?<=tr)sv_)[a-z\d]{2,4}_(64_)?)$/;

/** The calls that start a parallel region, in GCC's code and in that of Clang, Intel and NVHPC. */
export const GOMP_FORKS = ['GOMP_parallel', 'GOMP_parallel_start'];
export const KMP_FORK = '__kmpc_fork_call';

/** Every OpenMP runtime answers these, and so does a library of serial stubs. */
export const OPENMP_QUERIES = [
  'omp_get_thread_num',
  'omp_get_num_threads',
  'omp_get_max_threads',
  'omp_get_thread_num_',
  'omp_get_num_threads_',
];

/** Each copy of a C++ runtime keeps its own exceptions in flight, which this function returns. */
export const EXCEPTION_STATE = '__cxa_get_globals';
/** Only LLVM's libc++abi exports it. */
export const LIBCXXABI_MARK = '__cxa_current_primary_exception';

/** The references that count as using an MPI. */
export const MPI_CALL = /^(P?MPI_|p?mpi_\w+_$|ompi_mpi_)/;
export const OPEN_MPI_WORLD = 'ompi_mpi_comm_world';

export const RUNTIME_KINDS = {
  MPI: {
    entries: [
      'MPI_Init',
      'MPI_Init_thread',
      'MPI_Comm_rank',
      'MPI_Comm_size',
      'mpi_init_',
      'mpi_comm_rank_',
      'mpi_comm_size_',
    ],
    calls: MPI_CALL,
    products: [
      withAbi('Open MPI', product('IBM Spectrum MPI', /^libmpi_ibm/)),
      withAbi('Open MPI', product(PRODUCT.openMpi, /^libmpi[.-]/, OPEN_MPI_WORLD)),
      withAbi(
        'MPICH',
        product('Intel MPI', /^libmpi[.-]/, 'I_MPI_Stats_nesting', 'I_MPI_Check_image_status'),
      ),
      withAbi('MPICH', product(PRODUCT.crayMpich, CRAY_MPICH)),
      withAbi(
        'MPICH',
        product('MVAPICH', /^libmpi/, 'MPIR_MV2_version_string', 'mv2_enable_affinity'),
      ),
      withAbi('MPICH', product('MPICH', /^libmpi(ch)?[.-]/, 'MPII_Version_string', 'MPIR_Dup_fn')),
      product(PRODUCT.trampoline, /^libmpi/, 'mpiwrapper_version_major'),
    ],
  },
  BLAS: {
    entries: BLAS_EXPORTS.matrixProducts.flatMap(blasSpellings),
    calls: BLAS_ROUTINE,
    products: LINEAR_ALGEBRA,
  },
  LAPACK: {
    entries: ['dgetrf_', 'dsyev_', 'zheev_'].flatMap(blasSpellings),
    calls: LAPACK_ROUTINE,
    products: LINEAR_ALGEBRA,
  },
  OpenMP: {
    entries: [...GOMP_FORKS, KMP_FORK],
    calls: /^(omp_|GOMP_|__kmpc_)/,
    products: [
      product('NVIDIA libnvomp', OPENMP_LIBRARY),
      withAbi('kmp', product('Intel OpenMP', /^libiomp5/)),
      withAbi('kmp', product('LLVM libomp', /^libomp/, KMP_FORK)),
      withAbi('gomp', product(PRODUCT.libgomp, GNU_OPENMP, ...GOMP_FORKS)),
    ],
  },
  CUDA: {
    entries: ['cudaLaunchKernel', '__cudaRegisterFatBinary'],
    calls: /^(__)?cuda[A-Z]/,
    products: [product(PRODUCT.cudart, CUDA_RUNTIME, '__cudaRegisterFatBinary')],
  },
  'CUDA driver': {
    entries: ['cuInit'],
    calls: /^cu[A-Z]/,
    products: [product('NVIDIA driver', /^libcuda\./)],
  },
  HIP: {
    entries: ['hipLaunchKernel', '__hipRegisterFatBinary'],
    calls: HIP_CALL,
    products: [product('ROCm HIP', /^libamdhip64/, '__hipRegisterFatBinary')],
  },
  'C++': {
    entries: [EXCEPTION_STATE, '_ZNSt3__14coutE'],
    calls: /^(_Z|__cxa_|__gxx_|__dynamic_cast)/,
    products: [
      withAbi('libc++', product('LLVM libc++', /^libc\+\+[.-]/, '_ZNSt3__14coutE')),
      withAbi('libc++', product('LLVM libc++abi', /^libc\+\+abi/, LIBCXXABI_MARK)),
      product(
        'GNU libstdc++',
        GNU_CXX,
        '_ZNSt15__exception_ptr13exception_ptr4swapERS0_',
        '_ZN10__cxxabiv111__terminateEPFvvE',
      ),
    ],
  },
  Fortran: {
    entries: [
      '_gfortran_st_write',
      '_gfortran_stop_string',
      'for_write_seq_lis',
      'pgf90io_ldw',
      'f90io_ldw',
      '_FortranAioBeginExternalListOutput',
    ],
    calls: FORTRAN_CALL,
    products: [
      product('GNU libgfortran', GNU_FORTRAN, '_gfortran_st_write', '_gfortran_stop_string'),
      product('Intel Fortran', INTEL_FORTRAN, 'for_write_seq_lis'),
      product('NVIDIA Fortran', FORTRAN_LIBRARY, 'pgf90io_ldw'),
      product('Classic Flang', /^libflang/, 'f90io_ldw'),
      product('LLVM Flang', /^lib(flang_rt|FortranRuntime)/, '_FortranAioBeginExternalListOutput'),
    ],
  },
} satisfies Record<string, KindOfRuntime>;

const ABIS = new Map<string | null | undefined, Abi | undefined>(
  Object.values(RUNTIME_KINDS).flatMap(({ products }) =>
    products.map(({ name, abi }) => [name, abi] as const),
  ),
);

/** By the name of a product. */
export const abiOf = (product: string | null | undefined) => ABIS.get(product);

/** For a version script that hides a private copy of a runtime. */
export const RUNTIME_GLOBS = {
  OpenMP: ['omp_*', 'GOMP_*', '__kmpc_*'],
  MPI: ['MPI_*', 'mpi_*'],
  Fortran: ['_gfortran*'],
};

/** Whatever one of these runtimes may export beside its entry points. */
export const RUNTIME_NAME =
  /^_*(p?mpi|ompi|k?o?mp|gomp|g?o?acc|cblas|lapack|openblas|mkl|gfortran|xerbla|lsame)/i;

/** Netlib's has no mark of its own, since the others copy its names. It needs only these. */
export const REFERENCE_BLAS = product('Netlib reference BLAS (unoptimised)', /^/, 'xerbla_array_');
export const REFERENCE_BLAS_NEED = /^lib(c|m|gcc_s|gfortran|quadmath)[.-]|^ld-/;

/** The variables in which Open MPI and MPICH state their release. */
export const MPI_VERSION_VARIABLES = ['ompi_version_string', 'MPII_Version_string'];

/** The text in which OpenBLAS states its release and its options. */
export const OPENBLAS_BANNER = {
  start: 'OpenBLAS ',
  whole: /^OpenBLAS \d[ -~]*/,
  ofWideIntegers: 'USE64BITINT',
};

/** GCC's libraries state no release, but each release adds a symbol version. */
export const NUMBERED_VERSIONS = new Map([
  ['GNU libstdc++', `${LIBSTDCXX_SERIES.glibcxx}_`],
  ['GNU libgfortran', 'GFORTRAN_'],
  [PRODUCT.libgomp, 'GOMP_'],
]);

/** Only these put the release in the file name. In other libraries the number is an ABI version. */
export const releaseInFileName = (name: string) =>
  /^lib(?:cudart|amdhip64|cuda(?=\.so\.\d+\.))[\w-]*\.so\.([\d.]+)$/.exec(name)?.[1];
