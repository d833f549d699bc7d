// Watches a command whose loader writes logs, and makes a recording of them. A log does not say
// which file its program is, or where and with what variables it started. /proc does, but only
// while the process lives, so it is looked at whenever a log has grown.
import fs from 'node:fs';
import { join } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { cached, distinct } from '../../base/collections.ts';
import { attempt } from '../../base/errors.ts';
import { liveMachine } from '../../machine/machine.ts';
import { environmentFromVariables } from '../../model/loader-variables.ts';
import { RECORDING_FORMAT, type Recording } from '../../model/recording.ts';
import type { LoggedProcess } from './ld-debug/logged-process.ts';
import { merged, observedProcess, type Surroundings } from './ld-debug/observed.ts';
import { readLog } from './ld-debug/read-log.ts';
import { invokedAs, loaderVariablesOf, procLink } from './live/proc.ts';
import { commandPath, logsNamed, recordedStamp } from './recording-file.ts';

const LOG_NAME = 'log';
const PAUSE_MS = 4;

interface Sighting extends Pick<Surroundings, 'program' | 'libraryPath' | 'preload'> {
  invokedAs: string;
  cwd: string;
}

/** How long a process looked the same, by the size of its log. One id may run several programs. */
interface Span {
  seen: Sighting;
  from: number;
  to: number;
}

export class LogWatcher {
  /** The value for LD_DEBUG_OUTPUT. */
  readonly prefix: string;
  readonly #spans = new Map<number, Span[]>();
  readonly #watcher: fs.FSWatcher;
  /** The processes that were just looked at, and whether their logs have grown since. */
  readonly #paused = new Map<number, boolean>();

  constructor(folder: string) {
    this.prefix = join(folder, LOG_NAME);
    this.#watcher = fs.watch(folder, (_, name) => this.#onGrowth(Number(name?.split('.')[1])));
  }

  /** A log grows a line at a time, which is far more often than is worth looking. */
  #onGrowth(pid: number): void {
    const isPaused = this.#paused.has(pid);
    this.#paused.set(pid, isPaused);
    if (isPaused) return;
    attempt(() => this.#look(pid));
    setTimeout(() => {
      const hasGrown = this.#paused.get(pid);
      this.#paused.delete(pid);
      if (hasGrown) this.#onGrowth(pid);
    }, PAUSE_MS).unref();
  }

  #look(pid: number): void {
    const size = fs.statSync(`${this.prefix}.${pid}`, { throwIfNoEntry: false })?.size;
    if (!size) return;
    const program = procLink(pid, 'exe');
    const variables = loaderVariablesOf(pid);
    const place = { program, invokedAs: invokedAs(pid), cwd: procLink(pid, 'cwd') };
    // The log may be of a process on another node, or this one may have just called exec.
    if (variables.LD_DEBUG_OUTPUT !== this.prefix || procLink(pid, 'exe') !== program) return;
    const seen = { ...place, ...environmentFromVariables(variables) };
    const spans = cached(this.#spans, pid, (): Span[] => []);
    const last = spans.at(-1);
    if (last && isDeepStrictEqual(last.seen, seen)) last.to = size;
    else spans.push({ seen, from: size, to: size });
  }

  stop(): void {
    this.#watcher.close();
  }

  #surroundings(logged: LoggedProcess, inFile: LoggedProcess[], isCommand: boolean): Surroundings {
    const { pid, offset, invokedAs } = logged.parent ?? logged;
    const end = inFile.find((next) => next.pid === pid && next.offset > offset)?.offset ?? Infinity;
    const spans = (this.#spans.get(pid) ?? []).filter(({ from }) => from <= end);
    const own = spans.find(({ seen, to }) => to > offset && seen.invokedAs === invokedAs)?.seen;
    const given = isCommand ? environmentFromVariables(process.env) : undefined;
    return {
      program: own?.program ?? null,
      libraryPath: (given ?? own)?.libraryPath ?? null,
      preload: (given ?? own)?.preload ?? null,
      folders:
        own && !given ? [own.cwd] : distinct([spans.at(-1)?.seen.cwd ?? [], process.cwd()].flat()),
      commandPath: commandPath(),
    };
  }

  /** Null if no loader wrote a log. `commandPid` is the process that was started. */
  recording(commandPid: number | undefined, ending: Recording['ending']): Recording | null {
    const machine = liveMachine();
    const processes = merged(
      logsNamed(this.prefix).flatMap(({ path }) =>
        readLog(path).map((logged, at, inFile) => {
          const isCommand = at === 0 && logged.pid === commandPid;
          return observedProcess(machine, logged, this.#surroundings(logged, inFile, isCommand));
        }),
      ),
    );
    if (processes.length === 0) return null;
    const paths = processes.flatMap(({ program, files }) => [
      program,
      ...files.map(({ path }) => path),
    ]);
    const stamps = distinct(paths).flatMap((path) => {
      const stamp = path && recordedStamp(path);
      return stamp ? [[path, stamp] as const] : [];
    });
    const header = { format: RECORDING_FORMAT, version: 1, origin: 'record' } as const;
    return { ...header, ending, processes, stamps: Object.fromEntries(stamps) };
  }
}
