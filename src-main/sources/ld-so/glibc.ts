import * as v from 'valibot';
import { baseName } from '../../base/paths.ts';
import { GLIBC_PRIVATE_TAG, PACKED_RELOCATIONS_TAG, glibcReleaseIn } from '../../facts/glibc.ts';
import type { Probe } from '../../formats/binary.ts';
import { readBytes } from '../../formats/source.ts';
import type { Cpu } from '../../machine/cpu.ts';

// Distributions build ld.so with different default folders, and backport features to old versions,
// so these are read from the loader in hand: from its strings, since it is never run.

const LARGEST_LOADER = 8 << 20;
const USUAL_CACHE_FILE = '/etc/ld.so.cache';
const USUAL_PRELOAD_FILE = '/etc/ld.so.preload';

const LoaderTraitsSchema = v.object({
  cacheFile: v.string(),
  preloadFile: v.string(),
  /** It refuses a position-independent program that is needed as a library. */
  refusesPrograms: v.boolean(),
  /** It aborts when a versioned reference binds to a library with no version table. */
  assertsVersionTable: v.boolean(),
  /** It looks for a versioned symbol no further than the library that had it at link time. */
  stopsAtNamedLibrary: v.boolean(),
  /** It passes over a library whose ABI tag names a newer kernel than the running one. */
  checksKernel: v.boolean(),
  checksCpuLevel: v.boolean(),
  readsPackedRelocations: v.boolean(),
  /** It keeps most of the spare static TLS for the libraries that cannot do without. */
  rationsStaticTls: v.boolean(),
});
export type LoaderTraits = v.InferOutput<typeof LoaderTraitsSchema>;

const GlibcBuildSchema = v.object({
  /** 36 for glibc 2.36. */
  minor: v.number(),
  defaultDirectories: v.array(v.string()),
  /** The value of `$LIB`. */
  lib: v.string(),
  hasHwcapsLevels: v.boolean(),
  /** From 2.35, and in RHEL 8's 2.28. */
  sortsDepthFirst: v.boolean(),
  traits: LoaderTraitsSchema,
});
export type GlibcBuild = v.InferOutput<typeof GlibcBuildSchema>;

/** The list is one run of `/dir/` strings. Padding after it, or text before it, ends the run. */
function defaultDirectoriesIn(text: string): string[] {
  const runs = text.match(/(?:\/[\w.+/-]{1,255}\/\0)+/g) ?? [];
  const lists = runs.map((run) => run.split('/\0').slice(0, -1));
  const plausible = lists.filter((list) => /\/lib[^/]*(\/|$)/.test(list[0] ?? ''));
  return plausible.reduce((best, list) => (list.length > best.length ? list : best), []);
}

/** `$LIB` is the tail of the first default folder, and stands in the file as a string of its own. */
function libTokenIn(text: string, firstDirectory: string): string {
  const tail = /lib[^/]*(?:\/[^/]+-linux-[^/]+)?$/.exec(firstDirectory)?.[0] ?? 'lib';
  const last = baseName(tail);
  return text.includes(`${tail}\0`) ? tail : last;
}

/** Each check that a loader makes shows in the message that it has for it. */
function traitsIn(text: string): LoaderTraits {
  // Nix, Guix and EESSI build their loaders with configuration files of their own.
  const path = (pattern: RegExp) => pattern.exec(text)?.[1];
  return {
    cacheFile:
      path(/(\/[\w.+@/-]{1,255}cache)\0/) ?? path(/Do not use (\/\S+)/) ?? USUAL_CACHE_FILE,
    preloadFile: path(/(\/[\w.+@/-]{1,255}preload)\0/) ?? USUAL_PRELOAD_FILE,
    refusesPrograms: text.includes('cannot dynamically load position-independent'),
    assertsVersionTable: text.includes('version->filename == NULL'),
    stopsAtNamedLibrary: text.includes('with link time reference'),
    checksKernel: text.includes('kernel too old'),
    checksCpuLevel: text.includes('CPU ISA level is lower'),
    readsPackedRelocations: text.includes(PACKED_RELOCATIONS_TAG),
    rationsStaticTls: text.includes('optional_static_tls'),
  };
}

/** Where the loader's strings are not at hand, those of its release as glibc publishes it. */
export function usualTraits(minor: number): LoaderTraits {
  return {
    cacheFile: USUAL_CACHE_FILE,
    preloadFile: USUAL_PRELOAD_FILE,
    refusesPrograms: minor >= 30,
    assertsVersionTable: minor < 41,
    stopsAtNamedLibrary: minor < 30,
    checksKernel: minor < 36,
    checksCpuLevel: minor >= 33,
    readsPackedRelocations: minor >= 36,
    rationsStaticTls: minor >= 32,
  };
}

/** Null for an interpreter that is not glibc's. */
export const glibcBuildProbe: Probe<GlibcBuild | null> = {
  id: 'glibc-build',
  schema: v.nullable(GlibcBuildSchema),
  run({ source, elf }) {
    const length = Math.min(source.size, LARGEST_LOADER);
    const text = readBytes(source, 0, length, 'interpreter').buffer.toString('latin1');
    const versions = [...(elf.dynamicSymbols?.versions.defined ?? [])];
    if (!versions.includes(GLIBC_PRIVATE_TAG)) return null;
    // Loaders before 2.33 state no version; for them the newest symbol version is a lower bound.
    const stated = /release version 2\.(\d+)/.exec(text) ?? /ld-2\.(\d+)\.so$/.exec(source.name);
    const minors = versions.map((name) => Number(glibcReleaseIn(name)?.split('.')[1] ?? 0));
    const defaultDirectories = defaultDirectoriesIn(text);
    return {
      minor: stated ? Number(stated[1]) : Math.max(...minors),
      defaultDirectories,
      lib: libTokenIn(text, defaultDirectories[0] ?? ''),
      hasHwcapsLevels: text.includes('glibc-hwcaps'),
      sortsDepthFirst: text.includes('glibc.rtld.dynamic_sort'),
      traits: traitsIn(text),
    };
  },
};

/** What is assumed when the interpreter itself is absent. */
export function assumedBuild(is64: boolean): GlibcBuild {
  const lib = is64 ? 'lib64' : 'lib';
  return {
    minor: 36,
    defaultDirectories: [`/${lib}`, `/usr/${lib}`],
    lib,
    hasHwcapsLevels: true,
    sortsDepthFirst: true,
    traits: usualTraits(36),
  };
}

export const hasLegacySubdirectories = (build: GlibcBuild) => build.minor < 37;
export const skipsFilesOnPaths = (build: GlibcBuild) => build.minor >= 39;
export const refusesExecutableStack = (build: GlibcBuild) => build.minor >= 41;
/** The kernel's per-thread "rseq" record then lies in static TLS, after the libraries' variables. */
export const keepsRseqInTls = (build: GlibcBuild) => build.minor >= 41;

/** What is tried within each folder, best first. The last, '', is the folder itself. */
export function subdirectoriesOf(build: GlibcBuild, cpu: Cpu): string[] {
  const levels = build.hasHwcapsLevels ? cpu.levels.map((level) => `glibc-hwcaps/${level}/`) : [];
  const names = hasLegacySubdirectories(build) ? ['tls', cpu.platform, ...cpu.legacy] : [];
  const combinations = names.reduceRight(
    (tails, name) => [...tails.map((tail) => `${name}/${tail}`), ...tails],
    [''],
  );
  return [...new Set([...levels, ...combinations])];
}
