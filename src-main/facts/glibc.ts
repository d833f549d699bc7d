// glibc's files, and the releases that its version tags stand for.
import { baseName } from '../base/paths.ts';

const LOADER = /^ld(-linux.*|64|-[\d.]+)?\.so(\.\d+)?$/;
const LIBRARY = /^lib(c|m|mvec|dl|rt|pthread|util|resolv|anl|BrokenLocale)(-2\.\d+)?\.so(\.\d+)?$/;
/** Later versions of libnsl are a project of their own. */
const LIBNSL = /^libnsl(\.so\.1|-2\.\d+\.so)$/;

/** The kernel maps it into every process. It has no file. */
export const VDSO = /^linux-(vdso|gate)\d*\.so/;

export const LIBC = 'libc.so.6';
export const LIBM = 'libm.so.6';

/** Parts of glibc that a link must name. Their symbols have no common prefix. */
export const GLIBC_EXTRAS = [LIBM, 'libdl.so.2', 'libpthread.so.0', 'librt.so.1', 'libutil.so.1'];

/** The libraries of glibc that most programs load. */
export const GLIBC_SONAMES = [LIBC, ...GLIBC_EXTRAS];

export const isLoader = (path: string) => LOADER.test(baseName(path));

/** The parts of glibc call each other's private functions, so they must come from one build. */
export function isGlibcPart(path: string): boolean {
  const name = baseName(path);
  return LIBRARY.test(name) || LOADER.test(name) || LIBNSL.test(name);
}

/** As ld.so tests for a need on the C library. */
export const isLibcNeed = (name: string) => name.startsWith('libc.so.');

/** The tag of the functions that only glibc's own parts may call. */
export const GLIBC_PRIVATE_TAG = 'GLIBC_PRIVATE';

/** The tag that a file with packed relocations must need. */
export const PACKED_RELOCATIONS_TAG = 'GLIBC_ABI_DT_RELR';

/**
 * Tags that stand for a feature of ld.so, with the first release that had each. Distributions have
 * added some to older releases, so a libc that offers one need not be that new.
 */
const FEATURE_TAGS = new Map([
  [PACKED_RELOCATIONS_TAG, '2.36'],
  ['GLIBC_ABI_DT_X86_64_PLT', '2.43'],
  ['GLIBC_ABI_GNU2_TLS', '2.43'],
  ['GLIBC_ABI_GNU_TLS', '2.43'],
]);

/** "2.34" for GLIBC_2.34. */
export const glibcReleaseIn = (tag: string) => /^GLIBC_(\d[\d.]*)$/.exec(tag)?.[1];

/** The oldest release of glibc that is sure to satisfy a file that needs this tag. */
export const glibcReleaseFor = (tag: string) => FEATURE_TAGS.get(tag) ?? glibcReleaseIn(tag);
