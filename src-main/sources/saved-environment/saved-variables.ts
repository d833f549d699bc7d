import { InputError } from '../../base/errors.ts';
import { LOADER_VARIABLES, type LoaderVariables } from '../../model/loader-variables.ts';

// Reads what people save of an environment: the output of env, env -0, set, export -p and
// declare -x, or export and setenv lines. Error messages quote no value, since any may be a secret.

const ASSIGNMENT =
  /^\s*(?:(?<shell>export|declare|typeset)\s+(?:-\w+\s+)*)?(?<name>[A-Za-z_][^\s=]*)=(?<rest>.*)$/;
const SETENV = /^\s*(?<shell>setenv)\s+(?<name>\w+)\s*(?<rest>.*)$/;
const UNSET = /^\s*unset(?:env)?\s+([\w\s]+);?$/;
const FUNCTION_START = /^(?:BASH_FUNC_\S+|\w+)=\(\) \{|^[\w:.-]+ ?\(\) *\{?$/;
const WORD_PART = /^(?:\$?'([^']*)'|"((?:[^"\\]|\\[^])*)"|((?:[^\s"'\\;]|\\[^])+))/;
const EXPANSION = /\\([^])|\$\{(\w+)(?::?([+-])((?:[^{}]|\{\w+\})*))?\}|\$(\w+)|(\$[({]|`)/g;
const SET_BY_THE_SHELL = /^(_|SHLVL|PWD)=/;
const MOST_LINES_IN_A_VALUE = 500;
const LOADER_TOKENS = ['ORIGIN', 'LIB', 'PLATFORM'];

/** A value that only a shell could work out. It matters only if a loader variable depends on it. */
class Unknown {
  readonly reason: string;

  constructor(reason: string) {
    this.reason = reason;
  }
}

type Variables = Map<string, string | Unknown>;

function expand(text: string, variables: Variables): string | Unknown {
  let unknown: Unknown | undefined;
  const known = (value: string | Unknown) => {
    if (value instanceof Unknown) unknown ??= value;
    return value instanceof Unknown ? '' : value;
  };
  const expanded = text.replace(EXPANSION, (whole, ...groups: (string | undefined)[]) => {
    const [escaped, braced, operator, alternative = '', bare] = groups;
    if (escaped) return escaped === '\n' ? '' : escaped;
    const name = braced ?? bare;
    if (!name) return known(new Unknown('runs a command or a shell expansion'));
    const value = variables.get(name);
    if (operator === '+') return value ? known(expand(alternative, variables)) : '';
    if (operator === '-') return known(value || expand(alternative, variables));
    if (value !== undefined) return known(value);
    if (LOADER_TOKENS.includes(name)) return whole;
    const isLoaders = LOADER_VARIABLES.some((variable) => variable === name);
    return isLoaders ? '' : known(new Unknown(`uses $${name}, which is not set above it`));
  });
  return unknown ?? expanded;
}

/** The shell word that `text` starts with, and what follows it. Null while a quote is open. */
function shellValue(text: string, variables: Variables) {
  const parts: (string | Unknown)[] = [];
  let rest = text;
  for (let part = WORD_PART.exec(rest); part; part = WORD_PART.exec(rest)) {
    const bare = part[3]?.replace(/(^|:)~(?=[/:]|$)/g, '$1${HOME}');
    parts.push(part[1] ?? expand(part[2] ?? bare ?? '', variables));
    rest = rest.slice(part[0].length);
  }
  if (/^["'\\]/.test(rest)) return null;
  return { value: parts.find((part) => part instanceof Unknown) ?? parts.join(''), rest };
}

/** `env` prints values as they are. Outside its output, a `$` or `;` shows that a shell was meant. */
function isLiteral(value: string, isListing: boolean): boolean {
  return !(isListing ? /^\$?["']/ : /^["']|\$|;\s*export\s/).test(value);
}

/** `env` indents a function's body and puts its closing brace first on a line. */
function functionEnd(lines: string[], start: number): number {
  if (/\}\s*$/.test(lines[start] ?? '') && !lines[start + 1]?.startsWith('}')) {
    const isOneLine = !/^\s/.test(lines[start + 1] ?? '');
    if (isOneLine) return start;
  }
  let end = start + 1;
  while (end < lines.length && !lines[end]?.startsWith('}')) end++;
  return end;
}

/** Assigns the variable that starts at line `start`, and returns the line that it ends on. */
function assign(lines: string[], start: number, variables: Variables, isListing: boolean): number {
  const line = lines[start] ?? '';
  const { shell, name, rest = '' } = (ASSIGNMENT.exec(line) ?? SETENV.exec(line))?.groups ?? {};
  if (!name) return start;
  if (shell === undefined && isLiteral(rest, isListing)) {
    variables.set(name, rest.trim());
    return start;
  }
  for (let end = start; end < Math.min(lines.length, start + MOST_LINES_IN_A_VALUE); end++) {
    const word = shellValue([rest, ...lines.slice(start + 1, end + 1)].join('\n'), variables);
    if (!word && shell === undefined) break;
    if (!word) continue;
    variables.set(name, word.value);
    // `export A=1 B=2` and `A=1; B=2` go on in the same line.
    const further = word.rest.replace(/^\s*;?\s*(export\s)?/, 'export ');
    lines[end] = further;
    return ASSIGNMENT.test(further) ? end - 1 : end;
  }
  variables.set(name, new Unknown('has a quote that is never closed'));
  return start;
}

/** The loader's variables alone: the rest may hold secrets, and are dropped here. */
export function parseSavedVariables(text: string, origin: string): LoaderVariables {
  const lines = text.trimStart().split(/\r\n?|[\n\0]/);
  const isListing = lines.some((line) => SET_BY_THE_SHELL.test(line));
  const variables: Variables = new Map();
  for (let at = 0; at < lines.length; at++) {
    const line = lines[at] ?? '';
    for (const name of UNSET.exec(line)?.[1]?.split(/\s+/) ?? []) variables.set(name, '');
    at = FUNCTION_START.test(line.trimEnd())
      ? functionEnd(lines, at)
      : assign(lines, at, variables, isListing);
  }
  if (variables.size === 0 && text.trim() !== '') {
    throw new InputError(origin, 'holds no NAME=value line; save the output of `env` as UTF-8');
  }
  const kept: LoaderVariables = {};
  for (const name of LOADER_VARIABLES) {
    const value = variables.get(name);
    if (value instanceof Unknown) {
      throw new InputError(origin, `${name} ${value.reason}; give the output of \`env\` instead`);
    }
    if (value !== undefined) kept[name] = value;
  }
  return kept;
}
