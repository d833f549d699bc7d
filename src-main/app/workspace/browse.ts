import { dirname } from 'node:path';
import type { Machine } from '../../machine/machine.ts';
import type { FolderListing } from '../protocol/workspace.ts';
import type { Confinement } from './confinement.ts';

/** One folder, for the browser mode's picker. '' lists the roots. */
export function browse(
  machine: Machine,
  path: string,
  roots: string[],
  confinement: Confinement | null,
): FolderListing {
  const isAllowed = (candidate: string) => confinement?.allows(machine, candidate) ?? true;
  const entry = (name: string, fullPath: string) => {
    const { kind } = machine.locate(fullPath);
    const isShown = (kind === 'file' || kind === 'directory') && isAllowed(fullPath);
    return isShown ? { name, path: fullPath, isFolder: kind === 'directory' } : [];
  };
  if (path === '')
    return { path, parent: null, entries: roots.flatMap((root) => entry(root, root)) };

  confinement?.check(machine, path);
  const found = machine.require(path);
  const folder = found.kind === 'directory' ? found.path : dirname(found.path);
  confinement?.check(machine, folder);
  const prefix = folder === '/' ? '' : folder;
  const entries = machine.tree.list(folder).flatMap((name) => entry(name, `${prefix}/${name}`));
  return {
    path: folder,
    parent: folder !== '/' && isAllowed(dirname(folder)) ? dirname(folder) : '',
    entries: entries.sort((a, b) => Number(b.isFolder) - Number(a.isFolder)),
  };
}
