// What linkscope could not see reaches every answer and its exit code, and is never an error.
import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import { join } from 'node:path';
import { beforeAll, describe, expect, test } from 'vitest';
import { UnseenError, attempt } from '../../src-main/base/errors.ts';
import { readText } from '../../src-main/base/read-text.ts';
import { Binary } from '../../src-main/formats/binary.ts';
import { FileSource } from '../../src-main/formats/file-source.ts';
import { diskTree } from '../../src-main/machine/disk-tree.ts';
import { Machine, liveMachine } from '../../src-main/machine/machine.ts';
import { EMPTY_CATALOG } from '../../src-main/model/catalog.ts';
import { AS_LINKED, NO_TARGET } from '../../src-main/model/environment.ts';
import { checkProcess } from '../../src-main/rules/check.ts';
import { loadProcess } from '../../src-main/sources/ld-so/load-process.ts';
import { build, linkscope, linkscopeJson, output } from '../support/workbench.js';

let dir;
const at = (path) => join(dir, path);
const run = (...args) => linkscope(args, { cwd: dir });
const reportOf = (process) => checkProcess({ process, target: NO_TARGET, catalog: EMPTY_CATALOG });

beforeAll(() => {
  dir = build(String.raw`
    defs x solve | so lib/libsolve.so
    calls main solve | exe lost lib/libsolve.so
    calls main solve | exe app -Llib -lsolve "$RUNPATH"'$ORIGIN/lib'
    echo 'module load solver' > job.sh
    echo 'char data[99999] = {1}; int last(void) { return data[99998]; }' | so big/libbig.so
    echo 'int last(void); int main(void) { return last(); }' | exe uses-big -Lbig -lbig "$RUNPATH"'$ORIGIN/big'
    truncate -s 50000 big/libbig.so
    head -c 5000 app > cut
    for byte in 350 351; do cp lost "$(mkdir -p latin; printf "latin/caf\\$byte")"; done`);
});

test.each([
  ['check', 'app'],
  ['resolve', 'app'],
  ['trace', 'app', 'solve'],
  ['diff', 'app', 'app'],
  ['requires', 'app'],
  ['who-needs', 'libsolve.so', 'app'],
  ['graph', 'app', '-o', 'app.svg'],
  ['explain', 'undefined symbol: other', '--in', 'app'],
])('%s exits 3 after a module line, and says how to close it', (...args) => {
  const { status, stdout } = run(...args, '--env', 'job.sh', '--json');
  expect([status, JSON.parse(stdout)]).toMatchObject([
    3,
    {
      unseen: [{ cause: 'not-understood', what: 'job.sh:1' }],
      incomplete: [expect.stringContaining('output of `env`')],
    },
  ]);
});

describe('an error that the unseen line could overturn', () => {
  const check = (...flags) => run('check', 'lost', '--env', 'job.sh', ...flags);

  test.each(['text', 'markdown'])('is not known, in %s', (format) => {
    const { status, stdout } = check('--format', format, '--fail-on', 'warning');
    expect(status).toBe(3);
    expect(stdout).toMatch(/note: Not known.*libsolve\.so[^]*It depends on job\.sh:1/);
    expect(stdout).toContain('Incomplete: job.sh:1');
    expect(stdout).not.toMatch(/error:|No findings/);
  });

  test('is a note in SARIF, whose run is incomplete', () => {
    const [{ results, invocations }] = JSON.parse(check('--format', 'sarif').stdout).runs;
    expect(results).toMatchObject([{ level: 'note' }]);
    expect(invocations[0].executionSuccessful).toBe(false);
    expect(invocations[0].toolExecutionNotifications.at(-1).properties.what).toBe('job.sh:1');
  });

  test('is an error again once flags give both variables', () => {
    expect(check('--library-path', '/nowhere', '--preload', '').status).toBe(1);
  });
});

test.each(['entry', 'open'])('an I/O error in %s is no missing library', (operation) => {
  const unseen = {
    cause: 'unreadable',
    what: at('lib/libsolve.so'),
    reason: 'i/o error',
    remedy: '.',
  };
  const failing = {
    entry: (path) => (path === unseen.what ? { kind: 'unseen', unseen } : diskTree.entry(path)),
    open(path) {
      if (path === unseen.what) throw new UnseenError(unseen);
      return diskTree.open(path);
    },
  };
  const tree = { ...diskTree, [operation]: failing[operation] };
  const report = reportOf(
    loadProcess(new Machine(tree, '', dir, liveMachine().cpu), 'app', AS_LINKED),
  );
  expect(report.unseen).toEqual([unseen]);
  expect(report.findings.filter(({ severity }) => severity !== 'note')).toEqual([]);
});

