import { execFileSync } from 'node:child_process';
import { describe, expect, test } from 'vitest';
import { parseSavedVariables } from '../../src-main/sources/saved-environment/saved-variables.ts';

const WANTED = {
  LD_LIBRARY_PATH: `/opt/it's "here"/lib:$ORIGIN/../lib::/b`,
  LD_PRELOAD: 'libm.so.6 libc.so.6',
};
function parse(text) {
  const { variables, unseen } = parseSavedVariables(text, 'saved');
  expect(unseen).toEqual([]);
  return variables;
}
const unseenIn = (text, options) =>
  parseSavedVariables(text, 'job', options).unseen.map(({ what, reason }) => `${what}: ${reason}`);
const bash = (script, env = {}) =>
  execFileSync('bash', ['--norc', '-c', script], {
    encoding: 'utf8',
    env: { PATH: process.env.PATH, ...env },
  });

describe('what bash really prints', () => {
  const module = `module() {
    LD_LIBRARY_PATH=/decoy
    export LD_PRELOAD=decoy.so
    if true; then { echo "}"; }; fi
  }; export -f module`;
  const others = {
    TOKEN: 'secret',
    PS_ONE: '"$(never closed',
    MOTD: 'two\nlines',
    LS_COLORS: 'di=01;34:ln=01;36',
  };

  describe.each([
    'env',
    'env -0',
    'export -p; declare -f',
    'set',
    'set -o posix; export -p',
    'env | LC_ALL=C sort',
  ])('%s', (command) => {
    const saved = bash(`${module}; ${command}`, { ...others, ...WANTED });
    test('as it is', () => expect(parse(saved)).toEqual(WANTED));
    test('from Windows', () => expect(parse(saved.replaceAll('\n', '\r\n'))).toEqual(WANTED));
  });
});

test.each([
  'export LD_LIBRARY_PATH=/a\nexport LD_LIBRARY_PATH=/b:$LD_LIBRARY_PATH # comment',
  'SDK=/opt/sdk\nexport LD_LIBRARY_PATH="${SDK}/lib${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}"',
  'LD_LIBRARY_PATH=/a\\ b:/c; export LD_LIBRARY_PATH;',
  'export A=/x LD_LIBRARY_PATH=/a:\\\n/b',
  'export LD_LIBRARY_PATH=/a\n# export LD_LIBRARY_PATH=/b\nexport NOW=$(date)',
  'export LD_LIBRARY_PATH=/a\nunset LD_LIBRARY_PATH',
  'export LD_LIBRARY_PATH=/a:$LD_LIBRARY_PATH',
  'export HOME=/home/u\n  export LD_LIBRARY_PATH=~/lib',
])('a script means what it means to bash: %j', (script) => {
  expect(parse(script).LD_LIBRARY_PATH).toBe(bash(`${script}\nprintf %s "$LD_LIBRARY_PATH"`));
});

test('a space stays in a path when only a few lines of `env` are kept', () => {
  const env = { HOME: '/home/u', LD_LIBRARY_PATH: '/a:/opt/my lib' };
  const saved = bash('env | grep -E "^(HOME|LD_)"', env);
  expect(parse(saved)).toEqual({ LD_LIBRARY_PATH: env.LD_LIBRARY_PATH });
});

test('csh lines are read', () => {
  expect(parse('setenv LD_LIBRARY_PATH "/a:/b";')).toEqual({ LD_LIBRARY_PATH: '/a:/b' });
  const file = `set path = ( /bin $path )
    set root = /opt
    if ($?LD_LIBRARY_PATH) then
      setenv LD_LIBRARY_PATH \${root}/lib:\${LD_LIBRARY_PATH}
    else
      setenv LD_LIBRARY_PATH $root/lib
    endif
    if ( -d /x ) set path = (/x $path)`;
  expect(parse(file)).toEqual({ LD_LIBRARY_PATH: '/opt/lib' });
  expect(unseenIn('if ( -d /x ) setenv LD_LIBRARY_PATH /x')).toHaveLength(1);
});

test.each([
  ['export LD_PRELOAD="a.so', 'saved: LD_PRELOAD has a quote that is never closed'],
  ['some words', 'saved: holds no NAME=value line'],
])('text that is no environment is refused: %s', (text, message) => {
  expect(() => parse(text)).toThrow(message);
});

const bashValue = (script, env) => bash(`${script}\nprintf %s "$LD_LIBRARY_PATH"`, env);

