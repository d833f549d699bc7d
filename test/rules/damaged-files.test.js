// A lost or damaged file gives one error, and the same one in an install and in a single process.
import { spawnSync } from 'node:child_process';
import { basename, join } from 'node:path';
import { beforeAll, describe, expect, test } from 'vitest';
import { liveMachine } from '../../src-main/machine/machine.ts';
import { EMPTY_CATALOG } from '../../src-main/model/catalog.ts';
import { AS_LINKED, NO_TARGET } from '../../src-main/model/environment.ts';
import { checkProcess } from '../../src-main/rules/check.ts';
import { loadProcess } from '../../src-main/sources/ld-so/load-process.ts';
import { SITE, SOLVER_VENV, checkOf, importError, variantOf } from '../support/installs.js';
import { RECORD_HELPERS } from '../support/published-installs.js';
import { build, output } from '../support/workbench.js';

const errorsOf = ({ findings }) => findings.filter(({ severity }) => severity === 'error');

/** The errors of the process that a finding of an install opens in the window. */
function errorsAlone({ process: { program, environment, target } }) {
  const process = loadProcess(liveMachine(), program, environment);
  return errorsOf(checkProcess({ process, target, catalog: EMPTY_CATALOG }));
}

describe('a prefix', () => {
  let base;
  beforeAll(() => {
    base = build(`
      { defs io io_open; echo 'char table[1 << 20] = {1};'; } | so p/lib/libio.so.1
      calls main io_open | exe p/bin/one p/lib/libio.so.1 "$RUNPATH"'$ORIGIN/../lib'
      cp p/bin/one p/bin/two
      cp p/lib/libio.so.1 p/lib/libunused.so.1
      defs parts part | compile gcc c parts.o -c && ar rc p/lib/libparts.a parts.o`);
  });
  const LFS_POINTER = String.raw`printf 'version https://git-lfs.github.com/spec/v1\noid sha256:%064d\nsize 9\n' 1 > FILE`;
  const DAMAGES = [
    ['empty', ': > FILE'],
    ['zeroed', 'head -c 9000 /dev/zero > FILE'],
    ['cut in its tables', 'truncate -s 700 FILE'],
    ['cut in its data', 'truncate -s 100000 FILE'],
    ['a dangling link', 'ln -sf gone/away FILE'],
    ['a Git LFS pointer', LFS_POINTER],
    ['an empty folder', 'rm FILE; mkdir FILE'],
  ];

  test.each(DAMAGES)(
    'has one error for a library that two programs need and is %s',
    (_, script) => {
      const dir = variantOf(base, script.replaceAll('FILE', 'p/lib/libio.so.1'));
      const programs = ['one', 'two'].map((name) => join(dir, 'p/bin', name));
      const { signal, stderr } = spawnSync(programs[0], { encoding: 'utf8' });
      const errors = errorsOf(checkOf(join(dir, 'p')));
      expect(errors[0].symptom).toContain(signal ?? /libio\.so\.1: ([^:\n]+)/.exec(stderr)[1]);
      expect(errors).toMatchObject([{ cause: { kind: 'file-damaged' }, programs }]);
      expect(errors[0].objects[0]).toBe(join(dir, 'p/lib/libio.so.1'));
      expect(errorsAlone(errors[0])).toMatchObject([{ id: errors[0].id }]);
    },
  );

  test.each([
    ...DAMAGES.map(([damage, script]) => ['lib/libunused.so.1', damage, script]),
    ['bin/two', 'cut short', 'truncate -s 5000 FILE'],
    ['bin/two', 'a Git LFS pointer', LFS_POINTER],
    ['lib/libparts.a', 'a Git LFS pointer', LFS_POINTER],
    ['bin/two', 'cut to three bytes', 'truncate -s 3 FILE'],
    ['lib/libunused.so.1', 'a FIFO', 'rm FILE; mkfifo FILE'],
    ['lib/libparts.a', 'cut short', 'truncate -s 100 FILE'],
    ['lib/libparts.a', 'cut to five bytes', 'truncate -s 5 FILE'],
    ['lib/libparts.a', 'a dangling link', 'ln -sf gone/away FILE'],
  ])('has one error if %s, which nothing needs, is %s', (file, _, script) => {
    const dir = variantOf(base, script.replaceAll('FILE', `p/${file}`));
    const report = checkOf(join(dir, 'p'));
    expect(errorsOf(report).map(({ objects }) => objects[0])).toEqual([join(dir, 'p', file)]);
    expect(report.unseen).toEqual([]);
  });

  test('has one error for the programs that lost their execute bit, and its fix works', () => {
    const dir = variantOf(
      base,
      `mkdir p/lib/tool; echo 'int main() {}' | exe p/bin/static -static; cp p/bin/static p/lib/tool/real
      ln -s ../lib/tool/real p/bin/linked; chmod 644 p/bin/* `,
    );
    const programs = ['one', 'static', 'two'].map((name) => join(dir, 'p/bin', name));
    const linked = join(dir, 'p/lib/tool/real');
    for (const program of [...programs, linked])
      expect(spawnSync(program).error.code).toBe('EACCES');
    const errors = errorsOf(checkOf(join(dir, 'p')));
    expect(errors.map(({ objects }) => objects).sort()).toEqual([programs, [linked]]);
    const alone = { process: { program: programs[0], environment: AS_LINKED, target: NO_TARGET } };
    expect(errors.map(({ id }) => id)).toContain(errorsAlone(alone)[0].id);
    for (const { commands } of errors) output('sh', '-c', commands[0]);
    expect(spawnSync(programs[0]).status).toBe(0);
    expect(checkOf(join(dir, 'p')).findings).toEqual([]);
  });

  test("may hold a program that its package ships disabled, but not all of a package's", () => {
    const dir = variantOf(
      base,
      `${RECORD_HELPERS}
      mv p env; conda tools bin/one bin/two; chmod 644 env/bin/two`,
    );
    expect(checkOf(join(dir, 'env')).findings).toEqual([]);
    output('chmod', '644', join(dir, 'env/bin/one'));
    expect(errorsOf(checkOf(join(dir, 'env')))).toMatchObject([
      { cause: { kind: 'not-executable' }, objects: { length: 2 } },
    ]);
  });

  test('has an error if its own ld.so lost the execute bit', () => {
    const dir = variantOf(
      base,
      `install -m 644 /lib64/ld-linux-x86-64.so.2 p/lib
      echo 'int main() {}' | exe p/bin/own -Wl,--dynamic-linker=$PWD/p/lib/ld-linux-x86-64.so.2`,
    );
    expect(spawnSync(join(dir, 'p/bin/own')).error.code).toBe('EACCES');
    const errors = errorsOf(checkOf(join(dir, 'p')));
    expect(errors).toMatchObject([{ cause: { kind: 'loader-not-executable' } }]);
    output('sh', '-c', errors[0].commands[0]);
    expect(spawnSync(join(dir, 'p/bin/own')).status).toBe(0);
  });

  test('may have files without the execute bit that are no commands of its own', () => {
    const script = `mkdir -p p/libexec p/share/tool/bin p/wheel/a-1.dist-info p/wheel/a/bin p/wheel/a/lib
      echo 'int main() {}' | exe p/libexec/helper; chmod 710 p/libexec/helper
      for copy in bin/one.old share/tool/bin/x wheel/a/bin/x; do install -m 644 p/libexec/helper p/$copy; done
      printf '#!/bin/sh\\nA=1\\n' > p/bin/setup; chmod 644 p/lib/libio.so.1`;
    expect(checkOf(join(variantOf(base, script), 'p')).findings).toEqual([]);
  });

  test('may have a folder of symbols that is named after a library, and folders in libexec', () => {
    const script = 'mkdir -p p/symbols/libio.so.1/1A2B p/libexec/tools; ln -s tools p/libexec/new';
    expect(checkOf(join(variantOf(base, script), 'p'))).toMatchObject({ findings: [], unseen: [] });
  });
});

