import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import { basename, join } from 'node:path';
import { beforeAll, describe, expect, test } from 'vitest';
import { checked } from '../../src-main/app/answers.ts';
import { Session } from '../../src-main/app/session.ts';
import { liveMachine } from '../../src-main/machine/machine.ts';
import { EMPTY_CATALOG } from '../../src-main/model/catalog.ts';
import { AS_LINKED, NO_TARGET } from '../../src-main/model/environment.ts';
import { loaderCommand } from '../../src-main/report/text/environment-text.ts';
import { memoryImage } from '../../src-main/sources/run/live/memory-image.ts';
import { mappingsOf } from '../../src-main/sources/run/live/proc.ts';
import { ElfFile } from '../../src-main/formats/elf/elf-file.ts';
import { openRun } from '../../src-main/sources/run/run.ts';
import {
  NO_MISMATCH,
  loggedBindings,
  loggingBindings,
  mappedFiles,
  mismatches,
  resolvedBindings,
  resolvedFiles,
} from '../support/real-run.js';
import { startProgram } from '../support/running.js';
import {
  CLI,
  build,
  isolatedEnv,
  linkscope,
  linkscopeJson,
  output,
  scratch,
} from '../support/workbench.js';

const PYTHON = '/usr/bin/python3';
let dir;

// `app` takes LIB[,global][,deepbind][,lazy][,close][,try] for each dlopen, or `wait`.
beforeAll(() => {
  dir = build(`
    exe app -Llib -Wl,--unresolved-symbols=ignore-all $RUNPATH'$ORIGIN/lib' <<'END'
#include <dlfcn.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>
int main(int argc, char **argv) {
  for (char **word = argv + 1; *word; word++) {
    if (!strcmp(*word, "wait")) printf("waiting as %d\\n", getpid()), fflush(stdout), pause();
    int closes = !!strstr(*word, ",close"), tries = !!strstr(*word, ",try");
    int flags = (strstr(*word, ",lazy") ? RTLD_LAZY : RTLD_NOW) | (strstr(*word, ",global") ? RTLD_GLOBAL : 0) |
                (strstr(*word, ",deepbind") ? RTLD_DEEPBIND : 0);
    void *handle = dlopen(strtok(*word, ","), flags);
    if (!handle && !tries) return fprintf(stderr, "%s\\n", dlerror()), 3;
    int (*entry)(void) = handle ? (int (*)(void))dlsym(handle, "plugin_main") : 0;
    if (entry) entry();
    if (closes) dlclose(handle);
  }
}
END
    for name in one two; do defs $name pick | so lib/lib$name.so; done
    calls plugin_main pick | so lib/libuser.so
    { defs own pick; calls plugin_main pick; } | so lib/libown.so
    defs hidden secret | so lib/private/libkernels.so
    echo 'void *dlopen(const char *, int); int plugin_main(void) { return !dlopen("libkernels.so", 2); }' |
      so lib/libdispatch.so $RUNPATH'$ORIGIN/private'
    echo 'void *dlopen(const char *, int); __attribute__((constructor)) void f(void) { dlopen("libown.so", 2); }
      const char *pick(void) { return "outer"; }' | so lib/libouter.so "$BESIDE"
    relay unused absent | so lib/libbroken.so
    for name in old new; do defs $name solve | so $name/libsolve.so; done
    calls main solve | exe solver old/libsolve.so
    printf '#!/bin/sh\\nexport LD_LIBRARY_PATH=$PWD/$1\\n./solver\\n' > job.sh && chmod +x job.sh
  `);
});

const newPath = (name) => join(scratch(), name);

function record(command, options = {}, flags = []) {
  const path = newPath('run.rec');
  return {
    path,
    ...linkscope(['record', '-o', path, ...flags, '--', ...command], { cwd: dir, ...options }),
  };
}

function logOf(topics, [program, ...args], env = {}) {
  const path = newPath('hand.log');
  const real = spawnSync(program, args, { cwd: dir, env: { ...env, LD_DEBUG: topics } });
  fs.writeFileSync(path, real.stderr);
  return path;
}

function opened(source) {
  const machine = liveMachine();
  const session = new Session(machine, EMPTY_CATALOG, (each) => openRun(machine, each));
  const { program, environment } = session.run(source);
  const { process, report } = checked(session, { program, environment, target: NO_TARGET, source });
  return { ...process, findings: report.findings };
}

