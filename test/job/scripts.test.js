import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import { join } from 'node:path';
import { beforeAll, describe, expect, test } from 'vitest';
import { cluster, verdictOf } from '../support/cluster.js';
import { build, linkscope } from '../support/workbench.js';

let site;
beforeAll(() => (site = cluster()));

const GOOD = 'export LD_LIBRARY_PATH=$HOME/new';

test.each([
  ['runs', `${GOOD}\nexport OMP_NUM_THREADS=$SLURM_CPUS_PER_TASK\nsrun -n 2 ./sim $(date)`],
  ['runs', 'OPTS="-n 2"; RUN=(srun $OPTS)\ncd sub\nLD_LIBRARY_PATH=../new "${RUN[@]}" ./sim'],
  ['runs', `${GOOD}\nif grep -q x /etc/passwd; then ./sim; else ./ok; fi`],
  ['runs', `${GOOD}\nmkdir -p out/$RANDOM; cd out; ../sim > log`],
  ['runs', `${GOOD}\nwhile read n; do ./sim $n; done < /etc/passwd`],
  ['runs', './ok\nexit\n./sim'],
  ['runs', 'export PATH=$HOME/sub:$PATH\nok'],
  ['fails', 'LD_LIBRARY_PATH=$HOME/new\n./sim'],
  ['fails', `(${GOOD})\n./sim`],
  ['fails', './ok && ./sim'],
  ['fails', 'X=$(./sim)'],
  ['fails', 'cd old\n./sim'],
  ['runs', `cat <<END >w.sh\n#!/bin/sh\n${GOOD}\nexec \\$*\nEND\nchmod +x w.sh\nsrun ./w.sh ./sim`],
  ['runs', `set -euo pipefail\n${GOOD}\${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}\n./sim "$@"`],
  ['fails', `set -u\n${GOOD}:$LD_LIBRARY_PATH\n./sim`],
  ['fails', 'sim'],
  ['fails', '/etc/passwd'],
  ['fails', 'set -e\nsource nothing.sh\n./ok'],
  ['fails', 'cd nowhere || exit 1\n./ok'],
  ['fails', `${GOOD}\nfor d in new old; do LD_LIBRARY_PATH=$d ./sim; done`],
  ['fails', `${GOOD}\ntrap ./sim EXIT\n./ok\nunset LD_LIBRARY_PATH`],
  ['runs', `trap ./sim EXIT\ntrap "rm -f x$RANDOM" TERM\n${GOOD}`],
  ['runs', 'trap ./sim 0\n./ok\ntrap - EXIT'],
  ['runs', 'shopt -s expand_aliases\nalias go="srun -n 2" ls="ls -a"\nls\ngo ./ok'],
  ['fails', 'alias go=./ok\ngo'],
  ['fails', 'sh <<END\n./sim\nEND'],
  ['runs', 'set -e\nenable -n test\nenable test\n./ok'],
])('the job %s, as in bash: %j', (verdict, script) => {
  expect(verdictOf(site.check(script))).toBe(verdict);
  expect(site.failsInBash()).toBe(verdict === 'fails');
});

test.each([
  ['export LD_LIBRARY_PATH=$(cat where)\n./sim', /:2: LD_LIBRARY_PATH runs a command/],
  ['if grep -q x y; then\n./sim\nfi', /:2: whether line 3 runs/],
  ['$(cat program) 1', /:2: an unknown program was not checked/],
  ['cd $SLURM_TMPDIR\n./ok', /:3: .* current folder uses \$SLURM_TMPDIR/],
  ['gcc a.c -o made\n./made', /:3: .*made, which line 2 may write/],
  ['cp new/libsolver.so.1 sub\nLD_LIBRARY_PATH=sub ./sim', /:2: it may write a library/],
  ['./ok --profile ./sim', /:2: whether ok starts \.\/sim/],
  ['flock lock sh -c "./sim 1"', /:2: whether flock starts sh/],
  ['PATH=$HOME/sub:$PATH\nflock lock sim', /:3: whether flock starts sim/],
  ['trap ./sim USR1\n./ok', /:2: whether the trap runs/],
  ['ls | xargs ./sim', /:2: what `xargs` starts/],
  ['srun --multi-prog conf', /:2: what `srun --multi-prog` starts/],
  ['f() { f; }\nf', /recurses too much/],
  ['[ -f input ] || exit 1\n./ok', /:2: .* ends here with an error/],
  ['echo hello', /starts no program/],
])('what cannot be followed is incomplete: %j', (script, pattern) => {
  const report = site.check(script);
  expect(verdictOf(report)).toBe('incomplete');
  expect(report.incomplete[0]).toMatch(pattern);
});

