import fs from 'node:fs';
import { join } from 'node:path';
import { beforeAll, describe, expect, test } from 'vitest';
import { diffProcesses } from '../../src-main/diff/diff.ts';
import { liveMachine } from '../../src-main/machine/machine.ts';
import { buildOf, exampleTree } from '../support/builds.js';
import { build, linkscope, linkscopeJson, output } from '../support/workbench.js';

const outline = ({ changes }) =>
  changes.map((change) => [change.kind, change.libraries[0], change.explains]);
const rules = (findings) => findings.map((finding) => finding.rule);
const NOTHING = { changes: [], findings: { added: [], removed: [] }, unknown: [] };

describe('the example', () => {
  let cwd;
  beforeAll(() => void (cwd = exampleTree()));
  const diff = (...args) => linkscopeJson(['diff', ...args], { cwd });

  test('-lnvc: the order leads, then the winners it changed', () => {
    const report = diff('openacc/fixed/saxpy-fixed', 'openacc/broken/saxpy-broken');
    expect(rules(report.findings.added)).toEqual(['acc-runtime-shadowed']);
    expect(outline(report)).toEqual([
      ['order', 'libnvc.so', 'acc-runtime-shadowed'],
      ['winner', 'libnvc.so', 'acc-runtime-shadowed'],
      ['winner', 'libnvc.so', 'acc-runtime-shadowed'],
    ]);
    const api = report.changes.find(({ before }) => before === 'libacchost.so');
    expect([api.after, api.symbols.sort()]).toEqual([
      'libnvc.so',
      ['acc_get_num_devices', 'acc_init'],
    ]);
  });

  test('the split singleton: the relocation that readelf no longer lists leads', () => {
    const name = '_ZZN8Registry8instanceEvE8registry';
    const relocations = (side) => output('readelf', '-rW', join(cwd, 'singleton', side, 'libB.so'));
    expect(relocations('fixed')).toContain(name);
    expect(relocations('broken')).not.toContain(name);
    const report = diff('singleton/fixed/shapes-fixed', 'singleton/broken/shapes-broken');
    expect(outline(report)).toEqual([['relocation', 'libB.so', 'split-singleton']]);
    expect(report.changes[0].symbols).toEqual([name]);

    const back = diff('singleton/broken/shapes-broken', 'singleton/fixed/shapes-fixed');
    expect(rules(back.findings.removed)).toEqual(['split-singleton']);
    expect(back.changes[0].summary).toContain('libB.so gained the relocation');
  });

  test('the kernel: the image that went explains the failure on an A100', () => {
    const report = diff('kernel/fixed/heat-fixed', 'kernel/broken/heat-broken', '--gpu', 'A100');
    expect(outline(report)).toEqual([['image', 'libsolver.so', 'no-device-image']]);
    expect(report.changes[0]).toMatchObject({ before: 'PTX 80', after: 'PTX 90' });
  });

  test('the text gives the new finding, then its cause', () => {
    const { stdout, status } = linkscope(['diff', 'openacc/fixed', 'openacc/broken'], { cwd });
    expect(status).toBe(0);
    expect(stdout).toMatch(
      /New in B, error: .*\[acc-runtime-shadowed\]\n +order +libnvc.so now loads before libacchost.so and libaccdevice.so\n/,
    );
  });

  test('a tree under another prefix has not changed, nor have its findings', () => {
    const copy = build(`cp -a '${cwd}' deeper`);
    const report = diff(cwd, join(copy, 'deeper'), '--gpu', 'A100');
    expect(report).toMatchObject({ onlyInA: [], onlyInB: [], programs: Array(6).fill(NOTHING) });
  });
});

