// A shell that runs nothing. It holds the state, expands words, and follows both branches of a
// condition that it cannot settle. statements.ts walks the syntax, and commands.ts does each simple
// command.
import type { ArithmeticExpression, ParsedScript, SyntaxNode, Word } from 'unbash';
import { numberOf } from '../../formats/shell/arithmetic.ts';
import { fieldsOf } from '../../formats/shell/fields.ts';
import {
  UnknownValue,
  isAllItems,
  joined,
  joinedWith,
  type ShellValue,
  type ShellVariables,
} from '../../formats/shell/words.ts';
import type { Machine } from '../../machine/machine.ts';
import type { JobFault } from '../../model/causes/job.ts';
import type { ModuleSwap } from '../../model/job.ts';
import type { ModuleSystem } from '../modules/module-system.ts';
import { ScriptFiles } from './files.ts';
import { copyOf, merged, type ScriptFile, type ShellState, type Status } from './state.ts';
import type { ScriptTrace } from './trace.ts';
import { SEARCH_LISTS, isLoaderVariable, type Variables } from './variables.ts';

/** What a script runs in. Without a machine, as for pasted text, no file is read. */
export interface ShellWorld {
  machine: Machine | null;
  modules: ModuleSystem | null;
  /**
   * Given if the script's starting variables are all known: it matches the names that only the real
   * run has. Any other variable that is not set is then empty.
   */
  setByTheRun?: RegExp;
  swaps?: ModuleSwap[];
}

/** Where `return`, `break` and `continue` leave the states that they end. */
export interface Frame {
  returns: ShellState[];
  /** They give the variables that were declared `local` their outer values back. */
  restores: ((variables: Variables) => void)[];
}

export interface Loop {
  breaks: ShellState[];
  continues: ShellState[];
}

const CHANGES_EVERY_RUN =
  /^(RANDOM|SECONDS|BASHPID|PPID|E?UID|LINENO|PIPESTATUS|BASH_REMATCH|[$!_])$/;
const SET_BY_BASH = new Map([
  ['-', 'hB'],
  ['IFS', ' \t\n'],
  ['OSTYPE', 'linux-gnu'],
]);

export class Shell implements ShellVariables {
  world: ShellWorld;
  readonly trace: ScriptTrace = { starts: [], failures: [], gaps: [], writes: [] };
  files: ScriptFiles;
  /** Follows a piece of syntax. */
  readonly run: (node: SyntaxNode) => Status;
  state: ShellState;
  file: ScriptFile;
  line = 1;
  frame: Frame | null = null;
  loops: Loop[] = [];
  /** What is printed inside `$(...)`; null where nobody reads it. */
  output: ShellValue[] | null = null;
  /** The script looks at the status of this command, so `set -e` does not apply. */
  isTested = false;

  constructor(
    world: ShellWorld,
    state: ShellState,
    file: ScriptFile,
    run: (shell: Shell, node: SyntaxNode) => Status,
  ) {
    this.world = world;
    this.state = state;
    this.file = file;
    this.files = new ScriptFiles(world.machine, this.trace.writes);
    this.run = (node) => run(this, node);
  }

  get variables(): Variables {
    return this.state.variables;
  }

  get(name: string): ShellValue | undefined {
    const { args, status, unfollowed } = this.state;
    if (/^\d+$/.test(name)) return [this.state.name, ...args][Number(name)];
    if (isAllItems(name)) return joinedWith(args, ' ');
    if (name === '#') return String(args.length);
    if (name === '?') return status === true ? '0' : new UnknownValue('uses an exit status');
    if (name === 'BASH_SOURCE') return this.file.lineAt ? this.state.name : this.file.path;
    const value = this.variables.get(name) ?? SET_BY_BASH.get(name);
    if (value !== undefined || this.variables.assigned.has(name)) return value;
    // Scripts tell bash from other shells by whether this is empty.
    if (name === 'BASH_VERSION')
      return joined([new UnknownValue("uses bash's version, which is not known"), '-release']);
    if (CHANGES_EVERY_RUN.test(name) || this.world.setByTheRun?.test(name)) {
      return new UnknownValue(`uses $${name}, which only the real run knows`);
    }
    return unfollowed ?? undefined;
  }

  /**
   * Scripts extend a loader variable whether it is set or not, so an unset one counts as empty and
   * not as unknown.
   */
  isSurelyUnset(name: string): boolean {
    // A script that uses its arguments will be given some, so they are unknown and not empty.
    if (/^\d+$/.test(name)) return this.frame !== null;
    return isLoaderVariable(name) || this.world.setByTheRun !== undefined;
  }