test('a finding has the line of its step, and other steps are judged apart', () => {
  const { findings, steps } = site.check(`./ok\n./sim\n${GOOD}\nsrun ./sim`);
  expect(findings.map(({ rule, line }) => [rule, line])).toEqual([['missing-library', 3]]);
  expect(steps.map(({ line, launchers }) => [line, launchers])).toEqual([
    [2, []],
    [3, []],
    [5, ['srun']],
  ]);
});

test.each([
  'srun --gres gpu:1 -c4 --new-option 3 -l ./sim a',
  'mpirun -np 2 --mca btl self -x A=1 numactl -N 0 ./sim',
  'mpiexec -n 1 -genv A 1 ./ok : -n 2 ./sim',
  'jsrun -n 6 -a1 --smpiargs "-gpu" ./sim',
  'aprun -n 4 -cc depth /usr/bin/time -v taskset -c 0-3 ./sim',
])('the program is found behind its launchers: %s', (line) => {
  expect(site.check(line).steps.at(-1).process.program).toBe(join(site.dir, 'sim'));
});

test('Slurm and PBS decide the first folder and what is passed on', () => {
  expect(site.check('#SBATCH --chdir=sub\n./ok').steps[0].folder).toBe(join(site.dir, 'sub'));
  const env = { HOME: join(site.dir, 'old') };
  expect(verdictOf(site.check('#PBS -l select=1\n./ok', { env }))).toBe('fails');
  expect(verdictOf(site.check('#PBS -l select=1\ncd $PBS_O_WORKDIR\n./ok', { env }))).toBe('runs');
  expect(verdictOf(site.check(`#SBATCH --export=NONE\n${GOOD}\nsrun ./sim`))).toBe('fails');
  expect(verdictOf(site.check(`#SBATCH --export=NONE\n${GOOD}\nsrun --export=ALL ./sim`))).toBe(
    'runs',
  );
});

test.each([
  ['#SBATCH --gres=gpu:a100:2\n./ok', ['a100']],
  ['#SBATCH -N 1 -C "v100|h100"\n./ok', ['v100', 'h100']],
  ['#SBATCH -p big\n#SBATCH --gpus=1\n./ok', ['H200']],
  ['#SBATCH -p big\nsrun --gpus-per-node=l40s:1 ./ok', ['l40s']],
  ['#PBS -l select=1:ngpus=1:gpu_type=a100\n./ok', ['a100']],
  ['#SBATCH --gres=gpu:a100:1\n#SBATCH --gres=gpu:h100:1\n./ok', ['h100']],
  ['#SBATCH -C v100\n#SBATCH --gres=gpu:tesla:1 --constraint=a100\n./ok', ['a100']],
  ['./ok\n#SBATCH --gres=gpu:a100:2', [null]],
])('the GPU is the one that the script asks for: %j', (script, gpus) => {
  const { steps } = site.check(script, { site: { partitions: { big: { gpu: 'H200' } } } });
  expect(steps.map(({ process }) => process.target.gpu)).toEqual(gpus);
});

test('a launcher of another MPI is an error, and the one that is advised works', () => {
  site.write(
    'rank.c',
    '#include <mpi.h>\nint main() { int n; MPI_Init(0, 0); MPI_Comm_size(MPI_COMM_WORLD, &n); MPI_Finalize(); return n != 2; }',
  );
  build('mpicc.mpich rank.c -o ranks', site.dir);
  const env = { OMPI_ALLOW_RUN_AS_ROOT: '1', OMPI_ALLOW_RUN_AS_ROOT_CONFIRM: '1' };
  const [finding] = site.check('mpirun.openmpi --oversubscribe -n 2 ./ranks').findings;
  expect(finding).toMatchObject({ rule: 'mpi-launcher-mismatch', severity: 'error', line: 2 });
  expect(site.failsInBash(env)).toBe(true);
  expect(verdictOf(site.check(`${finding.tryFix.launcher} -n 2 ./ranks`))).toBe('runs');
  expect(site.failsInBash()).toBe(false);
});

