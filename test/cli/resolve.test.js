import { spawnSync } from 'node:child_process';
import { basename, join } from 'node:path';
import { beforeAll, describe, expect, test } from 'vitest';
import { oracle } from '../conformance/oracle.mjs';
import { CLI, build, linkscope, linkscopeJson } from '../support/workbench.js';

const really = (program, args = [], env = {}) =>
  spawnSync(program, args, { encoding: 'utf8', env });
const rows = (bindings) =>
  bindings.map(({ from, symbol, version, to }) => `${from} ${symbol}@${version} ${to}`).sort();

describe('a failing dlopen gives the message of dlerror()', () => {
  let dir;
  beforeAll(() => {
    dir = build(`
      host app < /dev/null
      calls plugin_main nowhere | so unresolved.so
      defs gone gone | so build/libgone.so; calls plugin_main gone | so needy.so build/libgone.so
      echo 'V1 { global: *; };' > v1.map; echo 'V2 { global: *; };' > v2.map
      defs new api | so build/libapi.so -Wl,--version-script=v2.map
      defs old api | so libapi.so -Wl,--version-script=v1.map
      calls plugin_main api | so versioned.so build/libapi.so "$BESIDE"
      defs closed api | so closed.so -Wl,-z,nodlopen
      defs narrow api | so narrow.so -m32 -nostdlib
      echo 'INPUT(libapi.so)' > short.so
      seq 1000 > text.so
      echo 'int x;' | gcc -x c -c - -o object.so
      cp app program.so; mkdir folder.so
      defs provider nowhere | so provider.so`);
  });

  test.each(
    'absent unresolved needy versioned closed narrow short text object program folder'.split(' '),
  )('%s', (name) => {
    const [app, plugin] = [join(dir, 'app'), join(dir, `${name}.so`)];
    const { dlopens, objects } = linkscopeJson(['resolve', app, '--dlopen', plugin]);
    const real = really(app, [plugin]);
    expect(real.status).toBe(1);
    expect(real.stderr.replace(': Is a directory', '')).toBe(`${dlopens[0].error}\n`);
    expect(objects.map(({ path }) => path)).toEqual(oracle(app).objects.map(({ path }) => path));
  });

  test('the library is loaded afresh by a later call that can succeed', () => {
    const [unresolved, provider] = [join(dir, 'unresolved.so'), join(dir, 'provider.so')];
    const calls = [unresolved, `${provider},global`, unresolved].flatMap((call) => [
      '--dlopen',
      call,
    ]);
    const { dlopens, bindings } = linkscopeJson(['resolve', join(dir, 'app'), ...calls]);
    expect(dlopens.map(({ error }) => error === null)).toEqual([false, true, true]);
    expect(bindings.filter(({ symbol }) => symbol === 'nowhere')).toMatchObject([{ to: provider }]);
  });

  test('a preload that fails is ignored, as ld.so ignores it', () => {
    const app = join(dir, 'app');
    const real = really(app, [], { LD_PRELOAD: 'libabsent.so' });
    expect([real.status, real.stderr]).toEqual([0, expect.stringContaining('ignored')]);
    const { stdout } = linkscope(['resolve', app, '--preload', 'libabsent.so']);
    expect(stdout).toContain('Missing: libabsent.so, a preload, which ld.so ignores');
  });
});

describe('what ends a search', () => {
  let dir;
  beforeAll(() => {
    dir = build(`
      defs good pick | so good/libpick.so; calls main pick | exe app good/libpick.so
      mkdir script loop; seq 1000 > script/libpick.so; ln -s libpick.so loop/libpick.so`);
  });

  test.each(['script', 'loop'])('a %s ahead of the library', (first) => {
    const path = `${dir}/${first}:${dir}/good`;
    const { missing } = linkscopeJson(['resolve', join(dir, 'app'), '--library-path', path]);
    const real = really(join(dir, 'app'), [], { LD_LIBRARY_PATH: path });
    expect(real.status).toBe(127);
    expect(real.stderr).toContain(missing[0].error.replace(': No such file or directory', ''));
  });

  test.each([
    ['$ORIGIN/loop/libpick.so', 0],
    ['script/libpick.so', 127],
  ])('%s, given as a folder', (first, status) => {
    const [app, path] = [join(dir, 'app'), `${first}:good`];
    const { missing } = linkscopeJson(['resolve', app, '--library-path', path], { cwd: dir });
    expect(spawnSync(app, { cwd: dir, env: { LD_LIBRARY_PATH: path } }).status).toBe(status);
    expect(missing.length > 0).toBe(status !== 0);
  });
});

describe('--link-order', () => {
  let dir;
  beforeAll(() => {
    dir = build(`
      defs deep pick low | so libdeep.so
      relay left low | so libleft.so libdeep.so "$BESIDE"
      defs middle pick low | so libmiddle.so.2
      { defs right pick; relay right pick; } | so libright.so
      link() { name=$1; shift; calls main pick left right | exe "$name" "$@" "$BESIDE"; }
      link app libleft.so libmiddle.so.2 libright.so
      link reordered libright.so libmiddle.so.2 libleft.so
      link extended libdeep.so libleft.so libmiddle.so.2 libright.so`);
  });

  test.each([
    ['libright.so,libmiddle.so', 'reordered'],
    ['libdeep.so', 'extended'],
  ])('%s gives the bindings of really relinking', (order, relinked) => {
    const app = join(dir, 'app');
    const real = oracle(join(dir, relinked));
    const asApp = (text) => text.replaceAll(join(dir, relinked), app);
    const ours = linkscopeJson(['resolve', app, '--link-order', order]);
    const observed = ours.bindings.filter(({ from }) => !real.unobserved.includes(from));
    expect(ours.hypothetical).toBe(true);
    expect(ours.objects.map(({ path }) => path)).toEqual(
      real.objects.map(({ path }) => asApp(path)),
    );
    expect(rows(observed)).toEqual(rows(real.bindings).map(asApp).sort());
    expect(rows(observed)).not.toEqual(rows(oracle(app).bindings));
  });

  test('a name that leads to no library is an error', () => {
    const { status, stderr } = linkscope([
      'resolve',
      join(dir, 'app'),
      '--link-order',
      'libtypo.so',
    ]);
    expect([status, stderr]).toEqual([
      2,
      expect.stringContaining('--link-order libtypo.so: app does not need it'),
    ]);
  });
});