const recorded = (path, process) => opened({ kind: 'recording', path, process });
const names = ({ objects }) =>
  objects.map(({ name }) => name).filter((name) => !/^(ld-|libc\.)/.test(name));
const rules = ({ findings }) =>
  findings.flatMap(({ rule, severity }) => (severity === 'error' ? rule : []));

function winner({ objects }, referrer, symbol) {
  const { bindings } = objects.find(({ name }) => name === referrer);
  return bindings.find(({ reference }) => reference.name === symbol).to?.path.slice(dir.length + 1);
}

describe('record', () => {
  test('Python: the files are those of /proc/self/maps, and the bindings those of LD_DEBUG', () => {
    const code = `import ctypes, ssl
ctypes.CDLL("${dir}/lib/libtwo.so", ctypes.RTLD_GLOBAL)
ctypes.CDLL("${dir}/lib/libdispatch.so").plugin_main()
ctypes.CDLL("${dir}/lib/libown.so")
print(open("/proc/self/maps").read())`;
    const { path, stdout } = record([PYTHON, '-c', code]);
    const resolved = linkscopeJson(['resolve', '--recording', path]);
    expect(mismatches(resolvedFiles(resolved), mappedFiles(stdout))).toEqual(NO_MISMATCH);
    expect(resolved.run.disagreements).toEqual([]);
    expect(resolved.objects.at(-2)).toMatchObject({
      name: 'libkernels.so',
      rule: 'RUNPATH',
      basis: 'observed',
    });

    const logs = scratch();
    const { pid } = spawnSync(PYTHON, ['-c', code], { env: loggingBindings(logs) });
    const logged = loggedBindings(join(logs, `log.${pid}`), PYTHON);
    expect(logged).toContain(`${dir}/lib/libown.so ${dir}/lib/libtwo.so pick`);
    expect(mismatches(resolvedBindings(resolved), logged)).toEqual(NO_MISMATCH);
  });

  test.each([
    [
      'a library that was closed again',
      'libone.so,global,close libtwo.so,global libuser.so',
      'libuser.so',
      'two',
    ],
    [
      'one that is made global later',
      'libone.so libtwo.so libtwo.so,global libown.so',
      'libown.so',
      'two',
    ],
    ['RTLD_DEEPBIND', 'libone.so,global libown.so,deepbind', 'libown.so', 'own'],
    [
      'a dlopen in the constructor of one that is not global yet',
      'libouter.so,global libown.so',
      'libown.so',
      'own',
    ],
  ])('%s binds as in the real run', (_, words, referrer, label) => {
    const { path, stdout } = record(['./app', ...words.split(' ')], {}, ['--bindings']);
    const process = recorded(path);
    expect(stdout).toBe(`pick=${label}\n`);
    expect(winner(process, referrer, 'pick')).toBe(`lib/lib${label}.so`);
    expect(process.run.disagreements).toEqual([]);
  });

  test('input, output and the exit code pass through, and no other variable or argument is kept', () => {
    const script = 'read line; echo "out $line $TOKEN"; echo err >&2; exit 7';
    const run = record(['sh', '-c', script, 'argument-secret'], {
      input: 'in\n',
      env: { TOKEN: 'variable-secret' },
    });
    expect([run.status, run.stdout]).toEqual([7, 'out in variable-secret\n']);
    expect(run.stderr).toMatch(/^err\nlinkscope: recorded sh/);
    expect(fs.readFileSync(run.path, 'utf8')).not.toContain('secret');
    expect(fs.readdirSync(join(run.path, '..'))).toEqual(['run.rec']);
  });

  test('a program that fails to start with a cleared environment leaves the check incomplete', () => {
    const { path, status, stderr } = record(['env', '-i', './solver']);
    expect([status, stderr]).toEqual([127, expect.stringContaining('libsolve.so')]);
    expect(linkscope(['check', '--recording', path])).toMatchObject({
      status: 3,
      stdout: expect.stringContaining('cleared environment'),
    });
  });

  test('a signal reaches the command, ends linkscope too, and loses nothing', async () => {
    const path = newPath('hung.rec');
    const args = [CLI, 'record', '-o', path, '--', './app', 'libone.so', 'wait'];
    const running = startProgram(process.execPath, args, { cwd: dir, env: isolatedEnv() });
    await running.prints(/waiting/);
    expect(await running.stop('SIGTERM')).toEqual({ code: null, signal: 'SIGTERM' });
    const hung = recorded(path);
    expect([names(hung), hung.run.title]).toEqual([
      ['app', 'libone.so'],
      expect.stringContaining('SIGTERM'),
    ]);
  });

  test('a signal that comes as the command starts loses nothing either', () => {
    // On one processor, the command often runs before linkscope has taken its next step.
    const [processor] = /(?<=Cpus_allowed_list:\s)\d+/.exec(
      fs.readFileSync('/proc/self/status', 'utf8'),
    );
    for (let round = 0; round < 6; round++) {
      const path = newPath('early.rec');
      const command = ['record', '-o', path, '--', 'sh', '-c', 'kill $PPID; exec sleep 5'];
      spawnSync('taskset', ['-c', processor, process.execPath, CLI, ...command], {
        env: isolatedEnv(),
      });
      expect(recorded(path).run.title).toContain('SIGTERM');
    }
  });

  test('it replaces no file but a recording, and says when a command cannot start', () => {
    const before = fs.readFileSync(join(dir, 'job.sh'));
    const refused = linkscope(['record', '-o', 'job.sh', '--', 'touch', 'ran'], { cwd: dir });
    expect([refused.status, fs.existsSync(join(dir, 'ran'))]).toEqual([2, false]);
    expect(fs.readFileSync(join(dir, 'job.sh'))).toEqual(before);
    const absent = record(['./no-such-program']);
    expect([absent.status, fs.readdirSync(join(absent.path, '..'))]).toEqual([127, []]);
  });
});

