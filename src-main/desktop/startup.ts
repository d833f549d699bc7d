import { resolve } from 'node:path';
import { NO_TARGET } from '../api/spec.ts';
import { STARTUP_VARIABLE } from '../host/handover.ts';
import { environmentFromVariables } from '../loader/environment.ts';
import type { Startup } from '../workspace/startup.ts';

/** What the command line handed over, or else the paths given to the packaged application. */
export function desktopStartup(): Startup {
  const handedOver = process.env[STARTUP_VARIABLE];
  if (handedOver) return JSON.parse(handedOver);

  // A bare Electron takes our own script as its first word.
  const words = process.argv.slice(1).filter((arg) => !arg.startsWith('-'));
  return {
    paths: words.slice(process.defaultApp ? 1 : 0).map((path) => resolve(path)),
    confined: false,
    environment: {},
    target: NO_TARGET,
    sysroot: null,
    snapshot: null,
    inherited: environmentFromVariables(process.env),
  };
}
