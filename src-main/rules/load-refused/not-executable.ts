// "Permission denied": the kernel refuses the program before ld.so sees it.
import { basename } from 'node:path';
import { lacksExecutePermission } from '../../analysis/install/execute-permission.ts';
import { counted, listed, shellWord } from '../../base/text.ts';
import type { Machine } from '../../machine/machine.ts';
import type { LoadRefusedCause } from '../../model/causes/loading.ts';
import type { Draft, RuleInput } from '../rule.ts';

/** `files` are real paths in one folder. */
export function notExecutableDraft(machine: Machine, files: string[]): Draft<LoadRefusedCause> {
  const [file = ''] = files;
  const names = files.map((each) => basename(each));
  const isInImage = machine.tree.image !== undefined;
  const paths = files.map((each) => shellWord(isInImage ? machine.spelledInside(each) : each));
  const [subject, them] =
    files.length === 1 ? [basename(file), 'it'] : [counted(files.length, 'program'), 'them'];
  return {
    cause: { kind: 'not-executable', file },
    severity: 'error',
    certainty: 'certain',
    message: `${subject} will not start: nobody has permission to execute ${them}`,
    symptom: 'The shell or the launcher says "Permission denied".',
    evidence: [`no execute bit is set on ${listed(names, 6)}`],
    fix: `Give ${them} the permission${isInImage ? ", in the image's recipe" : ''}. A zip file, a CI artifact or a copy by way of Windows often drops it.`,
    commands: [`chmod +x ${paths.join(' ')}`],
    symbols: [],
    objects: files,
  };
}

/** A real run has started, and a link's output is yet to be made. An install and a job answer for their own programs. */
export function notExecutable(input: RuleInput): Draft<LoadRefusedCause>[] {
  const { process, install, undefinedInLink, isJobStep } = input;
  if (process.run || undefinedInLink || install || isJobStep) return [];
  const { machine, program } = process;
  return lacksExecutePermission(machine, program.path)
    ? [notExecutableDraft(machine, [program.path])]
    : [];
}
