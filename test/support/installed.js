// Installs the package as a user would, and tries what was installed.
import { execFile } from 'node:child_process';
import { delimiter, dirname, join } from 'node:path';
import { promisify } from 'node:util';
import { expect } from 'vitest';
import { nodeOnGlibc228 } from './old-glibc.js';
import { NODE_20, provisionedHome } from './old-node.js';
import { startProgram } from './running.js';
import { electronFolder } from './window.js';
import { build, scratch } from './workbench.js';

const PATH = [dirname(NODE_20), process.env.PATH].join(delimiter);

async function run(command, args, options) {
  const { stdout } = await promisify(execFile)(command, args, { maxBuffer: 1 << 26, ...options });
  return stdout;
}

/** Without the settings that the npm which runs these tests passes down about this checkout. */
export function npm(args, cwd) {
  const own = Object.entries(process.env).filter(([name]) => !name.startsWith('npm_'));
  return run('npm', [...args, '--prefer-offline'], {
    cwd,
    env: { ...Object.fromEntries(own), PATH },
  });
}

/** On Node 20 the commands must run, also on glibc 2.28, and the window must open. */
export async function expectWorkingInstall(source) {
  const dir = build(`
  echo 'int answer() { return 42; }' > answer.cpp
  echo 'int answer(); int main() { return answer(); }' > app.cpp
  g++ -shared -fPIC answer.cpp -o libanswer.so && g++ app.cpp -L. -lanswer -Wl,-rpath,"$PWD" -o app`);
  const library = join(dir, 'libanswer.so');

  const prefix = scratch();
  await npm(['install', '--global', '--prefix', prefix, source], prefix);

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
}
