import { dirname } from 'node:path';
import { groupBy } from '../../base/collections.ts';
import { Machine } from '../../machine/machine.ts';
import type { Process } from '../../model/process.ts';
import { FolderWatches, stampAt } from './folder-watches.ts';

function nearestExisting(folder: string): string {
  return folder === dirname(folder) || stampAt(folder) ? folder : nearestExisting(dirname(folder));
}

/**
 * Notices when an answer has gone stale: a file was rebuilt or removed, or one has appeared where
 * the loader found none. It watches folders, since a watch on a file ends when that is replaced.
 */
export class RelinkWatcher {
  /** The changed paths that the last call of `look` found. */
  stale: string[] = [];
  readonly #stamps = new Map<string, string | null>();
  readonly #watches = new FolderWatches(() => this.look());
  readonly #roots: string[];
  readonly #onChange: () => void;

  constructor(roots: string[], onChange: () => void) {
    this.#roots = roots;
    this.#onChange = onChange;
  }

  /** The same machine, with every file that is opened through it followed. */
  watching({ tree, root, cwd, cpu }: Machine): Machine {
    // A file that a package has lost may be copied back, and a symlink's disk mounted again.
    const entry = (path: string) => {
      const found = tree.entry(path);
      const isInOpenFolder = () => this.#roots.some((folder) => path.startsWith(`${folder}/`));
      if (found.kind === 'absent' && isInOpenFolder()) this.#note(path, null);
      if (found.kind === 'link' && !root && isInOpenFolder() && stampAt(path) === null)
        this.#note(path, null);
      return found;
    };
    const open = (path: string) => {
      this.followFile(path);
      return tree.open(path);
    };
    return new Machine({ ...tree, entry, open }, root, cwd, cpu);
  }

  /** For a file that is not read through the machine, such as a recording. */
  followFile(path: string): void {
    this.#note(path, stampAt(path));
  }

  /** Files that were not there when their folders were read. */
  noteAdded(paths: string[]): void {
    for (const path of paths) this.#note(path, null);
    if (paths.length > 0) this.look();
  }

  /** A program that is absent, as after `make clean`, may come back. */
  followProgram(machine: Machine, path: string): void {
    if (machine.locateTyped(path).kind === 'absent') this.#follow(machine, path);
  }

  /** Watches the paths where the loader found nothing, and the symlinks that it went through. */
  followSearch({ objects, missing, machine }: Process): void {
    for (const { tried } of [...objects, ...missing]) {
      for (const { path } of tried) this.#follow(machine, path);
    }
    // Only outside a sysroot does the kernel follow a symlink as the loader would.
    for (const { foundAt } of machine.root ? [] : objects) this.#follow(machine, foundAt);
  }

  look(): string[] {
    // A folder may have been made, or removed and made again, and needs a new watch.
    this.#watches.clear();
    const stale = [...groupBy(this.#stamps, ([path]) => dirname(path))].flatMap(
      ([folder, files]) => {
        const existing = nearestExisting(folder);
        this.#watches.add(existing);
        const changed = files.filter(
          ([path, stamp]) => stamp !== (existing === folder ? stampAt(path) : null),
        );
        return changed.map(([path]) => path);
      },
    );
    const isNews = String(stale) !== String(this.stale);
    this.stale = stale;
    if (isNews) this.#onChange();
    return stale;
  }

  close(): void {
    this.#watches.clear();
  }

  /** Uses the machine's cached view of the path, since the answer was computed from that. */
  #follow(machine: Machine, path: string): void {
    if (this.#stamps.has(path)) return;
    const found = machine.locate(path);
    if (found.kind === 'unseen') return;
    if (found.kind === 'absent') this.#note(path, null, dirname(found.path));
    else this.#note(path, this.#stamps.get(found.path) ?? stampAt(path));
  }

  #note(path: string, stamp: string | null, folder = dirname(path)): void {
    if (!this.#stamps.has(path)) this.#stamps.set(path, stamp);
    this.#watches.add(folder);
  }
}
