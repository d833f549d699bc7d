import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import { delimiter, dirname, join } from 'node:path';
import { condaNode } from '../../resources/runtimes/node.js';
import { condaPackage } from '../setup/conda.js';
import { scratch } from './workbench.js';

const isNode20 = (program) =>
  spawnSync(program, ['--version'], { encoding: 'utf8' }).stdout?.startsWith('v20.');

/** The Node that many clusters have: this machine's own if it is one, or else conda-forge's. */
export const NODE_20 =
  process.env.PATH.split(delimiter)
    .map((folder) => join(folder, 'node'))
    .find(isNode20) ?? join(condaPackage('nodejs=20'), 'bin/node');

export const NODE_24_PREFIX = dirname(dirname(condaNode()));

export const runtimesOf = (home) => join(home, '.cache/linkscope/runtimes');

/** A home folder in which the launcher has already fetched Node. */
export function provisionedHome() {
  const home = scratch();
  fs.mkdirSync(runtimesOf(home), { recursive: true });
  fs.symlinkSync(NODE_24_PREFIX, join(runtimesOf(home), `node-24-${process.arch}`));
  return home;
}
