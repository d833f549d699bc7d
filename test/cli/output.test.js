// A command ends as soon as its answer is written, and never before.
import { spawnSync } from 'node:child_process';
import { expect, test } from 'vitest';
import { CLI, isolatedEnv, linkscope } from '../support/workbench.js';

const ARGUMENTS = ['resolve', '--json', '/usr/bin/gdb'];

function sentTo(destination) {
  const script = ['-o', 'pipefail', '-c', `"$@" ${destination}`, '-'];
  return spawnSync('bash', [...script, process.execPath, CLI, ...ARGUMENTS], {
    encoding: 'utf8',
    env: isolatedEnv(),
  });
}

test('a slow reader gets the whole of a long answer', () => {
  const { stdout, status } = sentTo('| { sleep 2; wc -c; }');
  expect([Number(stdout), status]).toEqual([Buffer.byteLength(linkscope(ARGUMENTS).stdout), 0]);
});

test('a full disk is reported, with exit code 2', () => {
  expect(sentTo('> /dev/full')).toMatchObject({
    stderr: 'linkscope: standard output: no space left on device\n',
    status: 2,
  });
});
