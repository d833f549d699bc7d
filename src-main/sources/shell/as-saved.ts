// What an editor on Windows does to a script. Each fault is reported, and the script is then
// followed as it was meant.
import { parse } from 'unbash';
import { attempt } from '../../base/errors.ts';
import { markedEncoding } from '../../base/read-text.ts';
import type { Launcher } from '../../facts/launchers.ts';
import type { JobFault } from '../../model/causes/job.ts';
import { familyAt } from '../job/launcher-family.ts';
import type { Shell } from './shell.ts';
import { copyOf } from './state.ts';

/** A script is looked at when it is started and again when its shell reads it. */
function report(shell: Shell, fault: JobFault, isFatal: boolean): void {
  const { line, state, trace } = shell;
  const last = trace.failures.at(-1);
  const isRepeated = last?.fault.kind === fault.kind && last.fault.name === fault.name;
  if (isRepeated && last.line === line && last.isFatal && !isFatal) return;
  trace.failures.push({ line, fault, isFatal, state: copyOf(state) });
}

function markOf({ files, variables, world: { machine } }: Shell, path: string) {
  if (!machine || files.written(path, variables) !== undefined) return null;
  return attempt(() => {
    const { source } = machine.open(machine.require(path).path);
    return markedEncoding(source.read(0, Math.min(source.size, 3)));
  });
}

/** Behind a mark a comment is read as a command, and a bracket or a quote in it spoils what follows. */
function losesCommand(text: string): boolean {
  const [firstLine = ''] = text.split('\n', 1);
  return /^[ \t]*[^#\s]/.test(firstLine) || Boolean(parse(`mark${firstLine}`).errors?.length);
}

/**
 * A shell takes a byte order mark for a part of the first word, so the first line fails. If that is
 * a comment nothing is lost, unless `stops`: the failure ends the script, or keeps it from starting.
 */
export function reportMark(shell: Shell, path: string, text: string, stops: boolean): void {
  const mark = markOf(shell, path);
  if (typeof mark !== 'string') return;
  const isFatal = stops || mark === 'UTF-16' || losesCommand(text);
  report(shell, { kind: 'byte-order-mark', name: path }, isFatal);
}

/** Open MPI's `mpirun` calls execve too. MPICH's calls execvp. */
function needsInterpreterLine({ state, world: { machine } }: Shell, launcher: Launcher): boolean {
  const { mpiLauncher } = state.launch;
  if (launcher.kind !== 'mpi') return launcher.needsInterpreterLine ?? false;
  if (!machine || !mpiLauncher) return false;
  return attempt(() => familyAt(machine, mpiLauncher)) === 'Open MPI';
}

/** The kernel starts a script only by a `#!` in its first two bytes. Most launchers then try a shell. */
export function reportIfRefused(shell: Shell, path: string, hasLine: boolean, by: Launcher): void {
  const isMarked = typeof markOf(shell, path) === 'string';
  if ((hasLine && !isMarked) || !needsInterpreterLine(shell, by)) return;
  const launcher = shell.state.launch.through.at(-1) ?? '';
  const kind = isMarked ? 'byte-order-mark' : 'no-interpreter-line';
  report(shell, { kind, name: path, launcher }, true);
}

/** The text of a script that a line sources or starts. */
export function scriptAsMeant(shell: Shell, path: string, stops: boolean): string | undefined {
  const text = shell.files.text(path, shell.variables);
  if (text === undefined) return undefined;
  reportMark(shell, path, text, stops);
  // Later lines may be data, such as a here-document or an installer's archive.
  if (!/^.*\r\n/.test(text)) return text;
  report(shell, { kind: 'dos-line-ends', name: path }, true);
  return text.replaceAll('\r\n', '\n');
}
