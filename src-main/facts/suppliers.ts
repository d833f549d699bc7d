// Which pip or conda package brings a library, where the package's name does not say.
import { DRIVER_LIBRARIES } from './cuda.ts';
import { GLIBC_EXTRAS } from './glibc.ts';
import { CUDA_WHEEL_SUFFIX, cudaMajorOf, isNvidiaWheel } from './gpu-libraries.ts';
import { libraryPattern } from './library-names.ts';
import { CUDA_TOOLKIT_LIBRARIES, MPI_LIBRARIES, NVIDIA_DRIVER_PARTS } from './vendor-libraries.ts';

const CUDA = `${CUDA_TOOLKIT_LIBRARIES}|nvvm`;
const BLAS = 'c?blas|lapacke?|openblas\\w*';
export const VERSIONED_BLAS = new RegExp(`^lib(${BLAS})\\.so\\.\\d+$`);

/** Regular expressions: for a package's normalised name, and for what stands between `lib` and `.so`. */
const SUPPLIERS: [packages: string, libraries: string][] = [
  ['(py|lib)?torch(-\\w+)?', `c10\\w*|torch\\w*|caffe2\\w*|shm|gomp|cudnn\\w*|nccl|${CUDA}`],
  ['(lib)?tensorflow(-\\w+)?|tf-nightly', 'tensorflow\\w*'],
  ['cuda-?toolkit|cuda(-libraries|-runtime)?', CUDA],
  ['nvidia-cuda-runtime(-cu\\d+)?', 'cudart'],
  ['(nvidia-|lib)npp(-cu\\d+)?', 'npp\\w+'],
  ['(nvidia|cuda)-nvtx(-cu\\d+)?', 'nvToolsExt'],
  ['(nvidia-cuda|cuda)-nvcc(-\\w+)?', 'nvvm'],
  ['tensorrt.*', 'nv(infer|onnxparser)\\w*'],
  ['rocm.*|hip-runtime-amd', 'amd\\w+|hsa-runtime64|(roc|hip)\\w+|rccl|MIOpen'],
  ['mpich|openmpi|mvapich2?|impi-rt|mpi', MPI_LIBRARIES],
  ['(py)?qt\\d?(-\\w+)?|pyside\\d(-\\w+)?', 'Qt\\w+|icu\\w+'],
  ['pyarrow(-core)?', 'arrow\\w*|parquet'],
  [
    'intel-(openmp|cmplr-lib-rt|fortran-rt)|mkl',
    'iomp5|imf|svml|intlc|irng|ifcore\\w*|ifport|mkl\\w*',
  ],
  ['libgcc(-ng)?', 'gcc_s|gomp|atomic|quadmath|itm'],
  ['libstdcxx(-ng)?', 'stdc\\+\\+'],
  ['libgfortran(5|-ng)?', 'gfortran|quadmath'],
  ['-openmp-mutex|_openmp-mutex|llvm-openmp', 'g?omp|iomp5'],
  ['(lib)?zlib', 'z'],
  ['bzip2', 'bz2'],
  ['libaec', 'aec|sz'],
  ['krb5', 'gssapi_krb5|krb5\\w*|k5crypto|com_err'],
  ['ucx', 'uc[mpst]\\w*'],
  ['rdma-core', 'ib\\w+|rdmacm|mlx[45]|efa'],
  ['xz', 'lzma'],
  ['openssl', 'ssl|crypto'],
  ['ncurses', '(n?curses|tinfo|panel|menu|form)w?'],
  ['(lib)?glib', 'g(lib|io|object|module|thread)-2\\.0'],
  ['ffmpeg', '(av|sw)\\w+|postproc'],
  ['libc?blas|liblapacke?|(lib)?openblas', BLAS],
  ['python', 'python[\\d.]+\\w*'],
];
const TABLE = SUPPLIERS.map(([packages, libraries]) => ({
  packages: new RegExp(`^(?:${packages})$`),
  libraries: libraryPattern(libraries),
}));

/** Packages that hold no shared library for others to link against. */
const WITHOUT_LIBRARIES =
  /^(__.*|python-abi|_python-abi3-support|cpython|python-gil|cuda-version|numpy|scipy|pandas|packaging|setuptools|pip|six|typing-extensions|cffi)$/;

const SHORTEST_WORD = 3;
const lettersOf = (name: string) =>
  name
    .toLowerCase()
    .replace(/^lib/, '')
    .replace(/[^a-z\d]/g, '');

/** `nvidia-cublas-cu12` is named for libcublasLt.so.12, and `xorg-libx11` for libX11.so.6. */
function isNamedFor(packageName: string, library: string): boolean {
  const stem = lettersOf(library.replace(/\.so\b.*/, ''));
  const words = [packageName, ...packageName.split('-')].map(lettersOf);
  return words.some(
    (word) =>
      word === stem || (word.length >= SHORTEST_WORD && word !== 'nvidia' && stem.startsWith(word)),
  );
}

/** The first number in the sonames of these libraries is that of their CUDA release. */
function isOfOtherCuda(packageName: string, library: string): boolean {
  const declared = isNvidiaWheel(packageName)
    ? CUDA_WHEEL_SUFFIX.exec(packageName)?.[1]
    : undefined;
  const needed = cudaMajorOf(library);
  return declared !== undefined && needed !== undefined && declared !== needed;
}

/** `packageName` is normalised. */
export const holdsNoLibrary = (packageName: string) => WITHOUT_LIBRARIES.test(packageName);

/** `packageName` is normalised. */
export function maySupply(packageName: string, library: string): boolean {
  if (holdsNoLibrary(packageName) || isOfOtherCuda(packageName, library)) return false;
  const isListed = TABLE.some(
    ({ packages, libraries }) => packages.test(packageName) && libraries.test(library),
  );
  return isListed || (packageName !== 'python' && isNamedFor(packageName, library));
}

/** Whether `maySupply` knows all the libraries of a package. */
export function areLibrariesKnown(packageName: string): boolean {
  return (
    WITHOUT_LIBRARIES.test(packageName) || TABLE.some(({ packages }) => packages.test(packageName))
  );
}

/** A package leaves these to the machine on purpose, since they must fit its hardware. */
export const SITE_LIBRARY = libraryPattern(
  MPI_LIBRARIES,
  'ibverbs|rdmacm|mlx5|efa|fabric|uc[pmst]|pmix?2?|gdrapi|OpenCL|ze_loader',
);

/** Packages have a back end for each of these, and work without it. */
export const BACK_END_LIBRARY = libraryPattern(
  'tbb\\w*|gomp|iomp5|omp|nccl|cutensor\\w*|cudss\\w*|nvshmem\\w*',
  '(av|sw)(codec|device|filter|format|util|resample|scale)|sox|nv(infer|onnxparser)\\w*',
);

/** What any file may have been meant to link. They are read for a symbol whatever its name. */
export const COMMON_SONAMES = [...GLIBC_EXTRAS, 'libz.so.1'];

/** The libraries that come with NVIDIA's driver. */
export const NVIDIA_DRIVER_PART = libraryPattern(...DRIVER_LIBRARIES, NVIDIA_DRIVER_PARTS);
