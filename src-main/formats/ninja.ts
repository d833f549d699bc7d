// Reads a build.ninja far enough to say which command makes each file.
import { InputError } from '../base/errors.ts';
import { shellWord } from '../base/text.ts';

export interface NinjaStep {
  outputs: string[];
  command(): string;
}

type Variables = Map<string, string>;
type Lookup = (name: string) => string;

const DEEPEST = 32;
const LONGEST_VALUE = 1 << 26;
const ESCAPE = /\$(?:([$ :])|\{([\w.-]+)\}|([\w-]+))/g;
/** A path, or one of the marks `:`, `|`, `||` and `|@`. */
const BUILD_TOKEN = /(?:\$.|[^$ :|])+|:|\|[|@]?/g;

class NinjaReader {
  readonly steps: NinjaStep[] = [];
  readonly #rules = new Map<string, Variables>();
  readonly #read: (path: string) => string;
  readonly #name: string;

  constructor(name: string, read: (path: string) => string) {
    this.#name = name;
    this.#read = read;
  }

  readFile(path: string, scope: Variables, depth: number): void {
    if (depth > DEEPEST) throw new InputError(this.#name, `${path} includes itself`);
    const text = this.#read(path).replace(/\$\$|\$\r?\n */g, (found) =>
      found === '$$' ? found : '',
    );
    const inScope: Lookup = (name) => scope.get(name) ?? '';
    // The indented lines below a rule or a build statement belong to it.
    let bind: (name: string, value: string) => unknown = () => {};
    for (const line of text.split(/\r?\n/)) {
      const [, indent, name, value = ''] = /^( *)([\w.-]+) *= *(.*)$/.exec(line) ?? [];
      const [, keyword, rest = ''] = /^(rule|build|include|subninja|pool) +(.*)$/.exec(line) ?? [];
      if (name && indent) bind(name, value);
      else if (name) scope.set(name, this.#expand(value, inScope));
      else if (keyword === 'rule') {
        const rule: Variables = new Map();
        this.#rules.set(rest.trim(), rule);
        bind = (key, template) => rule.set(key, template);
      } else if (keyword === 'build') {
        const own = this.#addStep(rest, inScope);
        bind = (key, template) => own.set(key, this.#expand(template, inScope));
      } else if (keyword === 'pool') bind = () => {};
      else if (keyword) {
        this.readFile(
          this.#expand(rest, inScope),
          keyword === 'include' ? scope : new Map(scope),
          depth + 1,
        );
      }
    }
  }

  #expand(template: string, lookUp: Lookup): string {
    let length = 0;
    return template.replace(ESCAPE, (_, plain?: string, braced?: string, bare?: string) => {
      const value = plain ?? lookUp(braced ?? bare ?? '');
      if ((length += value.length) > LONGEST_VALUE)
        throw new InputError(this.#name, 'a variable is too long');
      return value;
    });
  }

  #addStep(statement: string, inScope: Lookup): Variables {
    const tokens: string[] = statement.match(BUILD_TOKEN) ?? [];
    const colon = tokens.indexOf(':');
    const paths = (list: string[]) => list.map((path) => this.#expand(path, inScope));
    const explicit = (list: string[]) => {
      const end = list.findIndex((token) => token.startsWith('|'));
      return paths(end < 0 ? list : list.slice(0, end)).map(shellWord);
    };
    const rule = this.#rules.get(tokens[colon + 1] ?? '');
    const own: Variables = new Map();
    const valueOf = (name: string, depth = 0): string => {
      if (depth > DEEPEST) throw new InputError(this.#name, `$${name} is defined by itself`);
      if (name === 'in' || name === 'in_newline')
        return explicit(tokens.slice(colon + 2)).join(' ');
      if (name === 'out') return explicit(tokens.slice(0, colon)).join(' ');
      const template = rule?.get(name);
      if (template === undefined) return own.get(name) ?? inScope(name);
      return own.get(name) ?? this.#expand(template, (inner) => valueOf(inner, depth + 1));
    };
    // Ninja writes a response file just before the command, and deletes it afterwards.
    const command = () => {
      const file = valueOf('rspfile');
      const written = valueOf('command');
      return file ? written.replaceAll(`@${file}`, () => valueOf('rspfile_content')) : written;
    };
    if (rule) this.steps.push({ outputs: paths(tokens.slice(0, colon)), command });
    return own;
  }
}

/** `read` gives the text of a path that is relative to the build folder. */
export function ninjaSteps(path: string, read: (path: string) => string): NinjaStep[] {
  const reader = new NinjaReader(path, read);
  reader.readFile(path, new Map(), 0);
  return reader.steps;
}
