// A command that the shell does not carry out itself: a launcher, another script, or a program.
import { posix } from 'node:path';
import { attempt } from '../../base/errors.ts';
import { isSystemCommand } from '../../facts/folders.ts';
import { launcherNamed, type Launcher } from '../../facts/launchers.ts';
import { PYTHON } from '../../facts/library-names.ts';
import {
  BOURNE_SHELL,
  STARTS_OTHERS,
  VERSION_MANAGER_SHIM,
  isUtility,
} from '../../facts/shell-commands.ts';
import { startsAsLfsPointer } from '../../formats/lfs-pointer.ts';
import { knownStart, partsOf, type ShellValue } from '../../formats/shell/words.ts';
import type { JobFault } from '../../model/causes/job.ts';
import { reportIfRefused, reportMark, scriptAsMeant } from './as-saved.ts';
import { runConda } from './conda.ts';
import { readScript } from './files.ts';
import { launch } from './launchers.ts';
import { runInNewShell } from './scripts.ts';
import type { Shell } from './shell.ts';
import { copyOf, type Status } from './state.ts';
import type { Lookup, ProgramStart } from './trace.ts';
import { noteWrite, runUtility } from './utilities.ts';

/** As much as the kernel reads of a script's first line. */
const FIRST_LINE_BYTES = 256;

export function noteStart(
  shell: Shell,
  words: ShellValue[],
  program: Lookup,
  more: Partial<ProgramStart> = {},
): void {
  const { line, state, trace } = shell;
  trace.starts.push({
    line,
    words,
    program,
    state: copyOf(state),
    isUtility: false,
    writes: [...trace.writes],
    ...more,
  });
}

/** The file name in a word, even if its folder is not known. */
export function commandName(word: ShellValue): string {
  const last = partsOf(word).at(-1);
  return typeof last === 'string' && (last === word || last.includes('/'))
    ? posix.basename(last)
    : '';
}

/** The interpreter that a script's first line names, with its one argument. */
export function interpreterIn(text: string): string[] | null {
  const [, path, argument] = /^#![ \t]*(\S+)[ \t]*(.*\S)?/.exec(text) ?? [];
  if (!path) return null;
  if (!argument) return [path];
  return posix.basename(path) === 'env'
    ? [path, ...argument.replace(/^-S\s*/, '').split(/\s+/)]
    : [path, argument];
}

/** `bash -c TEXT`, `bash FILE`, or `bash` with a here-document. */
function runShell(shell: Shell, args: ShellValue[], input?: ShellValue): Status {
  let at = 0;
  let options = '';
  for (; /^[-+]./.test(knownStart(args[at] ?? '')); at++) {
    const option = knownStart(args[at] ?? '');
    if (!option.startsWith('--')) options += option;
    if (/^[-+]\w*[oO]$/.test(option)) at++;
  }
  const [first, ...rest] = args.slice(at);
  if (options.includes('c')) return runInNewShell(shell, first, 'bash', rest.slice(1));
  if (first === undefined) return runInNewShell(shell, input, 'bash', []);
  const found = shell.files.lookUp(
    typeof first === 'string' && !first.includes('/') ? `./${first}` : first,
    shell.variables,
  );
  if (found.state === 'found')
    return runInNewShell(shell, scriptAsMeant(shell, found.path, false), found.path, rest);
  noteStart(shell, [first, ...rest], found);
  return 'likely';
}

function failToStart({ trace, line, state }: Shell, fault: JobFault): false {
  trace.failures.push({ line, fault, isFatal: true, state: copyOf(state) });
  return false;
}

/** Null for a binary. */
function runIfScript(
  shell: Shell,
  path: string,
  args: ShellValue[],
  input?: ShellValue,
  by?: Launcher,
): Status | null {
  const { machine } = shell.world;
  const written = shell.files.written(path, shell.variables);
  const start = written
    ? ({ state: 'present', value: written } as const)
    : machine && readScript(machine, path, FIRST_LINE_BYTES);
  // A SIF starts with a line that hands it to Apptainer.
  if (start?.state === 'present' && start.value.startsWith('#!/usr/bin/env run-singularity\n'))
    return startProgram(shell, ['apptainer', 'run', path, ...args], input);
  if (start?.state !== 'present' || start.value === '' || start.value.includes('\0')) return null;
  if (startsAsLfsPointer(start.value)) {
    const reason = 'it is only a Git LFS pointer, which `git lfs pull` replaces with the file';
    return failToStart(shell, { kind: 'program-unusable', name: posix.normalize(path), reason });
  }
  const manager = VERSION_MANAGER_SHIM.exec(shell.files.text(path, shell.variables) ?? '')?.[1];
  if (manager) {
    const reason = `${path} is a shim of ${manager}, and which program it picks is not known`;
    return shell.leaveOut(
      reason,
      `Activate an environment, or use the path that \`${manager} which\` gives.`,
    );
  }
  const named = interpreterIn(start.value);
  if (by) reportIfRefused(shell, path, named !== null, by);
  const interpreter = named ?? ['sh'];
  const names = interpreter.map(commandName);
  const isShell = names.some((name) => BOURNE_SHELL.test(name));
  // The kernel finds no `#!` behind a byte order mark, so the shell runs the file as its own.
  if (!isShell) reportMark(shell, path, start.value, true);
  if (!isShell && !names.some((name) => PYTHON.test(name)))
    shell.leaveOut(
      `${path} is a script for ${interpreter.join(' ')}, and what it starts or loads is not followed`,
    );
  return startProgram(shell, [...interpreter, path, ...args], input);
}

