// Whose a file or folder is. It decides what may be advised: nobody can rebuild cuBLAS, and a
// build tree is gone tomorrow.
import { basename, dirname } from 'node:path';
import { isNamed } from '../../analysis/objects.ts';
import type { Machine } from '../../machine/machine.ts';
import type { LoadedObject, Process } from '../../model/process.ts';

/** The parts of glibc. They call each other's private functions, so they come from one build. */
const GLIBC_PART =
  /^(ld(-linux[\w-]*|64|-2\.\d+)?|lib(c|m|mvec|dl|rt|pthread|util|resolv|anl|nsl|BrokenLocale)(-2\.\d+)?)\.so(\.\d+)?$/;
const GLIBC_SONAMES = ['libc.so.6', 'libm.so.6', 'libpthread.so.0', 'libdl.so.2', 'librt.so.1'];

const CLOSED_LIBRARY =
  /^lib(cuda|cudart|cublas\w*|cufft\w*|cusparse\w*|cusolver\w*|curand|cudnn\w*|cudss\w*|cutensor\w*|cufile\w*|cupti|npp\w+|nvrtc[\w-]*|nvJitLink|nvjpeg|nvidia-[\w-]+|nv(c|f|cpumath|omp|hpc\w*)|acc(host|device|devaux|cuda\w*)|cuda(device|for\w*)|mkl_\w+|imf|svml|intlc|irng|ifcore\w*|ifport|sci_\w+)(-[\da-f]{8})?\.so/;

/** Libraries that come with a compiler or an MPI, and that a link line gets by a flag or a wrapper. */
const TOOLCHAIN_LIBRARY =
  /^lib(gomp|omp|iomp5|gfortran|quadmath|stdc\+\+|c\+\+(abi)?|gcc_s|mpi(ch)?|mpi_\w+|mpi(ch)?(fort|cxx))[.-]/;

const BUILD_TREE_MARKS = [
  'CMakeCache.txt',
  'CMakeFiles',
  'build.ninja',
  'config.status',
  'meson-private',
];

export const isGlibcPart = (name: string) => GLIBC_PART.test(basename(name));

export const isInStubsFolder = (path: string) => basename(dirname(path)) === 'stubs';

/** Whether a file of glibc lies where this process's ld.so keeps its own. */
export function isLoadersOwn({ machine, objects, program }: Process, path: string): boolean {
  const folder = dirname(machine.locate(path).path);
  const own = [
    ...objects.filter(({ role }) => role === 'interpreter').map(({ path }) => dirname(path)),
    ...program.searchPath.filter(({ rule }) => rule === 'default').map((each) => each.directory),
  ];
  return own.some((each) => machine.locate(each).path === folder);
}

/** Whether a search of this folder would find a part of another glibc than the loader's. */
export function holdsOtherGlibc(process: Process, folder: string): boolean {
  return GLIBC_SONAMES.map((name) => `${folder}/${name}`).some(
    (path) => process.machine.locate(path).kind === 'file' && !isLoadersOwn(process, path),
  );
}

/** A vendor's library that comes without source, so that its user cannot build it again. */
export const isClosedLibrary = (file: LoadedObject | string) =>
  typeof file === 'string' ? CLOSED_LIBRARY.test(basename(file)) : isNamed(file, CLOSED_LIBRARY);

/** The libraries that come with the NVIDIA driver, and so are on GPU nodes only. */
export const isDriverLibrary = (name: string) => /^lib(cuda|nvidia-ml)\.so(\.|$)/.test(name);

/** Whether a library is there for what it does, and not as some toolchain's runtime. */
export function isUsersLibrary(object: LoadedObject): boolean {
  return (
    !isClosedLibrary(object) && !isGlibcPart(object.name) && !isNamed(object, TOOLCHAIN_LIBRARY)
  );
}

/** The top of the build tree that a folder lies in: by what build systems leave there, or its name. */
export function buildTreeOf(machine: Machine, folder: string): string | null {
  const isTop = (path: string) =>
    /^(_?build|cmake-build-\w+|\.libs|spack-build-\w+)$/.test(basename(path)) ||
    BUILD_TREE_MARKS.some((mark) =>
      ['file', 'directory'].includes(machine.locate(`${path}/${mark}`).kind),
    );
  let top: string | null = null;
  for (
    let at = machine.locate(folder).path;
    at.length > machine.root.length + 1;
    at = dirname(at)
  ) {
    if (isTop(at)) top = at;
  }
  return top;
}
