import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import type { Startup } from '../app/startup.ts';
import { WorkspaceProxy } from '../app/thread/workspace-proxy.ts';
import { InputError, reasonOf } from '../base/errors.ts';
import { EventStream } from './event-stream.ts';
import { respond } from './routes.ts';

export const LOOPBACK = '127.0.0.1';

export interface RunningServer {
  port: number;
  /** The page's address, token included. */
  url: string;
  close(): Promise<void>;
}

/** Serves the window on the loopback interface, confined to the paths of `startup`. */
export async function startServer(startup: Startup, wantedPort: number): Promise<RunningServer> {
  const server = createServer().listen(wantedPort, LOOPBACK);
  await once(server, 'listening').catch((error: unknown) => {
    throw new InputError(`port ${wantedPort}`, reasonOf(error));
  });

  const token = randomBytes(24).toString('hex');
  const events = new EventStream();
  const workspace = new WorkspaceProxy({ ...startup, confined: true }, (event) =>
    events.send(event),
  );
  server.on('request', (request, response) => {
    void respond({ token, workspace, events }, request, response);
  });

  const { port } = server.address() as AddressInfo;
  return {
    port,
    url: `http://${LOOPBACK}:${port}/${token}/`,
    async close() {
      server.close().closeAllConnections();
      await workspace.close();
    },
  };
}
