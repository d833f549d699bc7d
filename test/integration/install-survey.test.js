import { spawnSync } from 'node:child_process';
import { basename, join } from 'node:path';
import { beforeAll, describe, expect, test } from 'vitest';
import { lostFiles, unseenRecords } from '../../src-main/analysis/install/absences.ts';
import { surveyInstall } from '../../src-main/analysis/install/survey.ts';
import { localCpu } from '../../src-main/machine/cpu.ts';
import { diskTree } from '../../src-main/machine/disk-tree.ts';
import { Machine, liveMachine } from '../../src-main/machine/machine.ts';
import {
  EXTENSION_SUFFIX,
  PYTHON_HELPERS,
  checkOf,
  importError,
  variantOf,
} from '../support/installs.js';
import { build } from '../support/workbench.js';

let base;
beforeAll(() => {
  base = build(`${PYTHON_HELPERS}
    venv env
    defs good good | so good/libgood.so
    calls main | exe good/app
    defs good good | gcc -xc -c - -o good/good.o; ar rcs good/libgood.a good/good.o
    extension good/fine getpid
    extension good/ext lost_symbol`);
});

const changed = (script) => variantOf(base, `S=env/$SITE X=${EXTENSION_SUFFIX}\n${script}`);
const surveyOf = (dir, path, machine = liveMachine()) =>
  surveyInstall({ machine, paths: [join(dir, path)] });

test('damaged files are told from files that are not meant to load', () => {
  const dir = changed(`mkdir -p p/bin p/lib p/tests/data; cd p; G=../good
    : > lib/libempty.so; head -c 9000 /dev/zero > lib/libzeros.so.1; echo oid > lib/libtext.so
    head -c 9000 $G/libgood.so > lib/libcut.so; ln -s gone.so.1 lib/libdangling.so
    : > bin/empty; head -c 5000 $G/app > bin/cut; head -c 30 $G/app > bin/stub; ln -s /gone/x bin/dangling
    head -c 100 $G/libgood.a > lib/libhead.a; head -c -100 $G/libgood.a > lib/libtail.a
    cp $G/libgood.a lib; ar rc lib/libnone.a; head -c 9000 /dev/zero > lib/libwiped.a; head -c -100 $G/app > bin/no-sections
    echo '/* GNU ld script */ GROUP ( libgood.so.1 )' > lib/libscript.so
    objcopy --only-keep-debug $G/libgood.so lib/libsymbols.so
    printf '\\317\\372\\355\\376' > lib/mac.cpython-311-darwin.so
    echo x > lib/libgood.so.1.hmac; echo x > lib/._libgood.so; echo 'exit 0' > bin/script
    : > bin/.keep; : > tests/data/libempty.so`);
  expect(spawnSync(join(dir, 'p/bin/no-sections')).status).not.toBe(127);
  const { damaged, members, unseen } = surveyOf(dir, 'p');
  expect(
    damaged.map(({ foundAt, kind, problem }) => `${basename(foundAt)} ${kind} ${problem}`),
  ).toEqual([
    'cut program cut-short',
    'dangling program dangling',
    'empty program empty',
    'stub program cut-short',
    'libcut.so library cut-short',
    'libdangling.so library dangling',
    'libempty.so library empty',
    'libhead.a archive cut-short',
    'libtail.a archive cut-short',
    'libtext.so library not-elf',
    'libwiped.a archive malformed',
    'libzeros.so.1 library not-elf',
  ]);
  expect([members.map(({ path }) => basename(path)), unseen]).toEqual([['no-sections'], []]);
});

test('recorded files that are deleted are lost, also where nothing compiled is left', () => {
  const dir = changed(`mkdir $S/pkg-1.dist-info
    printf '%s,,\\r\\n' pkg/_core$X ../../../bin/tool pkg/data.txt > $S/pkg-1.dist-info/RECORD`);
  const lost = lostFiles(surveyOf(dir, 'env')).map(({ file }) => basename(file));
  expect(lost).toEqual([`_core${EXTENSION_SUFFIX}`, 'tool']);
});

test('records that are cut short are unseen', () => {
  const dir = changed(`mkdir $S/pkg-1.dist-info c c/conda-meta; : > env/pyvenv.cfg
    printf 'pkg/a.py,,\\npkg/_co' > $S/pkg-1.dist-info/RECORD; echo '{"name": ' > c/conda-meta/a.json`);
  const survey = surveyOf(dir, '.');
  const unseen = [...survey.unseen, ...unseenRecords(survey)].map(({ what }) => basename(what));
  expect(unseen).toEqual(['pyvenv.cfg', 'a.json', 'RECORD']);
});

