import { parentPort, workerData } from 'node:worker_threads';
import { Workspace } from '../workspace/workspace.ts';
import type { FromWorker, ToWorker } from './messages.ts';

const send = (message: FromWorker) => parentPort?.postMessage(message);
const workspace = new Workspace(workerData, (event) => send({ type: 'event', event }));

parentPort?.on('message', async (message: ToWorker) => {
  if (message.type === 'close') {
    await workspace.close();
    process.exit();
  }
  const outcome = await workspace.handle(message.method, message.request);
  send({ type: 'reply', id: message.id, outcome });
});
