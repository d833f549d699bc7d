// What a launcher does to the environment and the folder of the program that it starts.
import { isAmong, type Launcher } from '../../facts/launchers.ts';
import { knownStart, splitValue, type ShellValue } from '../../formats/shell/words.ts';
import { changeFolder } from './builtins.ts';
import { settingIn } from './commands.ts';
import { startInContainer } from './containers.ts';
import { readLauncherLine, type LauncherLine } from './launcher-options.ts';
import { startProgram } from './programs.ts';
import type { Shell } from './shell.ts';
import type { Status } from './state.ts';

function setFor({ variables, line }: Shell, word: ShellValue): boolean {
  const setting = settingIn(word);
  if (setting?.value !== undefined) variables.export(setting.name, setting.value, line);
  return setting?.value !== undefined;
}

function keepOnly({ variables, line }: Shell, kept: ShellValue[]): void {
  for (const name of [...variables.exported]) {
    if (name !== 'PWD' && !kept.includes(name)) variables.unset(name, line);
  }
}

/** `#SBATCH --export=NONE` reaches each `srun` through this variable. */
function applyExportList(shell: Shell, { options }: LauncherLine): void {
  const given = options.findLast(([name]) => name === '--export')?.[1];
  const items = splitValue(given ?? shell.variables.passed('SLURM_EXPORT_ENV') ?? 'ALL', ',');
  if (items.some((item) => typeof item !== 'string' && !settingIn(item))) {
    shell.giveUp('is passed on by an --export list that is not known');
  } else if (!items.some((item) => /^all$/i.test(knownStart(item)))) {
    // srun itself looks for the program.
    keepOnly(shell, ['PATH', ...items]);
  }
  for (const item of items) setFor(shell, item);
}

function applyOptions(shell: Shell, launcher: Launcher, { options }: LauncherLine): void {
  for (const [name, first = '', second] of options) {
    if (isAmong(name, launcher.clears)) keepOnly(shell, []);
    if (isAmong(name, launcher.folder)) changeFolder(shell, first);
    if (isAmong(name, launcher.unsets)) shell.variables.unset(knownStart(first), shell.line);
    if (!isAmong(name, launcher.sets) && !isAmong(name, launcher.setsTwo)) continue;
    if (typeof first === 'string' && second !== undefined)
      shell.variables.export(first, second, shell.line);
    else if (!setFor(shell, first) && typeof first !== 'string')
      shell.giveUp(`may be set by a word that ${first.reason}`);
  }
}

/** Call it in a subshell. `name` is the launcher's file name. */
export function launch(
  shell: Shell,
  launcher: Launcher,
  name: string,
  words: ShellValue[],
  input?: ShellValue,
): Status {
  const verbAt = launcher.verbs ? words.findIndex((word) => !knownStart(word).startsWith('-')) : -1;
  const verb = knownStart(words[verbAt] ?? '');
  if (launcher.verbs && !isAmong(verb, launcher.verbs)) return (shell.print(), 'likely');
  const mayBeProgram = (word: string) =>
    /^\.{0,2}\//.test(word) || shell.files.lookUp(word, shell.variables).state === 'found';
  const line = readLauncherLine(launcher, words.slice(verbAt + 1), mayBeProgram);
  const hiding = line.options.find(([option]) => isAmong(option, launcher.hides));
  if (hiding) return shell.leaveOut(`what \`${name} ${hiding[0]}\` starts is not followed`);

  const { launch: outer } = shell.state;
  const requests = line.options.map(([option, value = '']): [string, string] => [
    option,
    knownStart(value),
  ]);
  shell.state.launch = {
    ...outer,
    through: [...outer.through, name],
    requests: name === 'srun' ? requests : outer.requests,
    shellVariables: outer.shellVariables ?? shell.variables.copy(),
  };
  if (launcher.kind === 'container') return startInContainer(shell, line, verb, input);
  applyOptions(shell, launcher, line);
  if (name === 'srun') applyExportList(shell, line);
  let { rest } = line;
  while (name === 'env' && setFor(shell, rest[0] ?? '')) rest = rest.slice(1);

  // GNU parallel hands its words to a shell, and takes whole commands from its input too.
  if (name === 'parallel' && !/^[\w./+-]+$/.test(knownStart(rest[0] ?? ''))) {
    return shell.leaveOut('what `parallel` starts is not followed');
  }

  // `mpirun -n 1 ./ocean : -n 4 ./atmosphere` starts two programs.
  const colon = launcher.kind === 'wrapper' ? -1 : rest.indexOf(':');
  const own = colon < 0 ? rest : rest.slice(0, colon);
  const isQuery =
    launcher.kind === 'wrapper' ||
    line.options.some(([option]) => /^(-V|--?version|--help)$/.test(option));
  if (own.length === 0)
    return isQuery ? (shell.print(), true) : shell.leaveOut(`no program follows \`${name}\``);
  const status = shell.inSubshell(() => startProgram(shell, own, input, launcher));
  if (colon < 0) return status;
  shell.state.launch = outer;
  return launch(shell, launcher, name, rest.slice(colon + 1));
}
