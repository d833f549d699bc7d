import fs from 'node:fs';
import { resolve } from 'node:path';
import type { Startup } from '../app/startup.ts';
import { atPath } from '../base/errors.ts';
import { liveMachine } from '../machine/machine.ts';
import { environmentFromVariables } from '../model/loader-variables.ts';
import { givenEnvironment, givenTarget, type ProcessOptions } from './options.ts';

/** A mistyped command reads as a path, and should end here rather than in a window. */
function existing(path: string): string {
  atPath(path, () => fs.accessSync(path));
  return resolve(path);
}

async function checkPathsInside(paths: string[], sysroot: string | null, snapshot: string | null) {
  const machine = snapshot
    ? (await import('../snapshot/open.ts')).openSnapshot(snapshot).machine
    : liveMachine(sysroot);
  for (const path of paths) machine.require(path);
}

export async function givenStartup(paths: string[], options: ProcessOptions): Promise<Startup> {
  const sysroot = options.sysroot === undefined ? null : existing(options.sysroot);
  const snapshot = options.snapshot === undefined ? null : existing(options.snapshot);
  if (sysroot ?? snapshot) await checkPathsInside(paths, sysroot, snapshot);
  return {
    paths: (sysroot ?? snapshot) ? paths : paths.map(existing),
    confined: false,
    environment: givenEnvironment(options),
    target: await givenTarget(options),
    sysroot,
    snapshot,
    inherited: environmentFromVariables(process.env),
  };
}
