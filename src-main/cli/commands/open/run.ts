import type { ProcessOptions } from '../../options.ts';
import { remark } from '../../output.ts';
import { runServer } from '../../start-server.ts';
import { runWindow } from '../../start-window.ts';
import { givenStartup } from '../../startup.ts';

export async function run(paths: string[], options: ProcessOptions): Promise<void> {
  const startup = await givenStartup(paths, options);
  const obstacle = await runWindow(startup);
  if (obstacle === null) return;
  remark(`${obstacle}; serving the window to a browser instead`);
  await runServer(startup);
}
