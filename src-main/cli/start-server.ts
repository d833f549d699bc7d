import { hostname } from 'node:os';
import type { Startup } from '../app/startup.ts';
import { shellWord } from '../base/text.ts';
import { LOOPBACK, startServer, type RunningServer } from '../server/server.ts';
import { printLines } from './output.ts';

/** Serves until interrupted. Port 0 is any free one. */
export async function runServer(startup: Startup, port = 0): Promise<void> {
  const server = await startServer(startup, port);
  const interrupted = new Promise((resolve) => {
    for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.on(signal, resolve);
  });
  printLines(directions(server));
  await interrupted;
  await server.close();
}

function directions({ port, url }: RunningServer): string[] {
  const login = process.env.USER ? `${process.env.USER}@${hostname()}` : hostname();
  return [
    'Open this address in a browser, and keep it private: it holds the access token.',
    '',
    `  ${url}`,
    '',
    'If the browser is on another machine, first run this there:',
    '',
    `  ssh -L ${port}:${LOOPBACK}:${port} -N ${shellWord(login)}`,
    '',
    'Ctrl+C stops the server.',
  ];
}
