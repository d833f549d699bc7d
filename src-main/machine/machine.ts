import { cached, lazy } from '../base/collections.ts';
import { InputError, UnseenError, atPath, sightOf } from '../base/errors.ts';
import { LIMITS } from '../base/limits.ts';
import { baseName, folderOf } from '../base/paths.ts';
import { unseenAt, type Sight, type Unseen } from '../base/unseen.ts';
import type { Binary } from '../formats/binary.ts';
import { localCpu, type Cpu } from './cpu.ts';
import { diskTree } from './disk-tree.ts';
import type { EntryType, LaterInput, PathEntry, FileTree } from './file-tree.ts';

/** Where a path leads once every symlink is followed. */
export type Location = (Exclude<PathEntry, { kind: 'link' }> | { kind: 'loop' }) & { path: string };

/** A folder that was read ahead. Here `file` is a regular file, and `other` any other kind. */
export type Listing = Map<string, EntryType | 'file'>;

/** File systems hide their folders of backups, and may spell a name that is not ASCII in two ways. */
const UNLISTED_NAME = /^\.(zfs|snap\w*|lustre)$|[^ -~]/;

const PROBLEMS = {
  absent: 'no such file or directory',
  loop: 'too many levels of symbolic links',
  special: 'not a regular file',
};

/** Why it is not known what stands there; null if that is known. */
export function unseenIn(found: Location): Unseen | null {
  if (found.kind === 'denied') return unseenAt('denied', found.path);
  return found.kind === 'unseen' ? found.unseen : null;
}

/**
 * For a file or a path that was denied. This machine's ld.so is denied too, and passes over it. A
 * sysroot stands for another machine, whose users may be allowed, so there it is unseen.
 */
export function deniedInSysroot({ root }: Machine, { kind, path }: Location): Unseen | null {
  if (!root || !isWithin(root, path)) return null;
  return unseenAt('denied', kind === 'denied' ? folderOf(path) : path);
}

/** What is not served is asked again: it may turn out that a served file loads it. */
function remembered<T extends PathEntry | Location>(
  known: Map<string, T>,
  path: string,
  ask: () => T,
): T {
  const found = cached(known, path, ask);
  if (found.kind === 'unseen' && found.unseen.cause === 'not-served') known.delete(path);
  return found;
}

/** Null for a folder with no regular file in it. */
function foldedNamesOf(listing: Listing): Set<string> | null {
  if (![...listing.values()].includes('file')) return null;
  return new Set([...listing.keys()].map((name) => name.toLowerCase()));
}

export function isWithin(folder: string, path: string): boolean {
  return folder === '/' || path === folder || path.startsWith(`${folder}/`);
}

/** Its files lie in an image or in packages, and not at their paths on the disks. */
export const isPacked = ({ tree }: Machine) => Boolean(tree.image ?? tree.packages);

export const predates = ({ tree }: Machine, input: LaterInput) =>
  tree.predates?.inputs.includes(input) ?? false;

/** A folder of the host's in a container. A walk of the image does not enter it. */
export const isBoundFolder = ({ tree }: Machine, path: string) =>
  tree.image?.binds.some(({ at }) => at === path) ?? false;

/**
 * All that the loader sees of a computer: this one, a sysroot, or a snapshot of either. It
 * remembers every answer, so make a new one to see files that have changed.
 */
export class Machine {
  readonly tree: FileTree;
  /** The real path of the sysroot, or '' for none. Every other path includes it. */
  readonly root: string;
  readonly cwd: string;
  readonly cpu: () => Cpu;
  readonly #entries = new Map<string, PathEntry>();
  readonly #locations = new Map<string, Location>();
  readonly #folders = new Map<string, Listing>();
  readonly #foldedNames = new Map<Listing, Set<string> | null>();
  readonly #binaries = new Map<string, Binary>();

  constructor(tree: FileTree, root: string, cwd: string, cpu: () => Cpu) {
    this.tree = tree;
    this.root = root;
    this.cwd = cwd;
    this.cpu = lazy(cpu);
  }

