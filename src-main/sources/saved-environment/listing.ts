// The output of `env`. It looks like shell assignments, but its values are printed as they are:
// a space, quote, `$` or `;` in one means nothing.
import { parse } from 'unbash';
import { UnknownValue } from '../../formats/shell/words.ts';
import { LOADER_VARIABLES } from '../../model/loader-variables.ts';
import { isRestOfPath, type Line } from './pasted.ts';
import { isLoaderVariable, type Variables } from '../shell/variables.ts';

const ENTRY = /^([A-Za-z_][^\s=]*)=(.*)$/;
const SET_BY_THE_SHELL = /^(_|SHLVL|PWD)=(\/|\d|env|printenv)/;
/** `set` prints these too, but quotes its values. */
const NEVER_EXPORTED = /^(IFS|OPTIND|BASH_VERSINFO)=/;
const FUNCTION_START = /^(BASH_FUNC_\S+|\w+)=\(\) \{/;
/** Values that only `env` prints unquoted: one with `$ORIGIN`, or preloads with spaces between. */
const ONLY_FOR_THE_LOADER =
  /^LD_\w+=[^"'`\\;]*\$\{?(ORIGIN|LIB|PLATFORM)\b|^LD_PRELOAD=[\w./:+-]+( +[\w./:+-]+\.so[.\d]*)+$/;

const SETS_A_TOKEN = /^(ORIGIN|LIB|PLATFORM)=/;
/** Scripts hardly ever set these, so text that has one is taken for the output of `env`. */
const SET_AT_LOGIN = /^(HOME|USER|LOGNAME|SHELL|HOSTNAME|SLURM_JOB_ID)=/;
const SHELL_SYNTAX = /[$"'`\\;#~]| \.?\//;

/** Such as `LESSOPEN=| /usr/bin/lesspipe %s`. A broken line that sets a loader variable is a typo. */
const isNoShell = (text: string) => !text.startsWith('LD_') && Boolean(parse(text).errors?.length);

export function isListing(lines: Line[]): boolean {
  const texts = lines.map(({ text }) => text.trimEnd()).filter(Boolean);
  if (texts[0]?.startsWith('#!')) return false;
  if (texts.some((text) => NEVER_EXPORTED.test(text))) return false;
  if (texts.some((text) => SET_BY_THE_SHELL.test(text) || text.startsWith('BASH_FUNC_')))
    return true;
  // What is left of it after a `grep`, or in a container that no shell started.
  const isAllEntries = texts.every((text) => ENTRY.test(text) && !SETS_A_TOKEN.test(text));
  if (!isAllEntries) return false;
  if (texts.some((text) => ONLY_FOR_THE_LOADER.test(text) || isNoShell(text))) return true;
  return texts.some((text) => SET_AT_LOGIN.test(text)) && !SHELL_SYNTAX.test(texts.join('\n'));
}

/** A listing shows the result of whatever was typed before it. */
function forgetUnknown(variables: Variables): void {
  for (const name of LOADER_VARIABLES) {
    if (variables.get(name) instanceof UnknownValue) variables.assigned.delete(name);
  }
}

export function readListing(lines: Line[], variables: Variables): void {
  forgetUnknown(variables);
  const seen = new Map<string, string>();
  // `env` indents the body of an exported function. Its closing brace is no guide: `sort` moves it.
  const hasFunctions = lines.some(({ text }) => FUNCTION_START.test(text));
  for (const [index, { text, number }] of lines.entries()) {
    if (FUNCTION_START.test(text) || (hasFunctions && /^\s/.test(text))) continue;
    const [, name, value = ''] = ENTRY.exec(text.trim()) ?? [];
    if (!name) continue;
    variables.set(name, value, number);
    if (!isLoaderVariable(name)) continue;
    // One of the two may be a line within the value of another variable.
    if ((seen.get(name) ?? value) !== value) {
      variables.mayChange(name, new UnknownValue('is listed twice, with different values'), number);
    }
    if (!seen.has(name)) seen.set(name, value);
    if (isRestOfPath(lines[index + 1])) {
      variables.mayChange(name, new UnknownValue('may go on in the next line'), number);
    }
  }
}

/** The output of `env -0`, in which a value may have several lines. */
export function readNulSeparated(text: string, variables: Variables): void {
  for (const [index, entry] of text.split('\0').entries()) {
    const [, name, value = ''] = /^([^\s=]+)=(.*)$/s.exec(entry) ?? [];
    if (name) variables.set(name, value, index + 1);
  }
}
