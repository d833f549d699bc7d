// Which library would supply a symbol that nothing defines. `link` asks before the link and `check`
// after it, and both look in the same places: a compiler's runtime, the parts of glibc, the index.
import { builtWith } from '../../analysis/toolchains/built-with.ts';
import { COMPILER_RUNTIMES, type CompilerRuntime } from '../../facts/compiler-runtimes.ts';
import { isInStubsFolder } from '../../facts/cuda.ts';
import { withoutSoVersion } from '../../facts/library-names.ts';
import type { Binary } from '../../formats/binary.ts';
import type { Catalog } from '../../model/catalog.ts';
import { linkFlag } from './wording.ts';

/** `-lm` for libm.so.6. */
export const flagForSoname = (soname: string) => linkFlag(withoutSoVersion(soname));

/**
 * The runtime that each of one file's undefined symbols belongs to, for those that belong to one.
 * They are judged together: `omp_get_thread_num` beside `__kmpc_fork_call` is not GCC's.
 */
export function runtimesFor(symbols: string[], caller: Binary): Map<string, CompilerRuntime> {
  const runtimes = new Map<string, CompilerRuntime>();
  for (const runtime of COMPILER_RUNTIMES) {
    const { sign, shared, compiler } = runtime;
    const open = symbols.filter((name) => !runtimes.has(name));
    if (!open.some((name) => sign.test(name))) continue;
    if (compiler && compiler !== builtWith(caller).compiler) continue;
    for (const name of open) if (sign.test(name) || shared?.test(name)) runtimes.set(name, runtime);
  }
  return runtimes;
}

/** How a link gets a runtime: "-mp", "clang -fopenmp", "-lstdc++ (g++ adds that by itself)". */
export function howToLink({ flag, driver }: CompilerRuntime): string {
  if (!driver) return flag;
  return flag.startsWith('-l') ? `${flag} (${driver} adds that by itself)` : `${driver} ${flag}`;
}

/** The indexed files that define a symbol. A toolkit's stubs will link, but they will not run. */
export function indexedSuppliers(catalog: Catalog, symbol: string) {
  const paths = catalog.definersOf(symbol);
  return {
    real: paths.filter((path) => !isInStubsFolder(path)),
    stubs: paths.filter(isInStubsFolder),
  };
}
