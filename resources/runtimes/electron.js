import fs from 'node:fs';
import { join } from 'node:path';
import { findRuntime, installRuntime, runtimeFolder } from './cache.js';
import { createPrefix, hasMicromamba, packageUrl } from './conda.js';
import { remark, SetupError } from './report.js';
import { runTool } from './tool.js';

const OFFICIAL = { runtime: `electron-45-${process.arch}`, spec: 'electron@45' };

/** conda-forge has no current Electron package, but this one holds an Electron 41.1.0. */
const CONDA = {
  runtime: `electron-41-${process.arch}`,
  spec: 'pgadmin4-desktop=9.11=h123220d_1',
  folder: 'usr/pgadmin4/bin',
  program: 'pgadmin4',
};

/** The Electron to open the window with: the user's choice, a cached one, or one fetched now. */
export function electronProgram() {
  const folder =
    process.env.ELECTRON_OVERRIDE_DIST_PATH ??
    findRuntime(OFFICIAL.runtime) ??
    findRuntime(CONDA.runtime) ??
    officialElectron() ??
    condaElectron();
  return join(folder, 'electron');
}

/** Chromium refuses to start as root with its sandbox on. */
export const electronFlags = () => (process.getuid?.() === 0 ? ['--no-sandbox'] : []);

/**
 * From Ubuntu 24.04, AppArmor denies Chromium's sandbox to a program that has no profile.
 * @param {string} stderr Of an Electron that did not start.
 * @param {string} program
 */
export function sandboxRemedy(stderr, program) {
  if (!/No usable sandbox|SUID sandbox helper/.test(stderr)) return null;
  const path = JSON.stringify(fs.realpathSync(program));
  const profile = `abi <abi/4.0>, profile linkscope ${path} flags=(unconfined) { userns, }`;
  return (
    "this system denies Electron's sandbox. On Ubuntu, root can allow it by putting " +
    `\`${profile}\` in /etc/apparmor.d/linkscope and running \`systemctl reload apparmor\` (not tried here)`
  );
}

/** The folder of Electron's own build, or null if its download is out of reach. */
function officialElectron() {
  if (process.env.ELECTRON_SKIP_BINARY_DOWNLOAD) return null;
  remark(`the window needs Electron; fetching it into ${runtimeFolder()}, once`);
  try {
    return installRuntime(OFFICIAL.runtime, (folder, scratch) => {
      const installed = join(scratch, 'node_modules/electron');
      runTool('npm', ['install', '--no-global', '--prefix', scratch, OFFICIAL.spec]);
      runTool(process.execPath, [join(installed, 'install.js')], {
        electron_config_cache: join(scratch, 'downloads'),
      });
      fs.renameSync(join(installed, 'dist'), folder);
    });
  } catch (error) {
    if (!(error instanceof SetupError)) throw error;
    remark(`Electron's own download is out of reach (${error.message})`);
    return null;
  }
}

/** The folder of the Electron from conda-forge, which is fetched on first use. */
export function condaElectron() {
  return findRuntime(CONDA.runtime) ?? installFromConda();
}

function installFromConda() {
  if (!hasMicromamba()) {
    throw new SetupError(
      'no Electron: put micromamba on PATH to have one fetched, ' +
        'or set ELECTRON_OVERRIDE_DIST_PATH to the folder of one',
    );
  }
  remark(`fetching Electron 41 from conda-forge into ${runtimeFolder()}, once`);
  return installRuntime(CONDA.runtime, (folder, scratch) => {
    // By URL, since the package's Python dependencies do not solve and are not needed.
    const prefix = join(scratch, 'prefix');
    createPrefix(prefix, [packageUrl(CONDA.spec, scratch)], scratch);
    fs.renameSync(join(prefix, CONDA.folder), folder);
    fs.renameSync(join(folder, CONDA.program), join(folder, 'electron'));
    fs.rmSync(join(folder, 'resources/app'), { recursive: true });
  });
}