  locate(path: string): Location {
    return remembered(this.#locations, path, () => this.#follow(path));
  }

  /** A path that the user typed, which may be spelled as it is inside the sysroot. */
  locateTyped(path: string): Location {
    const found = this.locate(path);
    if (!this.root || isWithin(this.root, found.path)) return found;
    const inside = this.locate(`${this.root}/${path}`);
    const prefersInside = path.startsWith('/') || found.kind === 'absent';
    return prefersInside && ['file', 'directory'].includes(inside.kind) ? inside : found;
  }

  /** The file or folder that the user named, or an InputError that says why there is none. */
  require(path: string): Location & { kind: 'file' | 'directory' } {
    const found = this.locateTyped(path);
    if (found.kind === 'file') return found;
    if (found.kind === 'directory') return { kind: 'directory', path: found.path };
    if (found.kind === 'denied') throw new UnseenError(unseenAt('denied', path));
    if (found.kind === 'unseen') throw new UnseenError({ ...found.unseen, what: path });
    throw new InputError(path, PROBLEMS[found.kind]);
  }

  /** As `require`, but a folder that cannot be listed is an InputError too. */
  requireListable(path: string): Location & { kind: 'file' | 'directory' } {
    const found = this.require(path);
    if (found.kind === 'directory') this.tree.list(found.path);
    return found;
  }

  /** The real path of a file or folder. Anything of another kind there counts as absent. */
  see(path: string, kind: 'file' | 'directory'): Sight<string> {
    if (this.#listingAbove(path)?.get(baseName(path)) === 'file')
      return kind === 'file' ? { state: 'present', value: path } : { state: 'absent' };
    const found = this.locate(path);
    if (found.kind === kind) return { state: 'present', value: found.path };
    const unseen = unseenIn(found);
    return unseen ? { state: 'unseen', unseen } : { state: 'absent' };
  }

  /** What a real folder holds. On a cluster each stat is a round trip, and this makes none. */
  children(folder: string): { name: string; path: string; type: EntryType }[] {
    const listed = new Map<string, EntryType>();
    const types = this.#folders.get(folder) ?? listed;
    return this.#namesIn(folder, listed).map((name) => {
      const path = `${folder === '/' ? '' : folder}/${name}`;
      const kind = types.get(name) ?? this.entry(path).kind;
      if (kind === 'directory') this.#entries.set(path, { kind });
      return { name, path, type: kind === 'directory' || kind === 'link' ? kind : 'other' };
    });
  }

  readFolder(path: string): Sight<string[]> {
    const folder = this.see(path, 'directory');
    return folder.state === 'present' ? sightOf(() => this.#namesIn(folder.value)) : folder;
  }

  /** A path as a program that runs inside the sysroot would spell it. */
  spelledInside(path: string): string {
    return isWithin(this.root, path) ? path.slice(this.root.length) || '/' : path;
  }

  open(realPath: string): Binary {
    return cached(this.#binaries, realPath, () => this.tree.open(realPath));
  }

  entry(path: string): PathEntry {
    return remembered(this.#entries, path, () =>
      this.#isUnlisted(path) ? { kind: 'absent' } : this.tree.entry(path),
    );
  }

  /** Takes an answer that was read ahead. */
  learnEntry(path: string, entry: PathEntry): void {
    if (!this.#entries.has(path)) this.#entries.set(path, entry);
  }

  learnFolder(path: string, types: Listing): void {
    this.#folders.set(path, types);
  }

  #listingAbove(path: string): Listing | undefined {
    return this.#folders.get(path.slice(0, path.lastIndexOf('/')));
  }

  /**
   * Whether a listing shows that nothing is there, which spares a stat. A name may still be found
   * if the file system ignores case, or is the automounter's, whose folders hold no files.
   */
  #isUnlisted(path: string): boolean {
    const listing = this.#listingAbove(path);
    const name = baseName(path);
    if (!listing || listing.has(name) || UNLISTED_NAME.test(name)) return false;
    const names = cached(this.#foldedNames, listing, () => foldedNamesOf(listing));
    return names !== null && !names.has(name.toLowerCase());
  }

  #namesIn(folder: string, types?: Map<string, EntryType>): string[] {
    const known = this.#folders.get(folder);
    return known ? [...known.keys()].sort() : this.tree.list(folder, types);
  }

  /** Resolves as the kernel does: `..` leaves the folder that a link led to, not the link's. */
  #follow(path: string): Location {
    const start = path.startsWith('/') ? path : `${this.cwd}/${path}`;
    const pending = start.split('/').reverse();
    let folder = '';
    let links = 0;
    for (let part = pending.pop(); part !== undefined; part = pending.pop()) {
      if (part === '' || part === '.') continue;
      if (part === '..') {
        if (folder !== this.root) folder = folder.slice(0, folder.lastIndexOf('/'));
        continue;
      }
      const here = `${folder}/${part}`;
      const entry = this.entry(here);
      if (entry.kind === 'directory') {
        folder = here;
      } else if (entry.kind === 'link') {
        if (++links > LIMITS.symlinksPerPath) return { kind: 'loop', path: here };
        if (entry.target.startsWith('/')) folder = isWithin(this.root, here) ? this.root : '';
        pending.push(...entry.target.split('/').reverse());
      } else {
        const isNotFolder = pending.length > 0 && ['file', 'special'].includes(entry.kind);
        return isNotFolder ? { kind: 'absent', path: here } : { ...entry, path: here };
      }
    }
    return { kind: 'directory', path: folder || '/' };
  }
}

/** This computer, or the tree under `sysroot` as if it were the root. */
export function liveMachine(sysroot?: string | null): Machine {
  const local = new Machine(
    diskTree,
    '',
    atPath('the current folder', () => process.cwd()),
    localCpu,
  );
  if (!sysroot) return local;
  const { kind, path } = local.require(sysroot);
  if (kind !== 'directory') throw new InputError(sysroot, 'a sysroot must be a folder');
  return path === '/' ? local : new Machine(diskTree, path, local.cwd, localCpu);
}
