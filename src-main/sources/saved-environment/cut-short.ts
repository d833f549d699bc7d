// Signs that saved text is not all there: a full quota, a job that was killed, a terminal's "…".
import { unseenAt, type Unseen } from '../../base/unseen.ts';
import { LOADER_VARIABLES } from '../../model/loader-variables.ts';
import type { Variables } from '../shell/variables.ts';
import { isListing } from './listing.ts';
import { byRank, linesOf, passagesOf } from './pasted.ts';

/** bash gives a program this variable last. */
const LAST_ENTRY = /(^|\s)_=\S*\b(print)?env$/;
/** `export -p` and `set`. */
const PRINTED_BY_BASH = /^(declare -\w*x\w* \w|BASH_VERSINFO=)/;
const LIBRARY_PATH_ENTRY = /^(declare -x )?LD_LIBRARY_PATH=/;
const OTHER_ENTRY = /^(declare -x )?(?!LD_)\w+=/;
const ELLIPSIS = /(\.\.\.|…)\]?(:|$)/;

const SAVE_AGAIN = 'Save the output of `env` again.';

/** A program ends each line that it prints, and a person who types may not. */
function endsInMidListing(text: string): boolean {
  if (text.includes('\0')) return !/\0\s*$/.test(text);
  const lines = passagesOf(linesOf(text)).at(-1)?.lines ?? [];
  const last = lines.at(-1)?.text.trim();
  if (!last || LAST_ENTRY.test(last) || text.startsWith('#!')) return false;
  const [whole = []] = byRank(lines.slice(0, -1));
  // Many editors save a paste with no last newline. Past the library path that hardly matters.
  const hasPath = whole.some((line) => LIBRARY_PATH_ENTRY.test(line.text));
  if (hasPath && OTHER_ENTRY.test(last)) return false;
  return isListing(whole) || whole.some((line) => PRINTED_BY_BASH.test(line.text));
}

/** Only for a file: text that is selected with a mouse seldom has its last newline. */
export function unseenEndOfFile(text: string, origin: string): Unseen[] {
  if (text.trim() === '') {
    const remedy = `${SAVE_AGAIN} If the job sets no loader variable, use --as-linked.`;
    return [unseenAt('not-understood', origin, 'it is empty', remedy)];
  }
  if (!endsInMidListing(text)) return [];
  const [unit, end] = text.includes('\0') ? ['an entry', 'NUL'] : ['a line', 'newline'];
  const reason = `it ends in the middle of ${unit}, so it may be cut short`;
  const remedy = `${SAVE_AGAIN} If it is whole, end it with a ${end}.`;
  return [unseenAt('not-understood', origin, reason, remedy)];
}

export function shortenedValues({ assigned }: Variables, origin: string): Unseen[] {
  return LOADER_VARIABLES.flatMap((name) => {
    const { value, line } = assigned.get(name) ?? {};
    if (typeof value !== 'string' || !ELLIPSIS.test(value)) return [];
    const reason = `${name} is shortened with an ellipsis`;
    return unseenAt('not-understood', `${origin}:${line}`, reason, SAVE_AGAIN);
  });
}
