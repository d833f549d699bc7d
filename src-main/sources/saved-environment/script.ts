// Follows the assignments of a job script, or of what `export -p` or `set` printed, as a shell
// would. Nothing is run, so a value that takes a command or a condition becomes unknown.
import type { AndOr, Assignment, Command, Pipeline, PipelineNode, SyntaxNode } from 'unbash';
import { argumentValue, commandsUnder } from '../../formats/shell/commands.ts';
import { UnknownValue, joined, valueOf, type ShellValue } from '../../formats/shell/words.ts';
import {
  DECLARATIONS,
  NAMED_IN_WORD,
  assignmentsOf,
  isSetUp,
  isUnfollowed,
  nameOf,
  namesSetBy,
} from './command-effects.ts';
import { isLoaderVariable, type Variables } from './variables.ts';

export class ScriptReader {
  /** The lines whose effect is not known, and the command of each. */
  readonly unfollowed: { line: number; command: string }[] = [];
  readonly #variables: Variables;
  readonly #lineAt: (offset: number) => number;
  readonly #functions = new Map<string, SyntaxNode>();
  /** Loader variables that the last program was given for itself alone, as in `A=1 ./app`. */
  #lent: { assignment: Assignment; value: ShellValue }[] = [];

  constructor(variables: Variables, lineAt: (offset: number) => number) {
    this.#variables = variables;
    this.#lineAt = lineAt;
  }

  run(node: PipelineNode | AndOr): void {
    if (node.type === 'Command') this.#runCommand(node);
    else if (node.type === 'AndOr') this.#runChain(node);
    else if (node.type === 'Function') this.#functions.set(node.name.value, node.body);
    else if (node.type === 'BraceGroup')
      node.body.commands.forEach((each) => this.run(each.command));
    else if (node.type === 'Pipeline') this.#runPipeline(node);
    else this.#giveUpOn(node, 'is set under a condition, in a loop or in a subshell');
  }

  /** The end of the script: what the last program was given is the environment that matters. */
  finish(): void {
    for (const { assignment, value } of this.#lent) this.#set(assignment.name, value, assignment);
  }

  /** In `cd run && export A=1`, the export is meant to happen; in `[ -d lib ] && ...`, it may not. */
  #runChain({ commands, operators }: AndOr): void {
    let isCertain = true;
    for (const [index, command] of commands.entries()) {
      if (isCertain) this.run(command);
      else this.#giveUpOn(command, 'is set under a condition');
      isCertain &&= operators[index] === '&&' && command.type === 'Command' && isSetUp(command);
    }
  }

  /** Each part runs in a subshell, so only what the first gives its own program counts. */
  #runPipeline({ commands }: Pipeline): void {
    for (const [index, command] of commands.entries()) {
      if (index === 0 && command.type === 'Command' && !isSetUp(command)) this.#runCommand(command);
      else this.#giveUpOn(command, 'is set in a pipeline');
    }
  }

  #giveUpOn(node: SyntaxNode, reason: string): void {
    if (node.type === 'For') this.#set(node.name.value, new UnknownValue(reason), node);
    for (const command of commandsUnder(node)) {
      this.#noteIfUnfollowed(command);
      for (const name of namesSetBy(command)) this.#set(name, new UnknownValue(reason), command);
    }
  }

  #runCommand(command: Command): void {
    const name = nameOf(command);
    const body = this.#functions.get(name);
    const values = () => command.args.map((argument) => argumentValue(argument, this.#variables));
    this.#noteIfUnfollowed(command);
    if (name === '') {
      assignmentsOf(command).forEach((assignment) => this.#assign(assignment));
    } else if (DECLARATIONS.includes(name)) {
      this.#declare(command);
    } else if (name === 'unset' || name === 'unsetenv') {
      const names = command.args.map(({ text }) => text);
      if (!names.includes('-f')) names.forEach((each) => this.#set(each, undefined, command));
    } else if (name === 'setenv') {
      const [variable, value = ''] = values();
      if (typeof variable === 'string') this.#set(variable, value, command);
    } else if (['cd', 'pushd', 'popd'].includes(name)) {
      this.#set('PWD', new UnknownValue('uses $PWD after a change of folder'), command);
    } else if (body && !isUnfollowed(command)) {
      this.#giveUpOn(body, 'is set in a function');
    } else {
      this.#runProgram(command);
    }
  }

  /** All the words are expanded before any is assigned: `export A=1 B=$A` gives B the old A. */
  #declare(command: Command): void {
    const unexports = nameOf(command) === 'export' && command.args[0]?.text === '-n';
    const changes = command.args.flatMap((argument): [string, ShellValue | undefined][] => {
      if (argument.type === 'Assignment') return [[argument.name, this.#valueFor(argument)]];
      const name = NAMED_IN_WORD.exec(argument.text)?.[1];
      const word = valueOf(argument, this.#variables);
      if (!name || !argument.text.includes('='))
        return name && unexports ? [[name, undefined]] : [];
      return [[name, typeof word === 'string' ? word.slice(word.indexOf('=') + 1) : word]];
    });
    for (const [name, value] of changes) this.#set(name, value, command);
  }

  /** With several programs in several environments, there is no telling which one is meant. */
  #runProgram(command: Command): void {
    if (!isSetUp(command)) {
      const own = assignmentsOf(command).filter(({ name }) => isLoaderVariable(name));
      const lent = own.map((assignment) => ({ assignment, value: this.#valueFor(assignment) }));
      for (const { assignment: earlier } of this.#lent) {
        this.#set(
          earlier.name,
          new UnknownValue('is set for one program, and others follow'),
          earlier,
        );
      }
      this.#lent = lent;
    }
    for (const name of namesSetBy(command)) {
      if (assignmentsOf(command).some((each) => each.name === name)) continue;
      this.#set(name, new UnknownValue(`is set through ${nameOf(command)}`), command);
    }
  }

  #valueFor({ name, value, append, index }: Assignment): ShellValue {
    if (value.type === 'ArrayValue' || index) return new UnknownValue('is an array');
    const written = valueOf(value, this.#variables);
    return append ? joined([this.#variables.get(name) ?? '', written]) : written;
  }

  #assign(assignment: Assignment): void {
    this.#set(assignment.name, this.#valueFor(assignment), assignment);
  }

  #set(name: string, value: ShellValue | undefined, at: SyntaxNode): void {
    this.#variables.set(name, value, this.#lineAt(at.pos));
  }

  #noteIfUnfollowed(command: Command): void {
    if (!isUnfollowed(command)) return;
    this.unfollowed.push({ line: this.#lineAt(command.pos), command: nameOf(command) });
  }
}
