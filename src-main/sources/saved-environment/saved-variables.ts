// Reads what people save of an environment: the output of `env`, `set`, `export -p` or `module
// show`, a job script, or a piece of a terminal that holds any of these. A loader variable gets the
// value that the shell would give it, or is refused with the line to blame. No message quotes a
// value, since any may be a secret.
import { parse } from 'unbash';
import { InputError } from '../../base/errors.ts';
import { listed } from '../../base/text.ts';
import { floorIndex } from '../../formats/code/ranges.ts';
import { UnknownValue } from '../../formats/shell/words.ts';
import { LOADER_VARIABLES, type LoaderVariables } from '../../model/loader-variables.ts';
import { isListing, readListing } from './listing.ts';
import { isModuleShow, readModuleShow } from './module-show.ts';
import { byRank, linesOf, passagesOf, type Line, type Passage } from './pasted.ts';
import { ScriptReader } from './script.ts';
import { Variables } from './variables.ts';

const PRINTS_ONE_VALUE = /^\s*(?:echo\s+"?\$\{?|printenv\s+)(LD_\w+)\}?"?\s*$/;
/** These also change what ld.so does. */
const NOT_MODELLED = [
  'LD_AUDIT',
  'LD_DYNAMIC_WEAK',
  'LD_HWCAP_MASK',
  'LD_ASSUME_KERNEL',
  'GLIBC_TUNABLES',
];
const ADVICE = 'give the output of `env` instead';

export interface ReadingOptions {
  /** The variables that a script starts with. */
  inherited?: Record<string, string | undefined>;
  /** Hears of what limits the answer, such as a `module load` that was not followed. */
  remark?(text: string): void;
}

class SavedText {
  readonly variables: Variables;
  readonly unfollowed: string[] = [];
  readonly #origin: string;

  constructor(origin: string, inherited: ReadingOptions['inherited'] = {}) {
    this.#origin = origin;
    this.variables = new Variables(inherited);
  }

  readPassage({ command, lines }: Passage): void {
    if (command) this.#readScript([command]);
    const printed = PRINTS_ONE_VALUE.exec(command?.text ?? '')?.[1];
    if (printed && lines[0]) this.variables.set(printed, lines[0].text.trim(), lines[0].number);
    // What other commands print is neither shell nor a listing.
    else if (!command || lines.some(({ text }) => text.includes('LD_') || /^\w+=/.test(text)))
      this.readLines(lines);
  }

  readLines(lines: Line[]): void {
    if (isListing(lines)) {
      readListing(lines, this.variables);
    } else if (isModuleShow(lines)) {
      const loads = readModuleShow(lines, this.variables);
      this.unfollowed.push(...loads.map(({ number }) => `module (line ${number})`));
    } else {
      this.#readScript(lines);
    }
  }

  /** The loader's variables alone: the rest may hold secrets, and are dropped here. */
  loaderVariables(): LoaderVariables {
    const kept: LoaderVariables = {};
    for (const name of LOADER_VARIABLES) {
      const assigned = this.variables.assigned.get(name);
      if (!assigned) continue;
      const { value = '', line } = assigned;
      if (value instanceof UnknownValue) throw this.#refusal(`${name} ${value.reason}`, line);
      kept[name] = value;
    }
    return kept;
  }

  #readScript(lines: Line[]): void {
    let end = 0;
    const starts = lines.map(({ text }) => (end += text.length + 1) - text.length - 1);
    const lineAt = (offset: number) => lines[floorIndex(starts, offset)] ?? { text: '', number: 1 };
    const script = parse(lines.map(({ text }) => text).join('\n'));
    const [error] = script.errors ?? [];
    if (error) {
      const { text, number } = lineAt(error.pos);
      const subject = LOADER_VARIABLES.find((name) => text.includes(`${name}=`)) ?? 'the text';
      const isOpenQuote = /unterminated .*quote/i.test(error.message);
      const problem = isOpenQuote ? 'has a quote that is never closed' : 'is not valid sh or bash';
      throw this.#refusal(`${subject} ${problem}`, number);
    }
    const reader = new ScriptReader(this.variables, (offset) => lineAt(offset).number);
    for (const { command } of script.commands) reader.run(command);
    reader.finish();
    for (const { command, line } of reader.unfollowed)
      this.unfollowed.push(`${command} (line ${line})`);
  }

  #refusal(problem: string, line: number): InputError {
    return new InputError(this.#origin, `${problem} (line ${line}); ${ADVICE}`);
  }
}

export function parseSavedVariables(
  text: string,
  origin: string,
  { inherited, remark }: ReadingOptions = {},
): LoaderVariables {
  const saved = new SavedText(origin, inherited);
  for (const { command, lines } of passagesOf(linesOf(text))) {
    const [first = [], ...otherRanks] = byRank(lines);
    saved.readPassage({ command, lines: first });
    const differs = (own: Line[]) => loaderLinesOf(own) !== loaderLinesOf(first);
    if (otherRanks.some(differs)) remark?.(`${origin}: the ranks differ; the lowest one was taken`);
  }
  const unfollowed =
    saved.unfollowed.length > 0 ? `${listed(saved.unfollowed)} cannot be followed` : null;
  if (saved.variables.assigned.size === 0 && text.trim() !== '') {
    const advice = unfollowed ? `${unfollowed}, so ${ADVICE}` : 'save the output of `env` as UTF-8';
    throw new InputError(origin, `holds no NAME=value line; ${advice}`);
  }
  if (unfollowed) remark?.(`${origin}: ${unfollowed}; for all that the job sets, ${ADVICE}`);
  const unmodelled = NOT_MODELLED.filter(
    (name) => saved.variables.assigned.get(name)?.value !== undefined,
  );
  if (unmodelled.length > 0) {
    remark?.(
      `${origin}: ${listed(unmodelled)} can change what is loaded or bound, which is not modelled`,
    );
  }
  return saved.loaderVariables();
}

function loaderLinesOf(lines: Line[]): string {
  return lines
    .flatMap(({ text }) => (text.startsWith('LD_') ? text : []))
    .sort()
    .join('\n');
}