describe('files and winners', () => {
  let dir;
  beforeAll(() => {
    dir = build(`
      defs one greet | so a/lib/libgreet.so.1
      defs two greet | so other/libgreet.so.1
      echo | so other/libempty.so
      calls main greet | exe a/bin/app a/lib/libgreet.so.1 "$BESIDE/../lib"
      cp a/bin/app a/bin/dropped
      defs two greet | so major/lib/libgreet.so.2
      calls main greet | exe major/bin/app major/lib/libgreet.so.2 "$BESIDE/../lib"
      cp -a a lost && rm lost/lib/libgreet.so.1 && mv lost/bin/dropped lost/bin/new
      cp -a a gutted && echo | so gutted/lib/libgreet.so.1
      cp -a a installed && calls main greet | exe installed/bin/app a/lib/libgreet.so.1
      cp -a a old-tag && calls main greet | exe old-tag/bin/app a/lib/libgreet.so.1 $RPATH'$ORIGIN/../lib:/opt/x'
      { defs one kept gone; echo 'int table[4]; __attribute__((weak)) void inlined(void) {}'; } | so v1/libapi.so
      { defs two kept fresh; echo 'int table[8];'; } | so v2/libapi.so
      echo "LD_LIBRARY_PATH=$PWD/a/lib" > login.env; echo 'export LD_LIBRARY_PATH=/opt/none' > job.env
    `);
  });
  const diff = (a, b) => diffProcesses(buildOf(join(dir, a)), buildOf(join(dir, b)));
  const whatIf = (environment) => {
    const [app, machine] = [join(dir, 'a/bin/app'), liveMachine()];
    return diffProcesses(buildOf(app, { machine }), buildOf(app, { machine, ...environment }));
  };

  test('a library path that chooses another copy is a change of file, not of winner', () => {
    expect(whatIf({ libraryPath: [join(dir, 'other')] }).changes).toMatchObject([
      {
        kind: 'file',
        before: join(dir, 'a/lib/libgreet.so.1'),
        after: join(dir, 'other/libgreet.so.1'),
      },
    ]);
  });

  test('a library that only shifts the numbers moves nothing', () => {
    const report = whatIf({ preload: [join(dir, 'other/libempty.so')] });
    expect(outline(report)).toEqual([['added', 'libempty.so', null]]);
  });

  test('a new major version replaces the old one', () => {
    const { changes } = diff('a/bin/app', 'major/bin/app');
    expect(changes.map((change) => change.summary)).toEqual([
      'libgreet.so.2 replaces libgreet.so.1',
    ]);
  });

  test('a library that is no longer found explains the new error', () => {
    const { changes, findings } = diff('a/bin/app', 'lost/bin/app');
    expect(rules(findings.added)).toEqual(['missing-library']);
    expect(changes[0]).toMatchObject({
      kind: 'removed',
      after: 'not found',
      explains: 'missing-library',
    });
  });

  test('a definition that went explains the unresolved symbol', () => {
    expect(diff('a/bin/app', 'gutted/bin/app').changes).toMatchObject([
      {
        kind: 'export',
        summary: 'libgreet.so.1 no longer exports greet',
        explains: 'unresolved-symbol',
      },
      { kind: 'winner', symbols: ['greet'], after: 'unresolved', explains: 'unresolved-symbol' },
    ]);
  });

  test('a run path that the install lost comes before the library that it found', () => {
    expect(diff('a/bin/app', 'installed/bin/app').changes.slice(0, 2)).toMatchObject([
      {
        summary: 'app lost its run path',
        before: 'RUNPATH $ORIGIN/../lib',
        explains: 'missing-library',
      },
      { kind: 'removed', explains: 'missing-library' },
    ]);
    expect(diff('a/bin/app', 'old-tag/bin/app').changes).toMatchObject([
      { summary: expect.stringMatching(/gained \/opt\/x, and is now a.* RPATH/), explains: null },
    ]);
  });

  test('two releases of a library: an export went, a variable grew, and inline code is no news', () => {
    expect(diff('v1/libapi.so', 'v2/libapi.so').changes.map(({ summary }) => summary)).toEqual([
      'libapi.so no longer exports gone',
      'In libapi.so, table grew from 16 to 32 bytes',
      'libapi.so now exports fresh',
    ]);
  });

  test('one program under two environments', () => {
    const args = ['diff', 'installed/bin/app', '--env-a', 'login.env', '--env-b', 'job.env'];
    const { stdout } = linkscope(args, { cwd: dir });
    expect(stdout).toContain(`LD_LIBRARY_PATH: only A has ${dir}/a/lib; only B has /opt/none.`);
    expect(stdout).toMatch(
      /New in B, error: .*\[missing-library\]\n +removed +libgreet.so.1 is now not found/,
    );
  });

  test('folders are compared program by program', () => {
    const report = linkscopeJson(['diff', 'a', 'lost'], { cwd: dir });
    expect(report.programs.map(({ b }) => b)).toEqual([join(dir, 'lost/bin/app')]);
    expect(report.onlyInA).toEqual([join(dir, 'a/bin/dropped')]);
    expect(report.onlyInB).toEqual([join(dir, 'lost/bin/new')]);
  });

  test("a folder's symlinked bin is compared too", () => {
    build('mkdir linked; ln -s ../lost/bin linked', dir);
    const report = linkscopeJson(['diff', 'a', 'linked'], { cwd: dir });
    expect(report.programs.map(({ b }) => b)).toEqual([join(dir, 'lost/bin/app')]);
  });

  test.each([
    [['a', 'a/bin/app'], 'a: a folder, but a/bin/app is a file'],
    [['a/bin/app', 'absent'], 'absent: no such file or directory'],
    [['a/bin/app'], 'B: missing'],
    [['a/lib', 'other'], 'no program here or in'],
  ])('%j is refused', (paths, message) => {
    const { status, stderr } = linkscope(['diff', ...paths], { cwd: dir });
    expect([status, stderr]).toEqual([2, expect.stringContaining(message)]);
  });
});

