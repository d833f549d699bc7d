// The two small kinds of linker script: one that stands for a library, as libc.so does, and one
// that lists exported names.
import { globMatcher, WILDCARD } from '../names/glob.ts';
import { readableName } from '../names/readable.ts';

interface ScriptInput {
  /** A path, a file name or `-lNAME`. */
  name: string;
  asNeeded: boolean;
}

export interface LibraryScript {
  kind: 'script';
  lists: { isGroup: boolean; inputs: ScriptInput[] }[];
  /** The first command that does more than name inputs, such as SECTIONS. */
  otherCommand: string | null;
}

const COMMENT = /\/\*[^]*?(?:\*\/|$)|#.*/g;
const INERT_COMMANDS = ['OUTPUT_FORMAT', 'OUTPUT_ARCH', 'TARGET'];
const unquoted = (token: string) => token.replace(/^"|"$/g, '');

/** Null if the text is no linker script. */
export function parseLibraryScript(text: string): LibraryScript | null {
  const tokens = text.replace(COMMENT, ' ').match(/"[^"]*"|[(){}=]|[^\s(){}=,;]+/g) ?? [];
  const script: LibraryScript = { kind: 'script', lists: [], otherCommand: null };
  for (let at = 0; at < tokens.length; at++) {
    const command = tokens[at] ?? '';
    const isList = command === 'INPUT' || command === 'GROUP';
    if (!isList && !INERT_COMMANDS.includes(command)) {
      const isCommand = /^[\w.]+$/.test(command) && /^[({=]$/.test(tokens[at + 1] ?? '');
      return isCommand ? { ...script, otherCommand: command } : null;
    }
    if (tokens[++at] !== '(') return null;
    const inputs: ScriptInput[] = [];
    for (let depth = 1; depth > 0;) {
      const token = tokens[++at];
      if (token === undefined) return null;
      if (token === '(') depth++;
      else if (token === ')') depth--;
      else if (token !== 'AS_NEEDED') inputs.push({ name: unquoted(token), asNeeded: depth > 1 });
    }
    if (isList) script.lists.push({ isGroup: command === 'GROUP', inputs });
  }
  return script;
}

export interface Listing {
  isGlobal: boolean;
  /** Null in a script with no version names. */
  version: string | null;
}

interface Pattern extends Listing {
  text: string;
  isCxx: boolean;
  isExact: boolean;
}

const listTokens = (text: string): string[] =>
  text.replace(COMMENT, ' ').match(/"[^"]*"|[{};:]|(?:::|[^\s{};:])+/g) ?? [];

/** Whether a version script or a dynamic list stops before its last `};`. */
export function isListCutShort(text: string): boolean {
  const tokens = listTokens(text);
  const count = (brace: string) => tokens.filter((token) => token === brace).length;
  const end = tokens.lastIndexOf('}');
  return count('{') > count('}') || (end >= 0 && tokens[end + 1] !== ';');
}

function patternsIn(text: string): Pattern[] {
  const tokens = listTokens(text);
  const patterns: Pattern[] = [];
  let listing: Listing = { isGlobal: true, version: null };
  let depth = 0;
  let isCxx = false;
  for (const [at, token] of tokens.entries()) {
    const previous = tokens[at - 1] ?? ';';
    if (token === '{') {
      if (depth++ === 0) listing = { isGlobal: true, version: previous === ';' ? null : previous };
      isCxx = previous === '"C++"';
    } else if (token === '}') {
      depth--;
      isCxx = false;
    } else if (token === ':') {
      listing = { ...listing, isGlobal: previous !== 'local' };
    } else if (depth > 0 && token !== ';' && /^[;}]$/.test(tokens[at + 1] ?? '')) {
      const isExact = token.startsWith('"') || !WILDCARD.test(token);
      patterns.push({ ...listing, text: unquoted(token), isCxx, isExact });
    }
  }
  return patterns;
}

/** The C names that a version script exports one by one. */
export const namesExportedBy = (text: string) =>
  patternsIn(text).flatMap(({ text: name, isExact, isGlobal, isCxx }) =>
    isExact && isGlobal && !isCxx ? name : [],
  );

/**
 * What a version script or a dynamic list says of a name. An exact entry beats a pattern, a
 * global pattern beats a local one, and `*` comes last.
 */
export function parseSymbolList(text: string): (name: string) => Listing | undefined {
  const patterns = patternsIn(text);
  const exact = new Map(patterns.filter(({ isExact }) => isExact).map((each) => [each.text, each]));
  const lateness = ({ text, isGlobal }: Pattern) => Number(text === '*') * 2 + Number(!isGlobal);
  const globs = patterns
    .filter(({ isExact }) => !isExact)
    .sort((a, b) => lateness(a) - lateness(b))
    .map((pattern) => ({ ...pattern, matches: globMatcher(pattern.text) }));
  const hasCxx = patterns.some(({ isCxx }) => isCxx);
  return (name) => {
    const readable = hasCxx && name.startsWith('_Z') ? readableName(name) : name;
    const listed = exact.get(name) ?? exact.get(readable);
    return listed ?? globs.find(({ isCxx, matches }) => matches(isCxx ? readable : name));
  };
}
