import type { Unseen } from '../base/unseen.ts';
import type { Binary } from '../formats/binary.ts';
import type { Machine } from './machine.ts';

/** What stands at one path, without following it. */
export type PathEntry =
  /** `isExecutable`: by anyone, if that is known. */
  | { kind: 'file'; identity: string; setId: boolean; isExecutable?: boolean }
  | { kind: 'link'; target: string }
  | { kind: 'directory' | 'special' | 'absent' }
  /** A folder on the way may not be entered. ld.so is denied too, and passes over it. */
  | { kind: 'denied' }
  | { kind: 'unseen'; unseen: Unseen };

const SET_ID_BITS = 0o6000;
const EXECUTE_BITS = 0o111;

export function fileEntry(identity: string, mode: number): PathEntry {
  const setId = (mode & SET_ID_BITS) !== 0;
  return { kind: 'file', identity, setId, isExecutable: (mode & EXECUTE_BITS) !== 0 };
}

export type EntryType = 'directory' | 'link' | 'other';

/** A wheel or a conda package. In its tree it is a folder, at its own real path. */
export interface PackageFile {
  kind: 'wheel' | 'conda';
  path: string;
  name: string;
  version: string;
  /** A wheel's, such as `cp312-cp312-manylinux_2_28_x86_64`; for conda the subdir, `linux-64`. */
  tags: string[];
  /** Its dependencies, as it spells them. */
  requirements: string[];
}

/** A file or folder of the host's in a container. Both paths are real. */
export interface Bind {
  /** By `--bind`, by `--nv`, or unasked, as the home folder is. */
  kind: 'given' | 'driver' | 'usual';
  from: string;
  at: string;
}

/** A container image, and what the host puts into it. */
export interface ImageFile {
  path: string;
  binds: Bind[];
  nv: boolean;
  /** A job starts it with these binds, and no others. */
  isStarted?: boolean;
  /** The container's files without `--bind` and `--nv`. */
  unbound: FileTree;
  host: Machine;
  /** Its PATH. */
  programPath: string;
}

/** Kinds of input that an earlier release did not read, and so did not keep in its snapshots. */
export type LaterInput =
  'linked-folders' | 'other-importers' | 'prefix-marks' | 'system-records' | 'venv-base';

/** The files of a machine: its disks, a snapshot, an image or packages. Only a path's last part may be a symlink. */
export interface FileTree {
  /** The snapshot file that it reads, if it is one. */
  readonly snapshot?: string;
  /** What that snapshot predates. The checks that read it are left out, and `notice` says so. */
  readonly predates?: { inputs: LaterInput[]; notice: string };
  readonly image?: ImageFile;
  readonly packages?: PackageFile[];
  /** The release of the running Linux, as `uname -r` gives it, if that is known. */
  readonly kernel?: string;
  entry(path: string): PathEntry;
  /**
   * The names in a directory. Throws an UnseenError if they cannot be had. A tree that learns their
   * types with them enters those in `types`, which spares a call of `entry` for each.
   */
  list(path: string, types?: Map<string, EntryType>): string[];
  /** Throws an UnseenError if it cannot be read, and so may any later read of it. */
  open(path: string): Binary;
}
