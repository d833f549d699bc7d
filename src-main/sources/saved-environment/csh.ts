// Rewrites the lines of csh that files of settings are made of as lines of sh, one for one.
import { isLoaderVariable } from '../shell/variables.ts';
import type { Line } from './pasted.ts';

const TELLTALE = /^\s*(if\s*\(.*\)\s*)?(setenv\s+\w|set\s+\w+\s*=|endif\s*$)/;
const SET = /^\s*set\s+(\w+)\s*=\s*(.*)$/;
const IF_THEN = /^\s*(else\s+)?if\s*\((.*)\)\s*then\s*(#.*)?$/;
const IF_COMMAND = /^\s*if\s*\(([^()]*)\)\s*(\w.*)$/;
const IS_SET = /^\s*(!?)\s*\$\{?\?(\w+)\}?\s*$/;

/** Saved text is read with no files at hand, so the outcome of this test is not known. */
const UNKNOWN_TEST = '[ -e file ]';

function testOf(condition: string): string {
  const [, not, name] = IS_SET.exec(condition) ?? [];
  return name ? `[ ${not ? '-z' : '-n'} "\${${name}+set}" ]` : UNKNOWN_TEST;
}

function asSh(text: string): string {
  const [, name, value = ''] = SET.exec(text) ?? [];
  if (name && !value.startsWith('(')) return isLoaderVariable(name) ? text : `${name}=${value}`;
  // `$name` of a list is all of its words, where sh takes the first.
  if (name) return isLoaderVariable(name) ? `set ${name}` : `${name}=$(list)`;
  const [, isElse, condition] = IF_THEN.exec(text) ?? [];
  // The `:` lets a branch be empty.
  if (condition !== undefined) return `${isElse ? 'elif' : 'if'} ${testOf(condition)}; then :`;
  const [, guard = '', command] = IF_COMMAND.exec(text) ?? [];
  if (command) return `${testOf(guard)} && ${asSh(command)}`;
  return text.replace(/^\s*endif\b/, 'fi');
}

/** Lines that are not csh are returned as they are. */
export function withCshAsSh(lines: Line[]): Line[] {
  const isCsh = lines.some(({ text }) => TELLTALE.test(text));
  const isSh = lines.some(({ text }) => /^\s*fi\s*$/.test(text));
  return isCsh && !isSh ? lines.map((line) => ({ ...line, text: asSh(line.text) })) : lines;
}
