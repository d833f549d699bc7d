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
