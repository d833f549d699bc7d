import { InputError, errorCode, reasonOf } from '../../base/errors.ts';

/** The index is locked, damaged or cannot be written. */
export class IndexError extends InputError {}

/** Rebuilding the index cures this one. */
export class DamagedIndexError extends IndexError {
  constructor(path: string) {
    super(path, 'the index is damaged');
  }
}

const REASONS: [code: string, reason: string][] = [
  ['SQLITE_BUSY', 'the index is locked by another process'],
  ['SQLITE_FULL', 'the index cannot be written: the disk is full'],
  ['SQLITE_IOERR_WRITE', 'the index cannot be written: over quota, or the disk failed'],
  ['SQLITE_READONLY_DBMOVED', 'another process replaced the index; scan again'],
  ['SQLITE_READONLY', 'the index cannot be written: it or its folder is read-only'],
];

/** SQLite's failure as one that names the index. Any other error is returned as it is. */
export function asIndexError(path: string, error: unknown): unknown {
  const code = errorCode(error);
  if (!code?.startsWith('SQLITE_')) return error;
  if (/^SQLITE_(CORRUPT|NOTADB|ERROR$)/.test(code)) return new DamagedIndexError(path);
  const known = REASONS.find(([prefix]) => code.startsWith(prefix));
  return new IndexError(path, known?.[1] ?? reasonOf(error));
}

export function inIndex<T>(path: string, action: () => T): T {
  try {
    return action();
  } catch (error) {
    throw asIndexError(path, error);
  }
}
