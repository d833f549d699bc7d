import fs from 'node:fs';
import type { Database } from 'better-sqlite3';
import type { KernelHolder } from '../../model/device.ts';
import type { Replies, Request } from '../../app/protocol/requests.ts';
import type { SearchMatch } from '../../app/protocol/workspace.ts';
import { distinct } from '../../base/collections.ts';
import type { Catalog } from '../../rules/rule.ts';
import { entriesNamed, type Entry } from './entries.ts';
import { DamagedIndexError, asIndexError, inIndex } from './index-error.ts';
import { checkTables, connect, discardIndex } from './index-file.ts';
import {
  hasUnreadKernels,
  listFiles,
  listSkipped,
  pathsNamed,
  scannedRoots,
  totals,
} from './listings.ts';
import type { Roots } from './scope.ts';
import { allMatches, searchPage } from './search.ts';
import { sharedNames } from './shared-names.ts';

export { DamagedIndexError, IndexError } from './index-error.ts';
export { discardIndex } from './index-file.ts';
export { defaultIndexPath } from './location.ts';
export type { Roots } from './scope.ts';

interface Connection {
  current(): Database;
  close(): void;
}

function isExported({ chunk, index }: Entry): boolean {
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

  files(request: Request<'index.files'>, roots: Roots): Replies['index.files'] {
    return this.#query((db) => listFiles(db, request, roots));
  }

  skipped(request: Request<'index.skipped'>, roots: Roots): Replies['index.skipped'] {
    return this.#query((db) => listSkipped(db, request, roots));
  }

  search(request: Request<'index.search'>, roots: Roots): Replies['index.search'] {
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

  sharedNames(request: Request<'index.sharedNames'>, roots: Roots): Replies['index.sharedNames'] {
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
      copiesOf: (name) => this.#query((db) => pathsNamed(db, name, roots)),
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
