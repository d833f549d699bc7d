import { execFileSync } from 'node:child_process';
import { describe, expect, test } from 'vitest';
import { parseSavedVariables } from '../../src-main/sources/saved-environment/saved-variables.ts';

const WANTED = {
  LD_LIBRARY_PATH: `/opt/it's "here"/lib:$ORIGIN/../lib::/b`,
  LD_PRELOAD: 'libm.so.6 libc.so.6',
};
const parse = (text) => parseSavedVariables(text, 'saved');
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

  describe.each(['env', 'env -0', 'export -p; declare -f', 'set', 'set -o posix; export -p'])(
    '%s',
    (command) => {
      const saved = bash(`${module}; ${command}`, { ...others, ...WANTED });
      test('as it is', () => expect(parse(saved)).toEqual(WANTED));
      test('from Windows', () =>
        expect(parse(`\ufeff${saved.replaceAll('\n', '\r\n')}`)).toEqual(WANTED));
    },
  );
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
});

test.each([
  [
    'export LD_LIBRARY_PATH=$SDK/lib',
    'saved: LD_LIBRARY_PATH uses $SDK, which is not set above it',
  ],
  ['export LD_LIBRARY_PATH=$(pwd)/lib', 'saved: LD_LIBRARY_PATH runs a command'],
  ['export LD_PRELOAD="a.so', 'saved: LD_PRELOAD has a quote that is never closed'],
  ['module load nvhpc', 'saved: holds no NAME=value line'],
])('what only a shell could know is refused, not guessed: %s', (text, message) => {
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
  '{ export LD_LIBRARY_PATH=/a; }\necho LD_LIBRARY_PATH=/b >/dev/null',
])('ordinary shell forms give what bash gives: %j', (script) => {
  expect(parse(script).LD_LIBRARY_PATH).toBe(bashValue(script));
});

test.each([
  'LD_LIBRARY_PATH=/x printenv LD_LIBRARY_PATH',
  'export LD_LIBRARY_PATH=/a\nLD_LIBRARY_PATH=/x:$LD_LIBRARY_PATH printenv LD_LIBRARY_PATH | cat\ntrue',
])('a variable for one program is what that program sees: %j', (script) => {
  expect(parse(script).LD_LIBRARY_PATH).toBe(bash(script).trim());
});

test.each(['LD_AUDIT', 'LD_DYNAMIC_WEAK', 'GLIBC_TUNABLES'])('%s gets a remark', (name) => {
  const remarks = [];
  parseSavedVariables(`A=1\n${name}=1\n`, 'job', { remark: (text) => remarks.push(text) });
  expect(remarks).toEqual([expect.stringMatching(`job: ${name} .* not modelled`)]);
});

test('a script starts from the inherited variables, and says what it did not follow', () => {
  const script = 'export LD_LIBRARY_PATH=$HOME/lib:~/more:$LD_LIBRARY_PATH';
  const inherited = { HOME: '/home/u', LD_LIBRARY_PATH: '/site' };
  const remarks = [];
  const options = { inherited, remark: (text) => remarks.push(text) };
  const variables = parseSavedVariables(
    `#!/bin/bash\nmodule load nvhpc\n${script}`,
    'job',
    options,
  );
  expect(variables).toEqual({ LD_LIBRARY_PATH: bashValue(script, inherited) });
  expect(remarks).toEqual([expect.stringContaining('job: module (line 2) cannot be followed')]);
});

test.each([
  ['A=1\nLD_LIBRARY_PATH=`pwd`/lib', 'runs a command (line 2)'],
  ['A=$(pwd)\n\nexport LD_LIBRARY_PATH=$A/lib', 'runs a command (line 1)'],
  ['export LD_LIBRARY_PATH=~/lib', 'uses $HOME, which is not set above it (line 1)'],
  ['export LD_LIBRARY_PATH=$ORIGIN/lib', 'uses $ORIGIN'],
  ['A=/a/b\nexport LD_LIBRARY_PATH=${A%/*}', 'not modelled (line 2)'],
  ['if [ -d /x ]; then\n  export LD_LIBRARY_PATH=/x\nfi', 'in a subshell (line 2)'],
  ['[ -d /x ] && export LD_LIBRARY_PATH=/x', 'under a condition (line 1)'],
  ['f() {\n LD_LIBRARY_PATH=/x; }\nf', 'in a function (line 2)'],
  ['LD_PRELOAD=a.so ./prepare\nsrun ./app', 'others follow (line 1)'],
  ['A=1\nmpirun -x LD_PRELOAD=a.so ./app', 'is set through mpirun (line 2)'],
  ['set -gx LD_LIBRARY_PATH /x', 'is set through set (line 1)'],
  [`A=x\n${'A=$A$A\n'.repeat(60)}LD_LIBRARY_PATH=$A`, 'longer than the 128 KiB'],
  [`LD_LIBRARY_PATH=${'/a:~b"c"'.repeat(130_000)}`, 'uses ~b|longer than'],
])('a refusal names the line: case %#', (text, message) => {
  const pattern = message.includes('|') ? new RegExp(message) : message;
  expect(() => parse(text)).toThrow(pattern);
});

describe('text from a terminal', () => {
  const listing = bash('env', WANTED);
  const ranked = (label) => listing.trim().replace(/^/gm, label);

  test.each([
    ['srun -l', `${ranked('1: ').replace('/b', '/c')}\n${ranked('0: ')}`],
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
