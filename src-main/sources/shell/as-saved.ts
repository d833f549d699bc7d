// What an editor on Windows does to a script. Each fault is reported, and the script is then
// followed as it was meant.
import { attempt } from '../../base/errors.ts';
import { markedEncoding } from '../../base/read-text.ts';
import type { Shell } from './shell.ts';
import { copyOf } from './state.ts';

function report(
  shell: Shell,
  kind: 'byte-order-mark' | 'dos-line-ends',
  name: string,
  isFatal: boolean,
) {
  const { line, state, trace } = shell;
  trace.failures.push({ line, fault: { kind, name }, isFatal, state: copyOf(state) });
}

function markOf({ files, variables, world: { machine } }: Shell, path: string) {
  if (!machine || files.written(path, variables) !== undefined) return null;
  return attempt(() => {
    const { source } = machine.open(machine.require(path).path);
    return markedEncoding(source.read(0, Math.min(source.size, 3)));
  });
}

/**
 * A shell takes a byte order mark for a part of the first word, so the first line fails. If that is
 * a comment nothing is lost, unless `stops`: the failure ends the script, or keeps it from starting.
 */
export function reportMark(shell: Shell, path: string, text: string, stops: boolean): void {
  const mark = markOf(shell, path);
  if (typeof mark !== 'string') return;
  const losesCommand = mark === 'UTF-16' || /^[ \t]*[^#\s]/.test(text);
  report(shell, 'byte-order-mark', path, stops || losesCommand);
}

/** The text of a script that a line sources or starts. */
export function scriptAsMeant(shell: Shell, path: string, stops: boolean): string | undefined {
  const text = shell.files.text(path, shell.variables);
  if (text === undefined) return undefined;
  reportMark(shell, path, text, stops);
  // Later lines may be data, such as a here-document or an installer's archive.
  if (!/^.*\r\n/.test(text)) return text;
  report(shell, 'dos-line-ends', path, true);
  return text.replaceAll('\r\n', '\n');
}