test.each([
  'LD_LIBRARY_PATH=/x;\nexport LD_LIBRARY_PATH;',
  'LD_LIBRARY_PATH=/x;',
  'LD_LIBRARY_PATH=/x  # comment',
  'LD_LIBRARY_PATH=/x\nLD_LIBRARY_PATH+=:/y',
  'export LD_LIBRARY_PATH=/x; export LD_LIBRARY_PATH+=":/y z"',
  'HOME=/h\nLD_LIBRARY_PATH=~/a:~:\\~/b:"~"/c:/d~',
  'LD_LIBRARY_PATH=/a:\\\n/b',
  'export LD_LIBRARY_PATH=/a\nunset LD_LIBRARY_PATH # gone',
  'cd /tmp && export LD_LIBRARY_PATH=/x || exit 1',
  'A=/old; export A=/new LD_LIBRARY_PATH=$A',
  'A=/old; A=/new LD_LIBRARY_PATH=$A',
  'export "LD_LIBRARY_PATH=/a b"',
  "export LD_LIBRARY_PATH=$'/a\\x41':'$ORIGIN'/[x]*",
  'export LD_LIBRARY_PATH=${SDK:-/opt}/lib${EXTRA+:$EXTRA}',
  'export LD_LIBRARY_PATH=/a\ncat >/dev/null <<END\nLD_LIBRARY_PATH=/b\nEND',
  'export LD_LIBRARY_PATH=/a\nf() { LD_LIBRARY_PATH=/b; }\nif true; then B=1; fi',
  'A=/a/b.c; f() { local A=/x; LD_LIBRARY_PATH=$1:$A; }; f ${A%/*}; LD_LIBRARY_PATH+=:${A##*.}',
  'for d in /a/{b,c} "/d e"; do LD_LIBRARY_PATH=$d${LD_LIBRARY_PATH:+:}$LD_LIBRARY_PATH; done',
  'V=(1 2); case ${V[1]} in 1) A=/x;; [23]) A=/y;; esac; LD_LIBRARY_PATH=$(dirname $A/b)/$((V + 1))',
  '{ export LD_LIBRARY_PATH=/a; }\necho LD_LIBRARY_PATH=/b >/dev/null',
])('ordinary shell forms give what bash gives: %j', (script) => {
  expect(parse(script).LD_LIBRARY_PATH).toBe(bashValue(script));
});

test.each([
  'LD_LIBRARY_PATH=/x printenv LD_LIBRARY_PATH',
  'export LD_LIBRARY_PATH=/a\nenv -i LD_LIBRARY_PATH=/x printenv LD_LIBRARY_PATH',
  'export LD_LIBRARY_PATH=/a\nLD_LIBRARY_PATH=/x:$LD_LIBRARY_PATH printenv LD_LIBRARY_PATH | cat\ntrue',
])('a variable for one program is what that program sees: %j', (script) => {
  expect(parse(script).LD_LIBRARY_PATH).toBe(bash(script).trim());
});

test.each(['LD_AUDIT=a.so', 'LD_DYNAMIC_WEAK=1', 'GLIBC_TUNABLES=glibc.rtld.nns=1'])(
  '%s is unseen',
  (line) =>
    expect(unseenIn(`A=1\n${line}\n`)).toEqual([expect.stringMatching(/^job:2: .* not modelled/)]),
);

test('a script starts from the inherited variables, and says what it did not follow', () => {
  const script = 'export LD_LIBRARY_PATH=$HOME/lib:~/more:$LD_LIBRARY_PATH';
  const inherited = { HOME: '/home/u', LD_LIBRARY_PATH: '/site' };
  const text = `#!/bin/bash\nmodule load nvhpc\n${script}`;
  expect(parseSavedVariables(text, 'job', { inherited }).variables.LD_LIBRARY_PATH).toBe(
    bashValue(script, inherited),
  );
  expect(unseenIn(text, { inherited })).toEqual([
    'job:2: LD_LIBRARY_PATH and LD_PRELOAD may be changed by `module`, which is not followed',
  ]);
});