test('a venv that was moved has one error for its scripts, and a copy has none', () => {
  const dir = build(`/usr/bin/python3 -m venv --without-pip 'first place'
    printf '#!/bin/sh\n%s "%s" "$0" "$@"\n%s\n' "'''exec'" "$PWD/first place/bin/python" "' '''" > tool
    printf '#!/opt/other/bin/python\n' > unrelated; install tool unrelated 'first place/bin'
    cp -a 'first place' copy`);
  const [copy, tool] = [join(dir, 'copy'), join(dir, 'copy/bin/tool')];
  expect(spawnSync(tool).status).toBe(0);
  expect(checkOf(copy).findings).toEqual([]);

  output('rm', '-r', join(dir, 'first place'));
  expect(spawnSync(tool).status).toBe(127);
  expect(checkOf(copy).findings).toMatchObject([
    { severity: 'error', cause: { madeAt: join(dir, 'first place') }, objects: [tool] },
  ]);
});

describe('a venv', () => {
  let base;
  beforeAll(() => {
    base = build(`${SOLVER_VENV}
      mkdir $S/solver-1.0.dist-info
      (cd $S; find solver solver.libs -type f | sed 's/$/,sha256=x,1/') > $S/solver-1.0.dist-info/RECORD
      defs other other_sums | so system/libsums.so.3`);
  });

  function changed(script) {
    const dir = variantOf(base, `S=env/$SITE\n${script}`);
    const python = join(dir, 'env/bin/python');
    const report = checkOf(join(dir, 'env'));
    const [errors, { unseen }] = [errorsOf(report), report];
    return { dir, python, errors, unseen, imports: (module) => importError(python, module) };
  }
  const SUBSTITUTED = `
    for name in _core _linalg; do
      extension $S/solver/$name dgemm $S/solver.libs/libsums.so.3 "$RUNPATH"'$ORIGIN/../solver.libs:'$PWD/system
    done
    rm -r $S/solver.libs`;

  test.each([
    ['gone', 'rm $S/solver.libs/*', 'cannot open'],
    ['empty', ': > $S/solver.libs/libsums.so.3', 'file too short'],
    ['a loop', 'rm $S/solver.libs/*; ln -s libsums.so.3 $S/solver.libs', 'cannot open'],
    ['gone, with another copy in reach', SUBSTITUTED, 'undefined symbol: dgemm'],
  ])("gives pip's command, also for one process, if a library is %s", (_, script, real) => {
    const { python, errors, imports } = changed(script);
    const commands = [`pip --python ${python} install --force-reinstall --no-deps solver==1.0`];
    expect(imports('solver')).toContain(real);
    expect(errors).toMatchObject([{ commands, symptom: expect.stringContaining(real) }]);
    expect(errorsAlone(errors[0])).toMatchObject([{ id: errors[0].id, commands }]);
  });

  test.each([
    ['deleted', 'rm $S/solver/_random.*'],
    ['a FIFO', 'file=$(echo $S/solver/_random.*); rm $file; mkfifo $file'],
    ['a folder', 'file=$(echo $S/solver/_random.*); rm $file; mkdir -p $file/inside'],
    ['zeroed', 'head -c 9000 /dev/zero | tee $S/solver/_random.* > /dev/null'],
  ])("gives pip's command if an extension is %s", (_, script) => {
    const { dir, errors, imports } = changed(script);
    expect(imports('solver._random')).not.toBe('');
    expect(errors).toMatchObject([{ commands: [expect.stringMatching(/ solver==1\.0$/)] }]);
    expect(errors[0].objects[0]).toContain(join(dir, 'env', SITE, 'solver/_random.'));
  });

  test.each([
    ['pip', 1],
    ['', 1],
    ['debian', 0],
    ['conda', 0],
  ])('with no RECORD, from the installer "%s", has %i things unseen', (installer, count) => {
    const { errors, unseen } = changed(`cd $S/solver-1.0.dist-info; rm RECORD
      [ -z '${installer}' ] || echo ${installer} > INSTALLER`);
    expect(errors).toEqual([]);
    expect(unseen.map(({ what }) => basename(what))).toEqual(Array(count).fill('RECORD'));
  });

  test('is not held to the record that an interrupted upgrade left', () => {
    const left = '$S/~olver-0.9.dist-info';
    const { errors, unseen } = changed(`mkdir ${left}; echo solver/_old.so,, > ${left}/RECORD`);
    expect([errors, unseen]).toEqual([[], []]);
  });

  test.each([
    ['names it first', `echo 'import solver.gpu' > $S/app.py`],
    [
      'depends on it',
      `mkdir $S/app $S/app-1.dist-info; echo 'from . import run' > $S/app/__init__.py
      echo 'from solver.gpu import *' > $S/app/run.py; echo app/__init__.py,, > $S/app-1.dist-info/RECORD
      echo 'Requires-Dist: solver>=1' > $S/app-1.dist-info/METADATA`,
    ],
  ])('needs an optional module if another package, which %s, imports it', (_, script) => {
    const { errors, imports } = changed(script);
    expect([imports('solver'), imports('app')]).toEqual(['', expect.stringContaining('gpucomm')]);
    expect(errors).toMatchObject([{ message: expect.stringContaining('`import app` will fail') }]);
  });

  test('leaves out an importer that lies outside the checked paths', () => {
    const { dir } = changed(`mkdir $S/app; echo 'import solver.gpu' > $S/app/__init__.py`);
    const [solver, app] = ['solver', 'app'].map((name) => join(dir, 'env', SITE, name));
    expect(errorsOf(checkOf(solver))).toEqual([]);
    expect(errorsOf(checkOf([solver, app]))).toHaveLength(1);
  });

  test('whose packages lay behind a symlink, and are gone, has one error', () => {
    const { errors, imports } = changed('rm -r $S; ln -s /scratch/purged/packages $S');
    expect(imports('solver')).toContain('No module named');
    expect(errors).toMatchObject([{ message: expect.stringContaining('/scratch/purged') }]);
  });

  /** As `venv --copies` leaves it, once the Python at `home` is gone. `prefix` is built into it. */
  const copied = (prefix) => `rm env/bin/python*
    perl -0777 -pe 's,\\0/usr\\0,\\0${prefix}\\0,g' /usr/bin/python3 > env/bin/python; chmod +x env/bin/python
    sed -i 's,^home.*,home = /opt/retired/bin,' env/pyvenv.cfg`;

  test('works with a copied Python that still finds the standard library it was built with', () => {
    const { errors, unseen, imports } = changed(copied('/usr'));
    expect([imports('solver'), errors, unseen]).toEqual(['', [], []]);
  });

  test.each([
    ['Python', 'ln -sf /opt/retired/bin/python3 env/bin/python3', /ENOENT/],
    ['standard library', copied('/old'), /No module named 'encodings'/],
    ['pyvenv.cfg', 'rm env/pyvenv.cfg', /No module named 'solver'/],
  ])('whose %s is gone has one error, and the printed command repairs it', (_, script, real) => {
    const { dir, python, errors, imports } = changed(script);
    const { error, stderr } = spawnSync(python, ['-Bc', 'import solver'], { env: {} });
    expect(String(error ?? stderr)).toMatch(real);
    expect(errors).toMatchObject([{ cause: { kind: 'python-lost' } }]);
    output('env', '-i', 'PATH=/usr/bin:/bin', 'sh', '-ec', errors[0].commands.join('\n'));
    expect(imports('solver')).toBe('');
    expect(errorsOf(checkOf(join(dir, 'env')))).toEqual([]);
  });
});
