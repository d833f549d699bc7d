// The commands that a shell carries out itself, and the functions that sites give it.
import { posix } from 'node:path';
import { decimalIn } from '../../formats/shell/arithmetic.ts';
import {
  UnknownValue,
  joined,
  joinedWith,
  knownStart,
  type ShellValue,
} from '../../formats/shell/words.ts';
import { runWords } from './commands.ts';
import { runConda, sourceConda } from './conda.ts';
import { testWords } from './conditions.ts';
import { setAlias, setShellOption, setTrap } from './deferred.ts';
import { runModule } from './module-lines.ts';
import { evaluate, source } from './scripts.ts';
import type { Shell } from './shell.ts';
import type { Status } from './state.ts';
import { changedBy, isLoaderVariable } from './variables.ts';

type Builtin = (shell: Shell, args: ShellValue[], name: string) => Status;

const isOption = (word: ShellValue) => /^-./.test(knownStart(word));
export const operandsOf = (args: ShellValue[]) => args.filter((word) => !isOption(word));

export function changeFolder(shell: Shell, target: ShellValue): Status {
  const { files, variables } = shell;
  const whole = files.absolute(target, variables);
  const path = typeof whole === 'string' ? posix.resolve(whole) : whole;
  const found = files.locate(path, variables);
  const isNotThere = !(found instanceof UnknownValue) && found.kind !== 'directory';
  // A program that ran before may have made it.
  if (isNotThere && shell.trace.starts.every(({ isUtility }) => isUtility)) {
    return shell.fail({ kind: 'folder-missing', name: String(path) });
  }
  variables.set('OLDPWD', variables.get('PWD'), shell.line);
  const unknown = new UnknownValue(
    `is ${String(path)}, which an earlier program would have to make`,
  );
  variables.set('PWD', isNotThere ? unknown : path, shell.line);
  return true;
}

function cd(shell: Shell, args: ShellValue[], name: string): Status {
  const { state } = shell;
  const unknown = new UnknownValue('depends on a folder that is not known');
  const here = shell.get('PWD') ?? unknown;
  const [typed] = operandsOf(args);
  const named = typed === '-' ? shell.get('OLDPWD') : (typed ?? shell.get('HOME'));
  const target = name === 'popd' ? state.pushedFolders.at(-1) : named;
  const status = changeFolder(shell, target ?? unknown);
  if (name === 'pushd' && status) state.pushedFolders = [...state.pushedFolders, here];
  if (name === 'popd') state.pushedFolders = state.pushedFolders.slice(0, -1);
  if (name !== 'cd' || typed === '-') shell.print();
  return status;
}

function set(shell: Shell, args: ShellValue[]): Status {
  const { state } = shell;
  // As fish and csh write it: `set -gx LD_LIBRARY_PATH /x`.
  for (const name of args.map(knownStart).filter(isLoaderVariable)) {
    shell.variables.mayChange(name, new UnknownValue('is set through set'), shell.line);
  }
  for (let at = 0; at < args.length; at++) {
    const word = knownStart(args[at] ?? '');
    if (word === '--' || !/^[-+]/.test(word)) {
      state.args = args.slice(word === '--' ? at + 1 : at);
      break;
    }
    const named = word.endsWith('o') ? args[++at] : '';
    if (word.includes('e') || named === 'errexit') state.exitsOnError = word.startsWith('-');
    if (word.includes('u') || named === 'nounset') state.exitsOnUnset = word.startsWith('-');
    if (word.includes('a') || named === 'allexport') state.exportsAll = word.startsWith('-');
  }
  return true;
}

function unset(shell: Shell, args: ShellValue[]): Status {
  for (const name of operandsOf(args)) {
    if (typeof name !== 'string') return shell.giveUp(`may be unset by a word that ${name.reason}`);
    const functions = new Map(shell.state.functions);
    if (!args.includes('-f')) shell.variables.unset(name, shell.line);
    else if (functions.delete(name)) shell.state.functions = functions;
  }
  return true;
}

function leave(shell: Shell, [code]: ShellValue[], name: string): Status {
  const number = decimalIn(code);
  const given = number === null ? 'unknown' : number === 0;
  const status = code === undefined ? shell.state.status : given;
  if (name === 'exit') return shell.jump(status);
  return shell.frame ? shell.jump(status, shell.frame.returns) : false;
}

function leaveLoop(shell: Shell, [levels]: ShellValue[], name: string): Status {
  const loop = shell.loops.at(-(decimalIn(levels) ?? 1)) ?? shell.loops[0];
  return loop ? shell.jump(true, name === 'break' ? loop.breaks : loop.continues) : true;
}

