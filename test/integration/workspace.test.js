import fs from 'node:fs';
import { join } from 'node:path';
import Sqlite from 'better-sqlite3';
import { beforeEach, expect, test, vi } from 'vitest';
import { AS_LINKED, NO_TARGET } from '../../src-main/model/environment.ts';
import { build, linkscopeJson, output, scratch } from '../support/workbench.js';
import { openWorkspace as open } from '../support/workspace.js';

const SOURCES = `
  defs first pick both | so libfirst.so; defs second pick both own | so libsecond.so
  calls main pick own | exe app libfirst.so libsecond.so "$BESIDE"`;

let settingsFile;
beforeEach(() => {
  const home = scratch();
  vi.stubEnv('XDG_CACHE_HOME', join(home, 'cache'));
  vi.stubEnv('XDG_CONFIG_HOME', join(home, 'config'));
  settingsFile = join(home, 'config/linkscope/settings.json');
});

const specOf = (dir) => ({ program: join(dir, 'app'), environment: AS_LINKED, target: NO_TARGET });

test('lenses, rows and contested groups agree with a real run', async () => {
  const dir = build(SOURCES);
  expect(output(join(dir, 'app'))).toBe('pick=first\nown=second\n');
  const { ask } = open(dir);
  const spec = specOf(dir);
  expect((await ask('process.lens', { spec, lens: 'pick*' })).counts).toEqual([
    { object: 1, wins: 1, shadowed: 0 },
    { object: 2, wins: 0, shadowed: 1 },
  ]);
  const { rows } = await ask('process.symbols', {
    spec,
    lens: '',
    pattern: 'own',
    offset: 0,
    limit: 1,
  });
  expect(rows).toMatchObject([
    { name: 'own', winners: [2], shadowed: [], referrers: 1, state: 'bound' },
  ]);
  const groups = await ask('process.contested', { spec, lens: '' });
  const { id } = groups.find(({ winners, shadowed }) => `${winners} ${shadowed}` === '1 2');
  const names = await ask('process.contestedNames', {
    spec,
    lens: '',
    group: id,
    offset: 0,
    limit: 9,
  });
  expect(names.rows.map(({ name }) => name).sort()).toEqual(['both', 'pick']);
});

test('a relink is noticed, and Refresh says which winner changed', async () => {
  const dir = build(SOURCES);
  const { ask, events } = open(dir);
  const spec = specOf(dir);
  await ask('process.load', { spec });
  build('defs first both | so libfirst.so', dir);
  const stale = { type: 'stale', paths: [join(dir, 'libfirst.so')] };
  await vi.waitFor(() => expect(events).toContainEqual(stale), 20_000);
  const { changes } = await ask('workspace.refresh', { spec });
  expect(changes).toContainEqual(expect.objectContaining({ kind: 'winner', symbols: ['pick'] }));
  expect(await ask('workspace.checkFiles')).toEqual({ stale: [] });
});

test("a folder's environment and target are remembered, outside it", async () => {
  const dir = build(SOURCES);
  const before = fs.readdirSync(dir);
  const remembered = {
    environment: { ...AS_LINKED, preload: ['libm.so.6'] },
    target: { gpu: 'H100', driver: '580' },
  };
  await open(dir).ask('workspace.remember', remembered);
  expect(await open(dir).ask('workspace.get')).toMatchObject({ ...remembered, recent: [dir] });
  expect(await open(scratch()).ask('workspace.get')).toMatchObject({ environment: AS_LINKED });
  expect(fs.readdirSync(dir)).toEqual(before);
});

test('settings from a newer release are left untouched', async () => {
  const newer = '{"version": 99, "everything": "different"}';
  fs.mkdirSync(join(settingsFile, '..'), { recursive: true });
  fs.writeFileSync(settingsFile, newer);
  const { ask } = open(scratch());
  const failure = await ask('workspace.remember', { environment: AS_LINKED, target: NO_TARGET });
  expect(failure).toEqual({
    kind: 'input',
    isApplied: true,
    message: expect.stringContaining(`${settingsFile}: damaged, or from a newer`),
  });
  expect(fs.readFileSync(settingsFile, 'utf8')).toBe(newer);
});

test('a snapshot opens like a folder, after its tree is gone', async () => {
  const dir = build(SOURCES);
  const snapshot = join(scratch(), 'any-name');
  linkscopeJson(['snapshot', dir, '-o', snapshot]);
  const spec = { ...specOf(dir), environment: { ...AS_LINKED, linkOrder: ['libsecond.so'] } };
  const live = await open(dir).ask('process.load', { spec });
  fs.rmSync(dir, { recursive: true });
  const { ask } = open(snapshot);
  expect(await ask('workspace.get')).toMatchObject({ snapshot, roots: [dir], problem: null });
  const files = await ask('index.files', { filter: '', only: 'loadable', offset: 0, limit: 1 });
  expect(files.rows).toMatchObject([{ path: spec.program }]);
  expect(await ask('process.load', { spec })).toEqual(live);
});

test('a locked index is a problem to show, and programs still load', async () => {
  const dir = build(SOURCES);
  const { index } = linkscopeJson(['scan', dir], {
    env: { XDG_CACHE_HOME: process.env.XDG_CACHE_HOME },
  });
  const holder = new Sqlite(index).exec('BEGIN EXCLUSIVE');
  const { ask } = open(dir);
  expect((await ask('workspace.get')).problem).toEqual({
    kind: 'index',
    message: `${index}: the index is locked by another process`,
  });
  expect((await ask('process.load', { spec: specOf(dir) })).objects[1].name).toBe('libfirst.so');
  holder.close();
  expect((await ask('workspace.get')).problem).toBeNull();
});

test('a bad request or path is a failure value, and what was open stays', async () => {
  const dir = scratch();
  const { ask } = open(dir);
  expect(await ask('constructor')).toMatchObject({ kind: 'refused' });
  expect(await ask('index.search', { pattern: 'x', offset: -1, limit: 1 })).toMatchObject({
    kind: 'refused',
  });
  expect(await ask('workspace.open', { paths: [`${dir}/absent`], add: false })).toEqual({
    kind: 'input',
    message: `${dir}/absent: no such file or directory`,
  });
  expect((await ask('workspace.get')).roots).toEqual([dir]);
});
