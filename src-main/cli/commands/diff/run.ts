import { checked } from '../../../app/answers.ts';
import { InputError } from '../../../base/errors.ts';
import { diffProcesses } from '../../../diff/diff.ts';
import { diffFolders } from '../../../diff/folders.ts';
import type { ProcessSpec } from '../../../model/environment.ts';
import { diffLines, folderDiffLines } from '../../../report/text/diff-text.ts';
import { isRecording } from '../../../sources/run/recognise.ts';
import { setExitCode } from '../../exit-code.ts';
import { layoutOf, type LayoutOptions } from '../../layout.ts';
import { givenSource, type ProcessOptions } from '../../options.ts';
import { printJson, printLines } from '../../output.ts';
import {
  openSession,
  requireTyped,
  specOf,
  underOptions,
  type CommandSession,
} from '../../session.ts';

interface DiffOptions extends ProcessOptions, LayoutOptions {
  envA?: string;
  envB?: string;
}

/** A program, a folder or a recording, under the options and its own side's `env`. */
function sideOf(given: CommandSession, typed: string, env: string | undefined): ProcessSpec {
  const { recording, process, ...shared } = given.options;
  const options = { ...shared, pid: undefined, env: env ?? shared.env };
  if (isRecording(typed))
    return specOf(underOptions(given, { ...options, recording: typed, process }));
  if (process !== undefined && recording === undefined) {
    throw new InputError(
      '--process',
      `chooses among the processes of a recording, and ${typed} is none`,
    );
  }
  const side = underOptions(given, options);
  const { machine } = side.session;
  machine.requireListable(requireTyped(machine, typed).path);
  return specOf(side, typed);
}

/** A program that is compared with a run is judged for that run's GPU. */
const onGpuOf = (other: ProcessSpec, side: ProcessSpec) =>
  other.source && !side.source ? { ...side, target: other.target } : side;

/** With `--recording` or `--pid`, A is that run as it was. B is the file named, or else a what-if. */
function againstRun(given: CommandSession, other: string | undefined, { envB }: DiffOptions) {
  const { recording, process, pid } = given.options;
  const { gpu, driver } = given.options;
  const run = specOf({ ...given, options: { recording, process, pid, gpu, driver } });
  const changed = () =>
    specOf(underOptions(given, { ...given.options, env: envB ?? given.options.env }));
  return [run, other === undefined ? changed() : onGpuOf(run, sideOf(given, other, envB))] as const;
}

function sidesOf(
  given: CommandSession,
  first: string | undefined,
  second: string | undefined,
  options: DiffOptions,
) {
  const { envA, envB } = options;
  if (envA === '-' && envB === '-') throw new InputError('standard input', 'can be only one side');
  if (givenSource(options) || (given.source && first === undefined)) {
    if (second !== undefined) throw new InputError(second, 'one too many: the run is A');
    if (envA !== undefined)
      throw new InputError('--env-a', 'the run is A, and has its own environment');
    return againstRun(given, first, options);
  }
  if (first === undefined || (second ?? envA ?? envB) === undefined) {
    const missing = first === undefined ? 'A' : 'B';
    throw new InputError(missing, 'missing; name two builds, or one with --env-a and --env-b');
  }
  const [a, b] = [sideOf(given, first, envA), sideOf(given, second ?? first, envB)];
  return [onGpuOf(b, a), onGpuOf(a, b)] as const;
}

export async function run(
  first: string | undefined,
  second: string | undefined,
  options: DiffOptions,
) {
  const given = await openSession({ ...options, process: options.recording && options.process });
  const { session } = given;
  const [a, b] = sidesOf({ ...given, options }, first, second, options);
  const folders = [a, b].filter(
    ({ program }) => session.machine.locate(program).kind === 'directory',
  );
  if (folders.length === 1) {
    const [folder, file] = folders[0] === a ? [first, second] : [second ?? first, second && first];
    const reason = `a folder, but ${file ?? 'the run'} is a file; compare two of a kind`;
    throw new InputError(folder ?? '', reason);
  }
  const loader = (side: ProcessSpec) => (program: string) => checked(session, { ...side, program });
  const report =
    folders.length > 0
      ? diffFolders(session.machine, a.program, b.program, loader(a), loader(b))
      : diffProcesses(checked(session, a), checked(session, b));
  setExitCode(report);
  const layout = layoutOf(options, session.machine);
  if (options.json) printJson(report);
  else
    printLines('programs' in report ? folderDiffLines(report, layout) : diffLines(report, layout));
}
