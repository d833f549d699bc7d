import fs from 'node:fs';
import { release } from 'node:os';
import { reading, unseenAfter } from '../base/errors.ts';
import { nameFromBytes, onDisk } from '../base/file-names.ts';
import { unseenAt } from '../base/unseen.ts';
import { Binary } from '../formats/binary.ts';
import { FileSource } from '../formats/file-source.ts';
import { fileEntry, type EntryType, type PathEntry, type FileTree } from './file-tree.ts';

/** In an argument or an ELF string, Node has replaced the bytes that it could not decode. */
function notFound(path: string): PathEntry {
  if (!path.includes('\ufffd')) return { kind: 'absent' };
  const reason = 'its name is not UTF-8, and cannot be looked up as it was given';
  return { kind: 'unseen', unseen: unseenAt('not-understood', path, reason, 'Rename it.') };
}

export function fileEntryOf({ dev, ino, mode }: fs.Stats | fs.BigIntStats): PathEntry {
  return fileEntry(`${dev}:${ino}`, Number(mode));
}

function entryOnDisk(path: string): PathEntry {
  try {
    // Inode numbers on parallel file systems pass 2^53.
    const stats = fs.lstatSync(onDisk(path), { bigint: true, throwIfNoEntry: false });
    if (!stats) return notFound(path);
    if (stats.isSymbolicLink()) return { kind: 'link', target: linkTarget(path) };
    if (!stats.isFile()) return { kind: stats.isDirectory() ? 'directory' : 'special' };
    return fileEntryOf(stats);
  } catch (error) {
    const unseen = unseenAfter(path, error);
    if (!unseen) return { kind: 'absent' };
    return unseen.cause === 'denied' ? { kind: 'denied' } : { kind: 'unseen', unseen };
  }
}

export function typeOf(entry: fs.Dirent<string | Buffer>): EntryType {
  if (entry.isSymbolicLink()) return 'link';
  return entry.isDirectory() ? 'directory' : 'other';
}

export function folderOnDisk(path: string): { name: string; type: EntryType }[] {
  const entries = fs.readdirSync(onDisk(path), { withFileTypes: true });
  if (!entries.some(({ name }) => name.includes('\ufffd'))) {
    return entries.map((entry) => ({ name: entry.name, type: typeOf(entry) }));
  }
  // Names as bytes are slower, so they are read only where one is not UTF-8.
  return fs
    .readdirSync(onDisk(path), { withFileTypes: true, encoding: 'buffer' })
    .map((entry) => ({ name: nameFromBytes(entry.name), type: typeOf(entry) }));
}

function namesOnDisk(path: string, types?: Map<string, EntryType>): string[] {
  return folderOnDisk(path).map(({ name, type }) => {
    types?.set(name, type);
    return name;
  });
}

function linkTarget(path: string): string {
  // Each part is decoded alone, so that it is spelled as in its folder's listing.
  const parts = fs.readlinkSync(onDisk(path), 'latin1').split('/');
  return parts.map((part) => nameFromBytes(Buffer.from(part, 'latin1'))).join('/');
}

export const diskTree: FileTree = {
  kernel: process.platform === 'linux' ? release() : undefined,
  entry: entryOnDisk,
  list: (path, types) => reading(path, () => namesOnDisk(path, types).sort()),
  open: (path) => new Binary(new FileSource(path)),
};