describe('what is not modelled is said plainly', () => {
  let dir;
  beforeAll(() => {
    dir = build(`
      calls main | exe static -static; calls main | compile musl-gcc c musl
      calls plugin puts | compile musl-gcc c musl.so -shared -fPIC -Wl,--no-as-needed
      printf '#!/bin/sh\\ntrue\\n' > script; calls main | exe app
      head -c 700 app > cut; mkfifo fifo; objcopy --only-keep-debug app app.debug`);
  });

  test.each([
    ['static', /statically linked/],
    ['musl', /musl's loader, which is not modelled/],
    ['musl.so', /musl's or Android's loader, which is not modelled/],
  ])('%s', (name, notice) => {
    expect(linkscopeJson(['resolve', join(dir, name)])).toMatchObject({
      modelled: false,
      notices: [expect.stringMatching(notice)],
      objects: [{ path: join(dir, name) }],
      bindings: [],
    });
  });

  test.each([
    ['script', 'is a script'],
    ['cut', 'truncated or damaged'],
    ['fifo', 'not a regular file'],
    ['app.debug', 'is a separate debug file'],
    ['absent', 'no such file'],
    ['.', 'is a folder'],
  ])('%s is refused in one line', (name, cause) => {
    const path = join(dir, name);
    const { status, stdout, stderr } = linkscope(['resolve', path, '--json']);
    expect([status, stdout]).toEqual([2, '']);
    expect(stderr).toMatch(new RegExp(`^linkscope: ${path}: ${cause}.*\n$`));
  });
});

describe('the command line', () => {
  let dir;
  const chosen = (flags, options) =>
    linkscopeJson(['resolve', join(dir, 'app'), ...flags], options).objects[1].path;
  beforeAll(() => {
    dir = build(`
      defs own pick | so libpick.so; defs module pick | so module/libpick.so
      calls main pick | exe app libpick.so "$BESIDE"
      defs odd odd | so odd.so -Wl,-soname,"$(printf 'lib\\033[2J\\nx.so')"; calls main odd | exe escapes odd.so`);
  });

  test("this shell's LD_* variables hold, with a remark, unless an option says otherwise", () => {
    const env = { LD_LIBRARY_PATH: join(dir, 'module') };
    expect(linkscope(['resolve', join(dir, 'app')], { env }).stderr).toMatch(
      /this shell's LD_LIBRARY_PATH.*--as-linked/,
    );
    expect(chosen([], { env })).toBe(join(dir, 'module/libpick.so'));
    expect(chosen(['--as-linked'], { env })).toBe(join(dir, 'libpick.so'));
    expect(chosen(['--library-path', '/opt/none'], { env })).toBe(join(dir, 'libpick.so'));
    expect(chosen(['--inherit-env'], { env })).toBe(join(dir, 'module/libpick.so'));
    const input = `export LD_LIBRARY_PATH="${dir}/module"\r\n`;
    expect(chosen(['--env', '-'], { input })).toBe(join(dir, 'module/libpick.so'));
  });

  test('a library can be the root', () => {
    const { objects } = linkscopeJson(['resolve', join(dir, 'libpick.so')]);
    expect(objects.map(({ path }) => basename(path))).toEqual([
      'libpick.so',
      'libc.so.6',
      'ld-linux-x86-64.so.2',
    ]);
  });

  test('terminal escapes in a name are spelled out', () => {
    const { stdout } = linkscope(['resolve', join(dir, 'escapes')]);
    expect(stdout).toContain('Missing: lib\\x1b[2J\\x0ax.so');
    expect(stdout).not.toContain('\x1b');
  });

  test('a closed pipe is no error', () => {
    const command = `set -o pipefail; "${process.execPath}" "${CLI}" resolve /usr/bin/gdb --bindings | head -1`;
    expect(
      really('/bin/bash', ['--norc', '-c', command], { PATH: process.env.PATH }),
    ).toMatchObject({
      status: 0,
      stdout: 'Load order:\n',
      stderr: '',
    });
  });

  test('bad usage exits 2 with one line', () => {
    for (const args of [
      ['resolve'],
      ['resolve', 'x', '--jsno'],
      ['resolve', 'x', '--dlopen', 'a,lazy'],
      ['check', ''],
      ['resolve', join(dir, 'app'), '--sysroot', ''],
      ['check', dir, '--link-order', 'libabsent.so'],
      ['serve', '--snapshot', join(dir, 'app')],
    ]) {
      expect(linkscope(args, { timeout: 60_000 })).toMatchObject({
        status: 2,
        stderr: expect.stringMatching(/^linkscope: .*\n$/),
      });
    }
  });
});