describe('Python', () => {
  beforeAll(() => {
    build(
      `/usr/bin/python3 -m venv --without-pip v
      cd v/lib/python3*/site-packages; mkdir pkg; touch pkg/__init__.py
      echo 'void *PyModuleDef_Init(void *), *module[13] = {(void *)1, 0, 0, 0, 0, "fast"}; int refine(void);
        void *PyInit_fast(void) { refine(); return PyModuleDef_Init(module); }' |
        gcc -xc -shared -fPIC - -xnone ${site.dir}/new/libsolver.so.1 -o pkg/fast.so
      cd ${site.dir}; mkdir -p conda/conda-meta conda/etc/profile.d conda/envs/e/conda-meta conda/envs/e/bin conda/envs/e/etc/conda/activate.d
      touch conda/etc/profile.d/conda.sh; cp sim conda/envs/e/bin/solve
      echo '${GOOD}' > conda/envs/e/etc/conda/activate.d/paths.sh`,
      site.dir,
    );
    site.write('helper.py', 'def load():\n    pass\nfrom pkg import fast\n');
    site.write(
      'uses.py',
      'import os\ndef main():\n    import helper\nif __name__ == "__main__":\n    main()\n',
    );
    site.write(
      'tries.py',
      'import pkg\ntry:\n    import pkg.fast\nexcept ImportError:\n    pass\n',
    );
  });

  test.each([
    [[], `source v/bin/activate\n${GOOD}\npython uses.py`],
    [[], 'v/bin/python -u tries.py'],
    [['missing-library'], '. v/bin/activate\nsrun python uses.py'],
    [['unresolved-symbol'], 'LD_LIBRARY_PATH=old v/bin/python -c "import pkg.fast"'],
    [['job-line'], `source v/bin/activate\ndeactivate\n${GOOD}\npython3 uses.py`],
  ])('what a script imports is checked: %j for %j', (rules, script) => {
    const { findings, unseen } = site.check(script);
    expect(findings.filter(({ severity }) => severity === 'error').map(({ rule }) => rule)).toEqual(
      rules,
    );
    expect(unseen).toEqual([]);
    expect(site.failsInBash()).toBe(rules.length > 0);
  });

  test('a conda environment brings its programs and its activation scripts', () => {
    const setUp = 'source conda/etc/profile.d/conda.sh';
    expect(verdictOf(site.check(`${setUp}\nconda activate e\nsolve`))).toBe('runs');
    expect(verdictOf(site.check(`${setUp}\nconda activate e\nconda deactivate\nsolve`))).toBe(
      'fails',
    );
    expect(site.check(`${setUp}\nconda activate other\n./ok`).incomplete[0]).toMatch(
      /other, which is not found/,
    );
  });
});

test('a script in csh, a broken one and one with DOS line ends are named as such', () => {
  expect(() => site.check('#!/bin/tcsh\n./ok\n')).toThrow(/is a tcsh script/);
  expect(() => site.check('./ok\nif then fi (')).toThrow(/line 3 is not valid sh or bash/);
  expect(site.check('#!/bin/bash\r\n./ok\r\n').findings[0].cause.kind).toBe('dos-line-ends');
  expect(spawnSync('bash', ['job.sh'], { cwd: site.dir }).status).not.toBe(0);
});

test.each([
  ['\ufeff#!/bin/bash\n#SBATCH -N 1\n./ok', /byte order mark/],
  ['#!/bin/bash\nsrun -n 2 \\ \n./ok', /space after a backslash/],
  ['#!/bin/bash\nsrun \u2013n 2 ./ok', /typographic dash/],
  ['#!/bin/bash\nsetenv A b\n./ok', /belongs to csh/],
  ['#PBS -N a\nsetenv A b\n./ok', /is a csh script/],
])('a mistake in saving or typing is named: %j', (text, pattern) => {
  site.write('typed.sh', text);
  const { status, stdout, stderr } = linkscope(['check', 'typed.sh'], { cwd: site.dir });
  expect(stdout + stderr).toMatch(pattern);
  expect(status).not.toBe(0);
});

test.each([
  ['error', 'byte-order-mark', `\ufeff${GOOD}\n`, '. ./saved\n./sim'],
  ['warning', 'byte-order-mark', `\ufeff# solver\n${GOOD}\n`, '. ./saved\n./sim'],
  ['error', 'byte-order-mark', `\ufeff# solver\n${GOOD}\n`, 'set -e\n. ./saved\n./sim'],
  ['error', 'byte-order-mark', Buffer.from('\ufeff#\n./ok\n', 'utf16le'), 'bash saved'],
  ['error', 'byte-order-mark', `\ufeff${GOOD}\n./sim\n`, 'bash saved'],
  ['warning', 'byte-order-mark', '\ufeff#!/bin/bash\n./ok\n', './saved'],
  ['error', 'byte-order-mark', '\ufeff#!/usr/bin/python3\nprint(1)\n', './saved'],
  ['error', 'byte-order-mark', `\ufeff# solver (2.0)\n${GOOD}\n`, '. ./saved\n./sim'],
  ['error', 'dos-line-ends', `${GOOD}\r\n`, '. ./saved\n./sim'],
])('a script that the job uses gives the %s %s, as in bash: %j', (severity, kind, text, job) => {
  site.write('saved', text);
  const findings = site.check(job).findings.filter((each) => each.severity !== 'note');
  expect(findings).toMatchObject([{ severity, cause: { kind, name: join(site.dir, 'saved') } }]);
  expect(site.failsInBash()).toBe(severity === 'error');
});

