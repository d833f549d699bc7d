// "Permission denied": the kernel refuses the program before ld.so sees it.
import { basename } from 'node:path';
import {
  hasNoExecuteBit,
  lacksExecutePermission,
} from '../../analysis/install/execute-permission.ts';
import { counted, listed, shellWord } from '../../base/text.ts';
import type { Machine } from '../../machine/machine.ts';
import type { LoadRefusedCause } from '../../model/causes/loading.ts';
import type { Process } from '../../model/process.ts';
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

/** The kernel asks for the permission on ld.so too, though on no library. */
function ofLoader({ machine, program, objects }: Process): Draft<LoadRefusedCause>[] {
  const loader = objects.find(({ role }) => role === 'interpreter');
  if (!loader || program.binary.elf.kind !== 'program' || !hasNoExecuteBit(machine, loader.path))
    return [];
  return [
    {
      ...notExecutableDraft(machine, [loader.path]),
      cause: { kind: 'loader-not-executable', file: loader.path },
      message: `${program.name} will not start: nobody has permission to execute its loader, ${loader.name}`,
    },
  ];
}

export function notExecutable(input: RuleInput): Draft<LoadRefusedCause>[] {
  const { process, install, undefinedInLink, isJobStep } = input;
  // A real run has started, and a link's output is yet to be made.
  if (process.run || undefinedInLink) return [];
  const { machine, program } = process;
  // An install and a job answer for their own programs.
  const lacksIt = !install && !isJobStep && lacksExecutePermission(machine, program.path);
  return [...(lacksIt ? [notExecutableDraft(machine, [program.path])] : []), ...ofLoader(process)];
}
