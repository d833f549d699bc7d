// Makes the model of ld.so load what a real process did. The model is run with the process's
// variables and dlopens, compared with what was seen, corrected and run again. It then gives every
// binding, also those that the real run never got to, and it can answer a what-if.
import { basename, dirname } from 'node:path';
import { distinct, groupBy } from '../../base/collections.ts';
import { unseenAt, type Unseen } from '../../base/unseen.ts';
import type { Machine } from '../../machine/machine.ts';
import type { Correction, Dlopen, Environment } from '../../model/environment.ts';
import {
  isLazy,
  type Binding,
  type DlopenCall,
  type LoadedObject,
  type Process,
} from '../../model/process.ts';
import type { ObservedCall, ObservedProcess } from '../../model/recording.ts';
import { firstMatch } from '../ld-so/binder.ts';
import { examine } from '../ld-so/candidate.ts';
import { loadProcess } from '../ld-so/load-process.ts';
import { firstGuess, replayedCalls } from './first-guess.ts';

/** A round corrects one level of needs, and trees of libraries are not deep. */
const MOST_ROUNDS = 24;

/** Where a path of a run leads on this machine. It may be a file that is gone. */
export function pathHere(machine: Machine, path: string): string {
  const found = machine.locate(path.startsWith('/') ? machine.root + path : path);
  return found.kind === 'file' ? found.path : machine.root + path;
}

export function isDenied({ machine, program }: Process, path: string): boolean {
  const candidate = examine(machine, path, program.binary.elf.header);
  return candidate.verdict === 'passed' && candidate.outcome === 'denied';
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

/** The dlopens that must have had RTLD_GLOBAL, since a later library needs their symbols. */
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

function failsToStart({ missing, missingVersions, objects }: Process): boolean {
  const isFatal = (binding: Binding) => !binding.weak && !isLazy(binding);
  return (
    missing.some(
      ({ dlopen, role, state }) => !dlopen && role !== 'preload' && state !== 'uncaptured',
    ) ||
    missingVersions.some(({ neededBy, effect }) => !neededBy.dlopen && effect !== 'complaint') ||
    objects.some(({ dlopen, bindings }) => !dlopen && bindings.reaching(null).some(isFatal))
  );
}

const notRepeatable = (what: string, how: 'loaded' | 'started') =>
  unseenAt(
    'changed',
    what,
    `it ${how} in the run, but would not with the files that are here now`,
    'Check where the job ran, while its files are still there, or record it again.',
  );

class Replay {
  process: Process;
  /** Sentences: what had to be assumed for the model to do as the real loader did. */
  readonly assumed: string[] = [];
  /** The steps that worked in the run, and that the model cannot repeat. */
  readonly unseen: Unseen[] = [];
  readonly #observed: ObservedProcess;
  readonly #calls: ObservedCall[];

  constructor(machine: Machine, program: string, observed: ObservedProcess, fatal?: ObservedCall) {
    this.#observed = observed;
    this.#calls = replayedCalls(observed, fatal);
    this.process = loadProcess(machine, program, firstGuess(machine, program, observed, fatal));
  }

  correct(): void {
    for (let round = 0; round < MOST_ROUNDS; round++) {
      const change =
        this.#otherFiles() ?? this.#globalCalls() ?? this.#lazyCalls() ?? this.#acceptedFiles();
      if (!change) break;
      this.process = this.#loadedWith(change);
    }
    if (this.#observed.libraryPath === null) this.#inferLibraryPath();
    this.#excuseCalls();
    this.#excuseStartup();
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
    const lazy = this.#failingOnlyHere().filter(
      ({ request, error }) => !request.lazy && error?.includes('undefined symbol'),
    );
    return this.#withFlag(new Set(lazy.map(({ request }) => request)), { lazy: true });
  }

  /** The dlopens that worked in the run, and fail in the model. */
  #failingOnlyHere(): DlopenCall[] {
    return this.process.dlopens.filter(
      ({ error }, at) => error !== null && (this.#calls[at]?.outcome ?? 'loaded') === 'loaded',
    );
  }

  /** GLIBC_TUNABLES, or another processor, lets the real loader take a file that the model refuses. */
  #acceptedFiles() {
    const calls = this.#failingOnlyHere();
    const refusals = this.process.refusals.filter(
      ({ object: { dlopen }, error }) =>
        error !== null && (dlopen ? calls.includes(dlopen) : this.#observed.started),
    );
    if (refusals.length === 0) return null;
    for (const { object, error } of refusals) {
      this.assumed.push(
        `The run loaded ${object.name}, which without its GLIBC_TUNABLES or on this machine may fail with "${error}".`,
      );
    }
    const { accepted = [] } = this.process.environment;
    return { accepted: [...accepted, ...refusals.map(({ object }) => object.path)] };
  }

  /** Such as the dlopen of a library that the job compiled, and removed again. */
  #excuseCalls(): void {
    const calls = this.#failingOnlyHere();
    const change = this.#withFlag(new Set(calls.map(({ request }) => request)), { optional: true });
    if (!change) return;
    this.unseen.push(...calls.flatMap((call) => this.#whyNotRepeatable(call)));
    this.process = this.#loadedWith(change);
  }

  /** All else in the process depends on start-up, so no finding is certain then. */
  #excuseStartup(): void {
    if (!this.#observed.started || !failsToStart(this.process)) return;
    this.process = this.#loadedWith({ unseen: this.#whyNotRepeatable(null) });
  }

  /** For a dlopen or for start-up. A file that this user may not read has not changed or gone. */
  #whyNotRepeatable(call: DlopenCall | null): Unseen[] {
    const { machine, missing, program } = this.process;
    const lacking = missing.filter(({ dlopen }) => (dlopen ?? null) === call);
    const names = new Set(lacking.map(({ name }) => basename(name)));
    const denied = this.#observed.files
      .flatMap(({ name, path }) => (path && names.has(basename(name)) ? path : []))
      .map((path) => pathHere(machine, path))
      .filter((path) => isDenied(this.process, path));
    if (denied.length > 0) return denied.map((path) => unseenAt('denied', path));
    return [
      call ? notRepeatable(call.request.name, 'loaded') : notRepeatable(program.path, 'started'),
    ];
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
): { process: Process; assumed: string[]; unseen: Unseen[] } {
  const attempt = new Replay(machine, program, observed, fatal);
  attempt.correct();
  return attempt;
}
