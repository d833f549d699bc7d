// Well-known libraries: what each comes with, and whether its user could rebuild it.
import { DRIVER_LIBRARIES } from './cuda.ts';
import { hasWheelHash, libraryPattern } from './library-names.ts';
import { SDK_LIBRARIES } from './nvhpc.ts';

interface VendorLibrary {
  /** A regular expression for what stands between `lib` and `.so`. */
  names: string;
  /** What to install or load to get it, as it is called in a sentence. */
  product?: string;
  /** It comes without source. */
  isClosed?: true;
  /** The NVIDIA HPC SDK ships a copy. */
  isInHpcSdk?: true;
  /** A link gets it through a compiler's flag or an MPI wrapper, without the user naming it. */
  isToolchain?: true;
}

export const CUDA_TOOLKIT_LIBRARIES =
  'cu(dart|blas|fft|sparse|solver|rand|pti|file)\\w*|npp\\w+|nvrtc[\\w-]*|nvJitLink|nvjpeg|nvToolsExt';
export const NVIDIA_DRIVER_PARTS = 'nvidia-[\\w-]+';
export const SANITIZER_LIBRARIES = '([almt]|hwa|ub)san';

const CUDA = { product: 'the CUDA toolkit', isClosed: true, isInHpcSdk: true } as const;
const MPI = { product: 'an MPI', isInHpcSdk: true } as const;
const INTEL = { product: "Intel's compiler" };

const LIBRARIES: VendorLibrary[] = [
  { names: DRIVER_LIBRARIES.join('|'), isClosed: true },
  { names: SDK_LIBRARIES.join('|'), isClosed: true },
  { names: NVIDIA_DRIVER_PARTS, isClosed: true },
  { names: CUDA_TOOLKIT_LIBRARIES, ...CUDA },
  { names: 'cudnn\\w*', product: 'cuDNN', isClosed: true },
  { names: 'cudss\\w*', isClosed: true },
  { names: 'cutensor\\w*', isClosed: true, isInHpcSdk: true },
  { names: 'nccl|nvshmem\\w*', isInHpcSdk: true },
  { names: 'amdhip64|hsa-runtime64|rccl', product: 'ROCm' },
  { names: '(roc|hip)(blas|fft|rand|solver|sparse|rtc)\\w*', product: 'ROCm' },
  { names: 'mkl_\\w+', product: "Intel's MKL", isClosed: true },
  { names: 'imf|svml|intlc|irng|irc|ifcore\\w*|ifport', ...INTEL, isClosed: true },
  { names: 'iomp5', ...INTEL, isToolchain: true },
  { names: 'sci_\\w+', isClosed: true },
  { names: 'mpi(ch)?(_[\\w-]+|fort|cxx)?', ...MPI, isToolchain: true },
  { names: 'open-(pal|rte)|oshmem', ...MPI },
  { names: 'gfortran|quadmath', product: "gfortran's runtime", isToolchain: true },
  { names: 'gomp(-plugin-\\w+)?|gcc_s|stdc\\+\\+|c\\+\\+(abi)?', isToolchain: true },
  { names: 'omp(-\\d+)?', isToolchain: true, isInHpcSdk: true },
];

const patternFor = (fits: (library: VendorLibrary) => unknown) =>
  libraryPattern(...LIBRARIES.filter(fits).map(({ names }) => names));

const IN_HPC_SDK = patternFor(({ isInHpcSdk }) => isInHpcSdk);
/** The SDK's builds of these are the only ones whose version is 0. */
const HPC_SDK_BLAS = /^lib(blas|lapack|scalapack)(_i?lp64)?\.so\.0/;
const PRODUCTS = LIBRARIES.flatMap(({ names, product }) =>
  product ? { product, pattern: libraryPattern(names) } : [],
);

export const MPI_LIBRARIES = LIBRARIES.filter(({ product }) => product === MPI.product)
  .map(({ names }) => names)
  .join('|');
export const MPI_LIBRARY = libraryPattern(MPI_LIBRARIES);
export const CLOSED_LIBRARY = patternFor(({ isClosed }) => isClosed);
export const TOOLCHAIN_LIBRARY = patternFor(({ isToolchain }) => isToolchain);

const GNU_AND_LLVM_RUNTIMES = 'gcc_s|stdc\\+\\+|c\\+\\+(abi)?|gfortran|quadmath|atomic';

/** The support libraries of C, C++ and Fortran compilers, which nearly every file binds to. */
export const LANGUAGE_RUNTIME = libraryPattern(
  GNU_AND_LLVM_RUNTIMES,
  'imf|svml|intlc|irng|ifcore\\w*|ifport',
);

/** Whether the NVIDIA HPC SDK ships this library beside its own runtime. */
export const isShippedWithHpcSdk = (name: string) =>
  IN_HPC_SDK.test(name) || HPC_SDK_BLAS.test(name);

/** What supplies a library of this name. Only its wheel supplies a copy with a hash in its name. */
export function productOf(name: string): string | null {
  if (hasWheelHash(name)) return null;
  return PRODUCTS.find(({ pattern }) => pattern.test(name))?.product ?? null;
}

/** False for a wheel's private copy, which no launcher of the site belongs to. */
export const isSitesMpi = (name: string) => productOf(name) === MPI.product;

/** Common libraries whose symbols do not start with the library's name: `dgemm_`, `H5Fopen`. */
export const UNPREFIXED_LIBRARY = libraryPattern('blas|lapack|hdf5(_serial)?|netcdf|ssl|crypto');

export const PYTHON_LIBRARY = /^libpython\d/;
export const PYTORCH_LIBRARY = libraryPattern('(c10|torch)\\w*');
export const GRAPHICS_LIBRARY = libraryPattern('GL|EGL|GLU|OpenGL');

/** Runtimes that the compiler links by itself, and libraries that work just by being loaded. */
export const NEEDS_NO_CALL = new RegExp(
  String.raw`^lib(${GNU_AND_LLVM_RUNTIMES}|${SANITIZER_LIBRARIES}|\w*malloc\w*|profiler)[.-]`,
);

/** libstdc++, and the libgcc_s that it needs. */
export const isGccCxxRuntime = (name: string) => /^lib(stdc\+\+\.so|gcc_s[.-])/.test(name);
