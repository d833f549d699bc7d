import { isDeepStrictEqual } from 'node:util';
import { InputError, attempt } from '../base/errors.ts';
import type { Machine } from '../machine/machine.ts';
import { filesUnder } from '../machine/walk.ts';
import { EMPTY_CATALOG } from '../model/catalog.ts';
import { AS_LINKED, type Environment, type Target } from '../model/environment.ts';
import type { Process } from '../model/process.ts';
import type { Recording } from '../model/recording.ts';
import { checkProcess } from '../rules/check.ts';
import { loadProcess } from '../sources/ld-so/load-process.ts';
import { runOf } from '../sources/run/run.ts';

/** Touches every file that an answer about the roots may need, for a capturing tree to keep. */
export class Explorer {
  /** Every library or program that was reached, under the roots or not. */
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
        ? { path: root }
        : [...filesUnder(this.#machine, root)],
    );
    for (const path of new Set(files.map((file) => file.path))) {
      this.#loadEveryWay(path, this.#environment);
    }
    // A what-if can make any of these win. The set grows as it is walked.
    const alone = { ...this.#environment, dlopen: [] };
    for (const path of this.#shadowedFiles) {
      if (!this.reached.has(path)) this.#loadEveryWay(path, alone);
    }
  }

  /** Replays a run, as opening the snapshot will. `environment` may hold a what-if. */
  exploreRun(recording: Recording, environment: Environment): void {
    const run = runOf(this.#machine, { kind: 'recording', path: '' }, recording);
    this.#examine(run.process(run.environment));
    if (!isDeepStrictEqual(environment, run.environment)) this.#examine(run.process(environment));
  }

  #examine(process: Process): void {
    for (const object of process.objects) this.reached.add(object.path);
    checkProcess({ process, target: this.#target, catalog: EMPTY_CATALOG });
    this.#surveySearchPaths(process);
  }

  #loadEveryWay(path: string, given: Environment): void {
    // A link order names the needs of one program, and is an error for the others.
    const environments = [given, { ...given, linkOrder: [] }, AS_LINKED];
    for (const environment of new Map(
      environments.map((each) => [JSON.stringify(each), each]),
    ).values()) {
      const process = attempt(() => loadProcess(this.#machine, path, environment));
      if (!(process instanceof InputError)) this.#examine(process);
    }
  }

  /** Lists each folder on a search path, which is what later tells "absent" from "not captured". */
  #surveySearchPaths(process: Process): void {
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
