// linkscope itself on aarch64 and ppc64le: Debian's Node for each, under qemu-user.
import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { findRuntime, installRuntime } from '../../resources/runtimes/cache.js';
import { newIndexPath } from '../support/index.js';
import { CLI, build, isolatedEnv, linkscopeJson } from '../support/workbench.js';
import { unpackForeign } from './debian.js';

function rootWithNode(architecture) {
  const name = `field-node-${architecture}`;
  const unpack = (folder, scratch) =>
    unpackForeign(folder, scratch, { suite: 'forky', architecture, name: 'nodejs' });
  return fs.realpathSync(findRuntime(name) ?? installRuntime(name, unpack));
}

function linkscopeOn(processor, ...args) {
  const root = rootWithNode({ aarch64: 'arm64', ppc64le: 'ppc64el' }[processor]);
  const node = ['-L', root, join(root, 'usr/bin/node')];
  const options = { encoding: 'utf8', env: isolatedEnv(), maxBuffer: 1 << 28 };
  return spawnSync(`qemu-${processor}`, [...node, CLI, ...args, '--json'], options);
}

const dir = build(`defs one answer | so libanswer.so; defs two answer gone | so libgone.so
  calls main answer gone | exe app libanswer.so libgone.so $RUNPATH'$ORIGIN'; rm libgone.so`);

describe.each(['aarch64', 'ppc64le'])('on %s', (processor) => {
  test.each([
    ['resolve', '/usr/bin/gdb', 'bindings'],
    ['check', join(dir, 'app'), 'findings'],
  ])('%s answers as it does on x86-64', (command, program, field) => {
    const args = [command, program, '--hwcaps', 'baseline'];
    const expected = linkscopeJson(args)[field];
    expect(expected.length).toBeGreaterThan(0);
    expect(JSON.parse(linkscopeOn(processor, ...args).stdout)[field]).toEqual(expected);
  });
});

test('on aarch64 the index works, and x86-64 reads it', () => {
  const db = newIndexPath();
  expect(JSON.parse(linkscopeOn('aarch64', 'scan', dir, '--db', db).stdout).files).toBe(2);
  const { matches } = JSON.parse(linkscopeOn('aarch64', 'search', 'answer', '--db', db).stdout);
  expect(matches[0]).toMatchObject({ path: join(dir, 'libanswer.so'), defined: true });
  expect(linkscopeJson(['search', 'answer', '--db', db]).matches).toEqual(matches);
});

test('on ppc64le a scan says that better-sqlite3 must be built', () => {
  const { status, stderr } = linkscopeOn('ppc64le', 'scan', dir, '--db', newIndexPath());
  expect(stderr).toMatch(/better-sqlite3: does not load on this machine.*docs\/install\.md/);
  expect(status).toBe(2);
});
