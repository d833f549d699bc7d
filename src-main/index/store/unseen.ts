// What a scan could not read, or found damaged, so that a search may miss names in it. A file that
// is no binary and is not meant to be one holds no names, nor does a dangling link to a file.
import { getSystemErrorMap } from 'node:util';
import type { Database } from 'better-sqlite3';
import * as v from 'valibot';
import { lazy } from '../../base/collections.ts';
import { attempt, causeOfCode } from '../../base/errors.ts';
import { baseName } from '../../base/paths.ts';
import { unseenAt, type Unseen } from '../../base/unseen.ts';
import { TEST_DATA } from '../../facts/folders.ts';
import { isForOtherSystem } from '../../formats/elf/header.ts';
import { FileSource } from '../../formats/file-source.ts';
import { leftoverAt } from '../../facts/leftovers.ts';
import { scannedRoots } from './listings.ts';
import { EMPTY_FILE, LOST_PART, NOT_ELF, NOT_SERVED, UNFINISHED } from './schema.ts';
import { scopeOf, scoped, withinRoots, type Roots } from './scope.ts';
import { json, selectAll } from './stored.ts';

const Row = v.object({ path: v.string(), reason: v.string() });

const FileRow = v.object({ ...Row.entries, names: json(v.array(v.string())) });

/** A content has no stamp if a read of it failed. A file is in scope also through a symlink. */
function filesWithProblem(db: Database, roots: Roots, stamp: '=' | '!=') {
  const sql = `SELECT min(real_path) AS path, problem AS reason, json_group_array(paths.path) AS names
    FROM contents INDEXED BY contents_with_problem CROSS JOIN paths ON id = content
    WHERE problem NOT NULL AND stamp ${stamp} '' GROUP BY content`;
  const isInScope = withinRoots(roots);
  return selectAll(db, FileRow, sql).filter(
    (row) => [row.path, ...row.names].some(isInScope) && mayHideNames(row),
  );
}

const SCAN_AGAIN = 'Scan it again once it can be read.';

/** The index stores no cause, but the reason for a failed system call is the system's own text. */
const systemCodes = lazy(
  () => new Map([...getSystemErrorMap().values()].map(([code, text]) => [text, code])),
);

function unseenFor({ path, reason }: v.InferOutput<typeof Row>): Unseen | null {
  if (reason === UNFINISHED) return unseenAt('unreadable', path, reason, 'Scan it again.');
  if (reason === LOST_PART) return unseenAt('unreadable', path, reason, SCAN_AGAIN);
  if (reason === NOT_SERVED) return unseenAt('not-served', path, reason);
  const code = systemCodes().get(reason);
  const cause = code === undefined ? null : causeOfCode(code);
  return cause && unseenAt(cause, path, reason, SCAN_AGAIN);
}

export function unseenInIndex(db: Database, roots: Roots): Unseen[] {
  const sql = `SELECT path, reason FROM ${scoped('unreached')}`;
  const unreached = selectAll(db, Row, sql, scopeOf(roots)).filter(({ path }) => !leftoverAt(path));
  const unread = filesWithProblem(db, roots, '=');
  return [
    ...unreached.flatMap((row) => unseenFor(row) ?? []),
    ...unread.map(
      (row) => unseenFor(row) ?? unseenAt('unreadable', row.path, row.reason, SCAN_AGAIN),
    ),
  ];
}

/** Other files end in `.so` too, such as pages in Somali. */
function isNamedToLoad(path: string): boolean {
  const name = baseName(path);
  if (!/^[^.].*\.so(\.\d+)*$/.test(name)) return false;
  return /^lib|\.(cpython-|abi3\.)/.test(name) || /\/lib(32|64|exec)?\//.test(path);
}

/** Bitcode, PTX, linker scripts and other systems' binaries are sound, and are not for a search. */
function mayHideNames({ path, reason }: v.InferOutput<typeof Row>): boolean {
  if (leftoverAt(path)) return false;
  return reason === EMPTY_FILE || reason === NOT_ELF
    ? isNamedToLoad(path)
    : !reason.includes(NOT_ELF);
}

/**
 * Earlier releases listed another system's library as NOT_ELF too, and no scan reads an unchanged file
 * again. So whoever opens an index says whether such a file may be one.
 */
export type MayBeForeign = (path: string) => boolean;

export const isForeignOnDisk: MayBeForeign = (path) =>
  attempt(() => {
    const file = new FileSource(path);
    return isForOtherSystem(file.read(0, Math.min(file.size, 4)));
  }) === true;

/** The damaged files, less test data. A scan has seen them, but a search cannot see all their names. */
export function damagedInIndex(db: Database, roots: Roots, mayBeForeign: MayBeForeign): Unseen[] {
  const damaged = filesWithProblem(db, roots, '!=');
  const tops = damaged.length > 0 ? (roots ?? scannedRoots(db)) : [];
  const isAskedFor = (path: string) =>
    tops.some((top) => withinRoots([top])(path) && !TEST_DATA.test(path.slice(top.length)));
  return damaged
    .filter(({ path }) => !TEST_DATA.test(path) || isAskedFor(path))
    .filter(({ path, reason }) => reason !== NOT_ELF || !mayBeForeign(path))
    .map(({ path, reason }) =>
      unseenAt('not-understood', path, reason, 'Replace it with a sound copy, and scan again.'),
    );
}
