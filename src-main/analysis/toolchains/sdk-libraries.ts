// The libraries that NVHPC and PGI link into every program, by name. A name is all there is to go
// by when the SDK is absent. A wheel's copy has a hash in its name: libnvc-ca879ffd.so.
const named = (stems: string) => new RegExp(`^lib(${stems})(-[\\da-f]{8})?\\.so`);

/** The C support library. It also has stubs for OpenACC and OpenMP, so it must load after both. */
export const SUPPORT_LIBRARY = named('nvc|pgc');
/** The half of the OpenACC runtime that programs call. */
export const ACC_HOST_LIBRARY = named('acc(host|api|apimp|devaux\\d*)');
/** The half that drives the GPU. It is libacccuda under -cuda, and libaccn for PGI. */
export const ACC_DEVICE_LIBRARY = named('acc(device|cuda\\d*|g2?|gmp|n|nc|nmp)');
export const OPENMP_LIBRARY = named('nvomp');

export const NVHPC_LIBRARY = named(
  'nvc|nvf|nvomp|nvcpumath[\\w-]*|nvhpc\\w+|nsnvc|acc(host|device|devaux\\d*)|cudanvhpc',
);
export const PGI_LIBRARY = named('pg(c|f90\\w*|ftnrtl|atm|kompi?|math|mp)|acc(api|apimp|g2?|gmp)');
const OTHER_LIBRARY = named('cudadevice|cudafor\\w*|cudapgi');

/** Whether a library belongs to the compilers' own runtime, and not to CUDA, MPI or the user. */
export function isSdkLibrary(name: string): boolean {
  const kinds = [NVHPC_LIBRARY, PGI_LIBRARY, ACC_DEVICE_LIBRARY, OTHER_LIBRARY];
  return kinds.some((pattern) => pattern.test(name));
}
