// Following more shell text from within a script: a function, `source`, `eval`, or another script.
import { parse, type SyntaxNode } from 'unbash';
import { UnknownValue, type ShellValue } from '../../formats/shell/words.ts';
import { scriptAsMeant } from './as-saved.ts';
import { runTraps } from './deferred.ts';
import { readScript } from './files.ts';
import { reportIfMovedVenv } from './moved-venv.ts';
import type { Frame, Shell } from './shell.ts';
import { newState, type ScriptFile, type Status } from './state.ts';
import { changedBy } from './variables.ts';

/** These set up a login, which is done before a job starts. */
const LOGIN_FILE =
  /^\/etc\/(profile|bashrc|bash\.bashrc)(\.local)?$|\/profile\.d\/[\w.-]*(modules|lmod)[\w.-]*\.sh$|\/(lmod|[Mm]odules)\b.*\/init\/(bash|sh|zsh|ksh|profile)$/;

/** Runs a function's body or a sourced file, from which `return` leads back. */
export function inFrame(
  shell: Shell,
  body: SyntaxNode,
  file: ScriptFile,
  args?: ShellValue[],
): Status {
  const frame: Frame = { returns: [], restores: [] };
  const { line } = shell;
  const outerArgs = shell.state.args;
  shell.state.args = args ?? outerArgs;
  shell.within({ frame, file, loops: [] }, () => shell.run(body));
  shell.land(frame.returns);
  for (const restore of frame.restores) restore(shell.variables);
  if (args) shell.state.args = outerArgs;
  shell.line = line;
  return shell.state.status;
}

function syntaxOf(text: ShellValue | undefined): SyntaxNode | null {
  const script = typeof text === 'string' ? parse(text) : null;
  return script?.errors?.length ? null : script;
}

export function evaluate(shell: Shell, text: ShellValue): Status {
  const script = syntaxOf(text);
  if (!script) return shell.giveUp(changedBy('eval'));
  return shell.within({ file: { path: shell.file.path } }, () => shell.run(script));
}

/** The file that `source NAME` reads: on PATH, or else in the current folder. */
export function sourcedFile(shell: Shell, name: ShellValue) {
  return shell.files.lookUp(name, shell.variables, ['.']);
}

export function source(shell: Shell, [name = '', ...args]: ShellValue[], command: string): Status {
  const moduleSetUp = `${shell.variables.text('MODULESHOME')}/init/`;
  if (typeof name === 'string' && (LOGIN_FILE.test(name) || name.startsWith(moduleSetUp)))
    return true;
  const found = sourcedFile(shell, name);
  if (found.state === 'missing')
    return shell.fail({ kind: 'sourced-file-missing', name: String(name) });
  if (found.state === 'unknown') {
    if (!shell.world.machine) return shell.giveUp(changedBy(command));
    shell.leaveOut(`the file that it sources is not known: ${found.subject} ${found.why.reason}`);
    return shell.giveUp(changedBy(command));
  }
  const stops = shell.state.exitsOnError && !shell.isTested;
  const script = syntaxOf(scriptAsMeant(shell, found.path, stops));
  if (script) {
    const status = inFrame(shell, script, { path: found.path }, args.length > 0 ? args : undefined);
    reportIfMovedVenv(shell, String(name), found.real);
    return status;
  }
  const sight = shell.world.machine && readScript(shell.world.machine, found.real);
  const how = sight?.state === 'unseen' ? `: ${sight.unseen.reason}` : ' as sh or bash';
  shell.leaveOut(`${found.path} cannot be read${how}`);
  return shell.giveUp(changedBy(command));
}

/** Runs text in a new shell, which gets only the exported variables. Call it in a subshell. */
export function runInNewShell(
  shell: Shell,
  text: ShellValue | undefined,
  name: string,
  args: ShellValue[],
): Status {
  const script = syntaxOf(text);
  if (!script) {
    const why = text instanceof UnknownValue ? text.reason : 'cannot be read as sh or bash';
    return shell.leaveOut(`the script that it starts ${why}`);
  }
  const { variables, conditions, modules, launch, unfollowed, functions } = shell.state;
  for (const variable of [...variables.assigned.keys()]) {
    if (!variables.exported.has(variable) && variable !== 'PWD')
      variables.unset(variable, shell.line);
  }
  // Functions stay, since `export -f` is not tracked and a script would not call one that it lacks.
  shell.state = {
    ...newState(variables, name),
    args,
    conditions,
    modules,
    launch,
    unfollowed,
    functions,
  };
  const frame = { returns: [], restores: [] };
  return shell.within({ file: { path: name }, frame, isTested: false }, () => {
    const status = shell.run(script);
    runTraps(shell);
    return status;
  });
}
