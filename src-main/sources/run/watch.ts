// Watches a command whose loader writes logs, and makes a recording of them. A log does not say
// which file its program is, or where and with what variables it started. /proc does, but only
// while the process lives, so it is looked at whenever a log has grown.
import fs from 'node:fs';
import { basename, dirname } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { cached, distinct } from '../../base/collections.ts';
import { InputError, atPath, attempt } from '../../base/errors.ts';
import { listed } from '../../base/text.ts';
import { unseenAt, type Unseen } from '../../base/unseen.ts';
import { liveMachine } from '../../machine/machine.ts';
import { environmentFromVariables } from '../../model/loader-variables.ts';
import type { ObservedProcess, Recording } from '../../model/recording.ts';
import { RECORDING_FORMAT } from '../../model/run.ts';
import { hasFailed, isLauncher, isStep, startsRanks } from './failure.ts';
import type { LoggedProcess } from './ld-debug/logged-process.ts';
import { merged, observedProcess, type Surroundings } from './ld-debug/observed.ts';
import { readLog } from './ld-debug/read-log.ts';
import { argumentsOf, procLink, variablesOf } from './live/proc.ts';
import { LogDescriptors } from './log-descriptors.ts';
import { commandPath, logsNamed, recordedStamp } from './recording-file.ts';
import { SpareLogs } from './spare-logs.ts';

const PAUSE_MS = 4;
const CHECK_MS = 200;
/** The status of ld.so when it cannot start a program, and of a shell that cannot find one. */
const NOT_STARTED = 127;

/** A program whose environment was cleared, as by `env -i` or `sudo`, writes no log. */
function unloggedFailure(processes: ObservedProcess[], ending: Recording['ending']): Unseen[] {
  const isCause = (each: ObservedProcess) => each.end?.isLoaderError || hasFailed(each, ending);
  if (ending?.code !== NOT_STARTED || processes.some(isCause)) return [];
  const reason = `it exited with ${NOT_STARTED}, as when a program cannot start, but no recorded process failed to load`;
  const remedy =
    'Unless a command was simply not found, record the inner program by itself: one that is started with a cleared environment writes no log.';
  return [unseenAt('unreadable', 'the recorded command', reason, remedy)];
}

interface Sighting extends Pick<
  Surroundings,
  'program' | 'libraryPath' | 'preload' | 'commandPath'
> {
  invokedAs: string;
  cwd: string;
}

/** How long a process looked the same, by the size of its log. One id may run several programs. */
interface Span {
  seen: Sighting;
  from: number;
  to: number;
}

const isRoot = () => process.getuid?.() === 0;

/** The folder is open to all, so a file with a log's name may be someone else's. */
function logAt(path: string) {
  const stats = atPath(path, () => fs.lstatSync(path));
  return { ...stats, isOurs: stats.isFile() && (isRoot() || stats.uid === process.getuid?.()) };
}

/** A system tool such as `hostname` is a rank too, if it started and ended while the launcher ran. */
function launcherWithoutRanks(all: { process: ObservedProcess; time: number }[]) {
  const launcher = all.findLast(({ process }) => startsRanks(process));
  if (!launcher) return undefined;
  const [ownPid = 0] = launcher.process.pids;
  const hasRank = all.some(
    ({ process, time }) =>
      !isLauncher(process) && process.pids.some((pid) => pid > ownPid) && time <= launcher.time,
  );
  return hasRank ? undefined : launcher.process;
}

const unseenRanks = ({ invokedAs }: ObservedProcess) =>
  unseenAt(
    'unreadable',
    `the ranks of ${basename(invokedAs)}`,
    'none was recorded, as happens when they run on other nodes',
    'Record each rank, or give `linkscope record` a shared --log-folder.',
  );

const lostDescriptor = (pid: number) =>
  unseenAt(
    'unreadable',
    `the loader's log of process ${pid}`,
    'the process closed it, so later dlopens are not known',
    'Use `linkscope check --pid` while it runs.',
  );

const misledMake = (pid: number) =>
  `make (process ${pid}) took ld.so's logs for its jobserver, which can stop it with "read jobs pipe"; start it as $(MAKE), or record without -j`;

export class LogWatcher {
  /** Sentences on how the logs may have changed the run. `recording` fills it. */
  readonly warnings: string[] = [];
  /** The value for LD_DEBUG_OUTPUT. */
  readonly prefix: string;
  /** Nobody else may read a log. Root's processes may change user, and must still write to theirs. */
  readonly mode = isRoot() ? 0o622 : 0o600;
  readonly #given: Pick<Sighting, 'libraryPath' | 'preload'>;
  readonly #machine = liveMachine();
  readonly #spans = new Map<number, Span[]>();
  readonly #watcher: fs.FSWatcher | InputError;
  /** The processes that were just looked at, and whether their logs have grown since. */
  readonly #paused = new Map<number, boolean>();
  /** The processes whose logs were noticed. */
  readonly #noticed = new Set<number>();
  readonly #descriptors: LogDescriptors;
  readonly #spares: SpareLogs | null;
  readonly #timer: NodeJS.Timeout;

