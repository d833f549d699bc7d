// The names that Fortran compilers write, and those of their runtimes.

export const FORTRAN_SOURCE = /\.(f\d*|for|ftn|fpp|cuf)$/i;

export const GFORTRAN_CALL = /^_gfortran_/;
/** `for_` alone is too common a prefix to show that a file was built by Intel Fortran. */
export const INTEL_FORTRAN_CALL =
  /^for_(write_|read_|open$|close$|alloc|dealloc|stop_|set_reentrancy|rtl_|check_mult|cpystr|concat)/;
/** NVHPC's, PGI's and Flang's. */
export const OTHER_FORTRAN_CALL = /^(pgf90|pghpf_|f90io_|_FortranA)/;

/** A call that reaches a Fortran runtime counts as using it if it is named so. */
export const FORTRAN_CALL = new RegExp(
  `${GFORTRAN_CALL.source}|^for_|${OTHER_FORTRAN_CALL.source}`,
);

export const GFORTRAN_IO_ENTRIES = ['_gfortran_st_write', '_gfortran_st_read', '_gfortran_st_open'];
export const GFORTRAN_IO_CALL = /^_gfortran_(st_|transfer_|flush_)/;

export const isBlankCommon = (name: string) => /^_+BLNK__$/.test(name);

/** gfortran calls variable `v` of module `m` `__m_MOD_v`. */
export const isInGfortranModule = (name: string) => name.includes('_MOD_');
