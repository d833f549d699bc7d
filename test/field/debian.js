// Downloads from the machine's own Debian mirror. apt gets lists of its own, so nothing is installed.
import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import { join } from 'node:path';

export const run = (cwd, command, ...args) =>
  execFileSync(command, args, { cwd, stdio: 'pipe', encoding: 'utf8', maxBuffer: 1 << 28 });

/** Runs `apt-get ARGS` in `scratch`, on one suite. `kind` is `deb` or `deb-src`. */
export function aptGet(scratch, kind, suite, ...args) {
  const architecture = args.filter((arg) => arg.startsWith('-oAPT::Architecture'));
  const targets = run('/', 'apt-get', 'indextargets', '--format', '$(RELEASE) $(REPO_URI)');
  const [, mirror] = /^bookworm (\S+)$/m.exec(targets);
  fs.writeFileSync(join(scratch, 'sources.list'), `${kind} ${mirror} ${suite} main\n`);
  fs.mkdirSync(join(scratch, 'lists/partial'), { recursive: true });
  const own = [
    ...[`Etc::SourceList=${scratch}/sources.list`, 'Etc::SourceParts=/dev/null'],
    ...[`State::Lists=${scratch}/lists`, 'State::Status=/dev/null', `Cache=${scratch}`],
  ].flatMap((setting) => ['-o', `Dir::${setting}`]);
  run(scratch, 'apt-get', ...own, ...architecture, 'update');
  run(scratch, 'apt-get', ...own, ...args);
}

/** Unpacks a package for another processor into `folder`, with all that it depends on. */
export function unpackForeign(folder, scratch, { suite, architecture, name }) {
  const archives = join(scratch, 'archives');
  fs.mkdirSync(join(archives, 'partial'), { recursive: true });
  const foreign = ['Architecture', 'Architectures'].map((key) => `-oAPT::${key}=${architecture}`);
  const download = ['install', '--yes', '--download-only', '--no-install-recommends'];
  aptGet(scratch, 'deb', suite, ...foreign, ...download, name);
  for (const file of fs.globSync('*.deb', { cwd: archives })) {
    run(archives, 'dpkg-deb', '-x', file, folder);
  }
  for (const name of ['lib', 'lib64']) fs.symlinkSync(`usr/${name}`, join(folder, name));
}
