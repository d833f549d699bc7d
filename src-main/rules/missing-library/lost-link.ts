// A folder of a run path that is a symlink to a place that is gone, or is not mounted on this node.
import { basename, dirname, join } from 'node:path';
import type { Machine } from '../../machine/machine.ts';

export interface LostLink {
  /** As the run path has it. */
  folder: string;
  target: string;
}

export function lostLinksAmong(machine: Machine, goneFolders: string[]): LostLink[] {
  return goneFolders.flatMap((folder) => {
    const parent = machine.locate(dirname(folder));
    if (parent.kind !== 'directory') return [];
    const entry = machine.entry(join(parent.path, basename(folder)));
    return entry.kind === 'link' ? { folder, target: entry.target } : [];
  });
}
