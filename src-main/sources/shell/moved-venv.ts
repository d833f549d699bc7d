// A venv's `activate` holds the path at which the venv was made, and keeps it when the venv is
// renamed or copied. Sourcing it still succeeds, and the job goes on with another Python.
import { posix } from 'node:path';
import { UnknownValue } from '../../formats/shell/words.ts';
import type { Shell } from './shell.ts';
import { copyOf } from './state.ts';

/** Call it once the file has been sourced. `name` is as the script has it, and `real` its real path. */
export function reportIfMovedVenv(shell: Shell, name: string, real: string): void {
  const { files, variables, trace, line, state } = shell;
  const venv = /^(.*)\/bin\/activate$/.exec(real)?.[1];
  const activated = variables.text('VIRTUAL_ENV');
  if (!venv || !activated || !files.isKind(`${venv}/pyvenv.cfg`, 'file', variables)) return;
  // A relocatable venv works its place out, and has no path written in the file.
  if (!files.text(real, variables)?.includes(activated)) return;
  const found = files.locate(activated, variables);
  if (found instanceof UnknownValue || found.path === venv) return;
  const fault = {
    kind: 'venv-moved',
    name,
    venv,
    activated: posix.normalize(activated),
    isCopy: found.kind === 'directory',
  } as const;
  trace.failures.push({ line, fault, isFatal: false, state: copyOf(state) });
}
