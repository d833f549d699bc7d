// Calls that a compiler writes into the code by itself. The library that answers them is added by
// a flag or by the right driver, so they go unresolved when the link is made without it.
import type { DriverFamily } from './compiler-drivers.ts';
import { DEVICE_REGISTRATION, LIBCUDA } from './cuda.ts';
import { INTEL_FORTRAN_CALL } from './fortran.ts';
import { ACC_CALL_PREFIX, FORTRAN_CALL_PREFIX } from './nvhpc.ts';
import { HIP_CALL } from './symbol-names.ts';

export interface CompilerRuntime {
  /** "GCC's OpenMP runtime" */
  name: string;
  /** Its names at run time, the likeliest first. None if only a compiler's flag can add it. */
  sonames: string[];
  /** What adds it to a link. */
  flag: string;
  /** Unless the flag is `-lNAME`: the families of drivers with which it adds a runtime that fits. */
  flagTakenBy?: DriverFamily[];
  /** The driver that adds it by itself, or that takes the flag. */
  driver?: string;
  /** CMake's imported target for it. */
  cmakeTarget?: string;
  /** Undefined names that identify this runtime. */
  sign: RegExp;
  /** Names that it defines too, as other runtimes do. */
  shared?: RegExp;
  /** Set where the sign is common to several, and the compiler of the caller decides. */
  compiler?: 'NVHPC' | 'Intel' | 'Clang';
}

const OPENMP_TARGET = 'OpenMP::OpenMP_<LANG>';
const OPENACC_TARGET = 'OpenACC::OpenACC_<LANG>';

const instrumentation = (name: string, flag: string, sign: RegExp): CompilerRuntime => ({
  name,
  sonames: [],
  flag,
  flagTakenBy: ['gcc', 'clang', 'mpi'],
  sign,
});

const OPENMP_API = /^omp_/;
const LLVM_OPENMP = /^(__kmpc_|kmp_|omp_)/;
const CXX_SUPPORT =
  /^(__cxa_(?!atexit|finalize|thread_atexit_impl)|__gxx_personality|__dynamic_cast$|_Z(n[wa]|d[la])|_ZT[VIS]N10__cxxabiv1|_ZN?K?St|_ZT[VIS](N?St|[a-z]$))/;