describe('failures in a run', () => {
  test('the dlopen that it died of is an error; one that it went on without is not', () => {
    const died = recorded(record(['./app', 'libnone.so,try', 'libone.so', 'libbroken.so']).path);
    expect(rules(died)).toEqual(['unresolved-symbol']);
    expect(died.run.failedProbes).toMatchObject([{ name: 'libnone.so', error: 'not found' }]);

    const { path } = record(['./app', 'libbroken.so,try', 'libnone.so,try']);
    const wentOn = recorded(path);
    expect([rules(wentOn), wentOn.notices]).toEqual([
      [],
      [expect.stringContaining('undefined symbol: absent')],
    ]);
    const insisted = linkscopeJson(['check', '--recording', path, '--dlopen', 'libbroken.so']);
    expect(rules(insisted)).toEqual(['unresolved-symbol']);
  });

  test('under a wrapper, the program that could not start is the one shown', () => {
    const { path, status } = record(['./job.sh', 'nowhere']);
    const process = recorded(path);
    expect([status, process.program.name, rules(process)]).toEqual([
      127,
      'solver',
      ['missing-library'],
    ]);
    expect(process.environment.libraryPath).toEqual([`${dir}/nowhere`]);
    expect(process.run.choices.map(({ id }) => id)).toEqual(['sh', 'solver']);
    expect(recorded(path, 'sh').program.path).toBe(fs.realpathSync('/bin/sh'));
    expect(() => recorded(path, 'other')).toThrow('holds no process of other, only sh and solver');
  });

  test('ranks that load the same files are one process, and others are offered', () => {
    const { path } = record(['sh', '-c', './job.sh old; ./job.sh old; ./job.sh new']);
    const solvers = recorded(path).run.choices.filter(({ program }) => program.endsWith('solver'));
    expect(solvers.map(({ id, pids }) => [id, pids.length])).toEqual([
      ['solver', 2],
      ['solver:2', 1],
    ]);
    expect(winner(recorded(path, 'solver:2'), 'solver', 'solve')).toBe('new/libsolve.so');
  });

  test('where the files now lead elsewhere, the run is followed and the difference is told', () => {
    const first = scratch();
    const env = { LD_LIBRARY_PATH: `${first}:${dir}/old` };
    const { path } = record(['./solver'], { env });
    fs.copyFileSync(join(dir, 'new/libsolve.so'), join(first, 'libsolve.so'));
    const process = recorded(path);
    expect(winner(process, 'solver', 'solve')).toBe('old/libsolve.so');
    expect(process.run.disagreements).toMatchObject([
      {
        name: 'libsolve.so',
        predicted: `${first}/libsolve.so`,
        observed: `${dir}/old/libsolve.so`,
      },
    ]);
  });

  test('a binding that the real loader made otherwise is told, and so is a rebuilt file', () => {
    const copy = build(`cp -a '${dir}/app' '${dir}/lib' .`);
    const { path } = record(['./app', 'libone.so,global', 'libown.so'], { cwd: copy }, [
      '--bindings',
    ]);
    build('echo "char pad[9000] = {1};" | so lib/libone.so', copy);
    const { run, unseen } = recorded(path);
    expect(run.disagreements).toMatchObject([
      { name: 'pick', predicted: `${copy}/lib/libown.so`, observed: `${copy}/lib/libone.so` },
    ]);
    expect(unseen).toMatchObject([{ cause: 'changed', what: `${copy}/lib/libone.so` }]);
  });
});

