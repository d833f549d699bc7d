import fs from 'node:fs';
import type { Database } from 'better-sqlite3';
import { distinct } from '../../base/collections.ts';
import type { Unseen } from '../../base/unseen.ts';
import { readableName } from '../../formats/names/readable.ts';
import type { Skipped } from '../../machine/walk.ts';
import type { Catalog } from '../../model/catalog.ts';
import type { KernelHolder } from '../../model/device.ts';
import type { FileRow, SharedNames, SearchMatch, SizedFile } from '../../model/index-rows.ts';
import type { Page, PageRange } from '../../model/page.ts';
import { entriesNamed, type IndexedName } from './entries.ts';
import { DamagedIndexError, asIndexError, inIndex } from './index-error.ts';
import { checkTables, connect, discardIndex } from './index-file.ts';
import {
  hasUnreadKernels,
  listFiles,
  listUnread,
  pathsNamed,
  scannedRoots,
  sizedFiles,
  totals,
  unfinishedRoots,
  type FileQuery,
} from './listings.ts';
import type { Roots } from './scope.ts';
import { allMatches, searchPage, type SearchQuery } from './search.ts';
import { namesSharedBy, sharedNames } from './shared-names.ts';
import { sinceScan, type SinceScan } from './since-scan.ts';
import { damagedInIndex, isForeignOnDisk, unseenInIndex, type MayBeForeign } from './unseen.ts';

export { DamagedIndexError, IndexError } from './index-error.ts';
export { discardIndex } from './index-file.ts';
export { defaultIndexPath } from './location.ts';
export type { Roots } from './scope.ts';

type NameQuery = PageRange & { pattern: string };

interface Connection {
  current(): Database;
  close(): void;
  mayBeForeign: MayBeForeign;
}

function isExported({ chunk, index }: IndexedName): boolean {
  const { kind, source } = chunk;
  const isOffered =
    source === 'dynsym' ? kind === 'library' : source === 'symtab' && kind === 'archive';
  return isOffered && !chunk.isLocal(index);
}

/** Keeps the latest answer of a slow query while the index is unchanged, for its further pages. */
function lastAnswer<A extends unknown[], T>(query: (db: Database, ...args: A) => T) {
  let last: { db: Database; key: string; answer: T } | undefined;
  return (db: Database, ...args: A): T => {
    const key = JSON.stringify([args, db.pragma('data_version')]);
    if (last?.key !== key || last.db !== db) last = { db, key, answer: query(db, ...args) };
    return last.answer;
  };
}

const MOST_MATCHES = 5000;

/** Queries only. Each is limited to `roots`, and throws an IndexError if locked out or damaged. */
export class Index {
  readonly #connection: Connection;
  readonly #groups = lastAnswer(sharedNames);
  readonly #groupNames = lastAnswer(namesSharedBy);

  constructor(connection: Connection) {
    this.#connection = connection;
  }

  /** Every folder and file that has been scanned into it. */
  roots(): string[] {
    return this.#query(scannedRoots);
  }

  /** Roots whose scan is under way, or was stopped: only some of their files are in. */
  unfinishedRoots(): string[] {
    return this.#query(unfinishedRoots);
  }

