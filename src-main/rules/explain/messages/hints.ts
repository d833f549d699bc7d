// What the name of a missing symbol or library tells, with no files at hand.
import { baseName } from '../../../base/paths.ts';
import { COMPILER_RUNTIMES } from '../../../facts/compiler-runtimes.ts';
import { isDriverLibrary } from '../../../facts/cuda.ts';
import { glibcReleaseFor, glibcReleaseIn } from '../../../facts/glibc.ts';
import { hasWheelHash } from '../../../facts/library-names.ts';
import { firstGccWith } from '../../../facts/libstdcxx.ts';
import { isSdkLibrary } from '../../../facts/nvhpc.ts';
import { PYTHON_API } from '../../../facts/symbol-names.ts';
import { releaseWithSoname } from '../../../facts/sonames.ts';
import { libraryWithPrefixOf } from '../../../facts/symbol-prefixes.ts';
import {
  GRAPHICS_LIBRARY,
  PYTHON_LIBRARY,
  PYTORCH_LIBRARY,
  productOf,
} from '../../../facts/vendor-libraries.ts';
import type { Mention } from './message.ts';

/** The first that fits counts. Each takes both the mangled and the readable spelling. */
const SYMBOL_HINTS: [RegExp, string][] = [
  [
    /^(_Z(T[VIS])?NK?(3c10|2at|5torch|6caffe2)|(c10|at|torch|caffe2)::)/,
    "It is of PyTorch's C++ interface, which changes with each release: the extension was built against another PyTorch, or with the other _GLIBCXX_USE_CXX11_ABI. Install the build for this PyTorch, or build it again with `pip install --no-build-isolation --no-cache-dir`.",
  ],
  [
    /^(_Z(T[VIS])?NK?(10tensorflow|3tsl)|(tensorflow|tsl)::)/,
    "It is of TensorFlow's C++ interface: the extension was built against another TensorFlow, or without the flags of tf.sysconfig. Install the release that goes with this TensorFlow, or build it again.",
  ],
  [
    /^__nvJitLink/,
    "Its name ends in the CUDA release that it needs: an older libnvJitLink is loaded, usually the system's through LD_LIBRARY_PATH. Take that folder off the path, or put the wheel's nvidia/nvjitlink/lib first.",
  ],
  [
    /^nccl[A-Z]/,
    "It is NCCL's: if NCCL is linked, the copy in use is older than the caller was built with. Two wheels (cu11 and cu12) or a module may supply one. Keep only the newer.",
  ],
  [
    /^iJIT_/,
    'MKL stopped exporting it in 2024.1, and older conda builds of PyTorch need it: install "mkl<2024.1", or a newer PyTorch.',
  ],
  [
    /^__cuda(Push|Pop)CallConfiguration$/,
    'nvcc writes this call from CUDA 9.2 on: libcudart is missing from the link, or is older than that nvcc. Link the runtime of the same toolkit.',
  ],
  [
    PYTHON_API,
    "It is Python's own: the extension was built for another version of Python, or is loaded by a program that does not export libpython. Build it for this Python; a host must open libpython with RTLD_GLOBAL.",
  ],
  [
    /^__\w+_finite$/,
    'glibc 2.31 stopped offering these for new links. The object was compiled with -ffast-math against older headers: compile it again here.',
  ],
  [
    /^(__isoc23_|__libc_single_threaded$|__libc_csu_|__f?xstat)/,
    "It is glibc's, and only in some releases: the code was compiled against another glibc than it is linked or run with. Use one compiler and sysroot for all of it.",
  ],
  [
    /^(_ZN3MPI|MPI::)/,
    "It is of MPI's C++ bindings, which are in a library of their own or gone: link with mpicxx, or compile with -DOMPI_SKIP_MPICXX -DMPICH_SKIP_MPICXX.",
  ],
  [
    /^p?mpi_\w+_$/,
    "It is of MPI's Fortran bindings, which are in a library of their own: link with mpifort.",
  ],
  [/^P?MPI_[A-Z]/, "It is MPI's: link with mpicc, and run with that same MPI."],
  [
    /^(cblas_|LAPACKE_)/,
    'It is of the C interface to BLAS or LAPACK, which some builds keep apart: add -lcblas or -llapacke, or use OpenBLAS or MKL.',
  ],
  [
    /^[sdcz](ge|sy|he|po|tr|or|un|la|gb)[a-z\d]{2,3}_(64_)?$/,
    'It is named like a routine of BLAS or LAPACK: link -llapack -lblas, or OpenBLAS or MKL, after the code that calls it. In an R package, add $(LAPACK_LIBS) $(BLAS_LIBS) $(FLIBS) to PKG_LIBS.',
  ],
  [
    /^__\w+_MOD_/,
    'gfortran names the procedures of a module so. If its library is linked, that was built by another Fortran compiler, which names them otherwise: use the build that gfortran made.',
  ],
  [
    /^[a-z]\w*_mp_\w+_$/,
    "Intel Fortran names the procedures of a module so. If its library is linked, the copy in use was built by another compiler, as conda's and the system's are by gfortran: use the build that Intel's made.",
  ],
  [
    /^(EVP_KDF_ctrl|EVP_md2|EVP_idea_cbc)$/,
    "Only some builds of OpenSSL have it. A program or library of the system has got another libcrypto, usually conda's: take that folder out of LD_LIBRARY_PATH.",
  ],
  [
    /^ffi_/,
    "It is libffi's. A library of the system has got conda's copy, which has no symbol versions: take conda's folder out of LD_LIBRARY_PATH, or preload the system's libffi.",
  ],
  [
    /^(main|MAIN__)$/,
    'No input has the main program. If it is in Fortran, link with the Fortran compiler; if it is in C, tell that compiler so (-nofor-main, -Mnomain). A library needs -shared.',
  ],
  [
    /^(_ZNK?St10filesystem|std::filesystem::)/,
    'Before GCC 9, std::filesystem is in a library of its own: add -lstdc++fs. If it fails at run time, the libstdc++ in use is older than the compiler.',
  ],
  [
    /^mkl_/,
    "It is between MKL's layers: link one interface layer, one threading layer and the core, all of one release, with --no-as-needed; or only -lmkl_rt.",
  ],
  [
    /^H5P(set|get)_(fapl|dxpl)_mpio$/,
    'Only a parallel HDF5 has it, and a serial one is in use. Load the HDF5 that was built with MPI.',
  ],
  [
    /^(_ZT[VI](?!N10__cxxabiv1|N?St)|vtable for (?!__cxxabiv1|std::)|typeinfo for (?!std::))/,
    'It is emitted with the first virtual function of the class that is not inline: that source is not linked, or was compiled with -fno-rtti.',
  ],
  [
    /^(?!_ZN?K?St|std::).*(cxx11)/,
    "Its name has libstdc++'s C++11 ABI in it. If the library is there, check that both sides have the same _GLIBCXX_USE_CXX11_ABI.",
  ],
];

