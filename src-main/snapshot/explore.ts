import { isDeepStrictEqual } from 'node:util';
import { originOf } from '../analysis/origin.ts';
import { InputError, attempt } from '../base/errors.ts';
import type { Machine } from '../machine/machine.ts';
import { filesUnder } from '../machine/walk.ts';
import { EMPTY_CATALOG } from '../model/catalog.ts';
import { AS_LINKED, type Environment, type Target } from '../model/environment.ts';
import { finish } from '../model/install.ts';
import type { Process } from '../model/process.ts';
import type { Recording } from '../model/recording.ts';
import { checkProcess } from '../rules/check.ts';
import { checkInstall } from '../rules/install/check-install.ts';
import { loadProcess } from '../sources/ld-so/load-process.ts';
import { runOf } from '../sources/run/run.ts';

/** The environment, and the plainer ones that a reader is likely to try. */
function variantsOf(given: Environment): Environment[] {
  // A link order names the needs of one program, and is an error for the others.
  const variants = [given, { ...given, linkOrder: [] }, AS_LINKED];
  return [...new Map(variants.map((each) => [JSON.stringify(each), each])).values()];
}

/**
 * Asks a capturing machine the questions that the snapshot's reader may ask. The answers are
 * dropped: what counts is that the machine has kept every read that they took.
 */
export class Explorer {
  /** Every library or program that was loaded, under the roots or not. */
  readonly reached = new Set<string>();
  readonly #machine: Machine;
  readonly #environment: Environment;
  readonly #target: Target;
  readonly #shadowedFiles = new Set<string>();

  constructor(machine: Machine, environment: Environment, target: Target) {
    this.#machine = machine;
    this.#environment = environment;
    this.#target = target;
  }

  explore(roots: string[]): void {
    const files = roots.flatMap((root) =>
      this.#machine.locate(root).kind === 'file'
        ? root
        : [...filesUnder(this.#machine, root)].map(({ path }) => path),
    );
    const members = variantsOf(this.#environment).flatMap((environment) =>
      this.#checkAsInstall(roots, environment),
    );
    for (const path of new Set([...files, ...members])) this.#checkAlone(path, this.#environment);
    // A what-if can make any of these win. The set grows during the loop.
    const withoutDlopens = { ...this.#environment, dlopen: [] };
    for (const path of this.#shadowedFiles) {
      if (!this.reached.has(path)) this.#checkAlone(path, withoutDlopens);
    }
  }

  /** Replays a run, as opening the snapshot will. `environment` may hold a what-if. */
  exploreRun(recording: Recording, environment: Environment): void {
    const run = runOf(this.#machine, { kind: 'recording', path: '' }, recording);
    this.#check(run.process(run.environment));
    if (!isDeepStrictEqual(environment, run.environment)) this.#check(run.process(environment));
  }

  /** Gives the files that were checked. Those of an editable project lie outside the roots. */
  #checkAsInstall(roots: string[], environment: Environment): string[] {
    const input = {
      machine: this.#machine,
      environment,
      target: this.#target,
      catalog: EMPTY_CATALOG,
    };
    const report = attempt(() => finish(checkInstall(input, roots)));
    if (report instanceof InputError) return [];
    return [...report.programs, ...report.extensions, ...report.libraries, ...report.plugins];
  }

  #checkAlone(path: string, given: Environment): void {
    for (const environment of variantsOf(given)) {
      const process = attempt(() => loadProcess(this.#machine, path, environment));
      if (!(process instanceof InputError)) this.#check(process);
    }
  }

  #check(process: Process): void {
    for (const { path } of process.objects) {
      this.reached.add(path);
      // A what-if may raise a finding that depends on who published the file.
      attempt(() => originOf(this.#machine, path));
    }
    attempt(() => checkProcess({ process, target: this.#target, catalog: EMPTY_CATALOG }));
    this.#listSearchPaths(process);
  }

  /** Only a folder's listing lets the snapshot tell a file that is absent from one not captured. */
  #listSearchPaths(process: Process): void {
    const { machine } = process;
    for (const requester of process.objects) {
      for (const { directory } of requester.searchPath) {
        const folder = machine.locate(directory);
        if (folder.kind !== 'directory') continue;
        attempt(() => machine.tree.list(folder.path));
        for (const { name } of requester.needs) {
          const copy = machine.locate(`${folder.path}/${name}`);
          if (copy.kind === 'file') this.#shadowedFiles.add(copy.path);
        }
      }
    }
  }
}
