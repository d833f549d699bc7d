import fs from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { expectWorkingInstall, npm } from '../support/installed.js';
import { REPOSITORY, scratch } from '../support/workbench.js';

async function tarball() {
  const folder = scratch();
  await npm(['pack', '--ignore-scripts', '--pack-destination', folder], REPOSITORY);
  return join(folder, fs.readdirSync(folder)[0]);
}

test('the notices name every package that the build bundles', () => {
  const read = (path) => fs.readFileSync(join(REPOSITORY, path), 'utf8');
  const licences = read('out/main/LICENSES.md') + read('out/renderer/LICENSES.md');
  const bundled = Array.from(licences.matchAll(/^## (\S+) - /gm), ([, name]) => name);
  expect(bundled).toContain('svelte');
  expect(read('NOTICES.md').split(/[\s,]+/)).toEqual(expect.arrayContaining(bundled));
});

test(
  'installed from the packed tarball, the commands run and the window opens',
  { timeout: 300_000 },
  async () => expectWorkingInstall(await tarball()),
);
