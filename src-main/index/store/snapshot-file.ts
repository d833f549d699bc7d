// A snapshot is an index with five more tables, under an application id of its own so that
// nothing ever scans into it. docs/index-schema.md describes them. It shares the index's version.
import fs from 'node:fs';
import type { Database } from 'better-sqlite3';
import * as v from 'valibot';
import { InputError, UnseenError, atPath, attempt } from '../../base/errors.ts';
import { unseenAt } from '../../base/unseen.ts';
import { DamagedIndexError, inIndex, isLockFailure } from './index-error.ts';
import { checkTables, headerFromBytes, refuseIfNewer } from './index-file.ts';
import { indexOver, type Index } from './index.ts';
import { isDefaultIndex } from './location.ts';
import { openSqlite } from './sqlite.ts';

/** "LSsn" */
const SNAPSHOT_APPLICATION_ID = 0x4c53736e;

const TABLES = `
CREATE TABLE snapshot_setting (json TEXT NOT NULL);
CREATE TABLE snapshot_entries (path TEXT PRIMARY KEY, json TEXT NOT NULL) WITHOUT ROWID;
CREATE TABLE snapshot_listings (path TEXT PRIMARY KEY, json TEXT NOT NULL);
CREATE TABLE snapshot_facts (path TEXT, id TEXT, json TEXT NOT NULL, PRIMARY KEY (path, id));
CREATE TABLE snapshot_extents (
  path TEXT,
  start INTEGER,
  deflated BLOB NOT NULL,
  PRIMARY KEY (path, start)
);
`;

const WithRevision = v.object({ revision: v.number() });

const isFile = (path: string) =>
  atPath(path, () => fs.statSync(path, { throwIfNoEntry: false })?.isFile());

export function isSnapshot(path: string): boolean {
  // Reading the window's own index here would drop the locks that a running scan holds on it.
  if (isDefaultIndex(path)) return false;
  const header = attempt(() => (isFile(path) ? headerFromBytes(path) : null));
  return !(header instanceof InputError) && header?.applicationId === SNAPSHOT_APPLICATION_ID;
}

/** Adds the snapshot's tables to a finished index. */
export class SnapshotWriter {
  readonly #db: Database;

  constructor(indexPath: string) {
    this.#db = openSqlite(indexPath);
    // The file is a draft until it is copied to its place, so a crash loses nothing.
    this.#db.pragma('journal_mode = MEMORY');
    this.#db.pragma('synchronous = OFF');
    this.#db.exec(`BEGIN; ${TABLES}`);
    this.#db.pragma(`application_id = ${SNAPSHOT_APPLICATION_ID}`);
  }

  addEntry(path: string, entry: unknown): void {
    this.#insert('snapshot_entries', path, JSON.stringify(entry));
  }

  addListing(path: string, names: string[]): void {
    this.#insert('snapshot_listings', path, JSON.stringify(names));
  }

  addFact(path: string, id: string, fact: unknown): void {
    this.#insert('snapshot_facts', path, id, JSON.stringify(fact));
  }

  addExtent(path: string, start: number, deflated: Buffer): void {
    this.#insert('snapshot_extents', path, start, deflated);
  }

  finish(setting: unknown): void {
    this.#insert('snapshot_setting', JSON.stringify(setting));
    inIndex(this.#db.name, () => this.#db.exec('COMMIT').close());
  }

  #insert(table: string, ...values: unknown[]): void {
    const sql = `INSERT INTO ${table} VALUES (${values.map(() => '?')})`;
    inIndex(this.#db.name, () => this.#db.prepare(sql).run(...values));
  }
}

function checkHeader(path: string): void {
  if (!isFile(path)) {
    throw new InputError(path, 'no such snapshot file');
  }
  const header = headerFromBytes(path);
  if (header?.applicationId !== SNAPSHOT_APPLICATION_ID) {
    throw new InputError(path, 'not a linkscope snapshot');
  }
  refuseIfNewer(path, 'format', header.version);
}

/** SQLite locks even what it only reads. Where the file system cannot, it gets a copy in memory. */
function openReadOnly(path: string): Database {
  const db = openSqlite(path, { readonly: true, fileMustExist: true, timeout: 0 });
  try {
    db.pragma('user_version');
    return db;
  } catch (error) {
    db.close();
    if (!isLockFailure(error)) throw error;
    const bytes = atPath(path, () => fs.readFileSync(path));
    return openSqlite(bytes, { readonly: true });
  }
}

/** Reads a file from anywhere: what it returns is unchecked, and its callers validate it. */
export class SnapshotReader {
  readonly path: string;
  readonly index: Index;
  readonly #db: Database;

  constructor(path: string) {
    checkHeader(path);
    this.path = path;
    this.#db = this.#guarded(() => openReadOnly(path));
    this.index = this.#guarded(() => {
      this.#db.pragma('trusted_schema = OFF');
      checkTables(this.#db, TABLES);
      // The files are not here to look at. A snapshot that has a revision tells such files apart itself.
      return indexOver(this.#db, () => !v.is(WithRevision, this.setting()));
    });
  }

  setting(): unknown {
    return this.#value('SELECT json FROM snapshot_setting');
  }

  entry(path: string): unknown {
    return this.#value('SELECT json FROM snapshot_entries WHERE path = ?', path);
  }

  listing(path: string): unknown {
    return this.#value('SELECT json FROM snapshot_listings WHERE path = ?', path);
  }

  fact(path: string, id: string): unknown {
    return this.#value('SELECT json FROM snapshot_facts WHERE path = ? AND id = ?', path, id);
  }

  /** The last extent that starts at or before `offset`. */
  extentAt(path: string, offset: number): unknown {
    const sql = `SELECT start, deflated FROM snapshot_extents
      WHERE path = ? AND start <= ? ORDER BY start DESC LIMIT 1`;
    return this.#guarded(() => this.#db.prepare(sql).get(path, offset));
  }

  /** It says nothing of the files that the snapshot was taken of. */
  damaged(): UnseenError {
    const remedy = 'Copy it again, or take a new one.';
    return new UnseenError(unseenAt('unreadable', this.path, 'the snapshot is damaged', remedy));
  }

  #value(sql: string, ...parameters: string[]): unknown {
    return this.#guarded(() =>
      this.#db
        .prepare(sql)
        .pluck()
        .get(...parameters),
    );
  }

  #guarded<T>(action: () => T): T {
    try {
      return inIndex(this.path, action);
    } catch (error) {
      throw error instanceof DamagedIndexError ? this.damaged() : error;
    }
  }
}
