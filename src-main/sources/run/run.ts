// A real run as a source of processes: a recording, a log made by hand, or a live process.
import { basename } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { distinct } from '../../base/collections.ts';
import { InputError } from '../../base/errors.ts';
import { counted, listed, shellWord } from '../../base/text.ts';
import { unseenAt, type Unseen } from '../../base/unseen.ts';
import type { FileTree } from '../../machine/file-tree.ts';
import { Machine } from '../../machine/machine.ts';
import type { Environment, RunSource } from '../../model/environment.ts';
import { DLOPEN_IN_WINDOW } from '../../model/loader-variables.ts';
import type { Process } from '../../model/process.ts';
import type { ObservedCall, ObservedProcess, Recording } from '../../model/recording.ts';
import type { RunChoice, RunEvidence } from '../../model/run.ts';
import { loadProcess } from '../ld-so/load-process.ts';
import { chooseProcess } from './choose.ts';
import { disagreementsOf } from './disagreements.ts';
import { doubtfulCall, fatalCall, hasFailed, survivedCalls } from './failure.ts';
import { replayedCalls } from './first-guess.ts';
import { launcherOf } from './launcher.ts';
import { inspectLiveProcess } from './live/inspect.ts';
import { readRecording, recordedStamp } from './recording-file.ts';
import { pathHere, replay } from './replay.ts';

/** A snapshot that was taken of a run holds its recording. */
export interface TreeWithRecording extends FileTree {
  readonly recording?: Recording;
}

export interface Run {
  /** With the run's own working folder, and for a live process the files that it loaded. */
  machine: Machine;
  /** The real path. */
  program: string;
  /** With this environment, the model loads the same files as the run did. */
  environment: Environment;
  evidence: RunEvidence;
  /** What was seen of this one process, for a snapshot to keep. */
  recording: Recording;
  /** The run itself, or a what-if on it. */
  process(environment: Environment): Process;
}

function titleOf(
  source: RunSource,
  { origin, ending }: Recording,
  { pids }: ObservedProcess,
  id: string,
) {
  const which = pids.length > 1 ? `${pids.length} processes of ${id}` : `${id}, process ${pids[0]}`;
  if (source.kind === 'pid') return `${which}, as it runs`;
  const end = ending?.signal ? `was ended by ${ending.signal}` : `exited with ${ending?.code}`;
  const how = { record: 'recorded', log: 'logged', live: 'seen running,' }[origin];
  return `${which}, as ${how} in ${basename(source.path)}${ending ? `; the command ${end}` : ''}`;
}

function basisOf({ shows, libraryPath, preload, bindings }: ObservedProcess): string {
  const facts: [string, boolean][] = [
    ['the files loaded', true],
    ['their order', shows.order],
    ['the dlopen calls', shows.calls],
    ['which are global', shows.calls && shows.flags],
    ["the program's path", shows.program],
    ['LD_LIBRARY_PATH', libraryPath !== null],
    ['LD_PRELOAD', preload !== null],
  ];
  const names = (wanted: boolean) =>
    facts.flatMap(([name, isSeen]) => (isSeen === wanted ? name : []));
  const logged = bindings.reduce((sum, { symbols }) => sum + symbols.length, 0);
  return [
    `Observed: ${listed(names(true), facts.length)}.`,
    ...(names(false).length > 0 ? [`Inferred: ${listed(names(false), facts.length)}.`] : []),
    logged > 0
      ? `Bindings are predicted from these, and compared with the ${counted(logged, 'binding')} logged.`
      : 'Bindings are predicted from these.',
  ].join(' ');
}

function changedSince({ stamps }: Recording, { machine, objects }: Process): Unseen[] {
  const changed = objects.filter(({ path }) => {
    const stamp = stamps[machine.spelledInside(path)];
    return stamp !== undefined && stamp !== recordedStamp(path);
  });
  const reason = 'changed since the recording, and was read as it is now';
  return changed.map(({ path }) => unseenAt('changed', path, reason, 'Record the run again.'));
}

/** No rule reports a dlopen that the program could do without, but a broken library gets a notice. */
function goneWithout({ dlopens }: Process, survived: ObservedCall[]): string[] {
  const failures = dlopens.flatMap(({ request: { name, optional }, error }) =>
    optional && error && survived.some((call) => call.name === name)
      ? `${basename(name)} (${error.replace(`${name}: `, '')})`
      : [],
  );
  if (failures.length === 0) return [];
  const names = listed(distinct(failures));
  return [
    `The run could not open ${names}, and went on. For a cause and a fix, name one with --dlopen ${DLOPEN_IN_WINDOW}.`,
  ];
}

function unknownEnd(id: string, { name, error }: ObservedCall): Unseen {
  const failure = `its last dlopen, of ${name}, failed${error ? ` (${error})` : ''}`;
  const reason = `${failure}, and the recording does not show whether it died of that`;
  const remedy = `Record that program by itself, or for a cause and a fix add --dlopen ${shellWord(name)} ${DLOPEN_IN_WINDOW}.`;
  return unseenAt('unreadable', id, reason, remedy);
}

