// The compilers' drivers, and the libraries that each adds to a link.

export type Language = 'c' | 'c++' | 'fortran';

/** Whose options a driver takes. All but nvcc take most of GCC's too. */
export type Dialect = 'gnu' | 'nvcc' | 'nvhpc' | 'intel' | 'cray' | 'hip';

/** `linker` is a linker called directly. What an `other` driver adds is not known. */
export type DriverFamily = 'gcc' | 'clang' | 'mpi' | 'nvcc' | 'nvhpc' | 'other' | 'linker';

/** C, C++ and Fortran names. Each may have a target in front and a version behind. */
export const DRIVER_NAMES: [DriverFamily, Dialect, c: string, cxx: string, fortran: string][] = [
  ['gcc', 'gnu', 'gcc cc', 'g++ c++', 'gfortran f95 f77'],
  ['clang', 'gnu', 'clang', 'clang++', ''],
  ['mpi', 'gnu', 'mpicc', 'mpicxx mpic++ mpiCC', 'mpifort mpif90 mpif77 mpif08'],
  ['nvcc', 'nvcc', '', 'nvcc', ''],
  ['nvhpc', 'nvhpc', 'nvc pgcc', 'nvc++ pgc++', 'nvfortran pgfortran pgf90 pgf95 pgf77'],
  [
    'other',
    'intel',
    'icx icc mpiicc mpiicx',
    'icpx icpc mpiicpc mpiicpx dpcpp',
    'ifx ifort mpiifort mpiifx',
  ],
  ['other', 'cray', 'craycc', 'CC crayCC craycxx', 'ftn crayftn'],
  ['other', 'hip', 'amdclang', 'hipcc amdclang++', 'amdflang hipfc'],
  [
    'other',
    'gnu',
    'xlc xlc_r armclang fcc h5cc h5pcc mpigcc oshcc',
    'xlC xlC_r xlc++ armclang++ FCC nvcc_wrapper h5c++ mpigxx oshc++',
    'flang flang-new armflang xlf xlf_r xlf90 xlf90_r frt nagfor h5fc h5pfc mpifc oshfort caf',
  ],
  ['linker', 'gnu', 'ld ld.bfd ld.gold ld.lld ld.mold gold mold', '', ''],
];

export const GCC_LINKS = {
  c: '-lc',
  math: '-lm',
  threads: '-lpthread',
  support: '-lgcc',
  sharedSupport: '-lgcc_s',
  staticUnwinder: '-lgcc_eh',
  coverage: '-lgcov',
  openMp: '-lgomp',
  cxx: '-lstdc++',
  fortran: '-lgfortran',
};

/** GCC links these only if its own folders hold the file. It has the second from GCC 16 on. */
export const GCC_OPTIONAL_LINKS = {
  quadmath: { word: '-lquadmath', file: 'libquadmath.a' },
  atomic: { word: '-latomic_asneeded', file: 'libatomic_asneeded.so' },
};

export const SANITIZER_LINKS = new Map([
  ['-fsanitize=address', '-lasan'],
  ['-fsanitize=thread', '-ltsan'],
  ['-fsanitize=undefined', '-lubsan'],
]);

export const LINK_LIBCXX = '-lc++';
export const LINK_MPI = '-lmpi';

/** What a link by the driver of another language may lack. */
export const LANGUAGE_LINKS: [word: string, addedFor?: Language][] = [
  [GCC_LINKS.cxx, 'c++'],
  [GCC_LINKS.fortran, 'fortran'],
  [GCC_OPTIONAL_LINKS.quadmath.word],
  ['-lstdc++fs'],
  [LINK_LIBCXX],
];

/** Where a Clang that is linked dynamically keeps its table of options. */
export const CLANG_DRIVER_LIBRARY = 'libclang-cpp.so';

// The libraries below are named as they follow `-l`.

export const CLANG_OPENMP = 'omp';

/** What an MPI's wrapper links for each language, in order. */
export const MPI_WRAPPER_LIBRARIES = {
  openMpi: {
    c: 'mpi',
    'c++': 'mpi_cxx mpi',
    fortran: 'mpi_usempif08 mpi_usempi_ignore_tkr mpi_mpifh mpi',
  },
  mpich: { c: 'mpi', 'c++': 'mpicxx mpi', fortran: 'mpifort mpi' },
  debianMpich: { c: 'mpich', 'c++': 'mpichcxx mpich', fortran: 'mpichfort mpich' },
};

/** Each of Open MPI's wrappers is a link to this program. */
export const OPEN_MPI_WRAPPER = 'opal_wrapper';

export const DEVICE_RUNTIME = 'cudadevrt';
export const DEVICE_RUNTIME_FILE = `lib${DEVICE_RUNTIME}.a`;

/** By the value of nvcc's `-cudart`. */
export const CUDART_LIBRARIES = new Map([
  ['static', ['cudart_static', 'rt', 'pthread', 'dl']],
  ['shared', ['cudart']],
]);
