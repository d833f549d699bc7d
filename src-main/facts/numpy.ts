// The strings that NumPy's headers compile into an extension.

/** The headers' code calls this to fetch NumPy's table of functions. */
export const NUMPY_FETCH_CALL = 'PyImport_ImportModule';
export const NUMPY_FETCH_ERROR = 'module compiled against ABI version';

/** The module that holds the table, by NumPy's major release. */
export const NUMPY_TABLE_MODULES = {
  1: 'numpy.core._multiarray_umath',
  2: 'numpy._core._multiarray_umath',
};