/** Only one process is checked at a time. */
function otherFailures(recording: Recording, choices: RunChoice[], chosen: string): string[] {
  const ids = recording.processes.flatMap((process, at) => {
    const id = choices[at]?.id;
    return id && id !== chosen && hasFailed(process, recording.ending) ? id : [];
  });
  if (ids.length === 0) return [];
  return [`In this run, ${listed(ids)} failed to load something. Choose one with --process.`];
}

/** A recording holds no files, and may have been sent from another machine. */
function requireProgram(machine: Machine, source: RunSource, program: string): void {
  if (source.kind !== 'recording' || machine.locate(program).kind !== 'absent') return;
  throw new InputError(
    source.path,
    `its program, ${program}, is not on this machine; check it where it ran, or send a snapshot from there (\`linkscope snapshot --recording FILE\`)`,
  );
}

/** `base` gives the files; the run has a working folder of its own. */
export function runOf(base: Machine, source: RunSource, recording: Recording): Run {
  const { choices, chosen, ...found } = chooseProcess(base, source, recording);
  const launcher = launcherOf(recording, found.observed);
  const observed = { ...found.observed, ...(launcher && { launcher }) };
  const cwd = observed.cwd === null ? base.cwd : base.root + observed.cwd;
  const machine = cwd === base.cwd ? base : new Machine(base.tree, base.root, cwd, base.cpu);
  const program = pathHere(machine, found.program);
  requireProgram(machine, source, program);
  const fatal = fatalCall(observed, recording.ending);
  const { process: real, assumed, unseen: unexplained } = replay(machine, program, observed, fatal);
  const { environment } = real;

  const calls = replayedCalls(observed, fatal);
  const probes = observed.calls.filter((call) => call.outcome !== 'loaded' && call !== fatal);
  const errors = new Map(
    probes.map((call) => [call.name, real.dlopens[calls.indexOf(call)]?.error]),
  );
  const evidence: RunEvidence = {
    title: titleOf(source, recording, observed, chosen),
    isWhatIf: false,
    basis: [basisOf(observed), ...assumed].join(' '),
    environment,
    ...(observed.symlink && { symlink: machine.root + observed.symlink }),
    ending: observed.end?.kind === 'command' ? recording.ending : null,
    disagreements: disagreementsOf(real, observed, calls),
    failedProbes: [...errors].map(([name, error]) => ({
      name,
      error: error ?? 'not found',
      callers: distinct(
        probes
          .filter((call) => call.name === name)
          .map(({ caller }) => (caller ? pathHere(machine, caller) : program)),
      ),
    })),
    closed: distinct(observed.calls.flatMap(({ thenClosed }) => thenClosed)).map((path) =>
      pathHere(machine, path),
    ),
    choices,
    chosen,
  };
  const notices = [
    ...observed.remarks,
    ...otherFailures(recording, choices, chosen),
    ...evidence.disagreements.map(({ sentence }) => sentence),
  ];
  const gaps = [...(observed.unseen ?? []), ...changedSince(recording, real)];
  const doubtful = doubtfulCall(observed, recording.ending);
  const survived = survivedCalls(observed, recording.ending);
  const seen = new Set(observed.files.map(({ path }) => path && pathHere(machine, path)));
  for (const object of real.objects) {
    if (seen.has(object.path) || object.role === 'program') object.basis = 'observed';
  }

  function process(wanted: Environment): Process {
    const isWhatIf = !isDeepStrictEqual(wanted, environment);
    const loaded = isWhatIf ? loadProcess(machine, program, wanted) : real;
    const isAskedAbout = wanted.dlopen.some(
      (each) => each.name === doubtful?.name && !each.optional,
    );
    const doubts = doubtful && !isAskedAbout ? [unknownEnd(chosen, doubtful)] : [];
    return {
      ...loaded,
      notices: [...loaded.notices, ...notices, ...goneWithout(loaded, survived)],
      unseen: [...loaded.unseen, ...gaps, ...unexplained, ...doubts],
      run: { ...evidence, isWhatIf },
    };
  }
  const processes = [{ ...observed, program: found.program, unseen: gaps }];
  const own = { ...recording, processes, stamps: {} };
  return { machine, program, environment, evidence, recording: own, process };
}

/** What was seen of a run, and the machine that has its files. */
export function observe(
  machine: Machine,
  source: RunSource,
): { machine: Machine; recording: Recording } {
  if (source.kind === 'pid') {
    const { tree, recording } = inspectLiveProcess(source.pid);
    return { machine: new Machine(tree, '', machine.cwd, machine.cpu), recording };
  }
  const { snapshot, recording }: TreeWithRecording = machine.tree;
  const stored = source.path === snapshot ? recording : undefined;
  return { machine, recording: stored ?? readRecording(machine, source.path) };
}

/** As `openRun(...).program`, without the work of a replay. */
export function programOfRun(base: Machine, source: RunSource): string {
  const { machine, recording } = observe(base, source);
  return pathHere(machine, chooseProcess(machine, source, recording).program);
}

export function openRun(base: Machine, source: RunSource): Run {
  const { machine, recording } = observe(base, source);
  return runOf(machine, source, recording);
}