describe('a script with no #! in its first two bytes', () => {
  const MARKED = '\ufeff#!/bin/sh\n./ok\n';
  const env = { OMPI_ALLOW_RUN_AS_ROOT: '1', OMPI_ALLOW_RUN_AS_ROOT_CONFIRM: '1' };
  // As Slurm does, it calls execve and tries nothing else.
  beforeAll(() =>
    site.write(
      'exact/srun',
      '#!/usr/bin/python3\nimport os, sys\nos.execvp(sys.argv[1], sys.argv[1:])\n',
    ),
  );

  test.each([
    ['exact/srun ./saved', MARKED, ['error byte-order-mark']],
    ['exact/srun ./saved', '\n#!/bin/sh\n./ok\n', ['error no-interpreter-line']],
    ['exact/srun sh -c ./saved', MARKED, ['warning byte-order-mark']],
    ['exact/srun env ./saved', './ok\n', []],
    ["echo '#!/bin/sh' >saved; echo ./ok >>saved; exact/srun ./saved", '', []],
    ['mpirun.openmpi -n 1 ./saved', './ok\n', ['error no-interpreter-line']],
    ['mpirun.mpich -n 1 ./saved', './ok\n', []],
  ])('fails only where nothing hands it to a shell: %s, %j', (job, text, expected) => {
    site.write('saved', text);
    const findings = site.check(job).findings.filter((each) => each.severity !== 'note');
    expect(findings.map(({ severity, cause }) => `${severity} ${cause.kind}`)).toEqual(expected);
    expect(site.failsInBash(env)).toBe(findings[0]?.severity === 'error');
  });
});

describe("a site's settings", () => {
  const check = (shared, own) => {
    site.write('etc/linkscope/site.json', shared);
    site.write('own/linkscope/site.json', own ?? '{}');
    site.write('job.sh', '#!/bin/sh\n./sim\n');
    const env = { XDG_CONFIG_DIRS: join(site.dir, 'etc'), XDG_CONFIG_HOME: join(site.dir, 'own') };
    return linkscope(['check', 'job.sh', '--json'], { cwd: site.dir, env });
  };

  test("give the GPU, the shared index and what to ignore, and a user's own override them", () => {
    linkscope(['scan', 'new', '--db', 'etc/shared.db'], { cwd: site.dir });
    fs.chmodSync(join(site.dir, 'etc/shared.db'), 0o444);
    const shared = JSON.stringify({
      index: '../shared.db',
      partitions: { main: { gpu: 'A100', driver: '550' } },
      defaultPartition: 'main',
      ignore: ['missing-library'],
    });
    expect(JSON.parse(check(shared).stdout)).toMatchObject({
      silenced: 1,
      steps: [{ process: { target: { gpu: 'A100', driver: '550' } } }],
    });
    const [finding] = JSON.parse(check(shared, '{"ignore": []}').stdout).findings;
    expect(finding.tryFix.libraryPath).toEqual([join(site.dir, 'new')]);
  });

  test('an index that is gone is remarked on, and stops no check', () => {
    const { status, stdout, stderr } = check('{"index": "gone.db"}');
    const usual = check('{}');
    expect([status, stdout]).toEqual([usual.status, usual.stdout]);
    expect(stderr).toMatch(/gone.db gives no hints: it is not there/);
  });

  test.each([
    ['{"partitions": ', /not valid JSON/],
    ['{"partition": {}}', /"partition" is no setting/],
    ['{"partitions": {"a": {"gpu": "toaster"}}}', /partition a: toaster: not a GPU/],
    ['{"ignore": ["typo"]}', /ignore typo: no such rule/],
  ])('a bad file is refused by name: %s', (text, pattern) => {
    const { status, stderr } = check(text);
    expect(status).toBe(2);
    expect(stderr).toMatch(/etc\/linkscope\/site.json.*: bad settings/);
    expect(stderr).toMatch(pattern);
  });
});
