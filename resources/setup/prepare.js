// npm runs this before it packs the checkout, and when it installs from a git URL.
import fs from 'node:fs';
import { join } from 'node:path';
import { exitOnSetupError } from '../runtimes/report.js';
import { CHECKOUT, ensureBuilt } from './checkout.js';

/**
 * `npm install --global GIT_URL` prepares a temporary clone with an inner npm, which inherits
 * `--global` and so links the clone into the prefix. The outer npm would unpack through that link
 * and then delete the clone. Give it an empty folder instead; the dependencies that it loses with
 * the link are in the tarball, as `bundleDependencies`.
 */
function removeLinkToTemporaryClone() {
  const { _PACOTE_NO_PREPARE_: fromGit, npm_config_global_prefix: prefix } = process.env;
  if (!fromGit || !prefix) return;
  const installed = join(prefix, 'lib/node_modules/linkscope');
  if (!fs.existsSync(installed) || fs.realpathSync(installed) !== CHECKOUT) return;
  fs.unlinkSync(installed);
  fs.mkdirSync(installed);
}

exitOnSetupError(ensureBuilt);
removeLinkToTemporaryClone();