describe('the step that failed', () => {
  const job = (script) => recorded(record(['sh', '-c', script]).path);
  const BUSY = 'libone.so libtwo.so libdispatch.so';

  test('is shown first, and only it is blamed for an absent library', () => {
    const process = job(`./app ${BUSY} libnone.so,try; sleep 0.02; ./app libabsent.so; exit $?`);
    expect(process.environment.dlopen).toMatchObject([{ name: 'libabsent.so' }]);
    expect(rules(process)).toEqual(['missing-library']);
  });

  test('is not said to have gone on where the job hides how it ended', () => {
    const process = job(`./app ${BUSY}; ./app libbroken.so; echo done`);
    expect([rules(process), process.notices]).toEqual([[], []]);
    expect(process.unseen).toMatchObject([{ reason: expect.stringContaining('libbroken.so') }]);
  });

  test('is not known if a launcher started no rank on this node', () => {
    const srun = join(build('cp /bin/true srun'), 'srun');
    expect(job(srun).unseen).toMatchObject([{ what: 'the ranks of srun' }]);
  });

  test('is not a program that ldd only listed', () => {
    expect(job(`LD_LIBRARY_PATH=old ldd ./solver; ./app ${BUSY}`).program.name).toBe('app');
  });
});

describe('what a run was seen to do is no error', () => {
  test('an undefined function that it never called', () => {
    const folder = build(`
      { relay spare nowhere; defs used used; } | so libpart.so
      calls main used | exe app libpart.so "$BESIDE"`);
    const { findings } = recorded(record([`${folder}/app`]).path);
    expect(findings).toMatchObject([{ severity: 'warning', symbols: ['nowhere'] }]);
  });

  test('static TLS that GLIBC_TUNABLES made room for', () => {
    const folder = build(`
      echo '__thread char big[9000]; char *at(void) { return big; }' | so libbig.so -ftls-model=initial-exec`);
    const command = ['./app', `${folder}/libbig.so`];
    expect(spawnSync(command[0], command.slice(1), { cwd: dir }).status).toBe(3);
    const env = { GLIBC_TUNABLES: 'glibc.rtld.optional_static_tls=65536' };
    const process = recorded(record(command, { env }).path);
    expect([rules(process), process.unseen, process.dlopens[0].error]).toEqual([[], [], null]);
  });

  test('a library that LD_AUDIT supplied', () => {
    const folder = build(`so audit.so <<'END'
#include <string.h>
unsigned la_version(unsigned version) { return version; }
const char *la_objsearch(const char *name) {
  return strcmp(name, "libsolve.so") ? name : "${dir}/new/libsolve.so";
}
END`);
    const { path, stdout } = record(['env', `LD_AUDIT=${folder}/audit.so`, './solver']);
    const process = recorded(path);
    expect([stdout, rules(process), process.unseen]).toEqual(['solve=new\n', [], []]);
    expect(winner(process, 'solver', 'solve')).toBe('new/libsolve.so');
  });

  test.each(['libs', 'files,bindings', 'all'])(
    'an LD_AUDIT library that needs libc is no preload, with LD_DEBUG=%s',
    (topics) => {
      const folder = build(`so audit.so <<'END'
#include <stdlib.h>
unsigned la_version(unsigned version) { return getenv("OFF") ? 0 : version; }
END`);
      const env = { LD_AUDIT: `${folder}/audit.so`, LD_LIBRARY_PATH: `${dir}/new` };
      const process = recorded(logOf(topics, [`${dir}/solver`], env));
      expect([names(process), process.environment.preload]).toEqual([
        ['solver', 'libsolve.so'],
        [],
      ]);
      expect([process.run.disagreements, process.unseen]).toEqual([[], []]);
    },
  );

  test.each([
    ['a dlopen', (copy) => `./app ${copy}/libsolve.so`],
    ['start-up', (copy) => `LD_LIBRARY_PATH=${copy} ./solver`],
  ])('%s with a library that the job then removed', (_, step) => {
    const copy = build(`cp '${dir}/old/libsolve.so' .`);
    const process = recorded(record(['sh', '-c', `${step(copy)}; rm ${copy}/*`]).path);
    expect([rules(process), process.unseen]).toMatchObject([[], [{ cause: 'changed' }]]);
  });
});

