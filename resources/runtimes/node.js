import { join } from 'node:path';
import { findRuntime, installRuntime, runtimeFolder } from './cache.js';
import { createPrefix, hasMicromamba } from './conda.js';
import { remark, SetupError } from './report.js';

const RUNTIME = `node-24-${process.arch}`;

/** The path of conda-forge's Node 24, which is fetched on first use. */
export function condaNode() {
  return join(findRuntime(RUNTIME) ?? install(), 'bin/node');
}

function install() {
  const why = `Node ${process.versions.node} is too old for this command`;
  if (!hasMicromamba()) {
    throw new SetupError(
      `${why}: run it with Node 24, or put micromamba on PATH and linkscope will fetch Node itself`,
    );
  }
  remark(`${why}; fetching Node 24 from conda-forge into ${runtimeFolder()}, once`);
  return installRuntime(RUNTIME, (folder, scratch) => createPrefix(folder, ['nodejs=24'], scratch));
}
