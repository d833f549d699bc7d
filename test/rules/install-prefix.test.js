import { spawnSync } from 'node:child_process';
import { join } from 'node:path';
import { beforeAll, describe, expect, test } from 'vitest';
import { checkOf, variantOf } from '../support/installs.js';
import { build } from '../support/workbench.js';

let base;
beforeAll(() => {
  base = build(`
    defs io io_open io_close | so p/lib/libio.so.1
    calls solve io_open io_close | so p/lib/libsolver.so.1 p/lib/libio.so.1 "$BESIDE"
    defs app app_register | host p/bin/app -rdynamic
    calls plugin_main app_register | so p/lib/app/plugin.so
    echo | host opener`);
});

/** The prefix after a change: its errors and warnings, and what a real dlopen of a file says. */
function changed(script, paths = ['p']) {
  const dir = variantOf(base, script);
  const report = checkOf(paths.map((path) => join(dir, path)));
  const open = (program, library) =>
    spawnSync(join(dir, program), [join(dir, library)], { encoding: 'utf8', env: {} }).stderr;
  const loud = report.findings.filter(({ severity }) => severity !== 'note');
  return { dir, report, loud, open };
}

test("a healthy prefix has no finding: a plug-in's open names are its program's", () => {
  const { report, open } = changed('');
  expect(open('p/bin/app', 'p/lib/app/plugin.so')).toBe('');
  expect(report.findings).toEqual([]);
  expect(report.checked).toMatch(/^Checked 1 program, 2 libraries and 1 plug-in against/);
});

test('a folder of plug-ins finds the programs of its prefix', () => {
  expect(changed('', ['p/lib/app']).report.findings).toEqual([]);
});

test.each([
  ['a need is gone', 'rm p/lib/libio.so.1', 'missing-library', 'cannot open'],
  ['a need is cut short', 'truncate -s 200 p/lib/libio.so.1', 'missing-library', 'libio.so.1'],
  ['a need is older', 'defs io io_open | so p/lib/libio.so.1', 'unresolved-symbol', 'io_close'],
  [
    'the newer one lies elsewhere',
    'mkdir p/new; cp p/lib/libio.so.1 p/new; defs io io_open | so p/lib/libio.so.1',
    'unresolved-symbol',
    'io_close',
  ],
  [
    'nothing defines a name',
    'calls solve nowhere | so p/lib/libsolver.so.1',
    'unresolved-symbol',
    'nowhere',
  ],
  ['it is cut short itself', 'truncate -s 200 p/lib/libsolver.so.1', 'missing-library', 'solver'],
])('a library that no program loads is an error when %s', (_, script, rule, realError) => {
  const { loud, open } = changed(script);
  expect(open('opener', 'p/lib/libsolver.so.1')).toContain(realError);
  expect(loud).toMatchObject([{ rule, severity: 'error' }]);
});

test('a plug-in that wants more than its program has is an error, shown in that program', () => {
  const { dir, loud, open } = changed(
    'calls plugin_main app_register app_newer | so p/lib/app/plugin.so',
  );
  expect(open('p/bin/app', 'p/lib/app/plugin.so')).toContain('undefined symbol: app_newer');
  expect(loud).toMatchObject([
    { severity: 'error', symbols: ['app_newer'], process: { program: join(dir, 'p/bin/app') } },
  ]);
});

test('plug-ins whose program is elsewhere make one note, even one that is named as a library', () => {
  const { report } = changed(`rm p/bin/app; mv p/lib/app/plugin.so p/lib
    calls other app_register | so p/lib/libother.so`);
  expect(report.findings).toMatchObject([{ severity: 'note', alike: [expect.any(String)] }]);
});

test('a library that leaves its names to another is a note', () => {
  const { report } = changed('calls solve io_open | so p/lib/libsolver.so.1');
  expect(report.findings).toMatchObject([
    { severity: 'note', message: expect.stringContaining('takes io_open from libio.so.1') },
  ]);
});