  /** Of conda's activation scripts only some are followed, so after those a variable may well be set. */
  noteUnset(name: string): void {
    const { line, state, file, world } = this;
    const isSure = file.lineAt && world.setByTheRun && state.conda.earlier.length === 0;
    if (!state.exitsOnUnset || !isSure) return;
    const fault = { kind: 'variable-unset', name } as const;
    this.trace.failures.push({ line, fault, isFatal: true, state: copyOf(state) });
  }

  itemsOf(name: string): ShellValue[] {
    if (isAllItems(name)) return this.state.args;
    const value = this.get(name);
    return this.variables.assigned.get(name)?.items ?? (value === undefined ? [] : [value]);
  }

  assign(name: string, value: ShellValue, items?: ShellValue[]): void {
    this.variables.set(name, value, this.line, items);
    if (this.state.exportsAll) this.variables.exported.add(name);
  }

  numberOf(expression: ArithmeticExpression | string): number | null {
    return numberOf(expression, this);
  }

  outputOf(script: ParsedScript): ShellValue {
    const output: ShellValue[] = [];
    const file = { path: this.file.lineAt ? String(this.state.name) : this.file.path };
    this.state.status = this.within({ output, file }, () =>
      this.inSubshell(() => this.run(script)),
    );
    const text = joined(output);
    return typeof text === 'string' ? text.replace(/\n+$/, '') : new UnknownValue('runs a command');
  }

  argumentsOf(word: Word): ShellValue[] {
    return fieldsOf(word, this).flatMap(({ value, isGlob }) =>
      isGlob && typeof value === 'string' ? this.files.matching(value, this.variables) : [value],
    );
  }

  print(text: ShellValue = new UnknownValue('runs a command')): void {
    this.output?.push(text);
  }

  /** Does something with other values in some fields, and then puts theirs back. */
  within<T>(
    changes: Partial<
      Pick<Shell, 'world' | 'files' | 'file' | 'frame' | 'loops' | 'output' | 'isTested' | 'state'>
    >,
    action: () => T,
  ): T {
    const before = Object.keys(changes).map((key) => [key, this[key as keyof typeof changes]]);
    Object.assign(this, changes);
    try {
      return action();
    } finally {
      Object.assign(this, Object.fromEntries(before));
    }
  }

  inSubshell(action: () => Status): Status {
    return this.within({ state: copyOf(this.state), loops: [] }, () => {
      const frame = this.frame && { returns: [], restores: [] };
      return this.within({ frame }, action);
    });
  }

  /** Follows the branch that `status` selects, or both if it is not known. */
  branch(status: Status, ifTrue: () => Status, ifFalse: () => Status): Status {
    if (this.state.isOver) return status;
    if (typeof status === 'boolean') return status ? ifTrue() : ifFalse();
    this.print();
    const before = this.state;
    const condition = { line: this.line };
    const follow = (way: () => Status, isDoubtful: boolean) => {
      this.state = copyOf(before);
      if (isDoubtful) this.state.conditions = [...before.conditions, condition];
      const result = way();
      return this.state.isOver ? this.state : { ...this.state, status: result };
    };
    const ways = [follow(ifTrue, status !== 'likely'), follow(ifFalse, true)] as const;
    // A branch that ends the script with an error is a guard, and the job is meant to pass it.
    const isGuard = ways.some((way) => way.isOver && way.status !== true);
    this.state = merged(...ways);
    if (isGuard) this.state.conditions = this.state.conditions.filter((each) => each !== condition);
    return this.state.status;
  }

  /**
   * Ends this branch, as `break` or `return` does. A copy of the state is saved in `targets`, to
   * resume there.
   */
  jump(status: Status, targets?: ShellState[]): Status {
    targets?.push({ ...copyOf(this.state), status });
    Object.assign(this.state, { isOver: true, status });
    return status;
  }

  /** Merges the current state with those saved by the jumps. */
  land(jumps: ShellState[]): void {
    this.state = jumps.splice(0).reduce(merged, this.state);
  }

  /** For a command that may have changed any variable. `reason` completes a sentence about one. */
  giveUp(reason: string): Status {
    const why = new UnknownValue(reason);
    const lists = SEARCH_LISTS.filter((name) => name !== 'MODULEPATH');
    for (const name of lists) this.variables.mayChange(name, why, this.line);
    this.state.unfollowed ??= why;
    this.print();
    return 'likely';
  }

  /** For a command that may start programs which are not seen. */
  leaveOut(reason: string, remedy?: string): Status {
    this.trace.gaps.push({ line: this.line, reason, remedy });
    this.print();
    return 'likely';
  }

  /** For a command that is sure to fail. A script that looks at its status expects that it may. */
  fail(fault: JobFault): false {
    const { line, state, isTested } = this;
    if (!isTested) {
      this.trace.failures.push({
        line,
        fault,
        isFatal: state.exitsOnError,
        state: copyOf(state),
      });
    }
    return false;
  }
}
