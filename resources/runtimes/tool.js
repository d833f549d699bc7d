import { spawnSync } from 'node:child_process';
import { basename } from 'node:path';
import { splitLoaderVariables } from './child.js';
import { SetupError } from './report.js';

/**
 * Runs an installer quietly and gives its output; a failure becomes one line.
 * @param {string} command
 * @param {string[]} args
 * @param {NodeJS.ProcessEnv} [variables]
 */
export function runTool(command, args, variables) {
  const run = spawnSync(command, args, {
    encoding: 'utf8',
    env: { ...splitLoaderVariables(process.env).others, ...variables },
    maxBuffer: 1 << 26,
    stdio: ['ignore', 'pipe', 'pipe'],
  });
  if (run.status === 0) return run.stdout;
  const cause = run.error?.message ?? run.signal ?? causeIn(run.stderr);
  throw new SetupError(`${basename(command)} failed: ${cause}`);
}

/** @param {string} stderr */
export function causeIn(stderr) {
  const lines = stderr.trim().split('\n');
  const named = lines.find((line) => /error|critical|fatal/i.test(line));
  return (named ?? lines.at(-1))?.trim() || 'no reason given';
}
