// What one command of a script may do to the environment, as far as its words show.
import type { Command } from 'unbash';
import { LOADER_VARIABLES } from '../../model/loader-variables.ts';

export const DECLARATIONS = ['export', 'declare', 'typeset', 'readonly', 'local'];
/** Commands that change the environment by reading other files. */
const UNFOLLOWED =
  /^(source|\.|eval|ml|module|(conda|mamba|micromamba|spack) (activate|load|env))( |$)/;
/** These are not what a job is run for, and a script counts on their success. */
const CHORES = [
  'cd',
  'pushd',
  'popd',
  'echo',
  'printf',
  'date',
  'mkdir',
  'true',
  ':',
  'set',
  'exit',
  'wait',
  'ulimit',
  'hostname',
  'unset',
  'unsetenv',
  'setenv',
];
const INSPECTIONS = ['echo', 'grep', 'printenv', 'test', '['];
export const NAMED_IN_WORD = /^["']?([A-Za-z_]\w*)(?:\+?=|["']?$)/;

export const assignmentsOf = ({ prefix }: Command) =>
  prefix.filter((each) => each.type === 'Assignment');
export const nameOf = (command: Command) => command.name?.value ?? '';
const headOf = (command: Command) => `${nameOf(command)} ${command.args[0]?.text ?? ''}`;

/** Every variable that a command may set, be it for itself or for the shell. */
export function namesSetBy(command: Command): string[] {
  const name = nameOf(command);
  const words = command.args.map(({ text }) => text);
  const declares = [...DECLARATIONS, 'unset', 'unsetenv', 'setenv', 'read'].includes(name);
  // A bare `export NAME` leaves the value alone.
  const declared = words.filter((word) => name !== 'export' || word.includes('='));
  const mentioned = LOADER_VARIABLES.filter((variable) =>
    words.some((word) => word.includes(`${variable}=`) || (word === variable && words[0] !== '-x')),
  );
  return [
    ...assignmentsOf(command).map((assignment) => assignment.name),
    ...(declares ? declared.flatMap((word) => NAMED_IN_WORD.exec(word)?.[1] ?? []) : []),
    ...(declares || INSPECTIONS.includes(name) ? [] : mentioned),
  ];
}

export function isUnfollowed(command: Command): boolean {
  return UNFOLLOWED.test(headOf(command)) && !/^(module|ml) (list|av|show)/.test(headOf(command));
}

/** Whether it prepares a job, as opposed to running a program or testing something. */
export function isSetUp(command: Command): boolean {
  return (
    ['', ...DECLARATIONS, ...CHORES].includes(nameOf(command)) || UNFOLLOWED.test(headOf(command))
  );
}
