import { join } from 'node:path';
import { linkscopeJson, output, scratch } from './workbench.js';

export const newIndexPath = () => join(scratch(), 'index.sqlite');

export const scanInto = (db, roots, options) =>
  linkscopeJson(['scan', ...[roots].flat(), '--db', db], options);

export const searchIn = (db, pattern) => linkscopeJson(['search', pattern, '--db', db]).matches;

/** Rows as the stock sqlite3 shell gives them. */
export const query = (db, sql) => JSON.parse(output('sqlite3', '-json', db, sql) || '[]');

export const column = (db, sql) => query(db, sql).map((row) => Object.values(row)[0]);
