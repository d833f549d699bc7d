import { spawn, type ChildProcess } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { endLike } from '../../../../resources/runtimes/child.js';
import { InputError, atPath, errorCode, reasonOf } from '../../../base/errors.ts';
import { counted, listed, shellWord } from '../../../base/text.ts';
import type { Recording } from '../../../model/recording.ts';
import { choicesAmong } from '../../../sources/run/choose.ts';
import { isRecording } from '../../../sources/run/recording-file.ts';
import { LogWatcher } from '../../../sources/run/watch.ts';
import { remark } from '../../output.ts';

const TOPICS = 'files,libs,scopes,reloc';
/** Batch systems warn of a time limit with SIGUSR1 or SIGUSR2. */
const FORWARDED = ['SIGINT', 'SIGQUIT', 'SIGTERM', 'SIGHUP', 'SIGUSR1', 'SIGUSR2'] as const;
const FROM_KEYBOARD = ['SIGINT', 'SIGQUIT'];

/** Then Ctrl-C reaches the command by itself. A second one would make mpirun give up cleaning. */
function isInForeground(): boolean {
  const fields = fs
    .readFileSync('/proc/self/stat', 'utf8')
    .replace(/^.*\) /s, '')
    .split(' ');
  const [group, foregroundGroup] = [fields[2], fields[5]];
  return group === foregroundGroup;
}

async function runToEnd([program = '', ...words]: string[], variables: Record<string, string>) {
  let child: ChildProcess | undefined;
  const forward = (signal: NodeJS.Signals) => {
    if (!FROM_KEYBOARD.includes(signal) || !isInForeground()) child?.kill(signal);
  };
  // Before the command starts, or an early signal would end linkscope and leave the command running.
  for (const signal of FORWARDED) process.on(signal, forward);
  try {
    child = spawn(program, words, { stdio: 'inherit', env: { ...process.env, ...variables } });
    const [code, signal] = (await once(child, 'exit')) as [number | null, NodeJS.Signals | null];
    return { pid: child.pid, code, signal };
  } catch (error) {
    throw new InputError(
      program,
      errorCode(error) === 'ENOENT'
        ? 'cannot be started: it, or its interpreter, was not found'
        : reasonOf(error),
    );
  } finally {
    // Only once the recording is written: a signal must not lose it.
    setImmediate(() => FORWARDED.forEach((signal) => process.off(signal, forward)));
  }
}

function summaryOf(output: string, { processes }: Recording): string {
  const programs = choicesAmong(processes)
    .toSorted((a, b) => b.libraries - a.libraries)
    .map(({ id, libraries }) => `${id} (${counted(libraries, 'library', 'libraries')})`);
  return `recorded ${listed(programs)}; next: linkscope check --recording ${shellWord(output)}`;
}

export async function run(command: string[], options: { output: string; bindings?: boolean }) {
  const { output } = options;
  if (command[0] === '') throw new InputError('COMMAND', 'is empty');
  if (fs.existsSync(output) && !isRecording(output)) {
    throw new InputError(output, 'already exists, and is not a recording');
  }
  // Beside the output, where ranks on other nodes can write too. They have their own /tmp.
  const folder = atPath(output, () =>
    fs.mkdtempSync(join(dirname(resolve(output)), '.linkscope-record-')),
  );
  const watcher = new LogWatcher(folder);
  try {
    const { pid, code, signal } = await runToEnd(command, {
      LD_DEBUG: options.bindings ? `${TOPICS},bindings` : TOPICS,
      LD_DEBUG_OUTPUT: watcher.prefix,
    });
    const recording = watcher.recording(pid, { code, signal });
    if (recording) {
      const unfinished = join(folder, 'recording');
      atPath(output, () => fs.writeFileSync(unfinished, `${JSON.stringify(recording)}\n`));
      atPath(output, () => fs.renameSync(unfinished, output));
      remark(summaryOf(output, recording));
    } else {
      remark(
        `nothing was recorded: ${command[0]} is static or setuid, or its loader is not glibc's`,
      );
    }
    setImmediate(() => endLike({ code, signal, interrupted: false }));
  } finally {
    watcher.stop();
    fs.rmSync(folder, { recursive: true, force: true, maxRetries: 3 });
  }
}
