// What the window's back end knows before its scan has ended, and what it takes from the site.
import fs from 'node:fs';
import { join } from 'node:path';
import { beforeEach, expect, test } from 'vitest';
import { targetAmong } from '../../src-main/app/startup.ts';
import { runScan } from '../../src-main/index/scan/run-scan.ts';
import { AS_LINKED, NO_TARGET } from '../../src-main/model/environment.ts';
import { build, scratch } from '../support/workbench.js';
import { useOwnHome, workspaceWith } from '../support/workspace.js';

beforeEach(useOwnHome);

test('the map needs no scan, and shows each file once, as what it is', async () => {
  const dir = build(`
    defs mpi MPI_Init | so libmpi.so.40
    defs own solve | so libown.so
    calls main MPI_Init | exe sim libmpi.so.40 "$BESIDE"
    ln -s libmpi.so.40 libmpi.so
    ln libown.so libown.so.1
    echo text > README
  `);
  const { ask } = workspaceWith({ paths: [dir] });
  expect((await ask('workspace.cancelScan')).totals.files).toBe(0);
  let map;
  do map = await ask('index.map', { target: NO_TARGET });
  while (map.isGrowing);
  expect(map.files.map(({ path, content }) => [path, content]).sort()).toEqual([
    [join(dir, 'libmpi.so.40'), 'communication'],
    [join(dir, 'libown.so'), 'library'],
    [join(dir, 'sim'), 'program'],
  ]);
  expect(map.programs).toEqual([{ path: join(dir, 'sim'), isOwn: true, traits: ['MPI'] }]);
});

test('copies under the names of one library are duplicates, as in a wheel', async () => {
  const dir = build(
    'defs own solve | so libown.so; cp libown.so libown.so.1; cp libown.so libtwo.so',
  );
  const { ask } = workspaceWith({ paths: [dir] });
  await ask('workspace.cancelScan');
  let map;
  do map = await ask('index.map', { target: NO_TARGET });
  while (map.isGrowing);
  expect(map.duplicateBytes).toBe(fs.statSync(join(dir, 'libown.so')).size);
});

test("findings take hints from the site's index, and leave out what it ignores", async () => {
  const dir = build(`
    mkdir site job
    defs far solve | so site/libfar.so
    calls main solve | exe job/sim -Lsite -lfar
  `);
  const index = join(scratch(), 'site.sqlite');
  await runScan({ roots: [join(dir, 'site')], indexPath: index }, {});
  const spec = { program: join(dir, 'job/sim'), environment: AS_LINKED, target: NO_TARGET };
  const reportUnder = async (site) => {
    const { ask } = workspaceWith({ paths: [spec.program], site });
    return (await ask('process.load', { spec })).report;
  };
  expect((await reportUnder({})).findings[0].fix).not.toContain(join(dir, 'site'));
  expect((await reportUnder({ index })).findings[0].fix).toContain(join(dir, 'site'));
  expect(await reportUnder({ ignore: ['missing-library'] })).toMatchObject({ silenced: 1 });
});

test('a GPU of an unknown model is unseen, until the user chooses one', async () => {
  const gpus = { nvidia: [{ model: 'NVIDIA Z9000' }], amd: [], driver: null, variables: {} };
  const { target, ...aboutDetected } = targetAmong(gpus);
  const { ask } = workspaceWith({ paths: [scratch()], detected: target, aboutDetected });
  const { roots, aboutTarget } = await ask('workspace.get');
  expect(aboutTarget.unseen).toMatchObject([{ remedy: expect.stringContaining('Target menu') }]);
  const sender = { page: 'test', opened: { roots, snapshot: null } };
  const chosen = await ask('workspace.remember', {
    sender,
    environment: {},
    target: { gpu: 'A100' },
  });
  expect(chosen.aboutTarget.unseen).toEqual([]);
});
