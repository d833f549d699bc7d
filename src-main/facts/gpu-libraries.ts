// The libraries without which a program cannot compute on a GPU. Programs open them with dlopen,
// and go on with the CPU if that fails.
import { baseName } from '../base/paths.ts';
import { libraryPattern, libraryStem } from './library-names.ts';

/** A regular expression for what stands between `lib` and `.so`, and the wheel of NVIDIA's that has it. */
const CUDA_LIBRARIES: [names: string, wheel: string][] = [
  ['cudart', 'nvidia-cuda-runtime'],
  ['cublas(Lt)?', 'nvidia-cublas'],
  ['cudnn\\w*', 'nvidia-cudnn'],
  ['cufft', 'nvidia-cufft'],
  ['curand', 'nvidia-curand'],
  ['cusolver', 'nvidia-cusolver'],
  ['cusparse', 'nvidia-cusparse'],
  ['nvrtc(-builtins)?', 'nvidia-cuda-nvrtc'],
  ['nvJitLink', 'nvidia-nvjitlink'],
];
const WHEELS = CUDA_LIBRARIES.map(([names, wheel]) => ({ pattern: libraryPattern(names), wheel }));

const AMD_LIBRARIES = libraryPattern(
  'amdhip64|hsa-runtime64|rocblas|hipblas|MIOpen|gomp-plugin-gcn',
);
const GCC_PLUGIN_FOR_NVIDIA = libraryPattern('gomp-plugin-nvptx');
/** The library through which each vendor's software reaches the GPU. */
export const GPU_DRIVERS = { NVIDIA: libraryPattern('cuda'), AMD: libraryPattern('hsa-runtime64') };

/** What an offloading runtime opens to reach a device. */
export const DRIVER_FILES = ['libcuda.so', 'libamdhip64.so', 'libhsa-runtime64.so', 'libOpenCL.so'];

export const isCudaDriver = (path: string) => libraryStem(path) === 'libcuda';

export const isNvidiaWheel = (name: string) => name.startsWith('nvidia-');

/** The end of a wheel's name that gives its major version of CUDA. */
export const CUDA_WHEEL_SUFFIX = /-cu(\d+)$/;

/** The name of the wheel, without the `-cu12` that some have. */
export const wheelWith = (path: string) =>
  WHEELS.find(({ pattern }) => pattern.test(baseName(path)))?.wheel;

export function gpuVendorOf(path: string): keyof typeof GPU_DRIVERS | null {
  const name = baseName(path);
  if (AMD_LIBRARIES.test(name)) return 'AMD';
  return isCudaDriver(path) || wheelWith(path) || GCC_PLUGIN_FOR_NVIDIA.test(name)
    ? 'NVIDIA'
    : null;
}

export const isGpuLibrary = (path: string) => gpuVendorOf(path) !== null;

/** The major version of CUDA, for the libraries whose own version is that. */
export const cudaMajorOf = (path: string) =>
  /^lib(?:cudart|cublas|cublasLt|nvrtc|nvJitLink)\.so\.(\d+)/.exec(baseName(path))?.[1];

/** CUDA's math libraries look for the driver as they are loaded, before anything asks for a GPU. */
export const triesDriverOnLoad = (name: string) =>
  libraryPattern(
    'cu(blas|fft|rand|solver|sparse|dnn|tensor|file|pti)\\w*',
    'nccl|nvshmem\\w*|npp\\w+',
  ).test(name);
