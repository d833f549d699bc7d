// The names that nvcc writes into host code, and those of CUDA's runtime and driver.
import { libraryPattern, withoutWheelHash } from './library-names.ts';

/**
 * With `-rdc=true`, each object's constructor calls a function whose name is this prefix and the
 * object's module id. The device link defines those functions.
 */
export const DEVICE_REGISTRATION = '__cudaRegisterLinkedBinary';
/** Each such object defines a symbol with this prefix, to which the device link refers. */
export const FATBIN_WRAPPER = '__fatbinwrap';

export const isDeviceRegistration = (symbol: string) => symbol.startsWith(DEVICE_REGISTRATION);

/** Whether a symbol joins an object to its device link, in either direction. */
export const isDeviceLinkSymbol = (symbol: string) =>
  isDeviceRegistration(symbol) || symbol.startsWith(FATBIN_WRAPPER);

export const CUDA_SECTION = {
  /** Device code that is ready to load. */
  fatbin: '.nv_fatbin',
  /** Device code that still needs a device link. */
  relocatable: '__nv_relfatbin',
  moduleIds: '__nv_module_id',
  /** The records through which the runtime finds each fatbin. */
  wrappers: '.nvFatBinSegment',
} as const;

/** The libraries that come with the NVIDIA driver, and so are on GPU nodes only. */
export const DRIVER_LIBRARIES = ['cuda', 'nvidia-ml'];
const DRIVER_LIBRARY = libraryPattern(...DRIVER_LIBRARIES);

export const LIBCUDA = 'libcuda.so.1';
export const MANAGEMENT_LIBRARY = 'libnvidia-ml.so.1';
export const LIBCUDART = 'libcudart.so';

export const isDriverLibrary = (name: string) => DRIVER_LIBRARY.test(name);

/** "580.65.06" for libcuda.so.580.65.06, and for the driver's other libraries. */
export const driverVersionIn = (path: string) =>
  /\.so\.(\d{3,4}(?:\.\d+){1,2})$/.exec(path)?.[1] ?? null;

/** The names by which the toolkit's stubs of those libraries are linked and loaded. */
export const DRIVER_STUB_FILES = DRIVER_LIBRARIES.flatMap((name) => [
  `lib${name}.so`,
  `lib${name}.so.1`,
]);

/** The release that a soname of libcudart shows: "10.2", or "12", since from 11 on only the major. */
export function cudartRelease(soname: string): string | null {
  const [, major, minor = '0'] =
    /^libcudart\.so\.(\d{1,2})(?:\.(\d))?/.exec(withoutWheelHash(soname)) ?? [];
  if (!major) return null;
  return Number(major) < 11 ? `${major}.${minor}` : major;
}

/** Where the toolkit's installer puts its libraries by default. */
export const DEFAULT_CUDA_FOLDER = '/usr/local/cuda/lib64';

/** The toolkit keeps libraries that link, but do not run, in folders of this name. */
export const isStubsFolder = (folder: string) => /(^|\/)stubs\/*$/.test(folder);
export const isInStubsFolder = (path: string) => /(^|\/)stubs\/+[^/]+$/.test(path);

/** The driver gives device code these when it loads it, so nvlink lets them stay undefined. */
export const isDeviceBuiltIn = (symbol: string) =>
  /^(vf?printf|malloc|free|__assertfail|__profile|cnp[A-Z]\w+|cudaGraph(Launch|SetConditional|KernelNode\w+)|__cuda_syscall\w*|__U[DF]T\w*|\.nv\..*|__nv_reservedSMEM\w*)$/.test(
    symbol,
  );

/** What nvcc links for when no -arch is given, by the major release of its toolkit. */
export const DEFAULT_ARCHITECTURES = new Map([
  ['10', 'sm_30'],
  ['11', 'sm_52'],
  ['12', 'sm_52'],
  ['13', 'sm_75'],
]);

/** The major release of the toolkit whose library folder holds these names; empty if none tells. */
export const cudaMajorAmong = (names: string[]) =>
  names.flatMap((name) => cudartRelease(name)?.split('.') ?? [])[0] ?? '';

/** What a conda package for NVIDIA's GPUs depends on: cuda-version, cuda-cudart, cudatoolkit or __cuda. */
export const CUDA_DEPENDENCY = /cuda/;