  /** `variables` are those that the command starts with. */
  constructor(prefix: string, variables: Record<string, string>) {
    this.prefix = prefix;
    this.#given = environmentFromVariables(variables);
    this.#descriptors = new LogDescriptors(prefix);
    this.#spares = isRoot() ? new SpareLogs(prefix, this.mode) : null;
    this.#spares?.renew();
    this.#timer = setInterval(() => {
      this.#spares?.renew();
      this.#descriptors.check();
    }, CHECK_MS).unref();
    const start = `${basename(prefix)}.`;
    const onChange = (_: string, name: string | null) => {
      if (name?.startsWith(start)) this.#onGrowth(Number(name.slice(start.length)));
    };
    // If the system has no watch left to give, the facts are inferred from the logs.
    this.#watcher = attempt(() => atPath(prefix, () => fs.watch(dirname(prefix), onChange)));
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
    const path = `${this.prefix}.${pid}`;
    if (!this.#spares?.wasMade(pid)) this.#noticed.add(pid);
    const { size, mode, isOurs } = logAt(path);
    if (!isOurs) return;
    if ((mode & 0o777) !== this.mode) atPath(path, () => fs.chmodSync(path, this.mode));
    if (size === 0) return;
    this.#noticed.add(pid);
    this.#spares?.renew();
    const program = procLink(pid, 'exe');
    const variables = variablesOf(pid);
    const place = { program, invokedAs: argumentsOf(pid)[0] ?? '', cwd: procLink(pid, 'cwd') };
    // The log may be of a process on another node, or this one may have just called exec.
    if (variables.LD_DEBUG_OUTPUT !== this.prefix || procLink(pid, 'exe') !== program) return;
    const seen = {
      ...place,
      ...environmentFromVariables(variables),
      commandPath: commandPath(variables.PATH),
    };
    const spans = cached(this.#spans, pid, (): Span[] => []);
    const last = spans.at(-1);
    if (last && isDeepStrictEqual(last.seen, seen)) return void (last.to = size);
    spans.push({ seen, from: size, to: size });
    this.#descriptors.find(pid, program, variables.MAKEFLAGS);
  }

  /** Stops watching, and removes the logs. */
  close(): void {
    clearInterval(this.#timer);
    if (!(this.#watcher instanceof InputError)) this.#watcher.close();
    for (const { path } of logsNamed(this.prefix))
      attempt(() => atPath(path, () => fs.rmSync(path)));
  }

  #surroundings(logged: LoggedProcess, inFile: LoggedProcess[], isCommand: boolean): Surroundings {
    const { pid, offset, invokedAs } = logged.parent ?? logged;
    const end = inFile.find((next) => next.pid === pid && next.offset > offset)?.offset ?? Infinity;
    const spans = (this.#spans.get(pid) ?? []).filter(({ from }) => from <= end);
    const own = spans.find(({ seen, to }) => to > offset && seen.invokedAs === invokedAs)?.seen;
    const given = isCommand ? this.#given : undefined;
    return {
      program: own?.program ?? null,
      libraryPath: (given ?? own)?.libraryPath ?? null,
      preload: (given ?? own)?.preload ?? null,
      folders:
        own && !given
          ? [own.cwd]
          : distinct([spans.at(-1)?.seen.cwd ?? [], this.#machine.cwd].flat()),
      commandPath: own?.commandPath ?? commandPath(),
    };
  }

  /** The programs that ran under one process id and its forks, and when the last of them ended. */
  #read(path: string, commandPid: number, wasKilled: boolean) {
    const { mtimeMs: time, isOurs } = logAt(path);
    return (isOurs ? readLog(path) : []).map((logged, at, inFile) => {
      const isCommand = logged.pid === commandPid;
      const around = this.#surroundings(logged, inFile, isCommand && at === 0);
      const isReplaced = inFile.slice(at + 1).some(({ pid }) => pid === logged.pid);
      const kind = isReplaced ? 'exec' : isCommand ? 'command' : 'unknown';
      const end = { kind, isLastStep: false, isLoaderError: logged.endsInError } as const;
      const process = { ...observedProcess(this.#machine, logged, around), end };
      if (isReplaced || logged.parent) return { process, time };
      if (this.#descriptors.replacementOf(logged) !== undefined)
        process.unseen = [...(process.unseen ?? []), lostDescriptor(logged.pid)];
      const warning = this.#descriptors.warningAbout(this.#machine, logged, process.program);
      if (warning && !(isCommand && wasKilled)) this.warnings.push(warning);
      return { process, time };
    });
  }

  #lostLogs(read: Set<number>): Unseen[] {
    const lost = [...this.#noticed].filter((pid) => !read.has(pid));
    if (lost.length === 0) return [];
    const what = `the loader's log of process ${listed(lost.map(String))}`;
    const remedy = 'Record again, with a --log-folder that the job leaves alone.';
    return [unseenAt('unreadable', what, 'removed during the run, or unreadable', remedy)];
  }

  /** Null if no loader wrote a log. `commandPid` is the process that was started. */
  recording(commandPid: number, ending: Recording['ending']): Recording | null {
    this.#spares?.close();
    this.#descriptors.check();
    this.warnings.push(...this.#descriptors.misledMakes.map(misledMake));
    const read = new Set<number>();
    const all = logsNamed(this.prefix).flatMap(({ pid, path }) => {
      this.#noticed.add(pid);
      const found = attempt(() => this.#read(path, commandPid, !!ending?.signal));
      if (found instanceof InputError) return [];
      read.add(pid);
      return found;
    });
    const lastStep = all
      .filter(({ process }) => process.end.kind !== 'exec' && isStep(process))
      .toSorted((a, b) => a.time - b.time)
      .at(-1);
    const launcher = lastStep ? undefined : launcherWithoutRanks(all);
    const logged: ObservedProcess[] = all.map((each) => ({
      ...each.process,
      end: { ...each.process.end, isLastStep: each === lastStep },
    }));
    const unseen = [
      ...this.#lostLogs(read),
      ...(launcher ? [unseenRanks(launcher)] : []),
      ...unloggedFailure(logged, ending),
    ];
    const processes = merged(
      logged.map((each) => ({
        ...each,
        ...(unseen.length > 0 && { unseen: [...(each.unseen ?? []), ...unseen] }),
      })),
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
