// The dlopens of a run as its user thinks of them: `import torch` is one step, and not forty.
import { distinct } from '../base/collections.ts';
import { baseName } from '../base/paths.ts';
import { EXTENSION_SUFFIX } from '../facts/library-names.ts';
import type { Dlopen } from './environment.ts';

const PYTHON_PACKAGE = /\/(?:site|dist)-packages\/([^/.]+)/;

interface Import {
  /** A Python package or module, or else the file's name. */
  name: string;
  dlopens: Dlopen[];
}

/**
 * Consecutive calls that belong together. What a package's libraries open in turn, such as MKL's
 * kernels, goes with that package.
 */
function importsOf(dlopens: Dlopen[]): Import[] {
  const imports: Import[] = [];
  let lastPackage: string | undefined;
  for (const dlopen of dlopens) {
    const isModule = EXTENSION_SUFFIX.test(dlopen.name);
    const inherited = dlopen.caller && !isModule ? lastPackage : undefined;
    lastPackage = PYTHON_PACKAGE.exec(dlopen.name)?.[1] ?? inherited;
    const name = lastPackage ?? baseName(dlopen.name).replace(EXTENSION_SUFFIX, '');
    const last = imports.at(-1);
    if (last?.name === name) last.dlopens.push(dlopen);
    else imports.push({ name, dlopens: [dlopen] });
  }
  return imports;
}

/** The calls that a user means by a package, a module, a file's name or a path. */
export function dlopensNamed(dlopens: Dlopen[], name: string): Dlopen[] {
  const exact = dlopens.filter((each) => each.name === name);
  if (exact.length > 0) return exact;
  return importsOf(dlopens).flatMap((step) =>
    step.dlopens.filter((each) => step.name === name || baseName(each.name) === name),
  );
}

/** What can be reordered. Python's own modules are many, and their order decides nothing. */
export function importNames(dlopens: Dlopen[]): string[] {
  const own = importsOf(dlopens).filter((step) => !step.dlopens[0]?.name.includes('/lib-dynload/'));
  return distinct(own.map(({ name }) => name));
}

/** These imports first, in this order, and then the rest as they were. */
export function withImportsFirst(dlopens: Dlopen[], names: string[]): Dlopen[] {
  return distinct([...names.flatMap((name) => dlopensNamed(dlopens, name)), ...dlopens]);
}
