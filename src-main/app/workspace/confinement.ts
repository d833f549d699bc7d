import { dirname } from 'node:path';
import { InputError } from '../../base/errors.ts';
import { isWithin, type Machine } from '../../machine/machine.ts';
import type { Environment, ProcessSpec } from '../../model/environment.ts';
import type { Process } from '../../model/process.ts';

export class RefusedError extends InputError {
  constructor(path: string) {
    super(path, 'outside the folders being served; name it when you start `linkscope serve`');
  }
}

/** A token makes a path even of a name with no slash. */
const pathsIn = ({
  libraryPath = [],
  preload = [],
  dlopen = [],
  linkOrder = [],
}: Partial<Environment>) => [
  ...libraryPath,
  ...[...preload, ...dlopen.map(({ name }) => name), ...linkOrder].filter((name) =>
    /[/$]/.test(name),
  ),
];

/** What `serve` may show: files under its roots, and those that their programs load. */
export class Confinement {
  readonly roots: string[];
  readonly #givenPaths: Set<string>;
  readonly #loaded = new Set<string>();

  /** The paths in `given` come from whoever started the server, and so may lead anywhere. */
  constructor(roots: string[], given: Partial<Environment>[]) {
    this.roots = roots;
    this.#givenPaths = new Set(given.flatMap(pathsIn));
  }

  allows(machine: Machine, path: string): boolean {
    const real = machine.locateTyped(path).path;
    return this.roots.some((root) => isWithin(root, real)) || this.#loaded.has(real);
  }

  check(machine: Machine, path: string): void {
    if (!this.allows(machine, path)) throw new RefusedError(path);
  }

  /** A what-if must not become a way to read the symbols of any file at all. */
  checkSpec(machine: Machine, { program, environment }: ProcessSpec): void {
    this.check(machine, program);
    const origin = dirname(machine.require(program).path);
    for (const written of pathsIn(environment)) {
      if (this.#givenPaths.has(written)) continue;
      const path = written.replace(/\$ORIGIN\b|\$\{ORIGIN\}/g, () => origin);
      if (/\$\{?(LIB|PLATFORM)\b/.test(path)) throw new RefusedError(written);
      if (!this.allows(machine, path)) throw new RefusedError(written);
    }
  }

  admit({ objects }: Process): void {
    for (const { path } of objects) this.#loaded.add(path);
  }
}
