// Calls that a compiler writes into the code by itself. The library that answers them is added by
// a flag or by the right driver, so they go unresolved when the link is made without it.
import type { Compiler } from '../../model/toolchain.ts';

export interface Runtime {
  /** "GCC's OpenMP runtime" */
  name: string;
  /** The names that it goes by at run time, the likeliest first. */
  sonames: string[];
  /** What adds it to a link. */
  flag: string;
  /** A name that shows this runtime is meant. */
  sign: RegExp;
  /** Names that it defines too, as its rivals do. */
  shared?: RegExp;
  /** Set where the sign is common to several, and the compiler of the caller decides. */
  compilers?: Compiler[];
  /** The driver that adds it by itself. */
  driver?: string;
}

const OPENMP_API = /^omp_/;
const LLVM_OPENMP = /^(__kmpc_|kmp_|omp_)/;
const CXX_SUPPORT =
  /^(__cxa_(?!atexit|finalize|thread_atexit_impl)|__gxx_personality|__dynamic_cast$|_Z(n[wa]|d[la])|_ZT[VIS]N10__cxxabiv1|_ZN?K?St|_ZT[VIS](N?St|[a-z]$))/;

/** Where two fit, the first is meant. */
const RUNTIMES: Runtime[] = [
  {
    name: "NVHPC's OpenMP runtime",
    sonames: ['libnvomp.so'],
    flag: '-mp',
    sign: LLVM_OPENMP,
    compilers: ['NVHPC'],
  },
  {
    name: "Intel's OpenMP runtime",
    sonames: ['libiomp5.so'],
    flag: '-qopenmp',
    sign: LLVM_OPENMP,
    compilers: ['Intel'],
  },
  {
    name: "LLVM's OpenMP runtime",
    sonames: ['libomp.so.5', 'libomp.so'],
    flag: '-fopenmp',
    sign: LLVM_OPENMP,
    compilers: ['Clang'],
    driver: 'clang',
  },
  {
    name: "LLVM's OpenMP runtime",
    sonames: ['libomp.so.5', 'libomp.so', 'libiomp5.so'],
    flag: '-fopenmp',
    sign: /^(__kmpc_|kmp_)/,
    shared: OPENMP_API,
    driver: 'clang',
  },
  {
    name: "NVHPC's OpenACC runtime",
    sonames: ['libacchost.so'],
    flag: '-acc',
    sign: /^__pgi_uacc_/,
    shared: /^acc_/,
  },
  {
    name: "GCC's OpenACC runtime",
    sonames: ['libgomp.so.1'],
    flag: '-fopenacc',
    sign: /^GOACC_/,
    shared: /^(acc_|GOMP_)/,
  },
  {
    name: "GCC's OpenMP runtime",
    sonames: ['libgomp.so.1'],
    flag: '-fopenmp',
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
    sign: /^(pgf90(io)?|pghpf)_/,
    driver: 'nvfortran',
  },
  {
    name: "Intel's Fortran runtime",
    sonames: ['libifcore.so.5'],
    flag: '-lifcore',
    sign: /^for_(write_|read_|open$|close$|alloc|dealloc|stop_|set_reentrancy|rtl_|check_mult|cpystr|concat)/,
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
    sign: /^(cuda[A-Z]|__cuda(?!RegisterLinkedBinary)[A-Z])/,
    driver: 'nvcc',
  },
  {
    name: 'the CUDA driver',
    sonames: ['libcuda.so.1'],
    flag: '-lcuda',
    sign: /^cu(Init|Ctx|Device|Driver|Mem|Module|Launch|Stream|Event|Func|Get|Tensor|Pointer|Occupancy|Link|Graph)[A-Z_a-z\d]*$/,
  },
  {
    name: 'the HIP runtime',
    sonames: ['libamdhip64.so.7', 'libamdhip64.so.6'],
    flag: '-lamdhip64',
    sign: /^(__)?hip[A-Z]/,
    driver: 'hipcc',
  },
];

/** The runtime that a compiler means by a name. `compiler` is that of the caller, if known. */
export function runtimeOf(symbol: string, compiler: Compiler | null = null): Runtime | undefined {
  return runtimesFor([symbol], compiler).runtimes[0];
}

/** The runtimes that the unresolved names of one file call for, and the names that are left. */
export function runtimesFor(symbols: string[], compiler: Compiler | null) {
  const runtimes: Runtime[] = [];
  let rest = symbols;
  for (const runtime of RUNTIMES) {
    const { sign, shared, compilers } = runtime;
    if (compilers && !compilers.some((each) => each === compiler)) continue;
    if (!rest.some((name) => sign.test(name))) continue;
    runtimes.push(runtime);
    rest = rest.filter((name) => !sign.test(name) && !shared?.test(name));
  }
  return { runtimes, rest };
}
