// Real CMake projects in C++ and Fortran, each built once into linkscope's cache.
import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import { basename, join } from 'node:path';
import { findRuntime, installRuntime } from '../../resources/launcher/cache.js';
import { stack } from './stacks.js';

const run = (cwd, command, ...args) => execFileSync(command, args, { cwd, stdio: 'pipe' });

const PROJECTS = {
  arpack: {
    repository: 'opencollab/arpack-ng',
    tag: '3.9.1',
    options() {
      const blas = join(stack('sci'), 'lib/libopenblas.so.0');
      const libraries = [`-DBLAS_LIBRARIES=${blas}`, `-DLAPACK_LIBRARIES=${blas}`];
      return ['-G', 'Unix Makefiles', '-DICB=ON', '-DEXAMPLES=ON', '-DMPI=ON', ...libraries];
    },
  },
  nlopt: {
    repository: 'stevengj/nlopt',
    tag: 'v2.9.1',
    options: () => [
      ...['-G', 'Ninja', '-DBUILD_SHARED_LIBS=OFF', '-DNLOPT_FORTRAN=ON', '-DNLOPT_TESTS=ON'],
      ...['PYTHON', 'OCTAVE', 'MATLAB', 'GUILE', 'SWIG'].map((part) => `-DNLOPT_${part}=OFF`),
    ],
  },
};

/** The build folder of a project. LINKSCOPE_CLONES may name a folder of clones, for use offline. */
export function cmakeBuild(name) {
  const { repository, tag, options } = PROJECTS[name];
  const clones = process.env.LINKSCOPE_CLONES;
  const origin = clones ? join(clones, basename(repository)) : `https://github.com/${repository}`;
  const build = (folder) => {
    fs.mkdirSync(folder, { recursive: true });
    run(folder, 'git', 'clone', '--depth', '1', '--branch', tag, origin, 'source');
    run(folder, 'cmake', '-S', 'source', '-B', 'build', '-DCMAKE_BUILD_TYPE=None', ...options());
    run(folder, 'cmake', '--build', 'build', '--parallel', '1');
  };
  const cached = `field-cmake-${name}`;
  return join(fs.realpathSync(findRuntime(cached) ?? installRuntime(cached, build)), 'build');
}
