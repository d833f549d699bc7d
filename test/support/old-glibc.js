import { join } from 'node:path';
import { condaNode } from '../../resources/runtimes/node.js';
import { condaPackage } from '../setup/conda.js';

/** The words that start Node under the glibc of RHEL 8, loader and all. */
export function nodeOnGlibc228() {
  const libraries = join(
    condaPackage('sysroot_linux-64=2.28'),
    'x86_64-conda-linux-gnu/sysroot/lib64',
  );
  const loader = join(libraries, 'ld-linux-x86-64.so.2');
  return [loader, '--inhibit-cache', '--library-path', libraries, condaNode()];
}
