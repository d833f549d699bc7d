// Whether an indexed file is still the one that was scanned, by one stat.
import fs from 'node:fs';
import type { Database } from 'better-sqlite3';
import { unseenAfter } from '../../base/errors.ts';
import { onDisk } from '../../base/file-names.ts';
import { contentsInStamp } from '../../formats/file-source.ts';

/** `absent`: removed, or the index is another machine's. `unknown`: it could not be compared. */
export type SinceScan = 'same' | 'changed' | 'absent' | 'unknown';

const STAMP_OF_FILE = `SELECT stamp FROM contents WHERE id IN (
  SELECT content FROM paths WHERE path = :path
  UNION ALL SELECT content FROM paths WHERE real_path = :path AND path != real_path)`;

/** tar, scp and some file systems keep whole seconds only. */
function isSameTime(a: number, b: number): boolean {
  const isRounded = a % 1000 === 0 || b % 1000 === 0;
  return isRounded ? Math.floor(a / 1000) === Math.floor(b / 1000) : a === b;
}

/** Size and time of writing decide, since a copy of the tree on another machine keeps those. */
function compared(path: string, stamp: unknown): SinceScan {
  const then = contentsInStamp(String(stamp));
  if (!then) return 'unknown';
  try {
    const now = fs.statSync(onDisk(path));
    return now.size === then.size && isSameTime(now.mtimeMs, then.mtimeMs) ? 'same' : 'changed';
  } catch (error) {
    return unseenAfter(path, error) ? 'unknown' : 'absent';
  }
}

/** `paths` are real. */
export function sinceScan(db: Database, paths: string[]): [path: string, SinceScan][] {
  const stampOf = db.prepare(STAMP_OF_FILE).pluck();
  return paths.map((path) => [path, compared(path, stampOf.get({ path }))]);
}
