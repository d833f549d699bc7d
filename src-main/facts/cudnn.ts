// How cuDNN is named, and which frameworks check its release.

export const cudnnSoname = (major: number) => `libcudnn.so.${major}`;

/** NaN for the soname of another library. */
export const cudnnMajorOf = (soname: string) => Number(/^libcudnn\.so\.(\d+)$/.exec(soname)?.[1]);

export const isCudnnPackage = (name: string) => name.includes('cudnn');

/** Whether a run path leads into NVIDIA's wheel of it. */
export const leadsToCudnnWheel = (runPath: string) => runPath.includes('/cudnn/');

/** The line of a wheel's METADATA that asks for it, with the oldest release that it allows. */
export const CUDNN_REQUIREMENT = /^Requires-Dist: *nvidia[-_]cudnn[^;\n]*?[=>~]= *(\d+\.\d+)/m;

/** PyTorch calls it to learn which release is loaded. */
export const CUDNN_VERSION_QUERY = 'cudnnGetProperty';
/** PyTorch's function that returns the release which it was compiled with. */
export const TORCH_COMPILE_VERSION = '_ZN12_GLOBAL__N_117getCompileVersionEv';

/**
 * The wheels that refuse a cuDNN of an older minor release than they were compiled with. Each asks
 * for that release in its metadata.
 */
export const CUDNN_CHECKERS = [
  { wheel: /^torch$/, name: 'PyTorch', message: 'cuDNN version incompatibility' },
  { wheel: /^jax-cuda\d+-plugin$/, name: 'JAX', message: 'Loaded runtime CuDNN library' },
  {
    wheel: /^(tensorflow|tf-nightly)$/,
    name: 'TensorFlow',
    message: 'Loaded runtime CuDNN library',
  },
] as const;
