// Downloads from the machine's own Debian mirror. apt gets lists of its own, so nothing is installed.
import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import { join } from 'node:path';

export const run = (cwd, command, ...args) =>
  execFileSync(command, args, { cwd, stdio: 'pipe', encoding: 'utf8', maxBuffer: 1 << 28 });

/** Runs `apt-get ARGS` in `scratch`, on one suite. `kind` is `deb` or `deb-src`. */
export function aptGet(scratch, kind, suite, ...args) {
  const targets = run('/', 'apt-get', 'indextargets', '--format', '$(RELEASE) $(REPO_URI)');
  const [, mirror] = /^bookworm (\S+)$/m.exec(targets);
  fs.writeFileSync(join(scratch, 'sources.list'), `${kind} ${mirror} ${suite} main\n`);
  fs.mkdirSync(join(scratch, 'lists/partial'), { recursive: true });
  const own = [
    ...[`Etc::SourceList=${scratch}/sources.list`, 'Etc::SourceParts=/dev/null'],
    ...[`State::Lists=${scratch}/lists`, 'State::Status=/dev/null', `Cache=${scratch}`],
  ].flatMap((setting) => ['-o', `Dir::${setting}`]);
  run(scratch, 'apt-get', ...own, 'update');
  run(scratch, 'apt-get', ...own, ...args);
}
