import { InputError, attempt, reading, unseenOf } from '../base/errors.ts';
import type { Unseen } from '../base/unseen.ts';
import type { EntryType } from './file-tree.ts';
import { unseenIn, type Location, type Machine } from './machine.ts';

/** A file or folder that was left out of an answer, and why. */
export interface Skipped {
  path: string;
  reason: string;
  /** Set if it could not be seen, and not merely was of no use. */
  unseen?: Unseen;
}

/**
 * Everything below a folder but the folders themselves, depth first. `list` gives the contents of
 * one folder. Links to folders are not followed: one to `/` would take in the whole machine.
 */
export function* walkTree<T extends { name: string; type: EntryType }>(
  folder: string,
  list: (folder: string) => T[],
): Generator<{ path: string; entry: T } | Skipped> {
  const entries = attempt(() => reading(folder, () => list(folder)));
  if (entries instanceof InputError) return yield skippedAs(folder, unseenOf(entries));
  for (const entry of entries) {
    const path = inFolder(folder, entry.name);
    if (entry.type === 'directory') yield* walkTree(path, list);
    else yield { path, entry };
  }
}

const inFolder = (folder: string, name: string) => `${folder === '/' ? '' : folder}/${name}`;

export function skippedAs(path: string, unseen: Unseen): Required<Skipped> {
  return { path, reason: unseen.reason, unseen };
}

/** Null unless a name that a folder lists leads to something that cannot be seen. */
export function unseenFile(path: string, found: Location): Required<Skipped> | null {
  const unseen = unseenIn(found);
  return unseen && skippedAs(path, unseen);
}

export interface FoundFile {
  foundAt: string;
  path: string;
  identity: string;
}

/** The regular files below a folder, by real path. A file comes once for each wanted name it has. */
export function* filesUnder(
  machine: Machine,
  root: string,
  isWanted: (name: string) => boolean = () => true,
): Generator<FoundFile | Skipped> {
  for (const step of walkTree(root, (folder) => machine.children(folder))) {
    if ('reason' in step) {
      yield step;
      continue;
    }
    if (!isWanted(step.entry.name)) continue;
    const found = machine.locate(step.path);
    const skipped = unseenFile(step.path, found);
    if (skipped) yield skipped;
    else if (found.kind === 'file') yield { ...found, foundAt: step.path };
  }
}
