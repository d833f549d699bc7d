// Which well-known library a function is of, by its name alone.

/** Libraries whose functions have a prefix, with the name for -l where that is not the prefix. */
const LIBRARY_PREFIXES: [prefix: RegExp, name?: string][] = [
  [/^(cublasLt|cublas|cufft|curand|cusparse|cusolver|cudnn|cutensor|nvrtc)(?=[A-Z])/],
  [/^(hip|roc)(blas|fft|rand|sparse|solver)(?=[A-Z_])/],
  [/^nvml[A-Z]/, 'nvidia-ml'],
  [/^cl[A-Z][a-z]+[A-Z]/, 'OpenCL'],
  [/^H5(LT|DS|TB|IM)/, 'hdf5_hl'],
  [/^H5/, 'hdf5'],
  [/^nc_/, 'netcdf'],
  [/^(nc|nf)mpi_/, 'pnetcdf'],
  [/^(Petsc|petsc)[A-Za-z]/, 'petsc'],
  [/^(blacs_|Cblacs_|p[sdcz](ge|sy|he|po)[a-z\d]+_$)/, 'scalapack'],
  [/^(inflate|deflate|gz(open|read|close)$|crc32$)/, 'z'],
  [/^(pow|sqrt|exp|log|log10|sin|cos|tan|floor|ceil)f?$/, 'm'],
  [/^(nf_|__netcdf_MOD_|netcdf_mp_)/, 'netcdff'],
  [/^fftwf_/, 'fftw3f'],
  [/^d?fftw_/, 'fftw3'],
  [/^gsl_/, 'gsl'],
  [/^METIS_/, 'metis'],
  [/^dl(open|sym|close|error|addr)$/, 'dl'],
  [/^pthread_/, 'pthread'],
  [/^(shm_open|shm_unlink|clock_gettime)$/, 'rt'],
];

/** The library's name as it follows `-l`. */
export function libraryWithPrefixOf(symbol: string): string | undefined {
  const [prefix, name] = LIBRARY_PREFIXES.find(([pattern]) => pattern.test(symbol)) ?? [];
  return name ?? prefix?.exec(symbol)?.[0];
}
