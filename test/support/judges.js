import { execFile } from 'node:child_process';
import { shellWord } from '../../src-main/base/text.ts';
import { CLI, isolatedEnv } from './workbench.js';

const TOOL = [process.execPath, CLI].map(shellWord).join(' ');

/** All that a judge script prints about one of its cases. */
export const judged = (judge, name, ...options) =>
  new Promise((resolve) => {
    const args = [judge, '--tool', TOOL, '--only', name, ...options];
    execFile(process.execPath, args, { env: isolatedEnv() }, (_, out, err) => resolve(out + err));
  });

export const passed = (name) => `ok   ${name}\n1 passed, 0 failed\n`;
