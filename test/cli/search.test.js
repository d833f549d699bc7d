import { spawnSync } from 'node:child_process';
import { basename } from 'node:path';
import { beforeAll, expect, it } from 'vitest';
import { column, newIndexPath, scanInto, searchIn } from '../support/index.js';
import { CLI, build, linkscope, linkscopeJson } from '../support/workbench.js';

const db = newIndexPath();
let dir;

beforeAll(() => {
  dir = build(String.raw`defs x pre_solve solve_all | so a-others.so
    calls main solve | exe b-program -Wl,--unresolved-symbols=ignore-all -shared -fPIC
    defs x solve | so c-solver.so
    echo 'namespace geo { struct Mesh { virtual void refine(char *); }; void Mesh::refine(char *) {} }' | soxx mesh.so
    printf 'module heat\ncontains\nsubroutine step\nend\nend\n' > heat.f90; gfortran -c heat.f90
    defs STAND-IN wave_ wave_step_ plain_step_ | so nvfortran-stand-in.so
    for i in $(seq 20000); do echo "int many_$i;"; done | so many.so
    echo '__global__ void saxpy(float *x) { *x *= 2; }' > k.cu; nvcc -arch=sm_80 -fatbin k.cu`);
  scanInto(db, dir);
});

const found = (pattern) =>
  searchIn(db, pattern).map(
    (match) => `${match.readable} ${basename(match.path)} ${match.defined}`,
  );

it('gives definers of the very name first, then who needs it, then the rest', () => {
  const [first, second, ...rest] = found('solve');
  expect([first, second]).toEqual(['solve c-solver.so true', 'solve b-program false']);
  expect(rest.sort()).toEqual(['pre_solve a-others.so true', 'solve_all a-others.so true']);
});

it.each([
  ['solve_*', ['solve_all a-others.so true']],
  ['many_1234?', Array.from({ length: 10 }, (_, last) => `many_1234${last} many.so true`)],
  ['4Mesh6refine', ['geo::Mesh::refine(char*) mesh.so true']],
  ['Mesh::refine(char*)', ['geo::Mesh::refine(char*) mesh.so true']],
  ['vtable for geo::*', ['vtable for geo::Mesh mesh.so true']],
  ['::step', ['heat::step heat.o true', 'wave::step nvfortran-stand-in.so true']],
  ['printf@GLIBC_2', ['printf b-program false']],
  ['printf@OTHER', []],
  ['no_such_name', []],
])('finds %s', (pattern, expected) => {
  expect(found(pattern).sort()).toEqual(expected);
});

it('finds kernels, which the views then list too', () => {
  expect(searchIn(db, 'saxpy(float')).toMatchObject([
    { symbol: '_Z5saxpyPf', path: `${dir}/k.fatbin`, table: 'kernel' },
  ]);
  expect(column(db, 'SELECT name FROM kernels')).toEqual(['_Z5saxpyPf']);
  const chips = column(db, `SELECT kind || ' ' || arch FROM device_code`);
  expect(chips).toEqual(['cubin sm_80', 'ptx sm_80']);
});

it('gives every match, or as many as asked for', () => {
  expect(new Set(found('many_')).size).toBe(20_000);
  const { matches, truncated } = linkscopeJson(['search', 'many_', '--db', db, '--limit', '500']);
  expect([matches.length, truncated]).toEqual([500, true]);
});

it('prints a line for each match, and takes a closed pipe calmly', () => {
  expect(linkscope(['search', 'refine', '--db', db]).stdout).toBe(
    `defines  ${dir}/mesh.so  geo::Mesh::refine(char*)  [_ZN3geo4Mesh6refineEPc]\n`,
  );
  const script = 'set -o pipefail; "$0" "$1" search many_ --db "$2" | head -1';
  const run = spawnSync('bash', ['-c', script, process.execPath, CLI, db], { encoding: 'utf8' });
  expect([run.status, run.stderr, run.stdout]).toEqual([0, '', expect.stringContaining('many_')]);
});

it('says what to do when there is no index', () => {
  const run = linkscope(['search', 'x', '--db', newIndexPath()]);
  expect([run.status, run.stderr]).toEqual([2, expect.stringContaining('linkscope scan DIR')]);
});

it('marks the matches in files that were removed or rebuilt, and not those in a faithful copy', () => {
  const tree = build('for name in copied gone kept rebuilt; do defs x step | so $name.so; done');
  const index = newIndexPath();
  scanInto(index, tree);
  build('cp -p copied.so new; mv new copied.so; rm gone.so; defs x other | so rebuilt.so', tree);
  const { matches } = linkscopeJson(['search', 'step', '--db', index]);
  expect(matches.map(({ path, sinceScan }) => `${basename(path)} ${sinceScan}`).sort()).toEqual([
    'copied.so same',
    'gone.so absent',
    'kept.so same',
    'rebuilt.so changed',
  ]);
  const { status, stdout, stderr } = linkscope(['search', 'step', '--db', index]);
  expect(stdout).toContain('rebuilt.so  step  (changed since the scan)');
  expect([status, stderr]).toEqual([0, expect.stringContaining('2 of 4 listed files')]);
});
