import fs from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { judged, passed } from '../support/judges.js';

const JUDGE = join(import.meta.dirname, 'judge.mjs');
const CASES = fs.readdirSync(join(import.meta.dirname, 'cases'));

test('no case has gone', () => expect(CASES.length).toBeGreaterThanOrEqual(37));

test.concurrent.each(CASES)('%s agrees with ld.so', { timeout: 300_000 }, async (name) => {
  expect(await judged(JUDGE, name)).toBe(passed(name));
});
