import fs from 'node:fs';
import type { Database } from 'better-sqlite3';
import { distinct } from '../../base/collections.ts';
import type { Skipped } from '../../machine/walk.ts';
import type { Catalog } from '../../model/catalog.ts';
import type { KernelHolder } from '../../model/device.ts';
import type { FileRow, SharedNames, SearchMatch } from '../../model/index-rows.ts';
import type { Page, PageRange } from '../../model/page.ts';
import { entriesNamed, type IndexedName } from './entries.ts';
import { DamagedIndexError, asIndexError, inIndex } from './index-error.ts';
import { checkTables, connect, discardIndex } from './index-file.ts';
import {
  hasUnreadKernels,
  listFiles,
  listSkipped,
  pathsNamed,
  scannedRoots,
  totals,
  type FileQuery,
} from './listings.ts';
import type { Roots } from './scope.ts';
import { allMatches, searchPage } from './search.ts';
import { sharedNames } from './shared-names.ts';

export { DamagedIndexError, IndexError } from './index-error.ts';
export { discardIndex } from './index-file.ts';
export { defaultIndexPath } from './location.ts';
export type { Roots } from './scope.ts';

type NameQuery = PageRange & { pattern: string };

interface Connection {
  current(): Database;
  close(): void;
}

function isExported({ chunk, index }: IndexedName): boolean {
  const { kind, source } = chunk;
  const isOffered =
    source === 'dynsym' ? kind === 'library' : source === 'symtab' && kind === 'archive';
  return isOffered && !chunk.isLocal(index);
}

/** Queries only. Each is limited to `roots`, and throws an IndexError if locked out or damaged. */
export class Index {
  readonly #connection: Connection;
  #lastShared: { db: Database; key: string; found: ReturnType<typeof sharedNames> } | undefined;

  constructor(connection: Connection) {
    this.#connection = connection;
  }

  /** Every folder and file that has been scanned into it. */
  roots(): string[] {
    return this.#query(scannedRoots);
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

  skipped(request: PageRange, roots: Roots): Page<Skipped> {
    return this.#query((db) => listSkipped(db, request, roots));
  }

  search(request: NameQuery, roots: Roots): Page<SearchMatch> {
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

  sharedNames(request: NameQuery, roots: Roots): Page<SharedNames> {
    const { pattern, offset, limit } = request;
    return this.#query((db) => {
      const key = JSON.stringify([pattern, roots, db.pragma('data_version')]);
      if (this.#lastShared?.key !== key || this.#lastShared.db !== db) {
        this.#lastShared = { db, key, found: sharedNames(db, pattern, roots) };
      }
      const { groups, exact } = this.#lastShared.found;
      return { rows: groups.slice(offset, offset + limit), total: groups.length, exact };
    });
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
  return new Index({ current, close: () => db.close() });
}

/** The index inside a database that someone else made and opened, such as a snapshot. */
export function indexOver(db: Database): Index {
  inIndex(db.name, () => checkTables(db));
  return new Index({ current: () => db, close: () => db.close() });
}
