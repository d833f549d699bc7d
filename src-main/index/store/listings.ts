import type { Database } from 'better-sqlite3';
import * as v from 'valibot';
import type { Skipped } from '../../machine/walk.ts';
import type { FileRow } from '../../model/index-rows.ts';
import type { PageRange, Page } from '../../model/page.ts';
import { PLACED_CONTENTS, scopeOf, scoped, type Roots } from './scope.ts';
import { checked, json, selectAll } from './stored.ts';

const StoredImageGroup = v.object({
  kind: v.string(),
  arch: v.string(),
  label: v.string(),
  style: v.picklist(['machine', 'jit', 'undecoded']),
  images: v.number(),
  bytes: v.number(),
});
const File = v.object({
  path: v.string(),
  kind: v.string(),
  machine: v.string(),
  symbols: v.number(),
  chips: json(v.array(StoredImageGroup)),
});
const Path = v.object({ path: v.string() });

const ONLY = {
  all: 'kind NOT NULL',
  loadable: `kind IN ('program', 'static-program', 'library')`,
  device: `chips != '[]'`,
};

export interface FileQuery extends PageRange {
  /** A substring of the path. */
  filter: string;
  only: keyof typeof ONLY;
}

function pageOf<T>(
  db: Database,
  row: v.GenericSchema<unknown, T>,
  query: { columns: string; from: string; order: string },
  parameters: PageRange,
): Page<T> {
  const { columns, from, order } = query;
  const sql = `SELECT ${columns} FROM ${from} ORDER BY ${order} LIMIT :limit OFFSET :offset`;
  const total = Number(db.prepare(`SELECT count(*) FROM ${from}`).pluck().get(parameters));
  return { rows: selectAll(db, row, sql, parameters), total, exact: true };
}

export function listFiles(db: Database, request: FileQuery, roots: Roots): Page<FileRow> {
  const query = {
    columns: 'place AS path, kind, machine, symbols, chips',
    from: `${PLACED_CONTENTS} WHERE ${ONLY[request.only]} AND EXISTS (
      SELECT 1 FROM paths WHERE content = id AND instr(path || char(10) || real_path, :filter))`,
    order: `kind NOT IN ('program', 'static-program'), kind != 'library', place`,
  };
  return pageOf(db, File, query, { ...request, ...scopeOf(roots) });
}

const SKIPPED = `(
  SELECT path, reason FROM ${scoped('unreached')}
  UNION ALL
  SELECT min(real_path), problem FROM ${scoped('paths')} CROSS JOIN contents ON id = content
  WHERE problem NOT NULL GROUP BY content
)`;

export function listSkipped(db: Database, window: PageRange, roots: Roots): Page<Skipped> {
  const query = { columns: 'path, reason', from: SKIPPED, order: 'path' };
  const row = v.object({ path: v.string(), reason: v.string() });
  return pageOf(db, row, query, { ...window, ...scopeOf(roots) });
}

const Totals = v.object({ files: v.number(), symbols: v.number(), skipped: v.number() });

export function totals(db: Database, roots: Roots): v.InferOutput<typeof Totals> {
  const select = db.prepare(`SELECT count(*) AS files, total(symbols) AS symbols,
      (SELECT count(*) FROM ${SKIPPED}) AS skipped
    FROM contents WHERE kind NOT NULL AND id IN (SELECT content FROM ${scoped('paths')})`);
  return checked(db, Totals, select.get(scopeOf(roots)));
}

/** Paths with this file name, and those of files that have it as their soname. */
export function pathsNamed(db: Database, name: string, roots: Roots): string[] {
  const named = `substr(path, -length(:ending)) = :ending`;
  const sql = `SELECT path FROM ${scoped('paths')} CROSS JOIN contents ON id = content
    WHERE kind NOT NULL AND (${named} OR (soname = :name AND path = real_path))
    ORDER BY ${named} DESC, path`;
  const parameters = { name, ending: `/${name}`, ...scopeOf(roots) };
  return selectAll(db, Path, sql, parameters).map(({ path }) => path);
}

export function hasUnreadKernels(db: Database): boolean {
  return db.prepare('SELECT 1 FROM contents WHERE kernels_pending').get() !== undefined;
}

export function scannedRoots(db: Database): string[] {
  return selectAll(db, Path, 'SELECT path FROM roots').map(({ path }) => path);
}
