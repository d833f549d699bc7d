import { checked } from '../../../app/answers.ts';
import { InputError } from '../../../base/errors.ts';
import { diffProcesses } from '../../../diff/diff.ts';
import { diffFolders } from '../../../diff/folders.ts';
import { diffLines, folderDiffLines } from '../../../report/text/diff-text.ts';
import type { ProcessOptions } from '../../options.ts';
import { printJson, printLines } from '../../output.ts';
import { openSession } from '../../session.ts';

export async function run(first: string, second: string, options: ProcessOptions) {
  const { session, environment, target } = await openSession(options);
  const { machine } = session;
  const [a, b] = [machine.requireListable(first), machine.requireListable(second)];
  if (a.kind !== b.kind) {
    const [folder, file] = a.kind === 'directory' ? [first, second] : [second, first];
    throw new InputError(folder, `a folder, but ${file} is a file; compare two of a kind`);
  }
  const load = (program: string) => checked(session, { program, environment, target });
  const report =
    a.kind === 'directory'
      ? diffFolders(machine, a.path, b.path, load)
      : diffProcesses(load(a.path), load(b.path));
  if (options.json) printJson(report);
  else printLines('programs' in report ? folderDiffLines(report) : diffLines(report));
}
