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

/** `LD_DEBUG=all` writes gigabytes, so the log is never held whole. */
function* linesOf(path: string): Generator<{ text: string; offset: number }> {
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
      if (isOver) yield { text: chunk.toString('utf8', start), offset: offset + start };
      held = chunk.copy(buffer, 0, start);
      offset += start;
    }
  } finally {
    fs.closeSync(descriptor);
  }
}

class Log {
  readonly processes: LoggedProcess[] = [];
  readonly #current = new Map<number, LoggedProcess>();
  /** The process id in the file's name, if it has one. Any other in it is a fork of that. */
  readonly #owner: number;
  #latest: LoggedProcess | undefined;

  constructor(path: string) {
    this.#owner = Number(/\.(\d+)$/.exec(path)?.[1]);
  }

  read(text: string, offset: number): void {
    const match = LOG_LINES[0]?.exec(text) ?? LOG_LINES[1]?.exec(text);
    if (!match) return this.#readOutput(text, offset);
    const [pid, line] = [Number(match[1]), (match[2] ?? '').trimEnd()];
    if (line === '' || line.startsWith('symbol=')) return;
    let process = this.#current.get(pid) ?? this.#first(pid, line, offset);
    if (process?.isReplacedAt(line)) process = this.#add(process.replaced(offset));
    process?.read(line);
    this.#latest = process ?? this.#latest;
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
export function readLog(path: string): LoggedProcess[] {
  const log = new Log(path);
  for (const { text, offset } of linesOf(path)) log.read(text, offset);
  for (const process of log.processes) process.finish();
  return log.processes.filter((process) => process.files.length > process.inheritedFiles);
}
