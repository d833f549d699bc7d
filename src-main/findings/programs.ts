import { InputError, attempt } from '../base/errors.ts';
import type { Machine } from '../machine/machine.ts';

export interface Skipped {
  path: string;
  reason: string;
}

const UNREADABLE: Record<string, string> = {
  denied: 'permission denied',
  uncaptured: 'not in this snapshot',
};

function isProgram(machine: Machine, path: string): boolean {
  const binary = machine.open(path);
  return binary.format === 'elf' && ['program', 'static-program'].includes(binary.elf.kind);
}

/** The real paths of a tree's programs, each once. Links to files are followed, to folders not. */
export function programsUnder(machine: Machine, root: string) {
  const programs: string[] = [];
  const skipped: Skipped[] = [];
  const seen = new Set<string>();

  const visit = (path: string): void => {
    const entry = machine.entry(path);
    if (entry.kind === 'directory') return walk(path);
    const reason = UNREADABLE[entry.kind];
    if (reason) throw new InputError(path, reason);
    const file = machine.locate(path);
    if (file.kind !== 'file') return;
    // Hard links in two folders have different $ORIGINs, and so are different programs.
    const key = `${file.identity} ${file.path.slice(0, file.path.lastIndexOf('/'))}`;
    if (seen.has(key)) return;
    seen.add(key);
    if (isProgram(machine, file.path)) programs.push(file.path);
  };

  const walk = (folder: string): void => {
    for (const name of machine.tree.list(folder)) {
      const path = folder === '/' ? `/${name}` : `${folder}/${name}`;
      const failure = attempt(() => visit(path));
      if (failure instanceof InputError) skipped.push({ path, reason: failure.reason });
    }
  };

  walk(root);
  return { programs, skipped };
}