test('one missing library is one finding, whose id outlasts a move and a new user', () => {
  const gone = 'cp p/lib/libsolver.so.1 p/lib/libtwin.so.1; rm p/lib/libio.so.1';
  const [before, after] = [gone, `cp p/lib/libsolver.so.1 p/lib/libearly.so.1; ${gone}`].map(
    (script) => changed(script).loud,
  );
  expect(before.map(({ programs }) => programs.length)).toEqual([2]);
  expect(after.map(({ id, programs }) => [id, programs.length])).toEqual([[before[0].id, 3]]);
});

describe('nothing to check', () => {
  test('is refused', () => {
    expect(() => changed('mkdir docs; echo text > docs/README', ['docs'])).toThrow(
      /docs: no program/,
    );
  });

  test('in one of several paths is said', () => {
    const { dir, report } = changed('mkdir docs', ['p', 'docs']);
    expect(report.skipped).toMatchObject([{ path: join(dir, 'docs') }]);
  });
});

describe('an EasyBuild prefix with no run paths', () => {
  const TREE = `
    IO=eb/software/IO/1.0 APP=eb/software/App/2.0
    mkdir -p $IO/lib $IO/easybuild $APP/easybuild eb/modules/all/IO eb/modules/all/App
    touch $IO/easybuild/IO-1.0.eb $APP/easybuild/App-2.0.eb
    cp p/lib/libio.so.1 $IO/lib
    calls main io_open | exe $APP/bin/app $IO/lib/libio.so.1
    printf 'set root %s\\nprepend-path\\tLD_LIBRARY_PATH\\t\\t$root/lib\\n' $PWD/$IO > eb/modules/all/IO/1.0`;
  const LUA = `printf 'if not ( isloaded("IO/1.0") ) then\\n    load("IO/1.0")\\nend\\n' > eb/modules/all/App/2.0.lua`;

  test('is checked with its module loaded', () => {
    const { report } = changed(`${TREE}; ${LUA}`, ['eb/software/App']);
    expect(report).toMatchObject({
      findings: [],
      notices: [expect.stringContaining('its module')],
    });
  });

  test('fails if its module leaves out a dependency', () => {
    const { loud } = changed(`${TREE}; echo '-- none' > eb/modules/all/App/2.0.lua`, ['eb']);
    expect(loud).toMatchObject([{ rule: 'missing-library', severity: 'error' }]);
  });
});

test('a program of another architecture is not taken for the host of a plug-in', () => {
  const { report } = changed(`
    { defs app app_register; echo 'int main(void) {}'; } |
      compile aarch64-linux-gnu-gcc c p/lib/app/arm-app -rdynamic`);
  const about = report.findings.flatMap(({ programs }) => programs);
  expect(about.filter((path) => path.endsWith('plugin.so'))).toEqual([]);
});

test('a library in a folder right below its user may be opened first, as Java opens libjvm.so', () => {
  const { dir, report, loud } = changed('mkdir p/lib/server; mv p/lib/libio.so.1 p/lib/server');
  const libraries = ['p/lib/server/libio.so.1', 'p/lib/libsolver.so.1'];
  expect(
    spawnSync(
      './opener',
      libraries.map((path) => join(dir, path)),
      { cwd: dir },
    ).status,
  ).toBe(0);
  expect(loud).toEqual([]);
  expect(report.findings).toMatchObject([{ severity: 'note', libraries: ['libio.so.1'] }]);
});

test('programs that different libraries from one newer system stop are one finding', () => {
  const { dir, loud } = changed(`
    echo 'GLIBC_2.99 { global: fmod; };' > m.map
    defs new fmod | so newer/libm.so.6 -fno-builtin -Wl,--version-script=m.map
    for name in one two; do
      relay $name fmod | so p/lib/lib$name.so -fno-builtin newer/libm.so.6
      calls main $name | exe p/bin/$name p/lib/lib$name.so "$RUNPATH"'$ORIGIN/../lib'
    done`);
  const programs = ['one', 'two'].map((name) => join(dir, 'p/bin', name));
  for (const program of programs) expect(String(spawnSync(program).stderr)).toContain('GLIBC_2.99');
  expect(loud).toMatchObject([
    { rule: 'missing-version', programs, alike: [expect.stringContaining('libtwo.so')] },
  ]);
});
