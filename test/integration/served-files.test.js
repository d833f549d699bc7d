// What `serve` reads beyond the paths that it was given. The tests' own folders are private.
import fs from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { gunzipSync } from 'node:zlib';
import { afterAll, beforeEach, describe, expect, test } from 'vitest';
import { Confinement } from '../../src-main/app/workspace/confinement.ts';
import { servedMachine } from '../../src-main/app/workspace/served-tree.ts';
import { liveMachine } from '../../src-main/machine/machine.ts';
import { AS_LINKED, NO_TARGET } from '../../src-main/model/environment.ts';
import { readScript } from '../../src-main/sources/shell/files.ts';
import { expectSameEverywhere } from '../properties/properties.js';
import { PYTHON_HELPERS, SITE, SOLVER_VENV } from '../support/installs.js';
import { REPOSITORY, build, linkscope, scratch } from '../support/workbench.js';
import { useOwnHome, workspaceWith } from '../support/workspace.js';

const shared = fs.realpathSync(fs.mkdtempSync(join(tmpdir(), 'linkscope-shared-')));
afterAll(() => fs.rmSync(shared, { recursive: true }));
build(
  `umask 022; chmod 755 .; defs job pick | so open/libpick.so
  cp -r open closed-folder; chmod 750 closed-folder
  cp -r open closed-file; chmod 640 closed-file/libpick.so
  echo 'a diary' > open/notes.txt; ln -s ../open/notes.txt open/libnotes.so
  mkdir open/tool-1.dist-info; echo 'tool.so,,' > open/tool-1.dist-info/RECORD
  mkdir linked; ln -s ../closed-folder/libpick.so linked/libpick.so`,
  shared,
);

const home = build(`${PYTHON_HELPERS}
  calls main pick | exe served/app ${shared}/open/libpick.so
  defs deep depth | so deep/libdepth.so.1.0; ln -s libdepth.so.1.0 deep/libdepth.so
  echo 'void depth(void); void pick(void) { depth(); }' |
    so own/libpick.so -Ldeep -ldepth "$RUNPATH"'$ORIGIN/../deep'
  calls main pick | exe served/with-run-path own/libpick.so -Wl,-rpath-link,deep "$RUNPATH$PWD/own"

  mkdir -p python/bin; cp -L /usr/bin/python3 python/bin/python3
  venv env; ln -sf "$PWD/python/bin/python3" env/bin/python3
  extension env/$SITE/solver/_core pick own/libpick.so "$RUNPATH$PWD/own"
  extension project/edited/_fast getpid; echo 'from . import _fast' > project/edited/__init__.py
  echo "$PWD/project" > env/$SITE/edited.pth

  defs built pick | so tree/libpick.so; touch tree/CMakeCache.txt
  calls main pick | exe served/copied tree/libpick.so "$RUNPATH$PWD/tree"

  mkdir build runs; echo 'void pick(void); int main(void) { pick(); }' | gcc -xc -c - -o main.o
  echo "gcc $PWD/main.o -o app -L$PWD/own -lpick -Wl,-rpath,$PWD/own" > build/link.txt`);

beforeEach(useOwnHome);

const serving = (path, more) =>
  workspaceWith({ paths: [join(home, path)], confined: true, ...more }).ask;
const specOf = (program, environment) => ({
  program: join(home, program),
  environment: { ...AS_LINKED, ...environment },
  target: NO_TARGET,
});
const pathsIn = ({ objects }) => objects.map(({ path }) => path);
const CLEAN = { findings: [], unseen: [] };

describe("a job's library path, pasted into the page", () => {
  const loadWith = (ask, folder) =>
    ask('process.load', { spec: specOf('served/app', { libraryPath: [folder] }) });

  test('is read if every user can read it, but cannot be browsed', async () => {
    const [ask, folder] = [serving('served'), join(shared, 'open')];
    const view = await loadWith(ask, folder);
    expect(pathsIn(view)).toContain(`${folder}/libpick.so`);
    expect(view.report).toMatchObject(CLEAN);
    expect(await ask('workspace.browse', { path: folder })).toMatchObject({ kind: 'refused' });
  });

  test.each(['closed-folder', 'closed-file', 'linked'])('is unseen in %s', async (name) => {
    const view = await loadWith(serving('served'), join(shared, name));
    expect(pathsIn(view).join()).not.toContain('libpick');
    expect(view.report.unseen).toMatchObject([{ cause: 'not-served' }]);
    expect(view.report.findings.filter(({ severity }) => severity !== 'note')).toEqual([]);
  });

  test('is read wherever it lies, if the server was started with it', async () => {
    const libraryPath = [join(home, 'own')];
    const view = await loadWith(
      serving('served', { environment: { libraryPath } }),
      ...libraryPath,
    );
    expect(pathsIn(view)).toContain(join(home, 'deep/libdepth.so.1.0'));
    expect(view.report).toMatchObject(CLEAN);
  });

  test('does not hide that folder from a served program whose run path names it', async () => {
    const ask = serving('served');
    expect((await loadWith(ask, join(home, 'own'))).entryMarks).toMatchObject([
      { state: 'outside' },
    ]);
    const view = await ask('process.load', { spec: specOf('served/with-run-path') });
    expect(pathsIn(view)).toContain(join(home, 'deep/libdepth.so.1.0'));
    expect(view.report).toMatchObject(CLEAN);
  });
});

