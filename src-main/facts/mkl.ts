// Intel's MKL is linked as layers, each of which comes in variants that export the same names. From
// the oneMKL Developer Guide, "Layered Model Concept".
import { libraryStem } from './library-names.ts';

export type MklLayer = { name: string } & (
  | { role: 'interface'; variant: 'gf' | 'intel'; integerSize: number }
  /** It loads the layers that MKL_INTERFACE_LAYER names, and by default Intel Fortran's. */
  | { role: 'dispatcher' }
  | { role: 'threading'; variant: 'gnu' | 'intel' | 'pgi' }
  | { role: 'blacs' | 'scalapack'; integerSize: number }
);

const integerSizeOf = (name: string) => (name.endsWith('_ilp64') ? 8 : 4);

/** By the soname of a library, or the name of an archive. `name` is as it follows `-l`. */
export function mklLayerOf(file: string): MklLayer | null {
  if (!file.includes('libmkl_')) return null;
  const name = libraryStem(file).replace(/^lib|\.a$/g, '');
  if (name === 'mkl_rt') return { name, role: 'dispatcher' };
  const [, variant, rest = ''] = /^mkl_([a-z]+)_(\w+)$/.exec(name) ?? [];
  if (rest === 'thread' && (variant === 'gnu' || variant === 'intel' || variant === 'pgi')) {
    return { name, role: 'threading', variant };
  }
  if (!rest.endsWith('lp64')) return null;
  const integerSize = integerSizeOf(name);
  if (variant === 'gf' || variant === 'intel')
    return { name, role: 'interface', variant, integerSize };
  return variant === 'blacs' || variant === 'scalapack'
    ? { name, role: variant, integerSize }
    : null;
}

/** The file names of the layers that fit only some programs. */
export const MKL_FILES = {
  narrow: /^libmkl_\w+_lp64/,
  wide: /^libmkl_\w+_ilp64/,
  forGfortran: /^libmkl_gf_/,
  blacsForMpich: /^libmkl_blacs_intelmpi/,
  blacsForOpenMpi: /^libmkl_blacs_openmpi/,
};

export const withIntegerSize = (layer: string, size: number) =>
  layer.replace(/_i?lp64$/, size === 8 ? '_ilp64' : '_lp64');

export const INTERFACE_VARIANTS = { gfortran: 'gf', 'Intel Fortran': 'intel' } as const;

/**
 * The BLACS layer that fits an MPI. The one for Intel MPI serves every MPI that derives from MPICH.
 */
export const blacsFor = (layer: string, isOpenMpi: boolean) =>
  layer.replace(/(?<=blacs_)[a-z]+(?=_)/, isOpenMpi ? 'openmpi' : 'intelmpi');

/** gfortran expects their result in registers, and Intel Fortran through a hidden first argument. */
export const RETURNS_COMPLEX = /^[cz](dot[cu]i?|ladiv)_$/;

export const COMPLEX_DOT_PRODUCT = /^[cz]dot[cu]_$/;

/** The interface layer passes each BLAS call on to a function with this prefix. */
export const MKL_KERNEL_PREFIX = 'mkl_blas_';

/** The threading layer that fits an OpenMP runtime, by the runtime's ABI. */
export const THREADING_VARIANTS: Record<string, string> = { gomp: 'gnu', kmp: 'intel' };