  /** What may hold names that a search does not find. */
  unseen(roots: Roots): Unseen[] {
    const { mayBeForeign } = this.#connection;
    return this.#query((db) => [
      ...unseenInIndex(db, roots),
      ...damagedInIndex(db, roots, mayBeForeign),
    ]);
  }

  /** Whether a search would miss kernels that `indexKernels` has yet to read. */
  hasUnreadKernels(): boolean {
    return this.#query(hasUnreadKernels);
  }

  totals(roots: Roots): { files: number; symbols: number; skipped: number } {
    return this.#query((db) => totals(db, roots));
  }

  files(request: FileQuery, roots: Roots): Page<FileRow> {
    return this.#query((db) => listFiles(db, request, roots));
  }

  sizedFiles(roots: Roots): SizedFile[] {
    return this.#query((db) => sizedFiles(db, roots));
  }

  /** Real paths of the files that define a name that matches, as far as the first matches show. */
  definers(pattern: string, roots: Roots): { paths: string[]; exact: boolean } {
    const paths = new Set<string>();
    let seen = 0;
    for (const { path, defined } of this.matches(pattern, roots)) {
      if (++seen > MOST_MATCHES) break;
      if (defined) paths.add(path);
    }
    return { paths: [...paths], exact: seen <= MOST_MATCHES };
  }

  skipped(request: PageRange, roots: Roots): Page<Skipped> {
    return this.#query((db) => listUnread(db, request, roots));
  }

  search(request: SearchQuery, roots: Roots): Page<SearchMatch> {
    return this.#query((db) => searchPage(db, request, roots));
  }

  /** All of a search, found as it is asked for. */
  *matches(pattern: string, roots: Roots): Generator<SearchMatch> {
    const db = this.#connection.current();
    try {
      yield* allMatches(db, pattern, roots);
    } catch (error) {
      throw asIndexError(db.name, error);
    }
  }

  /** How these files stand on this machine's disks now. */
  sinceScan(paths: string[]): [path: string, SinceScan][] {
    return this.#query((db) => sinceScan(db, paths));
  }

  sharedNames(request: NameQuery, roots: Roots): Page<SharedNames> {
    const { pattern, offset, limit } = request;
    const { groups, exact } = this.#query((db) => this.#groups(db, pattern, roots));
    return { rows: groups.slice(offset, offset + limit), total: groups.length, exact };
  }

  /** All the names of one row of `sharedNames`. */
  namesSharedBy(
    request: NameQuery & { definers: string[] },
    roots: Roots,
  ): Page<SharedNames['sample'][number]> {
    const { pattern, definers, offset, limit } = request;
    const names = this.#query((db) => this.#groupNames(db, pattern, definers, roots));
    const rows = names
      .slice(offset, offset + limit)
      .map((name) => ({ name, readable: readableName(name) }));
    return { rows, total: names.length, exact: true };
  }

  holders(kernel: string, roots: Roots): KernelHolder[] {
    return this.#query((db) =>
      Array.from(entriesNamed(db, kernel, { roots, source: 'kernel' }), ({ chunk, index }) => ({
        path: chunk.path,
        architectures: chunk.originOf(index).architectures ?? [],
      })),
    );
  }

  catalog(roots: Roots): Catalog {
    return {
      filesNamed: (name) => this.#query((db) => pathsNamed(db, name, roots)),
      definersOf: (symbol) =>
        this.#query((db) => {
          const entries = [...entriesNamed(db, symbol, { roots, defined: true })];
          return distinct(entries.filter(isExported).map(({ chunk }) => chunk.path)).sort();
        }),
    };
  }

  close(): void {
    this.#connection.close();
  }

  #query<T>(query: (db: Database) => T): T {
    const db = this.#connection.current();
    return inIndex(db.name, () => query(db));
  }
}

/** A search reads most pages once, so a large cache would only add the cost of filling it. */
function connectForQueries(path: string, lockWaitMs?: number): Database {
  const db = connect(path, lockWaitMs);
  db.pragma('cache_size = -1000');
  return db;
}

function connectOrReplace(path: string, lockWaitMs?: number): Database {
  try {
    return connectForQueries(path, lockWaitMs);
  } catch (error) {
    if (!(error instanceof DamagedIndexError)) throw error;
    discardIndex(path);
    return connectForQueries(path, lockWaitMs);
  }
}

/** Makes an empty index if there is none, or none that opens. It follows the file if rebuilt. */
export function openIndex(path: string, lockWaitMs?: number): Index {
  const inode = () => fs.statSync(path, { bigint: true, throwIfNoEntry: false })?.ino;
  let db = connectOrReplace(path, lockWaitMs);
  let openInode = inode();
  const current = () => {
    if (inode() === openInode) return db;
    const replaced = db;
    db = connectOrReplace(path, lockWaitMs);
    openInode = inode();
    replaced.close();
    return db;
  };
  return new Index({ current, close: () => db.close(), mayBeForeign: isForeignOnDisk });
}

/** The index inside a database that someone else made and opened, such as a snapshot. */
export function indexOver(db: Database, mayBeForeign: MayBeForeign): Index {
  inIndex(db.name, () => checkTables(db));
  return new Index({ current: () => db, close: () => db.close(), mayBeForeign });
}
