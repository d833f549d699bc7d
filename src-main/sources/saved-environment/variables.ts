import { cached } from '../../base/collections.ts';
import { UnknownValue, joined, type ShellValue } from '../../formats/shell/words.ts';
import { LOADER_VARIABLES } from '../../model/loader-variables.ts';

export const isLoaderVariable = (name: string) => LOADER_VARIABLES.some((each) => each === name);

/** The variables that a saved text has set so far, on top of those that it inherits. */
export class Variables {
  /** With the line that set each. An unset variable has no value. */
  readonly assigned = new Map<string, { value: ShellValue | undefined; line: number }>();
  readonly #firstLines = new WeakMap<UnknownValue, number>();
  readonly #inherited: Map<string, string | undefined>;

  constructor(inherited: Record<string, string | undefined>) {
    this.#inherited = new Map(Object.entries(inherited));
  }

  /** Scripts extend a loader variable whether it is set or not, so there "unset" is an answer. */
  get(name: string): ShellValue | undefined {
    const value = this.assigned.has(name)
      ? this.assigned.get(name)?.value
      : this.#inherited.get(name);
    return value ?? (isLoaderVariable(name) ? '' : undefined);
  }

  set(name: string, value: ShellValue | undefined, line: number): void {
    // An unknown value is blamed on the line where it first became so.
    const blamed =
      value instanceof UnknownValue ? cached(this.#firstLines, value, () => line) : line;
    this.assigned.set(name, { value, line: blamed });
  }

  /** Adds a folder to one end of a list, as a module file does. */
  extend(name: string, end: 'front' | 'back', entry: ShellValue, line: number): void {
    const list = this.get(name) ?? '';
    const parts = end === 'front' ? [entry, ':', list] : [list, ':', entry];
    this.set(name, list === '' ? entry : joined(parts), line);
  }
}
