import { execFile } from 'node:child_process';
import fs from 'node:fs';
import { delimiter, dirname, join, relative } from 'node:path';
import { promisify } from 'node:util';
import { expect, test } from 'vitest';
import { nodeOnGlibc228 } from '../support/old-glibc.js';
import { NODE_20, provisionedHome } from '../support/old-node.js';
import { startProgram } from '../support/running.js';
import { electronFolder } from '../support/window.js';
import { build, REPOSITORY, scratch } from '../support/workbench.js';

const GENERATED = ['.git', 'node_modules', 'out', 'dist'];
const PATH = [dirname(NODE_20), process.env.PATH].join(delimiter);

async function run(command, args, options) {
  const { stdout } = await promisify(execFile)(command, args, { maxBuffer: 1 << 26, ...options });
  return stdout;
}

/** Without the settings that the npm which runs these tests passes down about this checkout. */
function npm(args, cwd) {
  const own = Object.entries(process.env).filter(([name]) => !name.startsWith('npm_'));
  return run('npm', [...args, '--prefer-offline'], {
    cwd,
    env: { ...Object.fromEntries(own), PATH },
  });
}

async function tarball() {
  const folder = scratch();
  await npm(['pack', '--ignore-scripts', '--pack-destination', folder], REPOSITORY);
  return join(folder, fs.readdirSync(folder)[0]);
}

/** A repository of the sources as they are now, committed or not. */
function gitUrl() {
  const folder = scratch();
  const filter = (path) => !GENERATED.includes(relative(REPOSITORY, path));
  fs.cpSync(REPOSITORY, folder, { recursive: true, filter });
  build('git init -q; git add .; git -c user.name=test -c user.email= commit -qm sources', folder);
  return `git+file://${folder}`;
}

const dir = build(`
  echo 'int answer() { return 42; }' > answer.cpp
  echo 'int answer(); int main() { return answer(); }' > app.cpp
  g++ -shared -fPIC answer.cpp -o libanswer.so && g++ app.cpp -L. -lanswer -Wl,-rpath,"$PWD" -o app`);
const library = join(dir, 'libanswer.so');

test('the notices name every package that the build bundles', () => {
  const read = (path) => fs.readFileSync(join(REPOSITORY, path), 'utf8');
  const licences = read('out/main/LICENSES.md') + read('out/renderer/LICENSES.md');
  const bundled = Array.from(licences.matchAll(/^## (\S+) - /gm), ([, name]) => name);
  expect(bundled).toContain('svelte');
  expect(read('NOTICES.md').split(/[\s,]+/)).toEqual(expect.arrayContaining(bundled));
});

test.each([
  ['the packed tarball', tarball],
  ['a git URL', gitUrl],
])(
  'installed from %s on Node 20, the commands run, also on glibc 2.28, and the window opens',
  { timeout: 300_000 },
  async (_, source) => {
    const prefix = scratch();
    await npm(['install', '--global', '--prefix', prefix, await source()], prefix);

    const bin = join(prefix, 'bin/linkscope');
    const { DISPLAY, XAUTHORITY } = process.env;
    const env = { PATH, DISPLAY, XAUTHORITY, HOME: provisionedHome() };
    const options = { cwd: dir, env: { ...env, ELECTRON_OVERRIDE_DIST_PATH: electronFolder() } };
    const json = async (...args) => JSON.parse(await run(bin, [...args, '--json'], options));

    expect((await json('resolve', 'app')).bindings).toContainEqual(
      expect.objectContaining({ symbol: '_Z6answerv', to: library }),
    );
    expect((await json('scan', '.')).files).toBe(2);
    expect((await json('search', 'answer()')).matches).toContainEqual(
      expect.objectContaining({ symbol: '_Z6answerv', path: library, defined: true }),
    );

    const [loader, ...node] = nodeOnGlibc228();
    const onRhel = { cwd: dir, env: { HOME: scratch() } };
    await run(loader, [...node, bin, 'scan', '.'], onRhel);
    expect(await run(loader, [...node, bin, 'search', 'answer()'], onRhel)).toContain(library);

    const window = startProgram(bin, ['app'], options);
    expect(await window.prints(/^linkscope: .*\n/)).toBe('linkscope: the window is open\n');
    expect(await window.stop()).toEqual({ code: 0, signal: null });
  },
);
