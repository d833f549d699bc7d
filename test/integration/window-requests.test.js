// What the page's controls ask of the workspace: reports, typed paths, settings and changed files.
import fs from 'node:fs';
import { join } from 'node:path';
import { beforeEach, expect, test } from 'vitest';
import { AS_LINKED, NO_TARGET } from '../../src-main/model/environment.ts';
import { build, linkscope, scratch } from '../support/workbench.js';
import { openWorkspace, useOwnHome } from '../support/workspace.js';

const TREE = build(`
  defs new solve | so lib/libsolve.so
  calls main solve | exe bin/app lib/libsolve.so $RUNPATH'$ORIGIN/../lib'
  calls main solve | exe bin/lost lib/libsolve.so
`);
const copyOfTree = () => build(`cp -r '${TREE}'/* .`);
const specOf = (program) => ({ program, environment: AS_LINKED, target: NO_TARGET });

beforeEach(useOwnHome);

test('a report includes the open comparison, and says when it is out of date', async () => {
  const dir = copyOfTree();
  const { ask } = openWorkspace(dir);
  const { path: other } = await ask('workspace.locate', { path: 'bin/lost' });
  expect(other).toBe(join(dir, 'bin/lost'));

  const request = { spec: specOf(join(dir, 'bin/app')), comparison: { other, under: {} } };
  const { markdown } = await ask('process.report', request);
  expect(markdown).toMatch(/^## [^]*### Comparison[^]*Only in A, error: .*libsolve\.so/);
  fs.rmSync(join(dir, 'lib/libsolve.so'));
  expect((await ask('process.report', request)).markdown).toMatch(/^\*\*Out of date.*libsolve/);
});

test('the settings of several folders are found in any order, and stay off a folder alone', async () => {
  const [bin, lib] = [join(TREE, 'bin'), join(TREE, 'lib')];
  const pathOf = async (...roots) =>
    (await openWorkspace(...roots).ask('workspace.get')).environment.libraryPath;
  const edit = { environment: { libraryPath: [lib] }, target: {} };
  await openWorkspace(bin, lib).ask('workspace.remember', edit);
  expect(await pathOf(lib, bin)).toEqual([lib]);
  expect(await pathOf(lib)).toEqual([]);
});

test("a library that an install's check missed is noticed when it comes back", async () => {
  const dir = build(`cp -r '${TREE}'/* .; ln -sf libsolve.so.1 lib/libsolve.so`);
  const { ask } = openWorkspace(dir);
  let slice;
  do slice = await ask('install.check', { environment: AS_LINKED, target: NO_TARGET });
  while (slice.progress);
  expect(await ask('workspace.checkFiles')).toEqual({ stale: [] });
  fs.copyFileSync(join(TREE, 'lib/libsolve.so'), join(dir, 'lib/libsolve.so.1'));
  expect((await ask('workspace.checkFiles')).stale).toContain(join(dir, 'lib/libsolve.so.1'));
});

test('a recording that is made again is noticed, and its environment can be restored', async () => {
  const recording = join(scratch(), 'run.rec');
  linkscope(['record', '-o', recording, '--', join(TREE, 'bin/app')]);
  const { ask } = openWorkspace(recording);
  const { captured, environment } = await ask('workspace.get');
  const remember = (edit) => ask('workspace.remember', { environment: edit, target: {} });
  await remember({ libraryPath: ['/elsewhere'] });
  expect((await remember({ unseen: [], ...captured })).environment).toEqual(environment);

  linkscope(['record', '-o', recording, '--', join(TREE, 'bin/app')]);
  expect((await ask('workspace.checkFiles')).stale).toEqual([recording]);
});