test.each([
  ['A=1\nLD_LIBRARY_PATH=`pwd`/lib', /:2: .* runs a command/],
  ['A=$(pwd)\n\nexport LD_LIBRARY_PATH=$A/lib', /:1: .* runs a command/],
  ['export LD_LIBRARY_PATH=~/lib', /:1: .* uses \$HOME, which is not set above it/],
  ['export LD_LIBRARY_PATH=$ORIGIN/lib', /uses \$ORIGIN/],
  ['A=/a/b\nexport LD_LIBRARY_PATH=${A@Q}', /:2: .* not modelled/],
  ['if [ -d /x ]; then\n  export LD_LIBRARY_PATH=/x\nfi', /:2: .* under a condition/],
  ['[ -d /x ] && export LD_LIBRARY_PATH=/x', /:1: .* under a condition/],
  ['[ -f x ] && . ./x', /:1: .* under a condition/],
  ['. ./x', /:1: .* changed by `\.`/],
  ['LD_PRELOAD=a.so ./prepare\nsrun ./other', /:1: .* only one of the programs/],
  ['set -gx LD_LIBRARY_PATH /x', /:1: .* is set through set/],
  ['eval "$(spack load --sh hdf5)"', /:1: .* changed by `eval`/],
  ['ml gcc\n./app', /:1: .* changed by `ml`/],
  ['export $(cat settings)', /:1: .* may be set by a word that runs a command/],
  ['LD_LIBRARY_PATH=/a\n./app', /:1: .* not exported/],
  ['./app\nexport LD_LIBRARY_PATH=/a\n./app', /:1: .* not the same here as on line 3/],
  ['SHLVL=1\nLD_LIBRARY_PATH=/a:/opt/l\nib:/b', /:2: .* may go on in the next line/],
  ['SHLVL=1\nLD_LIBRARY_PATH=/a\nSCRIPT=x\nLD_LIBRARY_PATH=/b', /:4: .* listed twice/],
  ['0: SHLVL=1\n0: LD_PRELOAD=a.so\n1: SHLVL=1\n1: LD_PRELOAD=b.so', /the ranks differ/],
  [`A=x\n${'A=$A$A\n'.repeat(60)}LD_LIBRARY_PATH=$A`, /longer than the 128 KiB/],
  [`LD_LIBRARY_PATH=${'/a:~b"c"'.repeat(40_000)}`, /uses ~b|longer than/],
])('a line that cannot be followed is unseen, by its number: case %#', (text, pattern) => {
  expect(unseenIn(text, { programs: ['app'] })[0]).toMatch(pattern);
});

test('the entries that are known are kept beside those that are not', () => {
  const script = `export LD_LIBRARY_PATH=/a:$SDK/lib:/b
    source site.sh
    export LD_LIBRARY_PATH=/c\${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}`;
  expect(parseSavedVariables(script, 'job').variables.LD_LIBRARY_PATH).toBe('/c:/a:/b');
});

test.each([
  'module purge\nmodule -t list\nml\nexport LD_LIBRARY_PATH=/a\n./app',
  'export LD_LIBRARY_PATH=/a NOW=$(date)\nif [ -n "$X" ]; then N=2; fi\nsrun -n $N ./app',
  'export LD_LIBRARY_PATH=/a\n./app\nmodule load plots\nunset LD_LIBRARY_PATH',
  'export LD_LIBRARY_PATH=/a\nfor n in 1; do ./app; done\nexit\nsource x',
  'module load x\nexport LD_LIBRARY_PATH=/a\nunset LD_PRELOAD\nEXE=./app\n$EXE',
  'export LD_LIBRARY_PATH=/a\nLD_PRELOAD= LD_LIBRARY_PATH=/b ls >&2\n./app\nls >&2',
  'set -a\nLD_LIBRARY_PATH=/a\nGLIBC_TUNABLES=glibc.malloc.check=0\n./app',
  '#!/bin/bash\nexport LD_LIBRARY_PATH=/a\ncat >&2 <<E\nPWD=/w\nLD_LIBRARY_PATH=/b\nE\n./app',
])('lines that cannot matter leave the value that bash gives the program: %j', (script) => {
  const standIns =
    './app() { printenv LD_LIBRARY_PATH; }; srun() { ./app; }; module() { :; }; ml() { :; }';
  const { variables, unseen } = parseSavedVariables(script, 'job', { programs: ['app'] });
  expect(unseen).toEqual([]);
  expect(variables.LD_LIBRARY_PATH).toBe(bash(`exec 2>&-; ${standIns}\n${script}\ntrue`).trim());
});

test.each([80, 72, 132])('a listing that was broken at %i columns is joined again', (width) => {
  const env = { LD_LIBRARY_PATH: Array(12).fill('/opt/apps/gcc/12.2.0/lib64').join(':') };
  expect(parse(bash(`env | fold -w ${width}`, env))).toEqual(env);
});

test('`env -0` keeps the lines of a value together', () => {
  const saved = bash('env -0', {
    LD_LIBRARY_PATH: '/a',
    SCRIPT: 'cd x\nLD_LIBRARY_PATH=/b\nLD_PRELOAD=c',
  });
  expect(parse(saved)).toEqual({ LD_LIBRARY_PATH: '/a' });
});

test.each([
  ['the trace of `set -x`', bash('exec 2>&1; set -x; export LD_LIBRARY_PATH=/a')],
  ['a no-break space', 'export\u00a0LD_LIBRARY_PATH=/a'],
  ["a job's own report", 'LD_LIBRARY_PATH: /a'],
  ["grep's file name", 'slurm-1.out:LD_LIBRARY_PATH=/a'],
])('a value that is not read is unseen: %s', (_, text) => {
  expect(unseenIn(`NODES=2\n${text}`)).toEqual([expect.stringMatching(/^job:2: LD_LIBRARY_PATH/)]);
});