test('no title is kept, whether the program or its parent set it', () => {
  const perl = `perl -e '$0 = "solver @ARGV\\n"; require POSIX' -- --password=hunter2`;
  const script = `${perl}; exec -a 'app --password=hunter2' ./app libone.so libbroken.so`;
  const { path } = record(['bash', '-c', script], {}, ['--bindings']);
  const text = fs.readFileSync(path, 'utf8');
  expect([text.includes('POSIX.so'), text.includes('hunter2')]).toEqual([true, false]);
});

describe('a log made by hand', () => {
  const command = () => [
    `${dir}/app`,
    'libtwo.so,global',
    'libnone.so,try',
    'libdispatch.so',
    'libuser.so',
  ];

  test.each(['files', 'libs', 'all'])(
    'LD_DEBUG=%s gives the files, the preload and the winner',
    (topics) => {
      const process = recorded(logOf(topics, command(), { LD_PRELOAD: `${dir}/old/libsolve.so` }));
      expect(names(process)).toEqual([
        'app',
        'libsolve.so',
        'libtwo.so',
        'libdispatch.so',
        'libkernels.so',
        'libuser.so',
      ]);
      expect(process.environment.preload).toEqual([`${dir}/old/libsolve.so`]);
      expect(winner(process, 'libuser.so', 'pick')).toBe('lib/libtwo.so');
      expect([process.run.disagreements, rules(process)]).toEqual([[], []]);
      expect(process.run.basis.includes('is taken to be global')).toBe(topics !== 'all');
    },
  );

  test.each(['files', 'libs'])('LD_DEBUG=%s gives the library path', (topics) => {
    const process = recorded(logOf(topics, [`${dir}/solver`], { LD_LIBRARY_PATH: `${dir}/new` }));
    expect([process.environment.libraryPath, process.run.disagreements]).toEqual([
      [`${dir}/new`],
      [],
    ]);
  });

  test('a lazy dlopen of a library with an undefined function is no failure to load', () => {
    const { dlopens } = recorded(logOf('files', [`${dir}/app`, 'libbroken.so,lazy']));
    expect(dlopens).toMatchObject([{ error: null, request: { lazy: true } }]);
  });

  test('rank prefixes and other output are passed over, and PROGRAM gives a file that is only named', () => {
    const path = logOf('files,libs', ['app', 'libone.so'], { PATH: dir });
    const lines = fs
      .readFileSync(path, 'utf8')
      .replaceAll(`${dir}/lib`, `${dir}/./lib`)
      .split('\n');
    fs.writeFileSync(path, lines.map((line) => `step 1\n 0: ${line}`).join('\n'));
    expect(linkscope(['resolve', '--recording', path]).stderr).toContain(
      'names its program only as app',
    );
    const { objects } = linkscopeJson(['resolve', `${dir}/app`, '--recording', path]);
    expect(objects.at(-1).path).toBe(`${dir}/lib/libone.so`);
  });

  test.each([
    ['within a line', /file=libtwo\.so \[0\]; +gene/],
    ['within a search', /find library=libtwo\.so.*\n/],
    ['after the first request', /needed by.*\n/],
    ['before a search', /file=libtwo\.so \[0\]; +dynamically.*\n/],
    ['during start-up', /file=libc\.so\.6 \[0\]; +generating.*\n/],
  ])('one that is cut %s is incomplete, and shows no error', (_, last) => {
    const path = logOf('files,libs', command());
    const match = last.exec(fs.readFileSync(path, 'utf8'));
    fs.truncateSync(path, match.index + match[0].length);
    const process = recorded(path);
    expect([rules(process), process.unseen.length]).toEqual([[], 1]);
  });

  test('a library that was rebuilt after the log gives no error, and the answer is incomplete', () => {
    const copy = build(`cp '${dir}/new/libsolve.so' .`);
    const path = logOf('files,libs', [`${dir}/solver`], { LD_LIBRARY_PATH: copy });
    expect(recorded(path).unseen).toEqual([]);
    build('defs other other | so libsolve.so', copy);
    const process = recorded(path);
    expect(rules(process)).toEqual([]);
    expect(process.unseen).toMatchObject([{ cause: 'changed', what: `${copy}/libsolve.so` }]);
  });

  test.each(['utf8', 'utf16le'])('it opens when saved as %s with a BOM and CRLF', (encoding) => {
    const path = logOf('files,libs', command());
    const plain = names(recorded(path));
    const text = fs.readFileSync(path, 'utf8').replaceAll('\n', '\r\n');
    fs.writeFileSync(path, `\uFEFF${text}`, encoding);
    expect(names(recorded(path))).toEqual(plain);
  });

  test('the value of LD_DEBUG_OUTPUT stands for all of its files', () => {
    const prefix = newPath('ld');
    spawnSync('./job.sh', ['new'], {
      cwd: dir,
      env: { LD_DEBUG: 'libs', LD_DEBUG_OUTPUT: prefix },
    });
    const { bindings } = linkscopeJson(['resolve', '--recording', prefix], { cwd: dir });
    expect(bindings.find(({ symbol }) => symbol === 'solve').to).toBe(`${dir}/new/libsolve.so`);
  });

  test.each([
    ['just words\n', 'neither a recording nor a log'],
    ['{"format":"linkscope-recording","version":1,"proc', 'a damaged or unfinished recording'],
    ['{"format":"linkscope-recording","version":2}', 'by a newer linkscope'],
    ['x'.repeat(2 << 20), 'a line has no end'],
  ])('bad input %# is refused', (text, message) => {
    const path = newPath('bad');
    fs.writeFileSync(path, text);
    expect(() => recorded(path)).toThrow(new RegExp(`${path}: .*${message}`));
  });
});