describe('a file that is touched between two reads', () => {
  function rereadAfter(script) {
    build(
      'rm -f copy.so twin.so; cp lib/libsolve.so copy.so; touch -d @1000 copy.so; sleep 0.02',
      dir,
    );
    const source = new FileSource(at('copy.so'));
    const { elf } = new Binary(source);
    source.close();
    build(script, dir);
    attempt(() => elf.symtab);
    return source.unseen?.cause;
  }

  test.each(['ln copy.so twin.so', 'chmod 700 copy.so', 'chown "$(id -u)" copy.so'])(
    'is the same after %s',
    (script) => expect(rereadAfter(script)).toBeUndefined(),
  );

  test.each([
    'cat lib/libsolve.so > copy.so',
    'defs y solve | so twin.so; cat twin.so > copy.so; touch -d @1000 copy.so',
    'rm copy.so',
  ])('is unseen after %s', (script) => expect(rereadAfter(script)).toBe('changed'));
});

test.each(['uses-big', 'cut'])(
  '%s crashes for a file that is cut short, which is an error',
  (name) => {
    fs.chmodSync(at(name), 0o755);
    expect(spawnSync(at(name)).signal).toMatch(/SIGBUS|SIGSEGV/);
    const { status, stdout } = run('check', name);
    expect([status, stdout]).toEqual([1, expect.stringContaining('truncated')]);
  },
);

test('two names that differ in a byte that is not UTF-8 are two files, and both are checked', () => {
  expect(linkscopeJson(['check', at('latin')]).programs).toHaveLength(2);
  expect(run('check', 'latin').stdout).toMatch(/caf\\xe8.*caf\\xe9/);
});

test('devices does not say that an empty or zeroed library has no device code', () => {
  const folder = build(`
    : > libempty.so; head -c 9000 /dev/zero > libzeroed.so
    : > notes.txt; echo 'INPUT(libm.so.6)' > libscript.so`);
  const { status, stdout } = run('devices', folder, '--json');
  const unseen = JSON.parse(stdout).unseen.map(({ what }) => what);
  expect([status, unseen]).toEqual([3, [`${folder}/libempty.so`, `${folder}/libzeroed.so`]]);
});

test.each(['UTF-8', 'UTF-16LE', 'UTF-16BE'])(
  '%s with a byte order mark is the same text',
  (name) => {
    fs.writeFileSync(at('marked'), '\ufeffLD_PRELOAD=café.so\n');
    output('iconv', '-f', 'UTF-8', '-t', name, '-o', at('converted'), at('marked'));
    expect(readText(at('converted'), 1000)).toBe('LD_PRELOAD=café.so\n');
  },
);

describe("this shell's other variables for ld.so", () => {
  test('LD_AUDIT may supply a library, so its lack is not known', () => {
    build(
      `echo '#define _GNU_SOURCE
      #include <link.h>
      #include <string.h>
      unsigned la_version(unsigned version) { return version; }
      char *la_objsearch(const char *name, uintptr_t *cookie, unsigned flag) {
        return strcmp(name, "libsolve.so") ? (char *)name : "${at('lib/libsolve.so')}";
      }' | so audit.so`,
      dir,
    );
    const options = { cwd: dir, env: { LD_AUDIT: at('audit.so') } };
    const statuses = [[], ['--as-linked']].map(
      (flags) => linkscope(['check', 'lost', ...flags], options).status,
    );
    expect([spawnSync('./lost', options).status, statuses]).toEqual([0, [3, 1]]);
  });

  test.each([
    ['2048', 1],
    ['0x2000', 0],
  ])('optional_static_tls=%s gives the room that ld.so gives', (bytes, status) => {
    build(
      `echo '__thread char big[5000]; char *get(void) { return big; }' |
        so libtls.so -ftls-model=initial-exec
      echo '#include <dlfcn.h>
      int main(void) { return !dlopen("./libtls.so", RTLD_NOW); }' | exe opener`,
      dir,
    );
    const options = {
      cwd: dir,
      env: { GLIBC_TUNABLES: `glibc.rtld.optional_static_tls=${bytes}` },
    };
    expect(spawnSync('./opener', options).status).toBe(status);
    expect(linkscope(['check', 'opener', '--dlopen', './libtls.so'], options).status).toBe(status);
  });
});