test('a relative folder is searched from where the job runs', () => {
  const script = 'cd /usr; export LD_LIBRARY_PATH=./lib:/a';
  const placed = { LD_LIBRARY_PATH: bash(`${script}; printf %s:/a "$(cd ./lib; pwd)"`) };
  expect(parse(bash(`${script}; env`))).toEqual(placed);
  const job = parseSavedVariables(`${script}; ./app; cd /tmp`, 'job', { programs: ['app'] });
  expect(job.variables).toEqual(placed);
});

test('a listing shows the result of the commands typed before it', () => {
  expect(parse('$ module load x\n$ env\nSHLVL=1\nLD_LIBRARY_PATH=/a')).toEqual({
    LD_LIBRARY_PATH: '/a',
  });
});

describe('text from a terminal', () => {
  const listing = bash('env', WANTED);
  const ranked = (label) => listing.trim().replace(/^/gm, label);

  test.each([
    ['srun -l', `${ranked('1: ')}\n${ranked('0: ')}`],
    ['mpirun --tag-output', ranked('[1,0]<stdout>:')],
    ['a prompt', `(base) [ann@login1 run]$ env\n${listing}[ann@login1 run]$ `],
    ['env | grep', `ann@login1:~$ env | grep LD_\n${listing.match(/^LD_.*\n/gm).join('')}`],
    [
      'echo',
      `$ echo $LD_LIBRARY_PATH\n${WANTED.LD_LIBRARY_PATH}\n$ export LD_PRELOAD='${WANTED.LD_PRELOAD}'\n$ ./app\nit's broken (again`,
    ],
  ])('%s', (_, text) => expect(parse(text)).toEqual(WANTED));

  test.each([
    'whatis("Name: sdk")\nprepend_path("LD_LIBRARY_PATH","/b")\nprepend_path{"LD_LIBRARY_PATH","/a",delim=":"}\nappend_path("LD_LIBRARY_PATH","/c")',
    "-----\n/opt/modules/sdk:\n\nmodule-whatis   {It's an SDK}\nprepend-path    LD_LIBRARY_PATH /b\nprepend-path\tLD_LIBRARY_PATH /a\nappend-path     LD_LIBRARY_PATH /c\n-----",
  ])('module show: %j', (text) => expect(parse(text)).toEqual({ LD_LIBRARY_PATH: '/a:/b:/c' }));
});

test.each([
  ['export LD_LIBRARY_PATH=“/opt/lib”', 'line 1 has a typographic quote'],
  ['\x7fELF\x02\x01\x01\0\0a=b\0', 'is a binary or compressed file'],
])('%j is refused, with the cause', (text, cause) => {
  expect(() => parseSavedVariables(text, 'saved')).toThrow(cause);
});

describe('a file that may be cut short', () => {
  const inFile = (text) => unseenIn(text, { isFile: true });
  const env = { HOME: '/home/u', LD_LIBRARY_PATH: '/opt/apps/lib', LD_PRELOAD: 'libm.so.6' };

  test.each(['env', 'env -0', 'env | sed "s/^/0: /"'])(
    '%s is whole only with its end',
    (command) => {
      const saved = bash(command, env);
      expect(inFile(saved)).toEqual([]);
      for (const end of [saved.indexOf('/apps'), saved.indexOf('_LIBRARY')]) {
        const start = `SHLVL=1${saved.at(-1)}`.replace(/^/, /^0: /.exec(saved)?.[0] ?? '');
        expect(inFile(start + saved.slice(0, end))).toEqual([expect.stringContaining('cut short')]);
      }
    },
  );

  test.each([
    ['', 'job: it is empty'],
    ['declare -x HOME="/h"\ndeclare -x LD_LIB', expect.stringContaining('cut short')],
    ['LD_LIBRARY_PATH=/opt/a/lib:/opt/...\n', expect.stringContaining('ellipsis')],
  ])('%j is unseen', (text, reason) => expect(inFile(text)).toEqual([reason]));

  test.each([
    'LD_LIBRARY_PATH=/a',
    'LD_PRELOAD=a.so\nLD_LIBRARY_PATH=/a/..',
    'export A=1\nexport LD_LIBRARY_PATH=/a',
    'SHLVL=1\nLD_LIBRARY_PATH=/a\n_=/usr/bin/env',
    'SHLVL=1\nLD_LIBRARY_PATH=/a\nPATH=/bin',
    '$ env\nSHLVL=1\nLD_LIBRARY_PATH=/a\n$ ',
  ])('%j is read as it is', (text) => expect(inFile(text)).toEqual([]));
});
