// Which of a script's environments to use: a script may run many programs, each in its own.
import { UnknownValue, joined, type ShellValue } from '../../formats/shell/words.ts';
import { LOADER_VARIABLES } from '../../model/loader-variables.ts';
import { commandName } from '../shell/programs.ts';
import type { ProgramStart } from '../shell/trace.ts';
import { isSameValue, lineOf, type Variables } from '../shell/variables.ts';

/** A loader variable as a program would get it. */
function passedOn(variables: Variables, name: string): ShellValue {
  const value = variables.get(name) ?? '';
  if (value === '' || variables.exported.has(name)) return value;
  // The program gets it only if it was exported before the script started.
  const unknown = new UnknownValue('is set, but not exported');
  lineOf(unknown, variables.assigned.get(name)?.line ?? 1);
  return joined([value, ':', unknown]);
}

function takeAskedAbout(runs: ProgramStart[], last: ProgramStart, variables: Variables): void {
  if (last.state.variables.assigned.has('PWD') || variables.assigned.has('PWD'))
    variables.set('PWD', last.state.variables.get('PWD'), last.line);
  for (const name of LOADER_VARIABLES) {
    const value = passedOn(last.state.variables, name);
    if (value || variables.assigned.has(name)) variables.set(name, value, last.line);
    const own = last.state.variables.get(name) ?? '';
    const other = runs.find(({ state }) => !isSameValue(state.variables.get(name) ?? '', own));
    if (!other) continue;
    const why = new UnknownValue(`is not the same here as on line ${last.line}`);
    variables.mayChange(name, why, other.line);
  }
}

/** The loader's variables that are set for one program alone, as in `A=1 ./app`. */
function ownVariables({ state: { variables, launch } }: ProgramStart) {
  return LOADER_VARIABLES.filter(
    (name) =>
      launch.shellVariables && !isSameValue(launch.shellVariables.get(name), variables.get(name)),
  );
}

/**
 * Leaves in `variables` what the program that is asked about gets. If the script does not name it,
 * that is what holds at the end, with what the last program is given for itself.
 */
export function settleVariables(
  runs: ProgramStart[],
  askedAbout: string[],
  variables: Variables,
): void {
  const named = runs.filter(({ words: [name = ''] }) => askedAbout.includes(commandName(name)));
  const lastNamed = named.at(-1);
  if (lastNamed) return takeAskedAbout(named, lastNamed, variables);
  const last = runs.findLast(
    (run) => run.state.conditions.length === 0 && (!run.isUtility || ownVariables(run).length > 0),
  );
  for (const run of runs) {
    for (const name of ownVariables(run)) {
      const why = new UnknownValue('is set for only one of the programs');
      if (run === last) variables.set(name, run.state.variables.get(name), run.line);
      else variables.mayChange(name, why, run.line);
    }
  }
}