describe('what-if, snapshots and copied commands', () => {
  const WORDS = ['libone.so,global', 'libtwo.so,global', 'libuser.so'];
  let path;
  beforeAll(() => void ({ path } = record(['./app', ...WORDS])));
  const trace = (...args) => linkscopeJson(['trace', 'pick', ...args]);
  const winnerIn = ({ groups }) => basename(groups[0].winner);

  test('another import order gives the winner of a real run in that order, and a command for it', () => {
    const real = spawnSync('./app', [WORDS[1], WORDS[0], WORDS[2]], { cwd: dir, encoding: 'utf8' });
    const swapped = trace('--recording', path, '--import-order', 'libtwo.so');
    expect([real.stdout, winnerIn(swapped)]).toEqual(['pick=two\n', 'libtwo.so']);
    expect(swapped.command).toBe(
      `linkscope trace --recording ${path} --import-order libtwo.so pick`,
    );
    const asked = spawnSync('sh', ['-c', swapped.loaderCheck], { encoding: 'utf8' });
    expect(asked.stdout).toMatch(/libuser\.so \[0\] to \S+libtwo\.so/);
  });

  test('for Python, the check with the real loader makes the dlopens itself', () => {
    const dlopen = ['libtwo.so', 'libown.so'].map((name) => ({
      name: `${dir}/lib/${name}`,
      global: true,
      deepbind: false,
    }));
    const command = loaderCommand(
      { program: PYTHON, environment: { ...AS_LINKED, dlopen } },
      'pick',
    );
    expect(output('sh', '-c', command)).toMatch(/libown\.so \[0\] to \S+libtwo\.so/);
  });

  test('diff compares a run with a what-if on it, or with another run', () => {
    const whatIf = linkscopeJson(['diff', '--recording', path, '--skip-dlopen', 'libone.so']);
    expect(whatIf.changes).toContainEqual(
      expect.objectContaining({ kind: 'winner', after: 'libtwo.so' }),
    );
    const [good, bad] = ['old', 'nowhere'].map((folder) => record(['./job.sh', folder]).path);
    const { settings, findings } = linkscopeJson(['diff', good, bad]);
    expect(settings).toEqual([
      `LD_LIBRARY_PATH: only A has ${dir}/old; only B has ${dir}/nowhere.`,
    ]);
    expect(findings.added.map(({ rule }) => rule)).toEqual(['missing-library']);
  });

  test('a snapshot holds the run, and answers a what-if once the files are gone', () => {
    const copy = build(`cp -a '${dir}/app' '${dir}/lib' .`);
    const own = record(['./app', ...WORDS], { cwd: copy }).path;
    const snapshot = newPath('run.snapshot');
    linkscopeJson(['snapshot', '--recording', own, '-o', snapshot]);
    for (const gone of [copy, own]) fs.rmSync(gone, { recursive: true });
    const swapped = trace('--snapshot', snapshot, '--import-order', 'libtwo.so');
    expect(winnerIn(swapped)).toBe('libtwo.so');
    expect(swapped.command).toBe(
      `linkscope trace --snapshot ${snapshot} --import-order libtwo.so pick`,
    );
  });
});

