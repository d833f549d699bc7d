// How the files of shared libraries, and of Python and its extensions, are named.
import { baseName } from '../base/paths.ts';

/**
 * auditwheel copies each library that a wheel needs into the wheel, and adds a hash of its content
 * before the first dot: libgomp-a34b3233.so.1. A copy of such a copy has two hashes.
 */
export const WHEEL_HASH = String.raw`-[\da-f]{8}`;
const WHEEL_HASHES = new RegExp(String.raw`(?:${WHEEL_HASH})+(?=\.)`);

export const hasWheelHash = (name: string) => WHEEL_HASHES.test(name);
export const withoutWheelHash = (name: string) => name.replace(WHEEL_HASHES, '');

/** `libz.so` for libz.so.1.3. */
export const withoutSoVersion = (path: string) => path.replace(/(?<=\.so)\.\d[^/]*$/, '');

/** `libhdf5` for libhdf5.so.310 and for a wheel's libhdf5-1a2b3c4d.so.310. */
export const libraryStem = (path: string) =>
  withoutWheelHash(baseName(path)).replace(/\.so\b.*/, '');

/**
 * Matches the file names of some libraries, in any version and with or without a wheel's hash. Each
 * argument is a regular expression for what stands between `lib` and `.so`.
 */
export const libraryPattern = (...names: string[]) =>
  new RegExp(String.raw`^lib(?:${names.join('|')})(?:${WHEEL_HASH})*\.so(?:\.|$)`);

/** `z` for libz.so and libz.a, which `-lz` finds. Undefined for a name that no `-l` stands for. */
export const linkName = (path: string) => /^lib(.+)\.(so|a)$/.exec(baseName(path))?.[1];

/** The end of a Python extension's name, where that says which Pythons may import it. */
export const EXTENSION_SUFFIX = /\.((cpython-\d+[a-z]*|abi3t?)(-[\w-]+)?|pypy[\w-]+)\.so$/;

/** The file name of a Python interpreter. */
export const PYTHON = /^(python|pypy)[\d.]*t?$/;
