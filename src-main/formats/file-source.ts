import fs from 'node:fs';
import { InputError, UnseenError, errorCode, reading } from '../base/errors.ts';
import { onDisk } from '../base/file-names.ts';
import { unseenAt, type Unseen } from '../base/unseen.ts';
import type { ByteSource } from './source.ts';

// Few, since `ulimit -n` may be low and Node needs some thirty itself. Reopening costs little.
const MOST_OPEN_FILES = 12;
// Non-blocking, so that a FIFO put in a file's place cannot hang us.
export const OPEN_FLAGS = fs.constants.O_RDONLY | fs.constants.O_NONBLOCK;

// Symbol versions and archive headers are chains of tiny records, so small reads are buffered.
const SMALL_READ = 64;
const READ_AHEAD = 2048;

const openFiles = new Set<FileSource>();
let closeScheduled = false;

export interface OpenedFile {
  descriptor: number;
  stats: fs.Stats;
}

/** Files that were opened ahead, and that no source has taken yet. */
let openedAhead = new Map<string, OpenedFile>();
let mostOpenFiles = MOST_OPEN_FILES;

/** Changes whenever a file is rewritten or replaced, and also with a new hard link, mode or owner. */
export function stampOf(stats: fs.Stats): string {
  return `${stats.ino}:${stats.size}:${stats.mtimeMs}:${stats.ctimeMs}`;
}

/** The parts of a stamp that a faithful copy of the file shares. Null for text that is no stamp. */
export function contentsInStamp(stamp: string): Pick<fs.Stats, 'size' | 'mtimeMs'> | null {
  const [, size, mtimeMs] = stamp.split(':');
  return size && mtimeMs ? { size: Number(size), mtimeMs: Number(mtimeMs) } : null;
}

function closeAll(): void {
  for (const source of openFiles) source.close();
  for (const { descriptor } of openedAhead.values()) fs.closeSync(descriptor);
  openedAhead.clear();
  mostOpenFiles = MOST_OPEN_FILES;
}

/** A descriptor held while idle would leave .nfs files behind when the user relinks. */
function closeWhenIdle(): void {
  if (closeScheduled) return;
  closeScheduled = true;
  setImmediate(() => {
    closeScheduled = false;
    closeAll();
  }).unref();
}

/** The sources that are made before the thread is next idle take these, and keep them open. */
export function keepOpened(files: Map<string, OpenedFile>): void {
  closeAll();
  openedAhead = files;
  // Half as many again may be the system's files, which would otherwise push these out.
  mostOpenFiles += files.size + Math.floor(files.size / 2);
  closeWhenIdle();
}

function openFile(path: string): number {
  try {
    return fs.openSync(onDisk(path), OPEN_FLAGS);
  } catch (error) {
    if (errorCode(error) !== 'EMFILE') throw error;
    closeAll();
    return fs.openSync(onDisk(path), OPEN_FLAGS);
  }
}

/**
 * Positioned reads of a file on disk. Tables are read lazily, so the file may be reopened later;
 * if it has been rebuilt by then the read fails, and two builds are never mixed.
 */
export class FileSource implements ByteSource {
  readonly name: string;
  readonly size: number;
  readonly stats: fs.Stats;
  unseen?: Unseen;
  readonly #path: string;
  #descriptor: number | null = null;
  #ahead: { offset: number; bytes: Buffer } | null = null;
  /** The first bytes, which hold an ELF file's layout and build id. */
  #start: Buffer | null = null;

  /** `name` differs from `path` for a file that is reached through /proc. */
  constructor(path: string, name = path) {
    this.name = name;
    this.#path = path;
    const ahead = openedAhead.get(path);
    openedAhead.delete(path);
    const descriptor = reading(name, () => this.#open(ahead?.descriptor));
    this.stats = ahead?.stats ?? reading(name, () => fs.fstatSync(descriptor));
    this.size = this.stats.size;
    if (!this.stats.isFile()) {
      this.close();
      throw new InputError(name, this.stats.isDirectory() ? 'is a folder' : 'not a regular file');
    }
  }

  read(offset: number, length: number): Buffer {
    const end = offset + length;
    // Segment headers and notes lie here, and reading them later then needs no reopening.
    if (this.#start && end <= this.#start.length) return this.#start.subarray(offset, end);
    let ahead = this.#ahead;
    if (!ahead || offset < ahead.offset || end > ahead.offset + ahead.bytes.length) {
      if (length > SMALL_READ) return this.#readExactly(offset, length);
      const bytes = this.#readExactly(offset, Math.min(READ_AHEAD, this.size - offset));
      ahead = this.#ahead = { offset, bytes };
      if (offset === 0) this.#start ??= bytes;
    }
    return ahead.bytes.subarray(offset - ahead.offset, end - ahead.offset);
  }

  #readExactly(offset: number, length: number): Buffer {
    try {
      return reading(this.name, () =>
        this.#readFrom(this.#descriptor ?? this.#reopen(), offset, length),
      );
    } catch (error) {
      if (error instanceof UnseenError) this.unseen ??= error.unseen;
      throw error;
    }
  }

  #readFrom(descriptor: number, offset: number, length: number): Buffer {
    const buffer = Buffer.allocUnsafe(length);
    for (let done = 0; done < length;) {
      const count = fs.readSync(descriptor, buffer, done, length - done, offset + done);
      if (count === 0) throw new UnseenError(unseenAt('changed', this.name));
      done += count;
    }
    return buffer;
  }

  checkUnchanged(): void {
    this.close();
    reading(this.name, () => this.#reopen());
  }

  close(): void {
    if (this.#descriptor !== null) fs.closeSync(this.#descriptor);
    this.#descriptor = null;
    this.#ahead = null;
    openFiles.delete(this);
  }

  #open(opened?: number): number {
    if (openFiles.size + openedAhead.size >= mostOpenFiles)
      openFiles.values().next().value?.close();
    this.#descriptor = opened ?? openFile(this.#path);
    openFiles.add(this);
    closeWhenIdle();
    return this.#descriptor;
  }

  #reopen(): number {
    const descriptor = this.#open();
    if (this.#isUnchanged(descriptor)) return descriptor;
    this.close();
    throw new UnseenError(unseenAt('changed', this.name));
  }

  /**
   * A new hard link, mode or owner changes the ctime alone. So does `cp -p` of a file of the same
   * size and time over this one, and the first bytes tell the two apart.
   */
  #isUnchanged(descriptor: number): boolean {
    const [now, then] = [fs.fstatSync(descriptor), this.stats];
    if (now.ino !== then.ino || now.size !== then.size || now.mtimeMs !== then.mtimeMs)
      return false;
    if (now.ctimeMs === then.ctimeMs || !this.#start) return true;
    return this.#readFrom(descriptor, 0, this.#start.length).equals(this.#start);
  }
}
