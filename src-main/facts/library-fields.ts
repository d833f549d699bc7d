// What some well-known libraries are for. It only chooses their colour on the map.
import { LANGUAGE_RUNTIME, MPI_LIBRARY, SANITIZER_LIBRARIES } from './vendor-libraries.ts';

export type Field = 'communication' | 'numerics' | 'python' | 'toolchain';

const startingWith = (...names: string[]) => new RegExp(`^lib(?:${names.join('|')})(?![a-z])`, 'i');

const FIELDS: [Field, RegExp][] = [
  ['communication', MPI_LIBRARY],
  ['communication', startingWith('uc[cmpst]|fabric|pmix|prrte|ibverbs|rdmacm|[nr]ccl|nvshmem')],
  ['numerics', startingWith('(scipy_)?openblasp?|(flexi|c)?blas|blis|(sca)?lapacke?|mkl|sci')],
  ['numerics', startingWith('fftw|gsl|petsc|slepc|hypre|[sdcz]mumps|superlu|p?arpack|elpa|magma')],
  [
    'numerics',
    startingWith('(cu|roc|hip)(blas(Lt)?|fftw?|sparse(Lt)?|solver(Mg)?|rand|dnn|tensor)'),
  ],
  ['python', /^(lib)?python\d/],
  ['toolchain', LANGUAGE_RUNTIME],
  [
    'toolchain',
    startingWith(SANITIZER_LIBRARIES, '[gi]?omp|ompd|archer|gcc|LLVM|clang|nvrtc|nvJitLink|nvvm'),
  ],
];

export function fieldOf(fileName: string): Field | undefined {
  return FIELDS.find(([, pattern]) => pattern.test(fileName))?.[0];
}