test('of what every user can read, only binaries and records are read', () => {
  const disk = liveMachine();
  const machine = servedMachine(disk, new Confinement(disk, []).grants);
  const stateOf = (name) => readScript(machine, join(shared, 'open', name)).state;
  const names = ['libpick.so', 'tool-1.dist-info/RECORD', 'notes.txt', 'libnotes.so'];
  expect(names.map(stateOf)).toEqual(['present', 'present', 'unseen', 'unseen']);
});

test('a run path into a private build tree is reported, as it is by check', async () => {
  const { report } = await serving('served')('process.load', { spec: specOf('served/copied') });
  expect(report).toMatchObject({ findings: [{ rule: 'unsafe-run-path' }], unseen: [] });
});

test('a snapshot that is cut short, and is given in the place of a folder, is refused', async () => {
  const path = join(scratch(), 'cut.snapshot');
  const whole = gunzipSync(fs.readFileSync(join(REPOSITORY, 'test/stored-formats/snapshot-1.gz')));
  fs.writeFileSync(path, whole.subarray(0, 20_000));
  const { ask } = workspaceWith({ paths: [path], confined: true });
  expect(JSON.stringify(await ask('workspace.get'))).toContain(`${path}: the snapshot is damaged`);
});

test("a served venv's extension is shown in its private Python", async () => {
  const folder = join(home, 'env', SITE, 'solver');
  const name = join(folder, fs.readdirSync(folder)[0]);
  const spec = specOf('python/bin/python3', { dlopen: [{ name, global: false, deepbind: false }] });
  const view = await serving('env')('process.load', { spec });
  expect(pathsIn(view)).toEqual(expect.arrayContaining([name, join(home, 'own/libpick.so')]));
  expect(view.report.unseen).toEqual([]);
});

test("a served venv's private editable project is checked, but cannot be browsed", async () => {
  const ask = serving('env');
  let slice;
  do slice = await ask('install.check', { environment: AS_LINKED, target: NO_TARGET });
  while (slice.progress);
  expect(slice.result.extensions.join()).toContain(join(home, 'project/edited/_fast'));
  expect(slice.result.unseen).toEqual([]);
  const path = join(home, 'project');
  expect(await ask('workspace.browse', { path })).toMatchObject({ kind: 'refused' });
});

test('a served recording shows all that its run loaded', async () => {
  const recording = join(home, 'runs/job.json');
  const command = ['env', `LD_LIBRARY_PATH=${home}/own`, join(home, 'served/app')];
  linkscope(['record', '-o', recording, '--', ...command]);
  const ask = serving('runs');
  const { program, environment, target, source } = await ask('workspace.open', {
    paths: [recording],
    add: false,
  });
  const view = await ask('process.load', { spec: { program, environment, target, source } });
  expect(pathsIn(view)).toContain(join(home, 'deep/libdepth.so.1.0'));
  expect(view.report).toMatchObject(CLEAN);
});

test("a served link's inputs are read wherever they lie", async () => {
  const choice = { path: join(home, 'build/link.txt'), index: 0, edits: [] };
  const view = await serving('build/link.txt')('link.view', { choice, environment: AS_LINKED });
  expect(view).toMatchObject({ outcome: 'succeeds', findings: [], incomplete: [] });
});

test('one served package with an optional part that fails is answered as by check', async () => {
  build(
    `umask 022; ${SOLVER_VENV} mkdir $S/other; echo 'import os' > $S/other/__init__.py`,
    shared,
  );
  const paths = [join(shared, 'env', SITE, 'solver')];
  const subject = { kind: 'install', paths, environment: AS_LINKED, target: NO_TARGET };
  await expectSameEverywhere([{ served: paths, subject }]);
});
