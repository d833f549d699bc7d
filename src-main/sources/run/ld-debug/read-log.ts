// Splits an LD_DEBUG log into its processes. Each line starts with a process id, which exec keeps
// and fork does not. LD_DEBUG_OUTPUT gives a file to each id; on stderr they are all mixed.
import fs from 'node:fs';
import { InputError, atPath } from '../../../base/errors.ts';
import { LoggedProcess, REQUEST, SEARCH } from './logged-process.ts';

const CHUNK_BYTES = 1 << 20;
const NEWLINE = 10;

/** A launcher may put a rank in front, and a paste may turn the tab into spaces. */
const LOG_LINES = [/(?<!\d)(\d{1,10}):\t\s*(.*)/, /^\s*(\d{1,10}): +(.*)/];
const FAILED_START = /(\S+): (?:error while loading shared libraries|\S+: version `)/;
/** ld.so ends each search with an empty line, so a whole log does not end with one of these. */
const WITHIN_SEARCH = /^(find library=|search (path|cache)=|trying file=)/;

interface Line {
  text: string;
  offset: number;
  /** It is the last, and has no newline. */
  isUnfinished?: boolean;
}

/** `LD_DEBUG=all` writes gigabytes, so the log is never held whole. */
function* linesOf(path: string): Generator<Line> {
  const descriptor = atPath(path, () => fs.openSync(path, 'r'));
  try {
    const buffer = Buffer.allocUnsafe(CHUNK_BYTES);
    let [held, offset] = [0, 0];
    for (let isOver = false; !isOver;) {
      if (held === CHUNK_BYTES) throw new InputError(path, 'not a log: a line has no end');
      const count = atPath(path, () =>
        fs.readSync(descriptor, buffer, held, CHUNK_BYTES - held, null),
      );
      isOver = count === 0;
      const chunk = buffer.subarray(0, held + count);
      let start = 0;
      for (let end; (end = chunk.indexOf(NEWLINE, start)) >= 0; start = end + 1) {
        yield { text: chunk.toString('utf8', start, end), offset: offset + start };
      }
      if (isOver && start < chunk.length) {
        yield { text: chunk.toString('utf8', start), offset: offset + start, isUnfinished: true };
      }
      held = chunk.copy(buffer, 0, start);
      offset += start;
    }
  } finally {
    fs.closeSync(descriptor);
  }
}

export function linesIn(whole: string): Line[] {
  const texts = whole.split('\n');
  const last = texts.pop();
  const lines = texts.map((text) => ({ text, offset: 0 }));
  return last ? [...lines, { text: last, offset: 0, isUnfinished: true }] : lines;
}

class Log {
  readonly processes: LoggedProcess[] = [];
  readonly #current = new Map<number, LoggedProcess>();
  /** The process id in the file's name, if it has one. Any other in it is a fork of that. */
  readonly #owner: number;
  #latest: LoggedProcess | undefined;
  /** The process whose lines would be incomplete if the log ended here. */
  #unfinished: LoggedProcess | undefined;

  constructor(path: string) {
    this.#owner = Number(/\.(\d+)$/.exec(path)?.[1]);
  }

  read({ text, offset, isUnfinished }: Line): void {
    if (text.trim() === '') return;
    this.#unfinished = undefined;
    const match = LOG_LINES[0]?.exec(text) ?? LOG_LINES[1]?.exec(text);
    if (!match) return this.#readOutput(text, offset);
    const [pid, line] = [Number(match[1]), (match[2] ?? '').trimEnd()];
    if (WITHIN_SEARCH.test(line) || (isUnfinished && !/^(calling fini|$)/.test(line))) {
      this.#unfinished = this.#current.get(pid);
      if (isUnfinished) return;
    }
    if (line === '' || line.startsWith('symbol=')) return;
    let process = this.#current.get(pid) ?? this.#first(pid, line, offset);
    if (process?.isReplacedAt(line)) process = this.#add(process.replaced(offset));
    process?.read(line);
    this.#latest = process ?? this.#latest;
    if (process && this.#mustGoOn(process, line)) this.#unfinished = process;
  }

  /**
   * With `libs` a search follows each request by name. On stderr, which is any log that is not named
   * for its process, a library that start-up lacks is followed by the loader's message.
   */
  #mustGoOn({ topics, started }: LoggedProcess, line: string): boolean {
    const name = REQUEST.exec(line)?.[1];
    if (name === undefined) return false;
    return (topics.has('libs') && !name.includes('/')) || (!started && Number.isNaN(this.#owner));
  }

  finish(): void {
    if (this.#unfinished) this.#unfinished.isCut = true;
    for (const process of this.processes) process.finish();
  }

  #first(pid: number, line: string, offset: number): LoggedProcess | undefined {
    if (!line.startsWith('file=') && !SEARCH.test(line)) return undefined;
    const parent = this.#current.get(this.#owner) ?? this.#latest;
    const isStart = line.startsWith('file=') && REQUEST.exec(line)?.[2] !== 'dynamically loaded';
    const isFork = parent?.started && !isStart;
    return this.#add(isFork ? parent.forked(pid) : new LoggedProcess(pid, offset));
  }

  /** With `libs` alone, a program that fails to start is named only by its error message. */
  #readOutput(text: string, offset: number): void {
    const name = text.length < 4096 ? FAILED_START.exec(text)?.[1] : undefined;
    const latest = this.#latest;
    if (!name || !latest || latest.topics.has('files')) return;
    const failed = latest.started ? this.#add(latest.replaced(offset)) : latest;
    failed.invokedAs ||= name;
    this.#latest = failed;
  }

  #add(process: LoggedProcess): LoggedProcess {
    this.processes.push(process);
    this.#current.set(process.pid, process);
    return process;
  }
}

/** The programs that ran, in order. A fork counts only if it loaded something of its own. */
export function readLog(path: string, lines: Iterable<Line> = linesOf(path)): LoggedProcess[] {
  const log = new Log(path);
  for (const line of lines) log.read(line);
  log.finish();
  return log.processes.filter((each) => each.isCut || each.files.length > each.inheritedFiles);
}
