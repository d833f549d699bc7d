// What the commands that take a whole install share.
import { distinct } from '../base/collections.ts';
import type { Machine } from '../machine/machine.ts';
import { finish, type Steps } from '../model/install.ts';
import { progressBar } from './progress.ts';
import { requireTyped } from './session.ts';

const QUIET_MS = 1000;

/** The real paths of the files and folders that the user typed. */
export function installPaths(machine: Machine, typed: string[]): string[] {
  return distinct(
    typed.map((path) => machine.requireListable(requireTyped(machine, path).path).path),
  );
}

/** Takes all the steps, with a progress bar once they have taken over a second. */
export async function withProgress<Result>(label: string, steps: Steps<Result>): Promise<Result> {
  const bar = await progressBar(label);
  try {
    return finish(steps, (progress) => {
      if (performance.now() > QUIET_MS) bar?.update(progress);
    });
  } finally {
    bar?.stop();
  }
}
