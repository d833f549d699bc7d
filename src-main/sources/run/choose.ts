// A command is seldom one process: a wrapper script or mpirun starts the one that matters.
import { basename } from 'node:path';
import { InputError } from '../../base/errors.ts';
import { listed } from '../../base/text.ts';
import type { Machine } from '../../machine/machine.ts';
import type { RunSource } from '../../model/environment.ts';
import type { ObservedProcess } from '../../model/recording.ts';
import type { RunChoice } from '../../model/run.ts';

/** Programs that only start others. Some load more libraries than the program itself. */
const LAUNCHER =
  /^(mpi(run|exec)\b.*|(orte|prte)(run|d)?|hydra_\w+|[sjia]p?run|ibrun|ssh|(ba|da|z|k|c|tc)?sh|env|time(out)?|nice|nohup|numactl|taskset|stdbuf|xargs|g?make|lua[\d.]*|tclsh[\d.]*)$/;

const nameOf = ({ program, invokedAs }: ObservedProcess) => basename(program ?? invokedAs);
const loadedFiles = ({ files }: ObservedProcess) =>
  new Set(files.flatMap(({ found, path, name }) => (found ? (path ?? name) : []))).size;

/** An id is the name that the program was started by, and a count from its second kind on. */
export function choicesAmong(processes: ObservedProcess[]): RunChoice[] {
  const counts = new Map<string, number>();
  return processes.map((process) => {
    const name = basename(process.invokedAs) || nameOf(process) || 'unnamed';
    const count = (counts.get(name) ?? 0) + 1;
    counts.set(name, count);
    return {
      id: count === 1 ? name : `${name}:${count}`,
      program: process.program ?? process.invokedAs,
      pids: process.pids,
      libraries: loadedFiles(process),
    };
  });
}

/** One that could not start; else no launcher; else the one with most libraries. */
function likeliest(processes: ObservedProcess[]): ObservedProcess | undefined {
  const isLauncher = (process: ObservedProcess) =>
    [nameOf(process), basename(process.invokedAs)].some((name) => LAUNCHER.test(name));
  return processes.toSorted(
    (a, b) =>
      Number(a.started) - Number(b.started) ||
      Number(isLauncher(a)) - Number(isLauncher(b)) ||
      loadedFiles(b) - loadedFiles(a),
  )[0];
}

/** A path picks a program's process, and gives the file where the log has only its name. */
function processOfProgram(machine: Machine, processes: ObservedProcess[], typed: string) {
  const program = machine.spelledInside(machine.require(typed).path);
  const own = likeliest(processes.filter((each) => each.program === program));
  if (own) return { process: own, program };
  const unsure = processes.filter(({ shows }) => !shows.program);
  const names = [basename(typed), basename(program), ''];
  const named = likeliest(unsure.filter(({ invokedAs }) => names.includes(basename(invokedAs))));
  return { process: named ?? (processes.length === 1 ? unsure[0] : undefined), program };
}

/** `wanted` is an id, a process id, or the path of a program. */
function processCalled(machine: Machine, processes: ObservedProcess[], wanted: string | undefined) {
  if (wanted?.includes('/')) return processOfProgram(machine, processes, wanted);
  const byId = processes[choicesAmong(processes).findIndex(({ id }) => id === wanted)];
  const withPid = processes.filter(({ pids }) => pids.includes(Number(wanted)));
  const process = byId ?? likeliest(wanted === undefined ? processes : withPid);
  return { process, program: process?.program };
}

export function chooseProcess(machine: Machine, source: RunSource, processes: ObservedProcess[]) {
  const [name, wanted] =
    source.kind === 'pid' ? [`--pid ${source.pid}`] : [source.path, source.process];
  const choices = choicesAmong(processes);
  const { process, program } = processCalled(machine, processes, wanted);
  const choice = process && choices[processes.indexOf(process)];
  if (!choice) {
    const ids = choices.map(({ id }) => id);
    throw new InputError(name, `holds no process of ${wanted}, only ${listed(ids, 20)}`);
  }
  if (!program) {
    const problem = process.invokedAs
      ? `names its program only as ${process.invokedAs}, which was not found`
      : 'does not name its program';
    throw new InputError(name, `${problem}; give the program's path too`);
  }
  return { observed: process, program, choices, chosen: choice.id };
}
