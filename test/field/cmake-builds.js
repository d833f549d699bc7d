// Real CMake projects in C, C++ and Fortran, from Debian's source packages. Each is built once,
// into linkscope's cache.
import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import { availableParallelism } from 'node:os';
import { join } from 'node:path';
import { findRuntime, installRuntime } from '../../resources/launcher/cache.js';

const run = (cwd, command, ...args) =>
  execFileSync(command, args, { cwd, stdio: 'pipe', encoding: 'utf8', maxBuffer: 1 << 28 });

export const PROJECTS = {
  sundials: [
    ...['-G', 'Unix Makefiles', '-DENABLE_MPI=ON', '-DENABLE_OPENMP=ON', '-DEXAMPLES_INSTALL=OFF'],
    ...['-DBUILD_FORTRAN_MODULE_INTERFACE=ON', '-DEXAMPLES_ENABLE_CXX=ON'],
  ],
  nlopt: [
    ...['-G', 'Ninja', '-DBUILD_SHARED_LIBS=OFF', '-DNLOPT_FORTRAN=ON', '-DNLOPT_TESTS=ON'],
    ...['PYTHON', 'OCTAVE', 'MATLAB', 'GUILE', 'SWIG'].map((part) => `-DNLOPT_${part}=OFF`),
  ],
};

/** Unpacks the upstream source. apt gets lists of its own, so that the machine's stay as they are. */
function fetchSource(name, folder, scratch) {
  const mirrors = run('/', 'apt-get', 'indextargets', '--format', '$(REPO_URI) $(RELEASE) main');
  const mirror = mirrors.split('\n').find((line) => line.endsWith(' bookworm main'));
  fs.writeFileSync(join(scratch, 'sources.list'), `deb-src ${mirror}\n`);
  fs.mkdirSync(join(scratch, 'lists/partial'), { recursive: true });
  const own = [
    ...[`Etc::SourceList=${scratch}/sources.list`, 'Etc::SourceParts=/dev/null'],
    ...[`State::Lists=${scratch}/lists`, `Cache=${scratch}`],
  ].flatMap((setting) => ['-o', `Dir::${setting}`]);
  run(scratch, 'apt-get', ...own, 'update');
  run(scratch, 'apt-get', ...own, 'source', '--download-only', name);
  const [archive] = fs.globSync('*.orig.tar.?z', { cwd: scratch });
  fs.mkdirSync(folder, { recursive: true });
  run(scratch, 'tar', 'xf', archive, '--strip-components=1', '-C', folder);
}

/** The build folder of a project. */
export function cmakeBuild(name) {
  const build = (folder, scratch) => {
    fetchSource(name, join(folder, 'source'), scratch);
    run(
      folder,
      'cmake',
      '-S',
      'source',
      '-B',
      'build',
      '-DCMAKE_BUILD_TYPE=None',
      ...PROJECTS[name],
    );
    run(folder, 'cmake', '--build', 'build', '--parallel', String(availableParallelism()));
  };
  const cached = `field-cmake-${name}`;
  return join(fs.realpathSync(findRuntime(cached) ?? installRuntime(cached, build)), 'build');
}
