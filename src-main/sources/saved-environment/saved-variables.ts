// Reads what people save of an environment: the output of `env`, `set`, `export -p` or `module
// show`, a job script, or a piece of a terminal that holds any of these. A loader variable gets the
// value that the shell would give it. A line that may change it, and that cannot be followed, is
// unseen. No message quotes a value, since any may be a secret.
import { posix } from 'node:path';
import { parse } from 'unbash';
import { InputError } from '../../base/errors.ts';
import { unseenAt, type Unseen } from '../../base/unseen.ts';
import { UnknownValue, type ShellValue } from '../../formats/shell/words.ts';
import { LOADER_VARIABLES, type LoaderVariables } from '../../model/loader-variables.ts';
import { knownVariables, unseenVariables } from '../shell/environment.ts';
import { follow, lineFinder } from '../shell/follow-script.ts';
import { newState } from '../shell/state.ts';
import { Variables } from '../shell/variables.ts';
import { withCshAsSh } from './csh.ts';
import { shortenedValues, unseenEndOfFile } from './cut-short.ts';
import { isListing, readListing, readNulSeparated } from './listing.ts';
import { isModuleShow, readModuleShow } from './module-show.ts';
import { byRank, linesOf, passagesOf, unwrapped, type Line, type Passage } from './pasted.ts';
import { settleVariables } from './program-runs.ts';

