// From the programs that a script starts to the steps of its job, each with its process.
import { basename, resolve } from 'node:path';
import { InputError, UnseenError, attempt } from '../../base/errors.ts';
import { unseenAt, type Unseen } from '../../base/unseen.ts';
import { PYTHON } from '../../facts/library-names.ts';
import { knownStart } from '../../formats/shell/words.ts';
import type { Machine } from '../../machine/machine.ts';
import type { JobFault } from '../../model/causes/job.ts';
import { AS_LINKED } from '../../model/environment.ts';
import type { JobQuestion, JobStep } from '../../model/job.ts';
import { slurmRequest } from '../../sources/job/directives.ts';
import type { Job } from '../../sources/job/read-job.ts';
import { openProgram } from '../../sources/ld-so/program.ts';
import { GIVE_ENV, environmentIn } from '../../sources/shell/environment.ts';
import { commandName } from '../../sources/shell/programs.ts';
import type { ShellState } from '../../sources/shell/state.ts';
import type { ProgramStart } from '../../sources/shell/trace.ts';
import { entriesOf } from '../../sources/shell/variables.ts';
import { getsGpuHere, nodesFor, type Partitions } from './nodes.ts';
import type { Certainty } from './python-imports.ts';
import { pythonStep } from './python-step.ts';

export interface PlannedStep {
  step: JobStep;
  start: ProgramStart;
  extensions: Map<string, Certainty>;
  faults: JobFault[];
}

export const unseenLine = (script: string, line: number, reason: string, remedy = GIVE_ENV) =>
  unseenAt('not-understood', `${script}:${line}`, reason, remedy);

/** What makes it uncertain that a line is reached at all. */
export function conditionsOf(script: string, { conditions }: ShellState, line: number): Unseen[] {
  return conditions
    .slice(-1)
    .map((condition) =>
      unseenLine(
        script,
        condition.line,
        condition.doubt ??
          `whether line ${line} runs depends on a condition that only a run can settle`,
      ),
    );
}

function missingProgram({ words: [typed = ''], state: { variables } }: ProgramStart): JobFault {
  const name = knownStart(typed);
  const searched = name.includes('/')
    ? [resolve(variables.text('PWD') ?? '', name)]
    : entriesOf(variables.get('PATH')).map(String);
  return { kind: 'program-missing', name, searched };
}

/** The file system that a program sees: a container's, or the host's. */
export const machineOf = (host: Machine, { state }: ProgramStart) =>
  state.launch.container?.machine ?? host;

/** The step, with no process yet. `real` is null where it can have none. */
function outline(
  machine: Machine,
  script: string,
  start: ProgramStart,
): PlannedStep & { real: string | null } {
  const { line, words, program, state } = start;
  const container = state.launch.container?.told;
  const [typed = ''] = words;
  const step: JobStep = {
    line,
    name: typeof typed === 'string' ? typed : commandName(typed) || 'an unknown program',
    launchers: state.launch.through,
    folder: state.variables.text('PWD') ?? null,
    process: null,
    extensions: [],
    ...(container && { container }),
    unseen: [],
  };
  const planned = { step, start, extensions: new Map<string, Certainty>(), faults: [], real: null };
  if (program.state === 'missing') return { ...planned, faults: [missingProgram(start)] };
  if (program.state === 'unknown') {
    const reason = `${step.name} was not checked: ${program.subject} ${program.why.reason}`;
    const remedy = container
      ? 'Check the program with --image, or a recording of it.'
      : 'Check that program by itself.';
    step.unseen.push(unseenLine(script, line, reason, remedy));
    return planned;
  }
  const opened = attempt(() => openProgram(machine, program.real));
  if (opened instanceof UnseenError) {
    step.unseen.push(opened.unseen);
    return planned;
  }
  if (opened instanceof InputError) {
    return {
      ...planned,
      faults: [{ kind: 'program-unusable', name: step.name, reason: opened.reason }],
    };
  }
  if (!PYTHON.test(basename(program.real))) return { ...planned, real: program.real };
  const { subject, extensions, faults, gaps, unseen } = pythonStep(machine, start, program);
  step.name = `${step.name} ${subject}`.trim();
  step.extensions = [...extensions.keys()].map((path) => machine.locate(path).path);
  step.unseen.push(
    ...gaps.map((reason) =>
      unseenLine(
        script,
        line,
        reason,
        'Run the step under `linkscope record`, and check that recording.',
      ),
    ),
    ...unseen,
  );
  return { ...planned, extensions, faults, real: program.real };
}

/** One for each distinct process that a line starts, on each kind of node that it may get. */
export function stepsOf(
  machine: Machine,
  job: Job,
  question: JobQuestion,
  site: Partitions,
): PlannedStep[] {
  const { script, given, target, here } = question;
  const steps = new Map<string, PlannedStep>();
  for (const start of job.starts) {
    if (start.isUtility) continue;
    const { real, ...planned } = outline(machineOf(machine, start), script, start);
    const environment = environmentIn(start.state, script, { ...AS_LINKED, ...given });
    if (real) planned.step.unseen.push(...(environment.unseen ?? []));
    const nodes =
      here?.target.gpu && getsGpuHere(start.state, job.directives, here.target)
        ? [{ target: here.target, hwcaps: [] }]
        : nodesFor(slurmRequest(start.state.launch.requests), job.directives, site, target);
    for (const node of nodes) {
      const hwcaps = given.hwcaps?.length ? given.hwcaps : node.hwcaps;
      const process =
        real === null
          ? null
          : { program: real, environment: { ...environment, hwcaps }, target: node.target };
      const step = { ...planned.step, process };
      const key = JSON.stringify([step, planned.faults]);
      // Of a loop's iterations, prefer one that is sure to run.
      const isSurer = start.state.conditions.length === 0;
      if (!steps.has(key) || isSurer) steps.set(key, { ...planned, step });
    }
  }
  return [...steps.values()];
}
