import { execFile } from 'node:child_process';
import fs from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { shellWord } from '../../src-main/base/text.ts';
import { CLI, isolatedEnv } from '../support/workbench.js';

const JUDGE = join(import.meta.dirname, 'judge.mjs');
const CASES = fs.readdirSync(join(import.meta.dirname, 'cases'));
const TOOL = [process.execPath, CLI].map(shellWord).join(' ');

const judge = (name) =>
  new Promise((resolve) => {
    const options = { env: isolatedEnv() };
    execFile(process.execPath, [JUDGE, '--tool', TOOL, '--only', name], options, (_, out, err) =>
      resolve(out + err),
    );
  });

test('no case has gone', () => expect(CASES.length).toBeGreaterThanOrEqual(37));

test.concurrent.each(CASES)('%s agrees with ld.so', { timeout: 300_000 }, async (name) => {
  expect(await judge(name)).toBe(`ok   ${name}\n1 passed, 0 failed\n`);
});