export function symbolHint({ symbol }: Mention): string | undefined {
  if (!symbol) return undefined;
  const library = libraryWithPrefixOf(symbol);
  const known = SYMBOL_HINTS.find(([pattern]) => pattern.test(symbol))?.[1];
  if (known) return known;
  if (library) {
    return `It is named like a function of the library that -l${library} links. If that is linked already, the copy in use is too old, or was built without this part.`;
  }
  // The linkers print readable names.
  const name = /^(std::|operator (new|delete))/.test(symbol) ? '_ZSt' : symbol;
  const runtime = COMPILER_RUNTIMES.find(({ sign, compiler }) => !compiler && sign.test(name));
  if (!runtime) return undefined;
  const driver = runtime.driver ? `, or with ${runtime.driver}` : '';
  return `It belongs to ${runtime.name}: link with ${runtime.flag}${driver}. If that is linked already, the copy in use is of another release than the compiler.`;
}

export function libraryHint({ library = '' }: Mention): string | undefined {
  const name = baseName(library);
  if (isDriverLibrary(name)) {
    return `${name} comes with the NVIDIA driver, and not with the toolkit: run on a GPU node, and give a container --nv or --gpus.`;
  }
  if (hasWheelHash(name)) return `${name} is a wheel's private copy: install that wheel again.`;
  if (PYTHON_LIBRARY.test(name)) {
    return `${name} is in the lib folder of that Python: load its module, or build against this Python.`;
  }
  if (PYTORCH_LIBRARY.test(name)) {
    return `${name} is PyTorch's: import torch before the extension. If that is done, the extension was built for another release or CUDA variant of PyTorch.`;
  }
  if (GRAPHICS_LIBRARY.test(name)) {
    return `${name} is of the system's graphics stack, which servers and images often lack. Install that package, or a headless build such as opencv-python-headless.`;
  }
  const builtWith = releaseWithSoname(name);
  if (builtWith) {
    return `${name} comes with ${builtWith}. Load or install that, or get a build for the release that is here; a symlink to another number is no cure.`;
  }
  const product = isSdkLibrary(name) ? "the NVIDIA HPC SDK's runtime" : productOf(name);
  if (!product) return undefined;
  const release = /\.so\.\d/.test(name) ? '; a release with another number does not do' : '';
  return `${name} is part of ${product}${release}.`;
}

export function versionHint({ version = '' }: Mention): string | undefined {
  // NVIDIA's libraries have one version for a whole major release, which is their soname.
  const product = /^lib.*\.so\./.test(version) && productOf(version);
  if (product) {
    return `The ${version} in use is of an older minor release of ${product} than its user, or than its sister libraries. Usually LD_LIBRARY_PATH puts a module's or the system's copy before those of the wheels or of conda: unset it, or bring all to one release.`;
  }
  const gcc = firstGccWith(version);
  if (gcc) {
    return `${version} takes the libstdc++ of GCC ${gcc} or newer: load that compiler's module, or in conda update libstdcxx-ng.`;
  }
  const glibc = glibcReleaseFor(version);
  if (!glibc) return undefined;
  const patched = glibcReleaseIn(version)
    ? ''
    : ', or an older one that is patched to offer this tag';
  return `${version} means that it was built on a system with glibc ${glibc} or newer${patched}. No library path cures that: build it on this system, or run it in a container.`;
}
