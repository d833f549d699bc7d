// A folder of a run path that is a symlink to a place that is gone, or is not mounted on this node.
import { dirname } from 'node:path';
import { isFolder, ownEntry } from '../../analysis/install/folders.ts';
import type { Machine } from '../../machine/machine.ts';

export interface LostLink {
  /** As the run path has it. */
  folder: string;
  target: string;
}

export function lostLinksAmong(machine: Machine, goneFolders: string[]): LostLink[] {
  return goneFolders.flatMap((folder) => {
    if (!isFolder(machine, dirname(folder))) return [];
    const entry = ownEntry(machine, folder);
    return entry.kind === 'link' ? { folder, target: entry.target } : [];
  });
}
