// npm installs every development dependency twice to build from git, which is too slow for CI.
import fs from 'node:fs';
import { relative } from 'node:path';
import { test } from 'vitest';
import { expectWorkingInstall } from '../support/installed.js';
import { build, REPOSITORY, scratch } from '../support/workbench.js';

const GENERATED = ['.git', 'node_modules', 'out', 'dist'];

/** A repository of the sources as they are now, committed or not. */
function gitUrl() {
  const folder = scratch();
  const filter = (path) => !GENERATED.includes(relative(REPOSITORY, path));
  fs.cpSync(REPOSITORY, folder, { recursive: true, filter });
  build('git init -q; git add .; git -c user.name=test -c user.email= commit -qm sources', folder);
  return `git+file://${folder}`;
}

test('installed from a git URL, the commands run and the window opens', () =>
  expectWorkingInstall(gitUrl()));
