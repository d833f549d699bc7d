import type { Binary } from '../formats/binary.ts';

/** What stands at one path, without following it. */
export type PathEntry =
  | { kind: 'file'; identity: string; setId: boolean }
  | { kind: 'link'; target: string }
  | { kind: 'directory' | 'special' | 'absent' | 'denied' | 'uncaptured' };

/** The files of a machine: its disks, or a snapshot. Only a path's last part may be a symlink. */
export interface FileTree {
  /** The snapshot file that it reads, if it is one. */
  readonly snapshot?: string;
  /** The release of the running Linux, as `uname -r` gives it, if that is known. */
  readonly kernel?: string;
  entry(path: string): PathEntry;
  /** The names in a directory. Throws an InputError if they cannot be had. */
  list(path: string): string[];
  open(path: string): Binary;
}