const PRINTS_ONE_VALUE = /^\s*(?:echo\s+"?\$\{?|printenv\s+)(LD_\w+)\}?"?\s*$/;
/** What a mail program or a word processor makes of a quote. */
const TYPOGRAPHIC_QUOTE = /^[^#]*\bLD_(LIBRARY_PATH|PRELOAD)[= ][“”„‘’]/;
/** After the `+` of `set -x` or a file name of grep's, beside a no-break space, or before a colon. */
const REPORTS_A_VALUE = /^(?:\++ |\S+:)?\s*(?:export\s+)?(LD_LIBRARY_PATH|LD_PRELOAD)\s*[=:]/;
const SHELL_ASSIGNMENT = /^[ \t]*(export[ \t]+)?LD_\w+=/;
/** An entry that starts with neither `/` nor a token such as `$ORIGIN`. */
const RELATIVE_ENTRY = /(?<=^|[:;])[^/$:;][^:;]*/g;
const LINK_PATHS = ['LIBRARY_PATH', 'LD_RUN_PATH'];
const ADVICE = 'give the output of `env` instead';

export interface ReadingOptions {
  /** The variables that a script starts with. */
  inherited?: Record<string, string | undefined>;
  /** File names. If a script runs one of these, what comes after that does not count. */
  programs?: string[];
  /** It is all of a file or a pipe, and not a paste. */
  isFile?: boolean;
}

export interface SavedVariables {
  variables: LoaderVariables;
  /** The search paths that it sets for a link. */
  linkPaths: [name: string, value: ShellValue][];
  unseen: Unseen[];
}

class SavedText {
  variables: Variables;
  readonly #origin: string;
  readonly #programs: string[];

  constructor(origin: string, { inherited = {}, programs = [] }: ReadingOptions) {
    this.#origin = origin;
    this.#programs = programs;
    this.variables = new Variables(new Map(Object.entries(inherited)));
  }

  readPassage({ command, lines }: Passage): void {
    if (command) this.#readScript([command], []);
    const printed = PRINTS_ONE_VALUE.exec(command?.text ?? '')?.[1];
    if (printed && lines[0]) this.variables.set(printed, lines[0].text.trim(), lines[0].number);
    // What other commands print is neither shell nor a listing.
    else if (!command || lines.some(({ text }) => text.includes('LD_') || /^\w+=/.test(text)))
      this.readLines(lines);
  }

  readLines(lines: Line[]): void {
    if (isListing(lines)) readListing(lines, this.variables);
    else if (isModuleShow(lines)) readModuleShow(lines, this.variables);
    else this.#readScript(withCshAsSh(lines), this.#programs);
  }

  #readScript(lines: Line[], programs: string[]): void {
    const whole = lines.map(({ text }) => text).join('\n');
    const numberAt = lineFinder(whole);
    const lineAt = (offset: number) => lines[numberAt(offset) - 1] ?? { text: '', number: 1 };
    const script = parse(whole);
    const [error] = script.errors ?? [];
    if (error) {
      const { text, number } = lineAt(error.pos);
      const subject = LOADER_VARIABLES.find((name) => text.includes(`${name}=`)) ?? 'the text';
      const isOpenQuote = /unterminated .*quote/i.test(error.message);
      const problem = isOpenQuote ? 'has a quote that is never closed' : 'is not valid sh or bash';
      throw this.#refusal(`${subject} ${problem}`, number);
    }
    const file = { path: this.#origin, lineAt: (offset: number) => lineAt(offset).number };
    const start = newState(this.variables, new UnknownValue('uses $0, which is not known'));
    const world = { machine: null, modules: null };
    const { starts, state } = follow(world, start, file, (shell) => shell.run(script));
    this.variables = state.variables;
    settleVariables(starts, programs, this.variables);
  }

  #refusal(problem: string, line: number): InputError {
    return new InputError(this.#origin, `${problem} (line ${line}); ${ADVICE}`);
  }
}

/** Gives what is unseen of the other ranks, if the text has several. */
function readPassages(saved: SavedText, text: string, origin: string): Unseen[] {
  return passagesOf(unwrapped(linesOf(text))).flatMap(({ command, lines }) => {
    const [first = [], ...otherRanks] = byRank(lines);
    saved.readPassage({ command, lines: first });
    if (otherRanks.every((own) => loaderLinesOf(own) === loaderLinesOf(first))) return [];
    const reason = 'the ranks differ, and only the lowest was taken';
    return unseenAt('not-understood', origin, reason, 'Give the lines of each rank in turn.');
  });
}

/** Refuses text that would otherwise be read with a wrong value. */
function refuseMisreadable(text: string, origin: string): void {
  if (text.includes('\0') && !/^[^\s=\p{Cc}]+=/u.test(text))
    throw new InputError(origin, `is a binary or compressed file; ${ADVICE}`);
  const pasted = linesOf(text).find((line) => TYPOGRAPHIC_QUOTE.test(line.text));
  if (!pasted) return;
  const problem = 'has a typographic quote, which a shell takes as part of the path';
  throw new InputError(origin, `line ${pasted.number} ${problem}; retype it as " or '`);
}

/** A line that shows a value, and that was not read, must not pass for an unset variable. */
function doubtUnreadValues(text: string, variables: Variables): void {
  if (text.startsWith('#!') || text.includes('\0')) return;
  for (const line of linesOf(text)) {
    const name = REPORTS_A_VALUE.exec(line.text)?.[1];
    if (!name || variables.assigned.has(name) || SHELL_ASSIGNMENT.test(line.text)) continue;
    const why = new UnknownValue('is given in a form that neither `env` nor a shell writes');
    variables.mayChange(name, why, line.number);
  }
}

/** ld.so searches a relative folder from where the job runs, and not from where linkscope does. */
function fromSavedFolder(known: LoaderVariables, { assigned }: Variables): LoaderVariables {
  const folder = assigned.get('PWD')?.value;
  if (typeof folder !== 'string' || !folder.startsWith('/') || !known.LD_LIBRARY_PATH) return known;
  const placed = (entry: string) => posix.join(folder, entry);
  return { ...known, LD_LIBRARY_PATH: known.LD_LIBRARY_PATH.replace(RELATIVE_ENTRY, placed) };
}

export function parseSavedVariables(
  text: string,
  origin: string,
  options: ReadingOptions = {},
): SavedVariables {
  const saved = new SavedText(origin, options);
  const unseen: Unseen[] = [];
  refuseMisreadable(text, origin);
  if (text.includes('\0')) readNulSeparated(text, saved.variables);
  else unseen.push(...readPassages(saved, text, origin));
  const { variables } = saved;
  doubtUnreadValues(text, variables);
  if (variables.assigned.size === 0 && text.trim() !== '' && !text.startsWith('#!')) {
    throw new InputError(origin, 'holds no NAME=value line; save the output of `env` as UTF-8');
  }
  unseen.push(...unseenVariables(variables, origin), ...shortenedValues(variables, origin));
  if (options.isFile) unseen.push(...unseenEndOfFile(text, origin));
  const linkPaths = LINK_PATHS.filter((name) => variables.assigned.has(name)).map(
    (name): [string, ShellValue] => [name, variables.get(name) ?? ''],
  );
  return { variables: fromSavedFolder(knownVariables(variables), variables), linkPaths, unseen };
}

function loaderLinesOf(lines: Line[]): string {
  return lines
    .flatMap(({ text }) => (text.startsWith('LD_') ? text : []))
    .sort()
    .join('\n');
}
