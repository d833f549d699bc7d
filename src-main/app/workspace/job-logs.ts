// A job's log that the page names by its path, where a message or a program may stand.
import { InputError, attempt } from '../../base/errors.ts';
import { readLog } from '../../base/read-log.ts';
import { liveMachine } from '../../machine/machine.ts';
import { holdsLinks } from '../../sources/link/builds/is-build.ts';
import { isRecording } from '../../sources/run/recognise.ts';
import type { Confinement } from './confinement.ts';
import { withHome } from './opener.ts';

/** What was to be opened is a log, which the page explains in its place. */
export class IsLogError extends InputError {
  constructor(path: string) {
    super(path, 'is text, and no program; choose "Explain an error message" for it');
  }
}

function fileAt(typed: string, confinement: Confinement | null): string | undefined {
  const machine = liveMachine();
  const wanted = withHome(typed);
  if (confinement?.allows(machine, wanted) === false) return undefined;
  const { kind, path } = machine.locateTyped(wanted);
  return kind === 'file' ? path : undefined;
}

/** The text itself, or that of the file whose whole path it is. */
export function ticketText(text: string, confinement: Confinement | null): Iterable<string> {
  const typed = text.trim();
  const mayBePath = /^~?\/[^\n]{0,4096}$/.test(typed);
  const file = mayBePath ? fileAt(typed, confinement) : undefined;
  if (file) return readLog(file);
  if (mayBePath && !/\s/.test(typed)) {
    confinement?.check(liveMachine(), withHome(typed));
    throw new InputError(typed, 'no such file');
  }
  return [text];
}

function isPlainText(file: string): boolean {
  const [start = ''] = readLog(file);
  // Scripts, and Apptainer's images, are opened as what they are.
  return start !== '' && !start.startsWith('#');
}

export function refuseLog([typed, ...others]: string[], confinement: Confinement | null): void {
  const file = typed !== undefined && others.length === 0 && fileAt(typed, confinement);
  if (!file || attempt(() => isPlainText(file)) !== true) return;
  if (!isRecording(file) && !holdsLinks(liveMachine(), file)) throw new IsLogError(file);
}
