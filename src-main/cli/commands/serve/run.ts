import { InputError } from '../../../base/errors.ts';
import type { ProcessOptions } from '../../options.ts';
import { runServer } from '../../start-server.ts';
import { givenStartup } from '../../startup.ts';

const HIGHEST_PORT = 65_535;

export async function run(paths: string[], options: ProcessOptions & { port?: string }) {
  const { port = '0' } = options;
  if (!/^\d+$/.test(port) || Number(port) > HIGHEST_PORT) {
    throw new InputError(`--port ${port}`, `not a number from 0 to ${HIGHEST_PORT}`);
  }
  await runServer(await givenStartup(paths, options), Number(port));
}
