// The command that installs a package again, in the words of the tool that can reach its environment.
import { dirname } from 'node:path';
import { isFolder, textOf } from '../../analysis/install/folders.ts';
import type { InstalledPackage } from '../../analysis/install/records.ts';
import { shellWord } from '../../base/text.ts';
import type { Machine } from '../../machine/machine.ts';

const SITE_FOLDER = /^(?<prefix>.*)\/lib(?:64)?\/(?<python>python[^/]*)\/[^/]+$/;

function pipWords(machine: Machine, { home, record }: InstalledPackage): string[] {
  const { prefix, python: versioned = 'python3' } = SITE_FOLDER.exec(home)?.groups ?? {};
  const python = [`${prefix}/bin/python`, `${prefix}/bin/${versioned}`].find(
    (path) => prefix !== undefined && machine.locate(path).kind === 'file',
  );
  // `pip install --user` and `--target` fill a folder that has no Python of its own.
  if (!python) {
    const place = prefix?.endsWith('/.local') ? ['--user'] : ['--upgrade', '--target', home];
    return [versioned, '-m', 'pip', 'install', ...place];
  }
  if (textOf(machine, `${dirname(record)}/INSTALLER`).trim() === 'uv') {
    return ['uv', 'pip', 'install', '--python', python];
  }
  const isVenv = machine.locate(`${prefix}/pyvenv.cfg`).kind === 'file';
  return isVenv && !isFolder(machine, `${home}/pip`)
    ? ['pip', '--python', python, 'install']
    : [python, '-m', 'pip', 'install'];
}

export function installCommand(machine: Machine, owner: InstalledPackage, words: string[]): string {
  const start =
    owner.installer === 'conda' ? ['conda', 'install', '-p', owner.home] : pipWords(machine, owner);
  return [...start, ...words].map(shellWord).join(' ');
}
