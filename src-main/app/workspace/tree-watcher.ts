import fs from 'node:fs';
import { basename, join } from 'node:path';
import { SHARED_OBJECT_NAME } from '../../analysis/install/record-files.ts';
import { attempt } from '../../base/errors.ts';
import { diskTree } from '../../machine/disk-tree.ts';
import { isLinkedPart } from '../../machine/linked-parts.ts';
import type { Machine } from '../../machine/machine.ts';
import { FolderWatches, stampAt } from './folder-watches.ts';

/** inotify watches are limited for each user, so only this many folders are watched, shallowest first. */
const MOST_FOLDERS = 1000;

/** Only files that may be binaries start a scan; logs and sources do not. */
function mayChangeIndex(path: string): boolean {
  if (diskTree.entry(path).kind !== 'file' || SHARED_OBJECT_NAME.test(basename(path))) return true;
  const format = attempt(() => diskTree.open(path).format);
  return format === 'elf' || format === 'archive';
}

/** Notices programs and libraries that come, go or change under the open folders. */
export class TreeWatcher {
  readonly #stamps = new Map<string, string | null>();
  readonly #watches: FolderWatches;
  readonly #onChange: () => void;
  #walk = 0;

  constructor(onChange: () => void) {
    this.#onChange = onChange;
    this.#watches = new FolderWatches((touched) => touched.some(mayChangeIndex) && onChange());
  }

  /** Starts watching, and compares later states of the tree with the present one. */
  async follow(machine: Machine, roots: string[], isConfined: boolean): Promise<void> {
    this.close();
    const walk = this.#walk;
    const folders = roots.map((top) => ({ top, folder: top }));
    const entered = [...roots];
    for (const { top, folder } of folders) {
      if (walk !== this.#walk || this.#stamps.size >= MOST_FOLDERS) return;
      this.#stamps.set(folder, stampAt(folder));
      this.#watches.add(folder);
      const entries = await fs.promises.readdir(folder, { withFileTypes: true }).catch(() => []);
      for (const entry of entries) {
        const path = join(folder, entry.name);
        const mayLeadOn = entry.isSymbolicLink() && !SHARED_OBJECT_NAME.test(entry.name);
        const isLinked = !isConfined && mayLeadOn && isLinkedPart(machine, entered, top, path);
        if (isLinked) entered.push(machine.locate(path).path);
        if (isLinked || entry.isDirectory()) folders.push({ top, folder: path });
      }
    }
  }

  /** For changes made on another machine, of which a network file system sends no notice. */
  look(): void {
    if ([...this.#stamps].some(([folder, stamp]) => stampAt(folder) !== stamp)) this.#onChange();
  }

  close(): void {
    this.#walk++;
    this.#stamps.clear();
    this.#watches.clear();
  }
}
