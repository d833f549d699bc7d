import { spawnSync } from 'node:child_process';
import { remark, SetupError } from '../runtimes/report.js';
import { runStep } from './checkout.js';

/** The libraries that Electron loads. */
export const WINDOW_PACKAGES = [
  'libgtk-3-0',
  'libnss3',
  'libasound2',
  'libgbm1',
  'libxss1',
  'libxtst6',
  'fonts-dejavu-core',
];

export const isRoot = () => process.getuid?.() === 0;

/**
 * Installs what is missing when run as root, and otherwise names the command that would.
 * @param {string[]} wanted
 */
export function ensurePackages(wanted) {
  const installed = installedPackages();
  if (!installed) return remark(`not Debian, so assuming the equivalents of ${wanted.join(' ')}`);
  const missing = [...new Set(wanted)].filter((name) => !installed.has(name));
  if (missing.length === 0) return;

  const install = ['install', '-y', '--no-install-recommends', ...missing];
  if (!isRoot()) {
    throw new SetupError(`packages are missing; run: sudo apt-get ${install.join(' ')}`);
  }
  remark(`installing ${missing.join(' ')}`);
  const aptGet = ['DEBIAN_FRONTEND=noninteractive', 'apt-get', '-qq', '-oDPkg::Lock::Timeout=300'];
  runStep('env', [...aptGet, 'update']);
  runStep('env', [...aptGet, ...install]);
}

/** Includes the names that packages provide, such as libasound2 by libasound2t64. */
function installedPackages() {
  const format = '${db:Status-Status} ${Package} ${Provides}\n';
  const query = spawnSync('dpkg-query', ['--show', '--showformat', format], { encoding: 'utf8' });
  if (query.error) return null;
  const lines = query.stdout.split('\n').filter((line) => line.startsWith('installed '));
  return new Set(lines.flatMap((line) => line.split(/[ ,]+/)));
}
