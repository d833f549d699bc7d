// What other tools leave among an install's files. Nothing loads these, whatever they hold.

const LEFTOVERS: [path: RegExp, what: string][] = [
  [/\/\.(nfs|fuse_hidden)[\da-f]{8,}$/, 'a deleted file that a process still has open'],
  [/\.(c~|conda_trash)$/, 'an old file that conda has set aside'],
  [/\/(site|dist)-packages\/~[^/]*$/, 'an old package that pip has set aside'],
  [/\/lost\+found$/, "the file system's own folder for what fsck recovers"],
  [/\/(nohup|slurm-[\d_]+)\.out$/, "a job's output"],
];

/** rsync writes `NAME` as `.NAME.Ab12Cd`, and renames it when it is whole. */
const RSYNC_COPY = /\/\.([^/]+)\.[a-zA-Z\d]{6}$/;

/** A quick look at a name, since this is asked of every file of an install. */
export const mayBeLeftover = (name: string) => /^[.~]|(~|_trash|\.out|\+found)$/.test(name);

/** Null for any other path. An unfinished copy counts only beside the file that it was to replace. */
export function leftoverAt(path: string, isFile?: (path: string) => boolean): string | null {
  if (RSYNC_COPY.test(path) && isFile?.(path.replace(RSYNC_COPY, '/$1')))
    return 'an unfinished copy that rsync has left';
  return LEFTOVERS.find(([pattern]) => pattern.test(path))?.[1] ?? null;
}
