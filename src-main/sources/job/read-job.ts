// Follows a job script from where a scheduler would start it.
import { posix } from 'node:path';
import { parse } from 'unbash';
import { InputError, UnseenError } from '../../base/errors.ts';
import { BOURNE_SHELL } from '../../facts/shell-commands.ts';
import { UnknownValue } from '../../formats/shell/words.ts';
import type { Machine } from '../../machine/machine.ts';
import type { JobQuestion } from '../../model/job.ts';
import type { ModuleSystem } from '../modules/module-system.ts';
import { reportMark } from '../shell/as-saved.ts';
import { runTraps } from '../shell/deferred.ts';
import { readScript } from '../shell/files.ts';
import { follow, lineFinder } from '../shell/follow-script.ts';
import { runModule } from '../shell/module-lines.ts';
import { interpreterIn, startProgram } from '../shell/programs.ts';
import { newState, type ShellState } from '../shell/state.ts';
import type { ScriptTrace } from '../shell/trace.ts';
import { Variables } from '../shell/variables.ts';
import { readDirectives, type Directives } from './directives.ts';

/** What schedulers, launchers and a node's prolog set. */
const SET_BY_THE_RUN =
  /^(SLURMD?|PBS|LSB|LSF|SGE|FLUX|COBALT|ALPS|PALS|PMIX?|MV2|OMPI_COMM)_|^(MPI_LOCAL\w+|HOSTNAME|NCPUS|NGPUS|NSLOTS)$|(TMP|TMPDIR|SCRATCH|SCRATCH_?DIR|_VISIBLE_DEVICES|JOB_?(ID|FS|DIR))$/;
/** linkscope may itself run inside another job. */
const OF_ANOTHER_JOB = /^(SLURMD?|PBS)_/;

/** The shell that a job is submitted from. */
export interface Submitter {
  variables: Record<string, string | undefined>;
  modules: ModuleSystem | null;
}

export interface Job extends ScriptTrace {
  directives: Directives;
  /** Where its first line runs. */
  folder: string;
}

/** With neither `#!` nor `#PBS -S`, the user's login shell runs it, and only the script tells which. */
function interpreterOf(script: string, text: string): string[] {
  const isCsh = script.endsWith('.csh') || /^\s*(setenv\s+\w|endif\s*$)/m.test(text);
  return (
    interpreterIn(text) ?? /^#PBS\s+-S\s*(\S+)/m.exec(text)?.slice(1) ?? [isCsh ? 'csh' : 'sh']
  );
}

function textOf(machine: Machine, script: string): string {
  const sight = readScript(machine, script);
  if (sight.state === 'unseen') throw new UnseenError(sight.unseen);
  if (sight.state === 'absent') throw new InputError(script, 'no such file');
  return sight.value;
}

/** Under `--export=NONE`, and PBS without `-V`, the job gets the variables of a new login. */
function applyExports(state: ShellState, { scheduler, exported }: Directives): void {
  const { variables } = state;
  const items = exported.split(',');
  const isAll = items.some((item) => /^all$/i.test(item));
  for (const name of ['LD_LIBRARY_PATH', 'LD_PRELOAD']) {
    if (isAll || items.includes(name) || !variables.get(name)) continue;
    const why = new UnknownValue(
      "is this shell's, but the job starts from a new login, which may set another",
    );
    variables.mayChange(name, why, 1);
  }
  for (const [, name = '', value = ''] of items.map((item) => /^(\w+)=(.*)/.exec(item) ?? [])) {
    if (name) variables.export(name, value, 1);
  }
  if (scheduler === 'Slurm' && !isAll) variables.export('SLURM_EXPORT_ENV', exported, 1);
}

function startingState(
  question: JobQuestion,
  submitter: Submitter,
  directives: Directives,
  text: string,
) {
  const { script, folder, given } = question;
  const { scheduler } = directives;
  const modules = submitter.modules?.start() ?? null;
  const inherited = Object.entries(modules?.variables ?? submitter.variables).filter(
    ([name]) => !OF_ANOTHER_JOB.test(name),
  );
  const variables = new Variables(new Map(inherited));
  if (given.libraryPath) variables.export('LD_LIBRARY_PATH', given.libraryPath.join(':'), 1);
  if (given.preload) variables.export('LD_PRELOAD', given.preload.join(':'), 1);
  const usual = scheduler === 'PBS' ? (variables.text('HOME') ?? folder) : folder;
  const start = posix.resolve(folder, directives.folder ?? usual);
  variables.export('PWD', start, 1);
  variables.export('SLURM_SUBMIT_DIR', folder, 1);
  variables.export('PBS_O_WORKDIR', folder, 1);

  const copy = new UnknownValue(
    `uses $0, which is a copy of the script in a folder of ${scheduler}'s`,
  );
  const state = newState(variables, scheduler ? copy : script);
  const options =
    interpreterIn(text)
      ?.slice(1)
      .filter((word) => word.startsWith('-'))
      .join(' ') ?? '';
  state.modules = modules;
  state.exitsOnError = /(^| )-[a-z]*e/.test(options);
  state.exitsOnUnset = /(^| )-[a-z]*u/.test(options);
  state.conda.isSetUp = /(^| )(-[a-z]*[li]|--login)/.test(options);
  state.expandsAliases = interpreterIn(text)?.some((word) => /\b(da|k|z)?sh$/.test(word)) ?? false;
  applyExports(state, directives);
  return { state, start };
}

export function readJob(machine: Machine, question: JobQuestion, submitter: Submitter): Job {
  const { script, swaps } = question;
  const saved = textOf(machine, script);
  const text = saved.replaceAll('\r\n', '\n');
  const names = interpreterOf(script, text).map((word) => posix.basename(word));
  const otherShell = names.find((name) => /^(t?csh|fish)$/.test(name));
  if (otherShell) {
    const advice = 'save the output of `env` in the job, and check its program with --env';
    throw new InputError(
      script,
      `is a ${otherShell} script, and only sh and bash are followed; ${advice}`,
    );
  }
  const lineAt = lineFinder(text);
  const syntax = names.some((name) => BOURNE_SHELL.test(name)) ? parse(text) : null;
  const [error] = syntax?.errors ?? [];
  if (error)
    throw new InputError(
      script,
      `line ${lineAt(error.pos)} is not valid sh or bash: ${error.message}`,
    );

  const directives = readDirectives(text);
  const { state, start } = startingState(question, submitter, directives, text);
  const world = { machine, modules: submitter.modules, setByTheRun: SET_BY_THE_RUN, swaps };
  const trace = follow(world, state, { path: script, lineAt }, (shell) => {
    if (saved !== text) {
      const line = lineAt(saved.indexOf('\r\n'));
      shell.trace.failures.push({
        line,
        fault: { kind: 'dos-line-ends', name: script },
        isFatal: true,
        state,
      });
    }
    if (syntax) reportMark(shell, script, text, directives.scheduler === 'Slurm');
    for (const name of question.modules ?? []) runModule(shell, ['load', name], 'module');
    if (syntax) shell.run(syntax);
    else startProgram(shell, [script]);
    const { isOver, status } = shell.state;
    if (isOver && status === false && !shell.trace.failures.some(({ isFatal }) => isFatal)) {
      shell.leaveOut(
        'as things stand the script ends here with an error, so no later line was checked',
        'Supply what it tests for, and check again.',
      );
    }
    runTraps(shell);
  });
  return { ...trace, directives, folder: start };
}
