// `npm run package [-- ARGUMENTS]`: runs electron-builder on the Electron that the window uses.
// With no arguments it makes the unpacked target, which needs no further download.
import fs from 'node:fs';
import { dirname, join } from 'node:path';
import { electronProgram } from '../runtimes/electron.js';
import { exitOnSetupError } from '../runtimes/report.js';
import { ensureBuilt, runStep } from './checkout.js';

/** Not a devDependency: every install from git would fetch its many packages for nothing. */
const BUILDER = 'electron-builder@26.18.1';

exitOnSetupError(() => {
  ensureBuilt();
  const electron = fs.realpathSync(dirname(electronProgram()));
  const version = fs.readFileSync(join(electron, 'version'), 'utf8').trim();
  const given = process.argv.slice(2);
  runStep('npx', [
    '--yes',
    BUILDER,
    '--config=resources/electron-builder.yml',
    `--config.electronDist=${electron}`,
    `--config.electronVersion=${version}`,
    '--publish=never',
    ...(given.length > 0 ? given : ['--linux', 'dir']),
  ]);
});
