import { basename, dirname, isAbsolute } from 'node:path';
import { InputError, attempt } from '../../base/errors.ts';
import { readArchive } from '../../formats/archive.ts';
import { isWithin, type Machine } from '../../machine/machine.ts';
import type { Environment, ProcessSpec, RunSource } from '../../model/environment.ts';
import type { LoadedObject, Process } from '../../model/process.ts';
import { isSystem } from '../../report/views/library-view.ts';

export class RefusedError extends InputError {
  constructor(path: string, what = 'outside') {
    super(path, `${what} the folders being served; name it when you start \`linkscope serve\``);
  }
}

const librariesIn = ({ preload = [], dlopen = [], linkOrder = [] }: Partial<Environment>) => [
  ...preload,
  ...dlopen.map(({ name }) => name),
  ...linkOrder,
];

/** A name with a token such as $ORIGIN is a path too, even with no slash. */
const pathsIn = (environment: Partial<Environment>) => [
  ...(environment.libraryPath ?? []),
  ...librariesIn(environment).filter((name) => /[/$]/.test(name)),
  ...(environment.corrections ?? []).flatMap(({ observed }) => observed ?? []),
];

export const entriesIn = (environment: Partial<Environment>) => [
  ...pathsIn(environment),
  ...librariesIn(environment),
];

/** Whether the file that loaded it names it as a need, rather than a what-if. */
function isRealNeed({ role, name, loadedBy }: LoadedObject): boolean {
  const needs = loadedBy?.binary.elf.dynamic?.dependencies ?? [];
  return role !== 'preload' && needs.some((need) => basename(need.name) === name);
}

/** What `serve` may show: files under its roots, and those that their programs load. */
export class Confinement {
  readonly roots: string[];
  readonly #given: Set<string>;
  readonly #givenSource: RunSource | undefined;
  readonly #loaded = new Set<string>();

  /** `given` and `source` come from whoever started the server, and so may lead anywhere. */
  constructor(roots: string[], given: Partial<Environment>[], source?: RunSource) {
    this.roots = roots;
    this.#given = new Set(given.flatMap(entriesIn));
    this.#givenSource = source;
  }

  allows(machine: Machine, path: string): boolean {
    const real = machine.locateTyped(path).path;
    return this.roots.some((root) => isWithin(root, real)) || this.#loaded.has(real);
  }

  check(machine: Machine, path: string): void {
    if (!this.allows(machine, path)) throw new RefusedError(path);
    if (this.hasMemberOutside(machine, path)) throw new RefusedError(path, 'has a member outside');
  }

  /** A thin archive holds only the paths of its members, and would show their symbols as its own. */
  hasMemberOutside(machine: Machine, path: string): boolean {
    const found = machine.locateTyped(path);
    const members = attempt(() => {
      const binary = found.kind === 'file' ? machine.tree.open(found.path) : null;
      const isThin =
        binary?.format === 'archive' && binary.source.read(0, 7).toString() === '!<thin>';
      return isThin ? readArchive(binary.source) : [];
    });
    if (members instanceof InputError) return false;
    const folder = dirname(found.path);
    return members.some(
      ({ name }) => !this.allows(machine, isAbsolute(name) ? name : `${folder}/${name}`),
    );
  }

  checkSource(machine: Machine, source: RunSource): void {
    if (this.#isGiven(source)) return;
    if (source.kind === 'pid') throw new RefusedError(`process ${source.pid}`);
    this.check(machine, source.path);
  }

  /** What the run that the server was started with loaded may be shown, in any of its processes. */
  trustRun(source: RunSource, program: string, environment: Partial<Environment> = {}): void {
    if (!this.#isGiven(source)) return;
    this.#loaded.add(program);
    for (const entry of entriesIn(environment)) this.#given.add(entry);
  }

  #isGiven(source: RunSource): boolean {
    const nameOf = (run: RunSource) => (run.kind === 'pid' ? run.pid : run.path);
    return this.#givenSource !== undefined && nameOf(this.#givenSource) === nameOf(source);
  }

  /** The paths in the environment that lead outside, as they are written. */
  outsideIn(machine: Machine, { program, environment }: ProcessSpec): string[] {
    this.check(machine, program);
    const origin = dirname(machine.locateTyped(program).path);
    return pathsIn(environment).filter((written) => {
      if (this.#given.has(written)) return false;
      const path = written.replace(/\$ORIGIN\b|\$\{ORIGIN\}/g, () => origin);
      return /\$\{?(LIB|PLATFORM)\b/.test(path) || !this.allows(machine, path);
    });
  }

  /** A what-if must not become a way to read the symbols of any file at all. */
  checkSpec(machine: Machine, spec: ProcessSpec): void {
    if (spec.source) this.checkSource(machine, spec.source);
    const [outside] = this.outsideIn(machine, spec);
    if (outside !== undefined) throw new RefusedError(outside);
  }

  /**
   * Lets the files of a process be shown from now on. A library that a what-if names without a
   * folder is checked only here: where the search leads, through any symlinks, is not known before.
   */
  admit({ objects, environment, machine }: Process): void {
    const isShowable = (object: LoadedObject) =>
      this.allows(machine, object.path) ||
      isSystem(object) ||
      this.#given.has(object.place.directory) ||
      isRealNeed(object);
    const refused = librariesIn(environment).find(
      (entry) =>
        !this.#given.has(entry) && objects.some((each) => each.name === entry && !isShowable(each)),
    );
    if (refused !== undefined) throw new RefusedError(refused);
    for (const { path } of objects) this.#loaded.add(path);
  }
}
