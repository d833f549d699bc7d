// Opens what `--recording` names: a file that `linkscope record` wrote, or a log made by hand.
import fs from 'node:fs';
import { basename, dirname, join, resolve } from 'node:path';
import * as v from 'valibot';
import { InputError, atPath, attempt } from '../../base/errors.ts';
import type { OutputKind } from '../../base/output-file.ts';
import { compressionOf } from '../../base/read-log.ts';
import { readText } from '../../base/read-text.ts';
import { unseenAt } from '../../base/unseen.ts';
import type { Machine } from '../../machine/machine.ts';
import { RecordingSchema, type ObservedProcess, type Recording } from '../../model/recording.ts';
import { RECORDING_FORMAT } from '../../model/run.ts';
import { merged, observedProcess } from './ld-debug/observed.ts';
import { linesIn, readLog } from './ld-debug/read-log.ts';
import { LOG_LINE, OWN_FORMAT, OWN_START, firstBytes, startOf } from './recognise.ts';

const MOST_BYTES = 256 << 20;

/** A log is no earlier output: it may be the output of a job. */
export const RECORDING_FILE: OutputKind = {
  noun: 'a recording',
  isEarlierOutput: (head) => OWN_START.test(head),
};

/** The files that LD_DEBUG_OUTPUT=PREFIX made, in the order of their process ids. */
export function logsNamed(prefix: string): { pid: number; path: string }[] {
  const folder = dirname(prefix);
  const names = attempt(() => atPath(folder, () => fs.readdirSync(folder)));
  return (names instanceof InputError ? [] : names)
    .flatMap((name) => {
      const [, start, pid] = /^(.*)\.(\d+)$/.exec(name) ?? [];
      return start === basename(prefix) ? { pid: Number(pid), path: join(folder, name) } : [];
    })
    .sort((a, b) => a.pid - b.pid);
}

function statsOf(path: string): fs.Stats | undefined {
  const stats = attempt(() => atPath(path, () => fs.statSync(path)));
  return stats instanceof InputError ? undefined : stats;
}

/** A file's size and time. Unlike its inode, they are the same on every node of a cluster. */
export function recordedStamp(path: string): string | undefined {
  const stats = statsOf(path);
  return stats && `${stats.size}:${Math.floor(stats.mtimeMs / 1000)}`;
}

/** A log made by hand has no stamps, but a file that was written after it is not the one that ran. */
function withLaterFiles(
  { root, tree }: Machine,
  observed: ObservedProcess,
  loggedAt: number,
): ObservedProcess {
  // Neither has the times of its files.
  if (tree.snapshot || tree.image) return observed;
  const loaded = [observed.program, ...observed.files.map(({ path }) => path)];
  const reason = 'newer than the log, and was read as it is now';
  const later = loaded
    .flatMap((path) => (path ? root + path : []))
    .filter((path) => (statsOf(path)?.mtimeMs ?? 0) > loggedAt)
    .map((path) => unseenAt('changed', path, reason, 'Record the run again.'));
  if (later.length === 0) return observed;
  return { ...observed, unseen: [...(observed.unseen ?? []), ...later] };
}

export const commandPath = (list = process.env.PATH ?? '') =>
  list.split(':').filter((folder) => folder.startsWith('/'));

function readOwnFormat(path: string): Recording {
  const json = v.safeParse(v.pipe(v.string(), v.parseJson()), readText(path, MOST_BYTES));
  const parsed = v.safeParse(RecordingSchema, json.output);
  if (parsed.success) return parsed.output;
  const isNewer = v.is(v.object({ version: v.pipe(v.number(), v.gtValue(1)) }), json.output);
  throw new InputError(
    path,
    isNewer ? 'a recording by a newer linkscope' : 'a damaged or unfinished recording',
  );
}

function readLogs(machine: Machine, name: string, paths: string[]): Recording {
  const around = {
    program: null,
    libraryPath: null,
    preload: null,
    folders: [machine.cwd, dirname(resolve(name))],
    commandPath: commandPath(),
  };
  const logged = paths.flatMap((path) =>
    // A log is read in pieces, as UTF-8. One in UTF-16 has zero bytes, and is decoded whole.
    firstBytes(path).includes(0) && LOG_LINE.test(startOf(path))
      ? readLog(path, linesIn(readText(path, MOST_BYTES)))
      : readLog(path),
  );
  if (logged.length === 0) {
    const compression = compressionOf(firstBytes(paths[0] ?? name));
    if (compression)
      throw new InputError(name, `is compressed with ${compression}; unpack it first`);
    const remedy = 'make one with `linkscope record`, or with LD_DEBUG=files,libs,scopes';
    throw new InputError(name, `neither a recording nor a log of the files loaded; ${remedy}`);
  }
  const loggedAt = Math.max(...paths.map((path) => statsOf(path)?.mtimeMs ?? Infinity));
  const processes = merged(logged.map((each) => observedProcess(machine, each, around))).map(
    (observed) => withLaterFiles(machine, observed, loggedAt),
  );
  return {
    format: RECORDING_FORMAT,
    version: 1,
    origin: 'log',
    ending: null,
    processes,
    stamps: {},
  };
}

/** `path` may also be the value of LD_DEBUG_OUTPUT, which stands for all the logs that it made. */
export function readRecording(machine: Machine, path: string): Recording {
  const logs = fs.existsSync(path) ? [] : logsNamed(path).map((log) => log.path);
  if (logs.length > 0) return readLogs(machine, path, logs);
  return OWN_FORMAT.test(startOf(path)) ? readOwnFormat(path) : readLogs(machine, path, [path]);
}
