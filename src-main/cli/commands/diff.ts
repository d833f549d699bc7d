import { InputError } from '../../base/errors.ts';
import { diffProcesses, type Build } from '../../diff/diff.ts';
import { diffFolders } from '../../diff/folders.ts';
import { checkProcess } from '../../rules/check.ts';
import { loadProcess } from '../../sources/ld-so/load-process.ts';
import { diffLines, folderDiffLines } from '../../report/text/diff-text.ts';
import { openSetting, type ProcessOptions } from '../options.ts';
import { printJson, printLines } from '../output.ts';

export async function run(first: string, second: string, options: ProcessOptions) {
  const setting = await openSetting(options);
  const { machine, environment, target } = setting;
  const [a, b] = [machine.requireListable(first), machine.requireListable(second)];
  if (a.kind !== b.kind) {
    const [folder, file] = a.kind === 'directory' ? [first, second] : [second, first];
    throw new InputError(folder, `a folder, but ${file} is a file; compare two of a kind`);
  }
  const catalog = await setting.catalog();
  const load = (program: string): Build => {
    const process = loadProcess(machine, program, environment);
    return { process, report: checkProcess({ process, target, catalog }) };
  };

  const report =
    a.kind === 'directory'
      ? diffFolders(machine, a.path, b.path, load)
      : diffProcesses(load(a.path), load(b.path));
  if (options.json) printJson(report);
  else printLines('programs' in report ? folderDiffLines(report) : diffLines(report));
}