describe('a live process', () => {
  let copy, pid;
  beforeAll(async () => {
    copy = build(`cp -a '${dir}/app' '${dir}/lib' .`);
    const words = ['libtwo.so,global', 'libdispatch.so', 'libuser.so', 'wait'];
    const running = startProgram('./app', words, {
      cwd: copy,
      env: { LD_LIBRARY_PATH: '/opt/none', TOKEN: 'secret' },
    });
    pid = Number(await running.prints(/\d+\n/));
  });
  const ALL = ['app', 'libtwo.so', 'libdispatch.so', 'libkernels.so', 'libuser.so'];

  test('has the files of its maps, in order, and says what is inferred', () => {
    const resolved = linkscopeJson(['resolve', '--pid', pid]);
    const maps = fs.readFileSync(`/proc/${pid}/maps`, 'utf8');
    expect(mismatches(resolvedFiles(resolved), mappedFiles(maps))).toEqual(NO_MISMATCH);
    expect(names(resolved)).toEqual(ALL);
    expect(resolved.run.basis).toMatch(
      /Inferred: the dlopen calls and which are global.*libtwo\.so is taken to be global/,
    );
    expect(resolved.run.environment.libraryPath).toEqual(['/opt/none']);
    expect(JSON.stringify(resolved.run)).not.toContain('secret');
  });

  test('a library read from its memory has the symbols that readelf finds in the file', () => {
    const first = mappingsOf(pid).find(({ path }) => path.endsWith('libc.so.6'));
    const { table } = new ElfFile(memoryImage(pid, first)).dynamicSymbols;
    const listed = output('readelf', '--dyn-syms', '-W', first.path).matchAll(
      /^ +[1-9]\d*: .* (\w+)@/gm,
    );
    expect(new Set([...table].map(({ name }) => name))).toEqual(
      new Set([
        ...[...listed].map((match) => match[1]),
        ...[...table].flatMap(({ name }) => (/^GLIBC_/.test(name) ? name : [])),
      ]),
    );
  });

  test('is shown as it was loaded after its files were replaced or removed', () => {
    build('rm app lib/libtwo.so; rm -r lib/private; echo | so lib/libtwo.so', copy);
    const process = opened({ kind: 'pid', pid });
    const { bindings } = process.objects.at(-1);
    expect(names(process)).toEqual(ALL);
    expect(bindings.find(({ reference }) => reference.name === 'pick').to.name).toBe('libtwo.so');
    expect([rules(process), process.notices[0]]).toEqual([
      [],
      expect.stringMatching(/^Replaced or removed/),
    ]);
  });

  test('one that was started as `ld.so PROGRAM` is that program', async () => {
    const words = ['--library-path', `${dir}/old`, './app', 'libsolve.so', 'wait'];
    const loader = /interpreter: (.*)\]/.exec(output('readelf', '-l', `${dir}/app`))[1];
    const running = startProgram(loader, words, { cwd: dir });
    const process = opened({ kind: 'pid', pid: Number(await running.prints(/\d+\n/)) });
    expect([names(process), rules(process)]).toEqual([['app', 'libsolve.so'], []]);
    expect(process.environment.libraryPath).toEqual([`${dir}/old`]);
  });

  test('one that has ended is refused', () => {
    const { status, stderr } = linkscope(['check', '--pid', spawnSync('true').pid]);
    expect([status, stderr]).toEqual([2, expect.stringContaining('no such process')]);
  });
});
