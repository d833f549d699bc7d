// The FileTree of an image's or a package's contents.
import { InputError, UnseenError } from '../../base/errors.ts';
import { LIMITS } from '../../base/limits.ts';
import { unseenAt, type Unseen } from '../../base/unseen.ts';
import { Binary } from '../../formats/binary.ts';
import type { PackedFile, PackedFolder, PackedNode } from '../../formats/packed/node.ts';
import type { ByteSource } from '../../formats/source.ts';
import { fileEntry, type FileTree, type PathEntry } from '../file-tree.ts';

/** Damage to the archive says nothing about the file inside it, which is then unseen. */
function readingInside<T>(path: string, read: () => T): T {
  try {
    return read();
  } catch (error) {
    if (!(error instanceof InputError) || error instanceof UnseenError) throw error;
    const remedy = 'Copy or build the archive again.';
    throw new UnseenError(
      unseenAt('unreadable', path, `cannot be read from ${error.message}`, remedy),
    );
  }
}

class PackedSource implements ByteSource {
  readonly name: string;
  readonly size: number;
  unseen?: Unseen;
  readonly #contents: ByteSource;

  constructor(path: string, file: PackedFile) {
    this.name = path;
    this.#contents = readingInside(path, () => file.open());
    this.size = this.#contents.size;
  }

  read(offset: number, length: number): Buffer {
    try {
      return readingInside(this.name, () => this.#contents.read(offset, length));
    } catch (error) {
      if (error instanceof UnseenError) this.unseen ??= error.unseen;
      throw error;
    }
  }
}

/** Follows no symlink. */
function nodeAt(root: PackedFolder, path: string): PackedNode | undefined {
  let node: PackedNode | undefined = root;
  for (const part of path.split('/')) {
    if (part !== '') node = node?.kind === 'directory' ? node.children().get(part) : undefined;
  }
  return node;
}

function entryOf(node: PackedNode | undefined): PathEntry {
  if (node?.kind === 'link') return { kind: 'link', target: node.target() };
  if (node?.kind !== 'file') return { kind: node?.kind ?? 'absent' };
  return fileEntry(node.identity, node.mode());
}

export function nodeTree(root: PackedFolder): FileTree {
  function required<Kind extends PackedNode['kind']>(path: string, kind: Kind) {
    const node = readingInside(path, () => nodeAt(root, path));
    if (node?.kind !== kind) throw new UnseenError(unseenAt('unreadable', path, `is no ${kind}`));
    return node as Extract<PackedNode, { kind: Kind }>;
  }

  return {
    entry(path) {
      if (path.length > LIMITS.pathLength) return { kind: 'absent' };
      try {
        return readingInside(path, () => entryOf(nodeAt(root, path)));
      } catch (error) {
        if (error instanceof UnseenError) return { kind: 'unseen', unseen: error.unseen };
        throw error;
      }
    },
    list(path, types) {
      const children = readingInside(path, () => required(path, 'directory').children());
      for (const [name, { kind }] of children) {
        types?.set(name, kind === 'directory' || kind === 'link' ? kind : 'other');
      }
      return [...children.keys()].sort();
    },
    open: (path) => new Binary(new PackedSource(path, required(path, 'file'))),
  };
}
