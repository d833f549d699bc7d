import { basename, dirname } from 'node:path';
import { cached } from '../base/collections.ts';
import { InputError, attempt } from '../base/errors.ts';
import { filesOfPrefix } from './linked-parts.ts';
import type { Machine } from './machine.ts';
import { skippedBy } from './skipped.ts';
import type { Skipped } from './walk.ts';

function isProgram(machine: Machine, path: string): boolean {
  const binary = machine.open(path);
  return binary.format === 'elf' && ['program', 'static-program'].includes(binary.elf.kind);
}

/** The real paths of a tree's programs, each once, and the paths of all its files by name. */
export function programsUnder(machine: Machine, root: string) {
  const programs: string[] = [];
  const skipped: Skipped[] = [];
  const files = new Map<string, string[]>();
  const seen = new Set<string>();
  for (const file of filesOfPrefix(machine, root)) {
    if ('reason' in file) {
      skipped.push(file);
      continue;
    }
    cached(files, basename(file.foundAt), (): string[] => []).push(file.foundAt);
    // Hard links in two folders have different $ORIGINs, and so are different programs.
    const key = `${file.identity} ${dirname(file.path)}`;
    if (seen.has(key)) continue;
    seen.add(key);
    const verdict = attempt(() => isProgram(machine, file.path));
    if (verdict instanceof InputError) skipped.push(skippedBy(verdict, file.path));
    else if (verdict) programs.push(file.path);
  }
  return { programs, files, skipped };
}
