import { spawnSync } from 'node:child_process';

/** A judge's complaint if `explain` does not know what a failed run really said. */
export function unrecognised(tool, stderr) {
  const options = { input: stderr, encoding: 'utf8' };
  const { stdout } = spawnSync('sh', ['-c', `${tool} explain - --json`], options);
  return JSON.parse(stdout).matches.length > 0 ? [] : [`explain does not recognise: ${stderr}`];
}
