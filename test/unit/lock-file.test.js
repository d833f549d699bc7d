import { expect, test } from 'vitest';
import lock from '../../package-lock.json';

// better-sqlite3 says so itself, but `npm ci` reads only the lock file, and `npm install` drops the
// line when it rewrites that. Without it npm runs node-gyp, which fails where Node's headers cannot be had.
test('the lock file has "gypfile": false for better-sqlite3', () => {
  expect(lock.packages['node_modules/better-sqlite3'].gypfile).toBe(false);
});
