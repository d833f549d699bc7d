import fs from 'node:fs';
import { findRuntime, installRuntime } from '../../resources/runtimes/cache.js';
import { createPrefix, hasMicromamba } from '../../resources/runtimes/conda.js';
import { condaNode } from '../../resources/runtimes/node.js';
import { remark, SetupError } from '../../resources/runtimes/report.js';

/** Tests and benchmarks run the TypeScript sources directly, which an older Node cannot. */
export const recentNode = () => (process.features.typescript ? process.execPath : condaNode());

/** The prefix that holds these conda-forge packages, such as `cuda-cuobjdump=13.0`; cached. */
export function condaPackage(...specs) {
  const name = `${specs.join('+').replace(/[^\w.+]+/g, '-')}-${process.arch}`;
  return fs.realpathSync(findRuntime(name) ?? install(name, specs));
}

function install(name, specs) {
  const wanted = `${specs.join(' ')} from conda-forge`;
  if (!hasMicromamba()) throw new SetupError(`the tests need ${wanted}: put micromamba on PATH`);
  remark(`fetching ${wanted}, once`);
  return installRuntime(name, (folder, scratch) => createPrefix(folder, specs, scratch));
}
