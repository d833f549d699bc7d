import fs from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { expect, onTestFinished, test, vi } from 'vitest';
import { WorkspaceProxy } from '../../src-main/app/thread/workspace-proxy.ts';
import { scratch } from '../support/workbench.js';

/** Speaks the worker's protocol, and fails on request, which the real Workspace cannot be made to. */
const FRAGILE_WORKER = `
  import { parentPort } from 'node:worker_threads';
  let roots = [];
  parentPort.on('message', ({ type, id, method, request }) => {
    if (type === 'close' || method === 'exit') process.exit(3);
    if (method === 'throw') throw new Error('out of order');
    while (method === 'spin');
    if (method === 'workspace.open') {
      roots = [...(request.add ? roots : []), ...request.paths];
      parentPort.postMessage({ type: 'event', event: { type: 'workspace', workspace: { roots } } });
    }
    parentPort.postMessage({ type: 'reply', id, outcome: { ok: true, value: { roots } } });
  });`;

function fragileHost() {
  const entry = join(scratch(), 'worker.mjs');
  fs.writeFileSync(entry, FRAGILE_WORKER);
  const emit = vi.fn();
  const host = new WorkspaceProxy({}, emit, pathToFileURL(entry));
  onTestFinished(() => host.close());
  return { host, emit };
}

test.each([
  ['throw', 'out of order'],
  ['exit', 'exit code 3'],
])('a worker that ends by %s is reported, and restarted on what was open', async (how, cause) => {
  const { host, emit } = fragileHost();
  await host.handle('workspace.open', { paths: ['/closed'], add: false });
  await host.handle('workspace.open', { paths: ['/app'], add: false });
  await host.handle('workspace.open', { paths: ['/sdk'], add: true });

  const failure = { kind: 'internal', message: expect.stringContaining(cause) };
  const outcomes = await Promise.all([host.handle(how, {}), host.handle('workspace.get', {})]);
  expect(outcomes).toEqual(Array(2).fill({ ok: false, failure }));
  expect(emit.mock.lastCall[0].workspace.problem).toEqual(failure);

  expect((await host.handle('workspace.get', {})).value.roots).toEqual(['/app', '/sdk']);
});

test('a worker that never yields holds up neither the caller nor closing', async () => {
  const { host } = fragileHost();
  const stuck = host.handle('spin', {});
  await host.close();
  expect((await stuck).failure.kind).toBe('disconnected');
});
