import fs from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { atPath } from '../base/errors.ts';

const ENDING_SIGNALS = ['SIGINT', 'SIGTERM', 'SIGHUP'] as const;

/** Gives `work` a folder that is removed afterwards, also when a signal ends the process. */
export async function inTemporaryFolder<T>(work: (folder: string) => Promise<T>): Promise<T> {
  let folder: string | undefined;
  function cleanUp(): void {
    if (folder) fs.rmSync(folder, { recursive: true, force: true });
    for (const signal of ENDING_SIGNALS) process.off(signal, end);
  }
  function end(signal: NodeJS.Signals): void {
    cleanUp();
    process.kill(process.pid, signal);
  }
  for (const signal of ENDING_SIGNALS) process.on(signal, end);
  try {
    folder = atPath(tmpdir(), () => fs.mkdtempSync(join(tmpdir(), 'linkscope-snapshot-')));
    return await work(folder);
  } finally {
    cleanUp();
  }
}
