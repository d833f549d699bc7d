import fs from 'node:fs';
import { SHARED_OBJECT_NAME } from '../../analysis/install/record-files.ts';
import { reasonOf } from '../../base/errors.ts';
import { onDisk } from '../../base/file-names.ts';
import { baseName } from '../../base/paths.ts';
import { stampOf } from '../../formats/file-source.ts';
import { folderOnDisk } from '../../machine/disk-tree.ts';
import { isLinkedPart, lostPartAt } from '../../machine/linked-parts.ts';
import { isBoundFolder, isPacked, isWithin, type Machine } from '../../machine/machine.ts';
import { walkTree, type Skipped } from '../../machine/walk.ts';
import { LOST_PART, NOT_SERVED } from '../store/schema.ts';
import type { Alias } from '../store/writer.ts';

export interface FoundFile extends Alias {
  stamp: string;
  size: number;
  /** The same for every name of one file. */
  identity: string;
  isHardLinked: boolean;
}

export interface Walk {
  machine: Machine;
  /** Real paths, none inside another. */
  roots: string[];
  /** A folder that is passed over. */
  excluded: string | null;
  /** The real path of an index that the user named. No scanned folder may hold it. */
  index: string | null;
  /** Whether a link to this file or folder may be followed. */
  mayRead(path: string): boolean;
}

type WalkEntry = FoundFile | Skipped;

const BROKEN_LINKS = {
  absent: 'dangling symbolic link',
  loop: 'symbolic link loop',
  special: 'not a regular file',
};

function packedFileAt(machine: Machine, path: string, realPath: string): WalkEntry {
  const entry = machine.entry(realPath);
  if (entry.kind === 'unseen') return { path, reason: entry.unseen.reason };
  if (entry.kind !== 'file') return { path, reason: 'not a regular file' };
  return {
    path,
    realPath,
    stamp: 'packed',
    size: 0,
    identity: entry.identity,
    isHardLinked: false,
  };
}

function fileAt({ machine }: Walk, path: string, realPath: string): WalkEntry {
  if (isPacked(machine)) return packedFileAt(machine, path, realPath);
  try {
    const stats = fs.lstatSync(onDisk(realPath));
    if (!stats.isFile()) return { path, reason: 'not a regular file' };
    const stamp = stampOf(stats);
    const isHardLinked = stats.nlink > 1;
    const identity = isHardLinked ? `${stats.dev}:${stamp}` : realPath;
    return { path, realPath, stamp, size: stats.size, identity, isHardLinked };
  } catch (error) {
    return { path, reason: reasonOf(error) };
  }
}

/** The walk of one root. `entered` has the real folders that any root's walk has gone into. */
type RootWalk = Walk & { top: string; entered: string[] };

function* linkAt(path: string, walk: RootWalk): Generator<WalkEntry> {
  const found = walk.machine.locate(path);
  if (found.kind === 'denied') return yield { path, reason: 'permission denied' };
  if (found.kind === 'unseen') return yield { path, reason: found.unseen.reason };
  if (lostPartAt(walk.machine, walk.entered, path)) return yield { path, reason: LOST_PART };
  const { kind, path: target } = found;
  if (kind !== 'file' && kind !== 'directory') return yield { path, reason: BROKEN_LINKS[kind] };
  if (kind === 'file' && walk.mayRead(target)) return yield fileAt(walk, path, target);
  if (walk.entered.some((folder) => isWithin(folder, target))) return;
  if (kind === 'file' && SHARED_OBJECT_NAME.test(baseName(path)))
    return yield { path, reason: NOT_SERVED };
  const holdsIndex = walk.index !== null && isWithin(target, walk.index);
  if (!holdsIndex && isLinkedPart(walk.machine, walk.entered, walk.top, path)) {
    if (!walk.mayRead(target)) return yield { path, reason: NOT_SERVED };
    walk.entered.push(target);
    return yield* folderAt(path, target, walk);
  }
  yield { path, reason: `link to ${target}, outside the scanned folders; add it to index it` };
}

/** The two paths differ for a folder that a symlink leads to. */
function* folderAt(spelled: string, real: string, walk: RootWalk): Generator<WalkEntry> {
  const { machine, excluded, top } = walk;
  const list = (folder: string) => {
    if (folder !== top && (folder === excluded || isBoundFolder(machine, folder))) return [];
    return isPacked(machine) ? machine.children(folder) : folderOnDisk(folder);
  };
  for (const step of walkTree(real, list)) {
    const path = spelled === real ? step.path : spelled + step.path.slice(real.length);
    if ('reason' in step) yield { ...step, path };
    else if (step.entry.type === 'link') yield* linkAt(path, walk);
    else yield fileAt(walk, path, step.path);
  }
}

/** Every file under the roots, and every place that could not be reached. Opens no file. */
export function* walkRoots(walk: Walk): Generator<WalkEntry> {
  const entered = [...walk.roots];
  for (const top of walk.roots) {
    if (walk.machine.locate(top).kind !== 'directory') yield fileAt(walk, top, top);
    else yield* folderAt(top, top, { ...walk, top, entered });
  }
}