/** Where two match, the first wins. */
export const COMPILER_RUNTIMES: CompilerRuntime[] = [
  {
    name: "NVHPC's OpenMP runtime",
    sonames: ['libnvomp.so'],
    flag: '-mp',
    flagTakenBy: ['nvhpc'],
    cmakeTarget: OPENMP_TARGET,
    sign: LLVM_OPENMP,
    compiler: 'NVHPC',
  },
  {
    name: "Intel's OpenMP runtime",
    sonames: ['libiomp5.so'],
    flag: '-qopenmp',
    flagTakenBy: ['other'],
    cmakeTarget: OPENMP_TARGET,
    sign: LLVM_OPENMP,
    compiler: 'Intel',
  },
  {
    name: "LLVM's OpenMP runtime",
    sonames: ['libomp.so.5', 'libomp.so'],
    flag: '-fopenmp',
    flagTakenBy: ['clang'],
    cmakeTarget: OPENMP_TARGET,
    sign: LLVM_OPENMP,
    compiler: 'Clang',
    driver: 'clang',
  },
  {
    name: "LLVM's OpenMP runtime",
    sonames: ['libomp.so.5', 'libomp.so', 'libiomp5.so'],
    flag: '-fopenmp',
    flagTakenBy: ['clang'],
    cmakeTarget: OPENMP_TARGET,
    sign: /^(__kmpc_|kmp_)/,
    shared: OPENMP_API,
    driver: 'clang',
  },
  {
    name: "NVHPC's OpenACC runtime",
    sonames: ['libacchost.so'],
    flag: '-acc',
    flagTakenBy: ['nvhpc'],
    cmakeTarget: OPENACC_TARGET,
    sign: new RegExp(`^${ACC_CALL_PREFIX}`),
    shared: /^acc_/,
  },
  {
    name: "GCC's OpenACC runtime",
    sonames: ['libgomp.so.1'],
    flag: '-fopenacc',
    flagTakenBy: ['gcc', 'mpi'],
    cmakeTarget: OPENACC_TARGET,
    sign: /^GOACC_/,
    shared: /^(acc_|GOMP_)/,
  },
  {
    name: "GCC's OpenMP runtime",
    sonames: ['libgomp.so.1'],
    flag: '-fopenmp',
    flagTakenBy: ['gcc', 'clang', 'mpi'],
    cmakeTarget: OPENMP_TARGET,
    sign: /^(GOMP_|omp_)/,
  },
  {
    name: "gfortran's runtime",
    sonames: ['libgfortran.so.5'],
    flag: '-lgfortran',
    sign: /^_gfortran_(?!caf_)/,
    driver: 'gfortran',
  },
  {
    name: "nvfortran's runtime",
    sonames: ['libnvf.so'],
    flag: '-fortranlibs',
    flagTakenBy: ['nvhpc'],
    sign: new RegExp(`^${FORTRAN_CALL_PREFIX}`),
    driver: 'nvfortran',
  },
  {
    name: "Intel's Fortran runtime",
    sonames: ['libifcore.so.5'],
    flag: '-lifcore',
    sign: INTEL_FORTRAN_CALL,
    driver: 'ifx',
  },
  {
    name: "Intel's vector math library",
    sonames: ['libsvml.so'],
    flag: '-lsvml',
    sign: /^__svml_/,
  },
  {
    name: "Intel's support library",
    sonames: ['libintlc.so.5'],
    flag: '-lintlc',
    sign: /^(__intel_|_intel_fast_)/,
  },
  {
    name: "LLVM's C++ library",
    sonames: ['libc++.so.1'],
    flag: '-lc++',
    sign: /^_Z(T[VIS])?N?K?St3__1/,
    shared: CXX_SUPPORT,
    driver: 'clang++ -stdlib=libc++',
  },
  {
    name: "GCC's C++ library",
    sonames: ['libstdc++.so.6'],
    flag: '-lstdc++',
    sign: CXX_SUPPORT,
    shared: /^_Z(T[VIS])?N?K?(S[a-z]|9__gnu_cxx)/,
    driver: 'g++',
  },
  {
    name: "GCC's atomics library",
    sonames: ['libatomic.so.1'],
    flag: '-latomic',
    sign: /^__atomic_/,
  },
  {
    name: "GCC's quadruple-precision library",
    sonames: ['libquadmath.so.0'],
    flag: '-lquadmath',
    sign: /^(quadmath_|strtoflt128$|(a?sin|a?cos|a?tan|exp|log|pow|sqrt|fabs)q$)/,
  },
  {
    name: "glibc's vector math library",
    sonames: ['libmvec.so.1'],
    flag: '-lmvec',
    sign: /^_ZGV[b-ens][NM][\dx]/,
  },
  {
    name: 'the CUDA runtime',
    sonames: ['libcudart.so.13', 'libcudart.so.12', 'libcudart.so.11.0'],
    flag: '-lcudart',
    sign: new RegExp(`^(?!${DEVICE_REGISTRATION})(__)?cuda[A-Z]`),
    driver: 'nvcc',
  },
  {
    name: 'the CUDA driver',
    sonames: [LIBCUDA],
    flag: '-lcuda',
    sign: /^cu(Init|Ctx|Device|Driver|Mem|Module|Launch|Stream|Event|Func|Get|Tensor|Pointer|Occupancy|Link|Graph)[A-Z_a-z\d]*$/,
  },
  {
    name: 'the HIP runtime',
    sonames: ['libamdhip64.so.7', 'libamdhip64.so.6'],
    flag: '-lamdhip64',
    sign: HIP_CALL,
    driver: 'hipcc',
  },
  instrumentation('the coverage runtime', '--coverage', /^__gcov_/),
  instrumentation("AddressSanitizer's runtime", '-fsanitize=address', /^__asan_/),
  instrumentation("ThreadSanitizer's runtime", '-fsanitize=thread', /^__tsan_/),
  instrumentation("UndefinedBehaviorSanitizer's runtime", '-fsanitize=undefined', /^__ubsan_/),
];
