// A line of a job script that fails before any loader runs: the program is not there, the module
// command refuses, or Python finds no such module. Its drafts are made as the script is followed.
import { listed, shellWord } from '../../base/text.ts';
import type { JobLineCause } from '../../model/causes/job.ts';
import type { Draft, Rule } from '../rule.ts';
import { noLens } from '../shared/declarations.ts';

type Words = Pick<Draft, 'message' | 'symptom' | 'fix'> &
  Partial<Pick<Draft, 'evidence' | 'commands' | 'certainty'>>;

/** A typing mistake, which no module or path would fix. */
function slipIn(name: string): Pick<Words, 'message' | 'fix'> | null {
  if (/^[ \t]$/.test(name)) {
    return {
      message: 'a space after a backslash is taken for the name of a program',
      fix: 'Remove the space, so that the backslash is the last character of its line.',
    };
  }
  if (/^[\u2013\u2014\u201c]|\u00a0/.test(name)) {
    return {
      message: `${name} is not found: it has a typographic dash or quote, or a no-break space`,
      fix: 'Type the line again with plain characters. Text from a web page often has these.',
    };
  }
  if (!/^(un)?setenv$/.test(name)) return null;
  return {
    message: `${name} is not found: it belongs to csh`,
    fix: 'In sh and bash, write `export NAME=value` or `unset NAME`.',
  };
}

const refusedBy = (launcher: string) =>
  `The step does not start: "Exec format error". The kernel finds no \`#!\` at the start of the file, and ${launcher} does not fall back to a shell.`;

function symptomOfMark(isJobs: boolean): string {
  const ofSbatch = isJobs ? 'sbatch refuses it: "This does not look like a batch script". ' : '';
  return `${ofSbatch}A shell takes the mark for a part of the first word, so the first line fails and a \`#!\` has no effect.`;
}

function wordsFor(cause: JobLineCause, ending: string): Words {
  const { name } = cause;
  const isJobs = name === cause.script;
  const script = isJobs ? 'the script' : name;
  switch (cause.kind) {
    case 'program-missing': {
      const slip = slipIn(name);
      if (slip) return { ...slip, symptom: 'The step does not start: "command not found".' };
      const isPath = name.includes('/');
      return {
        message: `${name} is not found`,
        symptom: `The step does not start: "${name}: ${isPath ? 'No such file or directory' : 'command not found'}".`,
        evidence: [
          isPath
            ? `there is no file at ${cause.searched.join('')}`
            : `it is not on PATH: ${listed(cause.searched, 6)}`,
        ],
        fix: isPath
          ? 'Correct the path or the folder that the line runs in. A job is checked as if it were submitted from the current folder.'
          : 'Load the module or activate the environment that has it before this line, or give its path.',
      };
    }
    case 'program-unusable':
      return {
        message: `${name} cannot be started: ${cause.reason}`,
        symptom: 'The step does not start.',
        fix: 'Build or copy it again, or name the program that was meant.',
      };
    case 'program-not-executable':
      return {
        message: `${name} may not be executed`,
        symptom: 'The step does not start: "Permission denied".',
        fix: 'Give it the permission.',
        commands: [`chmod +x ${shellWord(name)}`],
      };
    case 'sourced-file-missing':
      return {
        message: `${name}, which the script sources, is not found`,
        symptom: `The shell says "No such file or directory", and ${ending}.`,
        fix: 'Correct the path, or remove the line.',
      };
    case 'venv-moved':
      return {
        message: `${name} points at the venv's old place, ${cause.activated}`,
        symptom: cause.isCopy
          ? 'No message. The job runs the Python and the packages of the venv that is there.'
          : 'No message. That folder is gone, so `python` is whichever comes next on PATH, without the packages of the venv.',
        evidence: [`the venv is now in ${cause.venv}, and a venv cannot be moved or copied`],
        fix: `Make the venv again where it is now${cause.isCopy ? '' : ', or move it back'}. Until then, start ${cause.venv}/bin/python by its path.`,
      };
    case 'folder-missing':
      return {
        message: `the folder ${name} is not there`,
        symptom: `The shell says "No such file or directory", and ${ending}.`,
        fix: 'Correct the path, or make the folder first.',
      };
    case 'variable-unset':
      return {
        message: `$${name} is not set, and \`set -u\` forbids that`,
        symptom: `The shell says "${name}: unbound variable", and ${ending}.`,
        evidence: ['neither the script nor this shell sets it'],
        fix: `Set it first, or write \${${name}:-}.`,
        certainty: 'likely',
      };
    case 'dos-line-ends':
      return {
        message: `${script} has DOS line ends (CR LF)`,
        symptom: `${isJobs ? 'sbatch refuses it, and bash' : 'The shell'} takes the CR for a part of the last word of each line.`,
        fix: 'Save it with Unix line ends. The rest was checked as if it had those.',
        commands: [`sed -i 's/\\r$//' ${shellWord(name)}`],
      };
    case 'byte-order-mark':
      return {
        message: `${script} starts with a byte order mark (BOM)`,
        symptom: cause.launcher ? refusedBy(cause.launcher) : symptomOfMark(isJobs),
        fix: 'Save it as UTF-8 without the mark. The rest was checked as if it had none.',
      };
    case 'no-interpreter-line':
      return {
        message: `${name} does not start with \`#!\`, so ${cause.launcher} cannot start it`,
        symptom: refusedBy(cause.launcher),
        fix: 'Make `#!/bin/bash`, or the like for its language, its very first line.',
      };
    case 'module-refused':
      return {
        message: `\`${name}\` fails`,
        symptom: `The module command prints an error, and ${ending}.`,
        evidence: [`it says: ${cause.said}`],
        fix: 'See what there is with `module avail`, or `module spider` for a module that needs others loaded first.',
      };
    case 'python-module-missing':
      return {
        message: `Python finds no module ${name}`,
        symptom: `The step stops: "ModuleNotFoundError: No module named '${name}'".`,
        evidence: [`${cause.importer} imports it`, `the Python is ${cause.python}`],
        fix: 'Activate the environment or load the module that has it before this line, or install it.',
      };
  }
}

/** `isFatal`: the line's own program does not start, or the failure ends the script. */
export function lineDraft(cause: JobLineCause, isFatal: boolean): Draft<JobLineCause> {
  return {
    cause,
    severity: isFatal ? 'error' : 'warning',
    certainty: 'certain',
    evidence: [],
    commands: [],
    ...wordsFor(cause, isFatal ? 'the job ends there' : 'the job goes on without it'),
    symbols: [],
    objects: [cause.script],
  };
}

export const jobLine = {
  id: 'job-line',
  side: 'job',
  subject: 'symbols',
  key: ({ kind, name }) => [kind, { affected: name }, { group: name }],
  explainedBy: [],
  lens: noLens,
} as const satisfies Rule<JobLineCause>;
