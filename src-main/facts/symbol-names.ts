// Symbols whose names a compiler or an interpreter gives a meaning.

/** The function that runs a source file's static constructors: NVHPC's name, and GCC's and Clang's. */
export const INITIALIZER = /^(__sti__|_GLOBAL__sub_I_)/;

/** The names that a Python interpreter gives its extensions. */
export const PYTHON_API = /^_?Py[A-Z_]/;

/** An interpreter or its libpython exports it. */
export const PYTHON_MARK = 'Py_Initialize';

export const HIP_CALL = /^(__)?hip[A-Z]/;

/** Interpreters export these to their modules, and are often installed apart from them. */
export const OTHER_INTERPRETERS =
  /^(Perl_|PL_|lua[L_]|rb_|Rf_|R_|Tcl_|napi_|uv_|jl_|mex[A-Z]|mx[A-Z])/;

/** What start-up files, headers and code generators put in every file. `__m_MOD_v` is a Fortran module's. */
export const BOILERPLATE = /^((?!__\w+?_MOD_[a-z])_[^Z]|_ZGV|_ZN?St|completed\.|dtor_idx|object\.)/;

/** `__sti___9_nbody_cpp_bc1207be` gives the length of the file's name, then the name without dots. */
export function sourceOfInitializer(symbol: string): string | null {
  const [, length, rest] = /^__sti___(\d+)_(\w+)$/.exec(symbol) ?? [];
  if (rest) return rest.slice(0, Number(length)).replace(/_([^_]+)$/, '.$1');
  return /^_GLOBAL__sub_I_(.+\.\w+)$/.exec(symbol)?.[1] ?? null;
}

/** A call into CUDA, HIP, HSA or OpenCL. */
export const GPU_DRIVER_CALL = /^(cu(da)?[A-Z]|hip[A-Z]|hsa_|cl[A-Z])/;
/** What nvcc and hipcc write into host code. */
export const GPU_RUNTIME_INTERNAL = /^__(cuda|hip|fatbin)/;
export const registersCudaCode = (name: string) => name.startsWith('__cudaReg');