describe('kernels built by nvcc', () => {
  let dir;
  beforeAll(() => {
    dir = build(`
      cat > k.cu <<'END'
extern "C" __global__ void kept(int *p) { *p = 1; }
#ifndef DROP
extern "C" __global__ void dropped(int *p) { *p = 2; }
#endif
END
      mkdir a b
      nvcc -shared -Xcompiler -fPIC -cudart none -o a/libk.so k.cu -arch=sm_80
      nvcc -shared -Xcompiler -fPIC -cudart none -o b/libk.so k.cu -gencode=arch=compute_80,code=sm_80 -DDROP
    `);
  });

  test("`devices` finds those in a folder's symlinked lib", () => {
    build('mkdir prefix; ln -s ../a prefix/lib', dir);
    const { files } = linkscopeJson(['devices', 'prefix'], { cwd: dir });
    expect(files.map(({ path }) => path)).toEqual([join(dir, 'a/libk.so')]);
  });

  test('the images and kernels that went are named', () => {
    const { changes } = diffProcesses(
      buildOf(join(dir, 'a/libk.so')),
      buildOf(join(dir, 'b/libk.so')),
    );
    expect(changes).toMatchObject([
      { kind: 'image', before: 'sm_80, PTX 80', after: 'sm_80' },
      { kind: 'kernel', symbols: ['dropped'], after: null },
    ]);
  });

  test('an image that cannot be decoded is neither lost nor runnable: diff and requires are incomplete', () => {
    const [sound, damaged] = [join(dir, 'a/libk.so'), join(dir, 'libdamaged.so')];
    const bytes = fs.readFileSync(sound, 'latin1').replaceAll('\x50\xed\x55\xba', '????');
    fs.writeFileSync(damaged, bytes, 'latin1');
    const { changes, unseen } = diffProcesses(buildOf(sound), buildOf(damaged));
    expect(changes.map(({ kind }) => kind)).not.toContain('image');
    expect(unseen).toMatchObject([{ what: damaged }]);

    const { status, stdout } = linkscope(['requires', sound, damaged, '--gpu', 'sm_80', '--json']);
    expect([status, JSON.parse(stdout).unseen]).toMatchObject([3, [{ what: damaged }]]);
  });

  test('what can no longer be read of a rebuilt file is unknown, not lost', () => {
    const library = join(dir, 'libk.so');
    fs.copyFileSync(join(dir, 'a/libk.so'), library);
    const before = buildOf(library);
    fs.copyFileSync(join(dir, 'b/libk.so'), library);
    const { changes, unseen } = diffProcesses(before, buildOf(library));
    expect(changes.map((change) => change.kind)).not.toContain('kernel');
    expect(unseen).toMatchObject([{ cause: 'changed', what: library }]);
  });
});
