// Makes the model of ld.so load what a real process did. The model is run with the process's
// variables and dlopens, compared with what was seen, mended and run again. It then gives every
// binding, also those that the real run never got to, and it can answer a what-if.
import { dirname } from 'node:path';
import { distinct, groupBy } from '../../base/collections.ts';
import type { Machine } from '../../machine/machine.ts';
import type { Correction, Dlopen, Environment } from '../../model/environment.ts';
import type { LoadedObject, Process } from '../../model/process.ts';
import type { ObservedCall, ObservedProcess } from '../../model/recording.ts';
import { firstMatch } from '../ld-so/binder.ts';
import { loadProcess } from '../ld-so/load-process.ts';
import { firstGuess, replayedCalls } from './first-guess.ts';

/** A round mends one level of needs, and trees of libraries are not deep. */
const MOST_ROUNDS = 24;

/** Where a path of a run leads on this machine. It may be a file that is gone. */
export function pathHere(machine: Machine, path: string): string {
  const found = machine.locate(path.startsWith('/') ? machine.root + path : path);
  return found.kind === 'file' ? found.path : machine.root + path;
}

/** Each search that the model made, and the file that it took. */
function searchesOf({ objects, dlopens, missing }: Process): [string, LoadedObject | null][] {
  const needs = objects.flatMap(({ needs }) => needs.filter(({ reused }) => !reused));
  const preloads = objects.filter(({ role }) => role === 'preload');
  return [
    ...needs.map(({ name, object }): [string, LoadedObject | null] => [name, object]),
    ...dlopens.map(({ request, root }): [string, LoadedObject | null] => [request.name, root]),
    ...preloads.map((object): [string, LoadedObject] => [object.name, object]),
    ...missing.map(({ name }): [string, null] => [name, null]),
  ];
}

function newCorrections(process: Process, observed: ObservedProcess): Correction[] {
  const { machine, environment } = process;
  const byName = groupBy(observed.files, ({ name }) => name);
  const corrections = new Map<string, Correction>();
  for (const [name, object] of searchesOf(process)) {
    const files = byName.get(name) ?? [];
    const isCorrected = environment.corrections?.some((each) => each.name === name);
    if (isCorrected || files.some(({ found, path }) => found && path === null)) continue;
    const seen = files.map(({ path }) => path && pathHere(machine, path));
    const predicted = object?.path ?? null;
    if (seen.length === 0 || seen.includes(predicted)) continue;
    // Without the calls, a search that failed may have been a try that has nothing to do with it.
    const taken = seen.find((path) => path !== null) ?? null;
    if (taken === null && !observed.shows.calls && observed.started) continue;
    corrections.set(name, { name, predicted, observed: taken });
  }
  return [...corrections.values()];
}

/** Where the flags were not seen: the calls that a later library can only have bound through. */
function mustBeGlobal({ objects }: Process): Set<Dlopen> {
  const global = new Set<Dlopen>();
  const opened = objects.filter(({ dlopen }) => dlopen);
  for (const { dlopen, bindings } of opened) {
    const earlier = opened.slice(
      0,
      opened.findIndex((object) => object.dlopen === dlopen),
    );
    for (const { to, reference } of dlopen?.request.optional ? [] : bindings) {
      const request =
        !to && !reference.weak && firstMatch(earlier, reference)?.object.dlopen?.request;
      if (request && !request.global) global.add(request);
    }
  }
  return global;
}

class Replay {
  process: Process;
  /** Sentences: what had to be assumed for the model to do as the real loader did. */
  readonly assumed: string[] = [];
  readonly #observed: ObservedProcess;
  readonly #calls: ObservedCall[];

  constructor(machine: Machine, program: string, observed: ObservedProcess, fatal?: ObservedCall) {
    this.#observed = observed;
    this.#calls = replayedCalls(observed, fatal);
    this.process = loadProcess(machine, program, firstGuess(machine, program, observed, fatal));
  }

  mend(): void {
    for (let round = 0; round < MOST_ROUNDS; round++) {
      const change = this.#otherFiles() ?? this.#globalCalls() ?? this.#lazyCalls();
      if (!change) break;
      this.process = this.#loadedWith(change);
    }
    if (this.#observed.libraryPath === null) this.#inferLibraryPath();
  }

  #loadedWith(change: Partial<Environment>): Process {
    const { machine, program, environment } = this.process;
    return loadProcess(machine, program.path, { ...environment, ...change });
  }

  #otherFiles() {
    const added = newCorrections(this.process, this.#observed);
    const { corrections = [] } = this.process.environment;
    return added.length > 0 ? { corrections: [...corrections, ...added] } : null;
  }

  #withFlag(requests: Set<Dlopen>, flag: Partial<Dlopen>) {
    const { dlopen } = this.process.environment;
    if (requests.size === 0) return null;
    return { dlopen: dlopen.map((each) => (requests.has(each) ? { ...each, ...flag } : each)) };
  }

  #globalCalls() {
    if (this.#observed.shows.flags) return null;
    const requests = mustBeGlobal(this.process);
    for (const { name } of requests) {
      this.assumed.push(`${name} is taken to be global, since a later library needs its symbols.`);
    }
    return this.#withFlag(requests, { global: true });
  }

  /** A library that loaded although it calls a function that nothing defines was opened lazily. */
  #lazyCalls() {
    if (this.#observed.shows.laziness) return null;
    const lazy = this.process.dlopens.filter(({ request, error }, at) => {
      const didLoad = (this.#calls[at]?.outcome ?? 'loaded') === 'loaded';
      return didLoad && !request.lazy && error?.includes('undefined symbol');
    });
    return this.#withFlag(new Set(lazy.map(({ request }) => request)), { lazy: true });
  }

  /** An unknown LD_LIBRARY_PATH is a likelier cause of other files than a fault of the model. */
  #inferLibraryPath(): void {
    const { machine, environment } = this.process;
    const folders = (environment.corrections ?? []).flatMap(({ observed }) =>
      observed ? machine.spelledInside(dirname(observed)) : [],
    );
    if (folders.length === 0) return;
    const libraryPath = distinct(folders);
    const process = this.#loadedWith({ libraryPath, corrections: [] });
    if (newCorrections(process, this.#observed).length > 0) return;
    this.process = process;
    this.assumed.push(
      `LD_LIBRARY_PATH is taken to be ${libraryPath.join(':')}, which explains the files loaded.`,
    );
  }
}

export function replay(
  machine: Machine,
  program: string,
  observed: ObservedProcess,
  fatal: ObservedCall | undefined,
): { process: Process; assumed: string[] } {
  const attempt = new Replay(machine, program, observed, fatal);
  attempt.mend();
  return attempt;
}
