// Where releases of glibc differ in what they refuse, each release's own loader has the last word.
import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { findRuntime, installRuntime } from '../../resources/runtimes/cache.js';
import { condaPackage } from '../setup/conda.js';
import { build, linkscopeJson } from '../support/workbench.js';
import { aptGet, run } from './debian.js';

const sysroot = (release) =>
  join(condaPackage(`sysroot_linux-64=${release}`), 'x86_64-conda-linux-gnu/sysroot');

function debian13() {
  const unpack = (folder, scratch) => {
    aptGet(scratch, 'deb', 'trixie', 'download', 'libc6');
    run(scratch, 'dpkg-deb', '-x', fs.globSync('libc6*.deb', { cwd: scratch })[0], folder);
  };
  const root = findRuntime('field-glibc-2.41') ?? installRuntime('field-glibc-2.41', unpack);
  return join(fs.realpathSync(root), 'usr/lib/x86_64-linux-gnu');
}

const LIBRARY_FOLDERS = {
  2.17: () => join(sysroot('2.17'), 'lib64'),
  2.28: () => join(sysroot('2.28'), 'lib64'),
  2.36: () => '/usr/lib/x86_64-linux-gnu',
  2.39: () => join(sysroot('2.39'), 'lib64'),
  2.41: debian13,
};

/** Each builds `app`, which is run with the options beside it. */
const CASES = {
  'a library that has lost its versions': [
    `echo 'V1 { global: *; };' > v.map; defs ok work | so libw.so -Wl,--version-script=v.map
     calls main work | app libw.so; defs ok work | so libw.so -nostdlib`,
  ],
  'a relative path entry that names a file': [
    `defs ok work | so lib/libw.so; calls main work | app lib/libw.so; : > file`,
    { libraryPath: ['file', 'lib'] },
  ],
  'a PIE as a library': [
    `defs ok work | so libw.so; calls main work | app libw.so
     { defs ok work; echo 'int main(void) { return 0; }'; } | exe libw.so -pie -rdynamic $OLD`,
  ],
  'an ABI tag for a newer kernel': [
    `defs ok work | so libw.so; calls main work | app libw.so
     { defs ok work; printf '%s\\n' 'asm(".section .note.ABI-tag,\\"a\\",@note\\n.balign 4\\n.long 4,16,1\\n.asciz \\"GNU\\"\\n.long 0,99,0,0\\n.text");'; } | so libw.so`,
  ],
  'a versioned symbol that has moved to another library': [
    `echo 'V1 { global: *; };' > v.map; defs ok work | so libw.so -Wl,--version-script=v.map
     calls main work | app libw.so
     defs ok work | so libnew.so -Wl,--version-script=v.map
     defs ok other | so libw.so -Wl,--version-script=v.map libnew.so "$BESIDE"`,
  ],
  'a plug-in that needs an executable stack': [
    `defs ok work | so plugin.so -Wl,-z,execstack
     echo 'void *dlopen(const char *, int); int main(int n, char **v) { return !dlopen(v[1], 2); }' | app -ldl`,
    { dlopen: ['./plugin.so'] },
  ],
};

describe.each(Object.entries(LIBRARY_FOLDERS))('glibc %s', (_, folderOf) => {
  test.each(Object.entries(CASES))(
    '%s is an error exactly if it fails',
    (_, [script, { libraryPath = [], dlopen = [] } = {}]) => {
      const [folder, oldest] = [folderOf(), sysroot('2.17')];
      const cwd = build(`OLD='--sysroot=${oldest} -B${oldest}/usr/lib64'
      app() { exe app $OLD -Wl,--dynamic-linker=${folder}/ld-linux-x86-64.so.2 "$RPATH"'$ORIGIN:${folder}' "$@"; }
      ${script}`);
      const real = spawnSync('./app', dlopen, {
        cwd,
        env: { LD_LIBRARY_PATH: libraryPath.join(':') },
        encoding: 'utf8',
      });
      const options = [
        ...libraryPath.flatMap((path) => ['--library-path', path]),
        ...dlopen.flatMap((path) => ['--dlopen', path]),
      ];
      const errors = linkscopeJson(['check', './app', ...options], { cwd }).findings.filter(
        ({ severity }) => severity === 'error',
      );
      expect(errors.length > 0, `${real.stderr} ${errors[0]?.message}`).toBe(real.status !== 0);
    },
  );
});