/** These set the variables that they name to something that is not known. */
function read(shell: Shell, args: ShellValue[], command: string): Status {
  for (const word of [...args, 'OPTARG', 'REPLY']) {
    const name = /^[A-Za-z_]\w*/.exec(knownStart(word))?.[0];
    if (name) shell.assign(name, new UnknownValue(`is set through ${command}`));
  }
  return 'unknown';
}

/** `command -v NAME`, `type NAME` and `which NAME`. */
export function whereIs(shell: Shell, args: ShellValue[]): Status {
  const [name = ''] = operandsOf(args);
  if (typeof name === 'string' && (shell.state.functions.has(name) || /^(module|ml)$/.test(name))) {
    shell.print();
    return shell.state.functions.has(name) || shell.world.modules !== null || 'unknown';
  }
  const found = shell.files.lookUp(name, shell.variables);
  if (found.state === 'unknown') shell.print();
  if (found.state === 'found') shell.print(`${found.path}\n`);
  // A compute node has commands that this machine lacks.
  return found.state === 'found' || 'unknown';
}

const succeeds: Builtin = () => true;
const printsUnknown: Builtin = (shell) => (shell.print(), 'likely');
const forAll = (names: string, builtin: Builtin) =>
  names.split(' ').map((name) => [name, builtin] as const);

const BUILTINS = new Map<string, Builtin>([
  ...forAll(': true hash unalias ulimit umask disown complete', succeeds),
  ...forAll('wait kill jobs times dirs history help enable caller compgen', printsUnknown),
  ...forAll('cd pushd popd', cd),
  ...forAll('exit return', leave),
  ...forAll('break continue', leaveLoop),
  ...forAll('read mapfile readarray getopts let', read),
  ...forAll(
    'source .',
    (shell, args, name) => sourceConda(shell, args) ?? source(shell, args, name),
  ),
  ...forAll('module ml', (shell, args, name) => runModule(shell, args, name)),
  ...forAll('conda mamba micromamba', (shell, args, name) => runConda(shell, args, name)),
  ['false', () => false],
  ['trap', setTrap],
  ['alias', setAlias],
  ['shopt', setShellOption],
  ['set', set],
  ['unset', unset],
  ['test', (shell, args) => testWords(shell, args)],
  ['[', (shell, args) => testWords(shell, args.slice(0, -1))],
  ['eval', (shell, args) => evaluate(shell, joinedWith(args, ' '))],
  ['type', (shell, args) => (shell.print(), whereIs(shell, args))],
  [
    'pwd',
    (shell, args) => {
      const found = args.includes('-P') && shell.files.locate('.', shell.variables);
      shell.print(found && 'path' in found ? found.path : shell.get('PWD'));
      return true;
    },
  ],
  [
    'echo',
    (shell, args) => {
      shell.print(args.some(isOption) ? undefined : joined([joinedWith(args, ' '), '\n']));
      return true;
    },
  ],
  [
    'printf',
    (shell, args, name) => {
      if (args[0] === '-v') read(shell, args.slice(1, 2), name);
      shell.print(args[0] === '%s' ? joined(args.slice(1)) : undefined);
      return true;
    },
  ],
  [
    'shift',
    ({ state }, [count]) => {
      state.args = state.args.slice(decimalIn(count) ?? 1);
      return true;
    },
  ],
  [
    'exec',
    (shell, args) =>
      args.length === 0 || shell.jump(runWords(shell, args, { skipsFunctions: true })),
  ],
  ...forAll('command builtin', (shell, args) =>
    /^-[vV]$/.test(knownStart(args[0] ?? ''))
      ? whereIs(shell, args)
      : runWords(shell, args[0] === '-p' ? args.slice(1) : args, { skipsFunctions: true }),
  ),
  [
    'spack',
    (shell, [verb = '']) =>
      /^(load|unload|env|)$/.test(knownStart(verb))
        ? shell.giveUp(changedBy('spack'))
        : printsUnknown(shell, [], ''),
  ],
]);

/** For saved lines of csh. In a job's script they would fail, as they do in bash. */
const CSH_BUILTINS = new Map<string, Builtin>([
  ['unsetenv', unset],
  [
    'setenv',
    (shell, [name, value = '']) => {
      if (typeof name === 'string') shell.variables.export(name, value, shell.line);
      return true;
    },
  ],
]);

export const isSiteCommand = (name: string) =>
  /^(module|ml|conda|mamba|micromamba|spack)$/.test(name);

export function builtinNamed(shell: Shell, name: string): Builtin | undefined {
  return BUILTINS.get(name) ?? (shell.world.machine ? undefined : CSH_BUILTINS.get(name));
}
