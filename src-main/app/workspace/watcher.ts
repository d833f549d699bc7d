import fs from 'node:fs';
import { dirname } from 'node:path';
import { atPath, attempt } from '../../base/errors.ts';
import { FileSource, stampOf } from '../../formats/file-source.ts';
import type { Process } from '../../model/process.ts';

/** A linker writes in several steps. */
const SETTLE_MS = 300;

/** Null for a file that is not there, or cannot be reached. */
function stampAt(path: string): string | null {
  const stamp = attempt(() => atPath(path, () => stampOf(fs.statSync(path))));
  return typeof stamp === 'string' ? stamp : null;
}

/** Notices a relink. It watches folders, since a watch on a file goes deaf when that is replaced. */
export class RelinkWatcher {
  readonly #stamps = new Map<string, string | null>();
  readonly #watches = new Map<string, fs.FSWatcher | null>();
  readonly #onStale: (paths: string[]) => void;
  #timer: NodeJS.Timeout | undefined;

  constructor(onStale: (paths: string[]) => void) {
    this.#onStale = onStale;
  }

  /** Follows the files that a process loads, and the places where it missed one. */
  follow({ objects, missing, machine }: Process): void {
    for (const { binary, path, foundAt } of objects) {
      if (!(binary.source instanceof FileSource)) return;
      this.#track(path, stampOf(binary.source.stats));
      // A symlink may be pointed at another build. Only outside a sysroot can the kernel follow it.
      if (!machine.root && foundAt !== path) this.#track(foundAt, stampOf(binary.source.stats));
    }
    for (const { path } of missing.flatMap(({ tried }) => tried)) this.#track(path, stampAt(path));
  }

  stale(): string[] {
    return [...this.#stamps].flatMap(([path, stamp]) => (stampAt(path) === stamp ? [] : path));
  }

  close(): void {
    clearTimeout(this.#timer);
    for (const watch of this.#watches.values()) watch?.close();
  }

  #track(path: string, stamp: string | null): void {
    if (!this.#stamps.has(path)) this.#stamps.set(path, stamp);
    const folder = dirname(path);
    if (this.#watches.has(folder)) return;
    // Where no watch can be had, the check that the window makes on focus still works.
    const watch = attempt(() => atPath(folder, () => fs.watch(folder, () => this.#settle())));
    this.#watches.set(
      folder,
      watch instanceof Error ? null : watch.on('error', () => watch.close()),
    );
  }

  #settle(): void {
    clearTimeout(this.#timer);
    this.#timer = setTimeout(() => {
      const paths = this.stale();
      if (paths.length > 0) this.#onStale(paths);
    }, SETTLE_MS);
  }
}
