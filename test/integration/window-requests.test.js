// What the page's controls ask of the workspace: reports, typed paths, settings and changed files.
import fs from 'node:fs';
import { join } from 'node:path';
import { beforeEach, describe, expect, test } from 'vitest';
import { AS_LINKED, NO_TARGET } from '../../src-main/model/environment.ts';
import { build, linkscope, scratch } from '../support/workbench.js';
import { openWorkspace, useOwnHome, workspaceWith } from '../support/workspace.js';

const TREE = build(`
  defs new solve | so lib/libsolve.so
  calls main solve | exe bin/app lib/libsolve.so $RUNPATH'$ORIGIN/../lib'
  calls main solve | exe bin/lost lib/libsolve.so
`);
const copyOfTree = () => build(`cp -r '${TREE}'/* .`);
const specOf = (program) => ({ program, environment: AS_LINKED, target: NO_TARGET });

beforeEach(useOwnHome);

async function resultOf(ask, method, more) {
  let slice;
  do slice = await ask(method, { environment: AS_LINKED, target: NO_TARGET, ...more });
  while (slice.progress);
  return slice.result;
}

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
  await resultOf(ask, 'install.check');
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

describe('a prefix whose lib is a symlink to another disk', () => {
  const SOON = { timeout: 20_000 };

  async function opened(script = '', confined = false) {
    const dir = build(`mkdir -p prefix/bin disk; cp '${TREE}/bin/app' prefix/bin
      cp -r '${TREE}/lib' disk; ln -s "$PWD/disk/lib" prefix/lib; ${script}`);
    const { ask } = workspaceWith({ paths: [join(dir, 'prefix')], confined });
    await expect.poll(async () => (await ask('workspace.get')).scan.state, SOON).toBe('idle');
    return { dir, ask, stale: async () => (await ask('workspace.checkFiles')).stale };
  }

  test('has its check outdated by a new library, sound or empty, and by no log', async () => {
    const { dir, ask, stale } = await opened();
    await resultOf(ask, 'install.check');
    build('touch job.log libempty.so; cp libsolve.so libnew.so', join(dir, 'disk/lib'));
    const added = ['libempty.so', 'libnew.so'].map((name) => join(dir, 'disk/lib', name));
    await expect.poll(async () => (await stale()).toSorted(), SOON).toEqual(added);
  });

  test('does not count a library among its own users', async () => {
    const { dir, ask } = await opened();
    const { users } = await resultOf(ask, 'install.users', { library: 'lib/libsolve.so' });
    expect(users.map(({ path }) => path)).toEqual([join(dir, 'prefix/bin/app')]);
  });

  test('is not searched there under serve, and says so', async () => {
    const { dir, ask } = await opened('', true);
    const lib = join(dir, 'prefix/lib');
    expect(await ask('index.unseen')).toMatchObject([{ cause: 'not-served', what: lib }]);
    expect(await ask('workspace.get')).toMatchObject({ totals: { files: 1 } });
    expect(await ask('workspace.browse', { path: lib })).toMatchObject({ kind: 'refused' });
  });

  test('names the disk that is not mounted, and notices when it is back', async () => {
    const { dir, ask, stale } = await opened('mv disk away');
    const lib = join(dir, 'prefix/lib');
    expect(await ask('index.unseen')).toMatchObject([{ what: lib }]);
    const { findings } = await resultOf(ask, 'install.check');
    expect(findings[0].fix).toContain(`Mount or restore ${dir}/disk/lib.`);
    expect(await stale()).toEqual([]);
    fs.renameSync(join(dir, 'away'), join(dir, 'disk'));
    expect(await stale()).toContain(lib);
  });
});
