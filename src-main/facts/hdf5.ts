// Which headers each release of HDF5 accepts. The table is what H5check_version does in the builds
// that docs/validation.md lists.
import { compareVersions, numbersIn } from '../base/versions.ts';

/** HDF5's headers put a call of it, with their own version, into H5F_ACC_RDONLY and its like. */
export const HDF5_VERSION_CHECK = 'H5check_version';
/** The value of H5_lib_vers_info_g starts so. */
export const HDF5_VERSION_TEXT = 'HDF5 library version: ';
export const HDF5_MAJORS = [1, 2];

/** From the first to the last of these, a library accepts only its own headers. */
const STRICT: [first: string, last: string][] = [
  ['1.0.0', '1.10.6'],
  ['1.12.0', '1.12.1'],
  ['1.14.0', '1.14.0'],
];
const REFUSED_FROM_1_10_8 = ['1.10.0', '1.10.1', '1.10.2', '1.10.4'];

/** Its C++, Fortran and high-level libraries. They call the check only after their own caller has run. */
export const isPartOfHdf5 = (name: string) => name.startsWith('libhdf5');

/** Releases of one series are meant to be compatible: 1.14.x, and all of 2.x. */
export function isOfHdf5Series(headers: string, library: string): boolean {
  const [[major, minor], [ownMajor, ownMinor]] = [numbersIn(headers), numbersIn(library)];
  return major === ownMajor && (major !== 1 || minor === ownMinor);
}

/** Whether it refuses some other release of its own series, older ones too. */
export const isStrictHdf5 = (library: string) =>
  STRICT.some(
    ([first, last]) => compareVersions(first, library) <= 0 && compareVersions(library, last) <= 0,
  );

/** `isPatched`: a distribution has changed the build, and perhaps its check. */
export function hdf5Refuses(headers: string, library: string, isPatched: boolean): boolean {
  if (!isOfHdf5Series(headers, library)) return true;
  if (isStrictHdf5(library)) return headers !== library && !isPatched;
  const [[major, minor = 0], [, ownMinor = 0]] = [numbersIn(headers), numbersIn(library)];
  if (major !== 1) return minor > ownMinor;
  return compareVersions(library, '1.10.8') >= 0 && REFUSED_FROM_1_10_8.includes(headers);
}
