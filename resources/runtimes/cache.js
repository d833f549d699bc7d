import fs from 'node:fs';
import { homedir } from 'node:os';
import { basename, isAbsolute, join } from 'node:path';
import { SetupError } from './report.js';

const RUNTIMES = 'linkscope/runtimes';

/** None for a user with no HOME and no passwd entry, as in some containers. */
function homeFolders() {
  try {
    return [join(homedir(), '.cache', RUNTIMES)];
  } catch {
    return [];
  }
}

function runtimeFolders() {
  const base = process.env.XDG_CACHE_HOME;
  return [...(base && isAbsolute(base) ? [join(base, RUNTIMES)] : []), ...homeFolders()];
}

/** Where new runtimes go. */
export function runtimeFolder() {
  const [folder] = runtimeFolders();
  if (folder) return folder;
  throw new SetupError(
    'HOME is not set, and this user has no passwd entry; set it or XDG_CACHE_HOME',
  );
}

/**
 * A finished runtime. One under ~/.cache serves whatever XDG_CACHE_HOME says today.
 * @param {string} name
 */
export function findRuntime(name) {
  return runtimeFolders()
    .map((folder) => join(folder, name))
    .find(fs.existsSync);
}

/**
 * Builds a runtime in a folder of its own and then publishes it with one symlink. A half-built one
 * is never seen, and of two processes that race the loser takes the winner's: no lock to go stale.
 * @param {string} name
 * @param {(folder: string, scratch: string) => void} fill Creates `folder`.
 */
export function installRuntime(name, fill) {
  const link = join(runtimeFolder(), name);
  let own;
  try {
    fs.mkdirSync(runtimeFolder(), { recursive: true });
    own = fs.mkdtempSync(`${link}.`);
    const scratch = join(own, 'scratch');
    fs.mkdirSync(scratch);
    fill(join(own, 'files'), scratch);
    fs.rmSync(scratch, { recursive: true });
    if (isDangling(link)) fs.rmSync(link, { force: true });
    fs.symlinkSync(join(basename(own), 'files'), link);
  } catch (error) {
    if (own) fs.rmSync(own, { recursive: true, force: true });
    if (!fs.existsSync(link)) throw asSetupError(error);
  }
  return link;
}

/** @param {string} link */
function isDangling(link) {
  return fs.lstatSync(link, { throwIfNoEntry: false }) && !fs.existsSync(link);
}

/** @param {unknown} error */
function asSetupError(error) {
  if (!(error instanceof Error && 'errno' in error)) return error;
  return new SetupError(`${error.message}; set XDG_CACHE_HOME to a writable folder with room`);
}
