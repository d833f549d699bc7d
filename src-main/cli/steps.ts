import { finish, type Steps } from '../model/install.ts';
import { progressBar } from './progress.ts';

const QUIET_MS = 1000;

/** Takes all the steps, with a progress bar once they have taken over a second. */
export async function withProgress<Result>(label: string, steps: Steps<Result>): Promise<Result> {
  const bar = await progressBar(label);
  try {
    return finish(steps, (progress) => {
      if (performance.now() > QUIET_MS) bar?.update({ ...progress, symbols: 0, current: '' });
    });
  } finally {
    bar?.stop();
  }
}
