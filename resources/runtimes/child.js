import { once } from 'node:events';

/** @typedef {import('node:child_process').ChildProcess} ChildProcess */
/** @typedef {{ code: number | null, signal: NodeJS.Signals | null, interrupted: boolean }} Ending */

const FORWARDED = /** @type {const} */ (['SIGINT', 'SIGTERM', 'SIGHUP', 'SIGQUIT']);

/**
 * LD_* variables describe the program under inspection. Our own runtimes must start without them,
 * or they would load, and run, the very libraries that the user is asking about.
 * @param {NodeJS.ProcessEnv} env
 */
export function splitLoaderVariables(env) {
  const entries = Object.entries(env);
  return {
    loader: Object.fromEntries(entries.filter(([name]) => name.startsWith('LD_'))),
    others: Object.fromEntries(entries.filter(([name]) => !name.startsWith('LD_'))),
  };
}

/**
 * Starts a child, waits for it, and passes on to it the signals that would end this process. The
 * listening begins first, or an early signal would leave the child running.
 * @param {() => ChildProcess} start
 * @returns {Promise<Ending>}
 */
export async function finished(start) {
  /** @type {ChildProcess | undefined} */
  let child;
  const forward = (/** @type {NodeJS.Signals} */ signal) => child?.kill(signal);
  for (const signal of FORWARDED) process.on(signal, forward);
  try {
    child = start();
    const [code, signal] = await once(child, 'exit');
    return { code, signal, interrupted: child.killed };
  } finally {
    for (const signal of FORWARDED) process.off(signal, forward);
  }
}

/**
 * Gives our own caller the exit code or the fatal signal of a child.
 * @param {Ending} ending
 */
export function endLike({ code, signal }) {
  process.exitCode = code ?? 1;
  if (signal) process.kill(process.pid, signal);
}