/** `pip install` and `python -m venv` change what later lines can import. */
function noteInstall(shell: Shell, words: ShellValue[], program: Lookup): boolean {
  const isPip = words.some((word) => /^(pip[\d.]*|uv)$/.test(commandName(word)));
  const isVenv =
    words.some((word) => /^(venv|virtualenv)$/.test(commandName(word))) &&
    (words[1] === '-m' || words[0] === 'virtualenv');
  if (isVenv) noteWrite(shell, words.at(-1) ?? '', true);
  if (isPip && words.includes('install') && program.state === 'found') {
    noteWrite(shell, posix.resolve(program.path, '../../lib'), true);
  }
  return isVenv || (isPip && (words[1] === '-m' || commandName(words[0] ?? '').startsWith('pip')));
}

/** A profiler or a site's own launcher is in no table, so a program among its arguments is checked too. */
function startIfWrapped(shell: Shell, name: string, args: ShellValue[]): void {
  const { files, variables, world, state, line } = shell;
  const at = args.findIndex((word, index) => {
    if (typeof word !== 'string') return false;
    if (/^(srun|mpirun|mpiexec)$/.test(word)) return true;
    if (BOURNE_SHELL.test(commandName(word)) || PYTHON.test(commandName(word)))
      return /^-(l?c|m|u)$|\.(py|sh)$/.test(knownStart(args[index + 1] ?? ''));
    const found = /^[^-]/.test(word) ? files.lookUp(word, variables) : null;
    if (found?.state !== 'found') return false;
    // Ordinary words, such as `test` and `file`, are also names of the system's commands.
    if (!word.includes('/') && isSystemCommand(found.path)) return false;
    return attempt(() => world.machine?.open(found.real).elf.kind) === 'program';
  });
  if (at < 0) return;
  const doubt = `whether ${name} starts ${knownStart(args[at] ?? '')}, and with which variables, is not known`;
  state.conditions = [...state.conditions, { line, doubt }];
  startProgram(shell, args.slice(at));
}

const hasChmod = ({ trace }: Shell) =>
  trace.starts.some(({ words }) => commandName(words[0] ?? '') === 'chmod');

/** A scheduler reads the job's own script, which so needs no permission to be executed. */
function isDenied(shell: Shell, program: Lookup): boolean {
  const { world, file } = shell;
  if (program.state !== 'found' || (file.lineAt && program.real === file.path)) return false;
  const entry = world.machine?.entry(program.real);
  return entry?.kind === 'file' && entry.isExecutable === false && !hasChmod(shell);
}

function start(shell: Shell, words: ShellValue[], input?: ShellValue, by?: Launcher): Status {
  const [typed = '', ...args] = words;
  const name = commandName(typed);
  // `srun` and `mpirun` also look in the current folder.
  const alsoIn = by !== undefined && by.kind !== 'wrapper' ? ['.'] : [];
  const program = hasChmod(shell)
    ? shell.files.lookUp(typed, shell.variables, alsoIn)
    : shell.files.lookUpCommand(typed, shell.variables, alsoIn);
  // A user's own `./test` or `./time` is not the system's command.
  const isSystems = typeof typed === 'string' && /^(\/usr)?(\/bin\/)?[^/]+$/.test(typed);
  const launcher = launcherNamed(name);
  if (launcher && (isSystems || launcher.kind !== 'wrapper')) {
    if (launcher.kind === 'mpi') {
      if (program.state === 'missing') noteStart(shell, words, program);
      shell.state.launch = {
        ...shell.state.launch,
        mpiLauncher: program.state === 'found' ? program.path : null,
      };
    }
    return launch(shell, launcher, name, args, input);
  }
  if (BOURNE_SHELL.test(name)) {
    // A script's first line may name the shell of a prefix that is gone.
    if (program.state === 'missing' && !isSystems) noteStart(shell, words, program);
    return runShell(shell, args, input);
  }
  if (/^(conda|mamba|micromamba)$/.test(name) && typeof typed === 'string')
    return runConda(shell, args, typed);
  if (STARTS_OTHERS.includes(name) || (name === 'find' && args.includes('-exec'))) {
    return shell.leaveOut(`what \`${name}\` starts is not followed`);
  }
  if ((isSystems && isUtility(name)) || noteInstall(shell, words, program)) {
    noteStart(shell, words, program, { isUtility: isSystems || program.state !== 'missing' });
    return runUtility(shell, name, args);
  }
  if (program.state === 'found' && isDenied(shell, program)) {
    const file = String(typed).includes('/') ? String(typed) : program.path;
    return failToStart(shell, { kind: 'program-not-executable', name: file });
  }
  const status =
    program.state === 'found' ? runIfScript(shell, program.path, args, input, by) : null;
  if (status !== null) return status;
  if (
    program.state !== 'missing' ||
    !shell.isTested ||
    shell.state.launch.through.length > 0 ||
    String(typed).includes('/')
  ) {
    noteStart(shell, words, program, { input });
    if (!PYTHON.test(name)) startIfWrapped(shell, name || 'it', args);
  }
  shell.print();
  return program.state === 'missing' && shell.isTested ? 'unknown' : 'likely';
}

/** `by` is the launcher that starts it, with no shell between them. */
export function startProgram(
  shell: Shell,
  words: ShellValue[],
  input?: ShellValue,
  by?: Launcher,
): Status {
  return shell.inSubshell(() => start(shell, words, input, by));
}