test.each([
  ['is retired', 'ln -sf /retired/bin/python3 env/bin/python3', '/retired/bin/python3'],
  ['is deleted', 'rm env/bin/python*', 'env/bin/python'],
  [
    'is now another version',
    'cp good/app python3.99; ln -sf "$PWD/python3.99" env/bin/python3',
    'python3.',
  ],
])("a venv's Python is lost when it %s", (_, script, target) => {
  const { lostPythons, damaged } = surveyOf(changed(script), 'env');
  expect([lostPythons, damaged]).toMatchObject([[{ target: expect.stringContaining(target) }], []]);
});

describe('an extension outside site-packages is checked with the venv', () => {
  const PROJECT = `mkdir -p src/mine src/build/lib.linux; cp good/ext$X src/mine
    echo 'from . import ext' > src/mine/__init__.py
    cp good/ext$X src/build/lib.linux; cp good/ext$X src/mine/ext.cpython-37m-x86_64-linux-gnu.so`;
  /** A hook that works, with the line that its installer would write. */
  const hook = (name, line) => `echo 'import ${name}' > $S/mine.pth
    printf '%s\\n' "import sys; sys.path.append('$PWD/src')" "${line}" > $S/${name}.py`;

  test.each([
    ['a .pth file', 'printf "# comment\\r\\n../../../../src\\r\\n" > $S/mine.pth'],
    [
      'an egg-link',
      'printf "$PWD/src\\n." > $S/mine.egg-link; echo $PWD/src > $S/easy-install.pth',
    ],
    [
      "setuptools' finder",
      hook('__editable___mine_1_finder', "MAPPING = {'mine': '$PWD/src/mine'}"),
    ],
    [
      "meson-python's loader",
      `${hook('_mine_editable_loader', "MesonpyMetaFinder = ('mine', {'mine'}, '$PWD/src', ['ninja'])")}
      mkdir src/meson-info
      echo '{"targets": {"'$PWD/src/mine/ext$X'": {"destination": "{py_platlib}/mine/ext'$X'"}}}' > src/meson-info/intro-install_plan.json`,
    ],
    ['a symlinked package', 'ln -s $PWD/src/mine $S; rm src/mine/*37m*'],
    ['a symlinked site-packages', 'rmdir $S; ln -s $PWD/src $S; rm -r src/build src/mine/*37m*'],
    [
      'a symlinked lib',
      'rm -r src/mine/*37m*; mv src/mine $S; mv env/lib store; ln -s ../store env/lib',
    ],
    [
      'include-system-site-packages',
      `mkdir -p py/bin py/$SITE; ln -s /usr/$(dirname $SITE)/* py/$(dirname $SITE) || true
      mkdir -p py/lib/python3; mv src py/lib/python3/dist-packages
      printf "home = $PWD/py/bin\\ninclude-system-site-packages = true\\n" > env/pyvenv.cfg`,
    ],
  ])('through %s', (_, script) => {
    const dir = changed(`${PROJECT}\n${script}`);
    expect(importError(join(dir, 'env/bin/python'), 'mine')).toContain('symbol: lost_symbol');
    const { findings, extensions, unseen, notices } = checkOf(join(dir, 'env'));
    expect([extensions.length, unseen, notices]).toEqual([1, [], []]);
    expect(findings.filter(({ severity }) => severity === 'error')).toMatchObject([
      { symbols: ['lost_symbol'] },
    ]);
  });
});

test("an editable install whose folder is gone is unseen, but any other .pth file's is not", () => {
  const dir = changed(`mkdir $S/mine-1.dist-info; echo /gone/other > $S/other.pth
    echo '/gone/my work/src' > $S/mine.pth
    echo '{"url": "file:///gone/my%20work", "dir_info": {"editable": true}}' > $S/mine-1.dist-info/direct_url.json`);
  expect(surveyOf(dir, 'env').unseen).toMatchObject([
    { reason: expect.stringContaining('/gone/my work, is gone') },
  ]);
});

describe('symlinks to folders', () => {
  const MANY = 'many() { mkdir -p $1; (cd $1; touch $(seq -f %g.png 2001)); }';

  test('are followed wherever the install may load from', () => {
    const dir = changed(`${MANY}; mkdir -p p/lib p/share store/bin store/plugins; many store/ucx
      cp good/app store/bin; cp good/libgood.so store/ucx; head -c 5000 good/libgood.so > store/plugins/cut.so
      ln -s $PWD/store/bin p; ln -s $PWD/store/ucx p/lib; ln -s $PWD/store/plugins p/share`);
    expect(
      spawnSync('readelf', ['-d', join(dir, 'p/share/plugins/cut.so')]).stderr,
    ).not.toHaveLength(0);
    expect(surveyOf(dir, 'p')).toMatchObject({
      members: [
        { foundAt: join(dir, 'p/bin/app') },
        { foundAt: join(dir, 'p/lib/ucx/libgood.so') },
      ],
      damaged: [{ foundAt: join(dir, 'p/share/plugins/cut.so') }],
      skipped: [],
      unseen: [],
    });
  });

  test('are quiet where nothing loads, and unseen where much lies beside what does', () => {
    const dir = changed(`${MANY}; mkdir -p p/lib store/doc; many store/data; many store/big
      cp good/libgood.so p/lib; cp good/libgood.so store/big; ln -s ../doc ../../p store/doc; cd p
      ln -s ../store/doc ../store/data ../store/big /etc .; ln -s lib lib64; ln -s /usr/bin sbin; ln -s .. up`);
    expect(surveyOf(dir, 'p')).toMatchObject({
      members: [{ foundAt: join(dir, 'p/lib/libgood.so') }],
      skipped: [{ path: join(dir, 'p/data') }, { path: join(dir, 'p/up') }],
      unseen: [{ what: join(dir, 'p/big') }],
    });
    expect(checkOf([join(dir, 'p'), join(dir, 'store/big')]).unseen).toEqual([]);
  });
});

test("a file that is installed as a symlink into a cache is still its package's", () => {
  const dir = changed(`mkdir -p $S/pkg $S/pkg-1.0.dist-info; defs gone gone | so libgone.so.1
    extension cache/gpu gone libgone.so.1; cp good/fine$X cache; ln -s $PWD/cache/* $S/pkg
    echo 'from . import fine' > $S/pkg/__init__.py
    printf 'pkg/%s,,\\n' fine$X gpu$X > $S/pkg-1.0.dist-info/RECORD`);
  expect(importError(join(dir, 'env/bin/python'), 'pkg')).toBe('');
  expect(checkOf(join(dir, 'env')).findings).toMatchObject([{ severity: 'note' }]);
});

test("a damaged file of uv's is not installed again from uv's cache, which it is linked to", () => {
  const dir = changed(`mkdir -p $S/pkg $S/pkg-1.0.dist-info; touch fine$X; ln -s $PWD/fine$X $S/pkg
    echo pkg/fine$X,, > $S/pkg-1.0.dist-info/RECORD; echo uv > $S/pkg-1.0.dist-info/INSTALLER`);
  expect(checkOf(join(dir, 'env')).findings).toMatchObject([
    { severity: 'error', commands: [expect.stringMatching(/^uv pip .* --no-cache pkg==1.0$/)] },
  ]);
});

test('a file among tests is damaged if its record gives another size', () => {
  const dir = changed(`mkdir -p $S/pkg/tests $S/pkg-1.0.dist-info; cd $S
    for name in fine meant; do head -c 5000 $OLDPWD/good/fine$X > pkg/tests/$name$X; done
    printf 'pkg/tests/%s,,%s\\n' fine$X 15000 meant$X 5000 > pkg-1.0.dist-info/RECORD`);
  expect(surveyOf(dir, 'env').damaged.map(({ path }) => basename(path))).toEqual([
    `fine${EXTENSION_SUFFIX}`,
  ]);
});

test('a damaged file of device code is an error, and is not called a program', () => {
  const dir = build(`echo '__global__ void fill(int *out) { *out = 1; }' > k.cu; nvcc -cubin k.cu
    nvcc -fatbin k.cu
    mkdir p; head -c -100 k.cubin > p/k.cubin; head -c 30 k.cubin > p/stub.cubin; : > p/none.cubin
    head -c -100 k.fatbin > p/k.fatbin; truncate -r k.fatbin p/zeros.fatbin
    cp k.fatbin p/sound.fatbin; cp k.cubin p/sound.cubin; echo 'not downloaded yet' > p/pointer.cubin`);
  expect(spawnSync('readelf', ['-l', join(dir, 'p/k.cubin')]).stderr).not.toHaveLength(0);
  expect(checkOf(join(dir, 'p')).findings.map(({ message }) => message)).toEqual([
    'its GPU kernels will not load: k.cubin is damaged (cut short)',
    'its GPU kernels will not load: k.fatbin is damaged (cut short)',
    'its GPU kernels will not load: none.cubin is damaged (empty)',
    'its GPU kernels will not load: stub.cubin is damaged (cut short)',
    'its GPU kernels will not load: zeros.fatbin is damaged',
  ]);
});

test('source, headers and data cost no stat and no open', () => {
  const dir =
    changed(`mkdir -p env/include/c++ env/share/terminfo/x $S/pkg/deep; cp good/fine$X $S/pkg
    touch env/include/c++/vector env/share/terminfo/x/xterm $S/pkg/deep/a.py $S/pkg/table.csv`);
  const asked = [];
  const noting = (read) => (path) => asked.push(path) && read(path);
  const tree = { ...diskTree, entry: noting(diskTree.entry), open: noting(diskTree.open) };
  const { members } = surveyOf(dir, 'env', new Machine(tree, '', '/', localCpu));
  expect(members.map(({ kind }) => kind)).toEqual(['program', 'extension']);
  expect(asked.filter((path) => /vector|terminfo|deep|\.csv/.test(path))).toEqual([]);
});
