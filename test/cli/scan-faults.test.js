import { execFile, spawnSync } from 'node:child_process';
import fs from 'node:fs';
import { basename, join } from 'node:path';
import { promisify } from 'node:util';
import { beforeAll, describe, expect, it } from 'vitest';
import { column, newIndexPath, query, scanInto, searchIn } from '../support/index.js';
import { CLI, build, isolatedEnv, linkscope, output, scratch } from '../support/workbench.js';

const reasons = ({ skipped }) =>
  Object.fromEntries(skipped.map(({ path, reason }) => [basename(path), reason]));

/** Runs `body` in every thread of the command, before `fs[name]` is called on `path`. */
function hooked(name, body) {
  const hook = join(scratch(), 'hook.cjs');
  fs.writeFileSync(
    hook,
    `const fs = require('node:fs'), real = fs.${name};
     fs.${name} = (path, ...rest) => { if (typeof path === 'string') { ${body} } return real(path, ...rest); };`,
  );
  return { env: { NODE_OPTIONS: `--require ${hook}` } };
}

describe('an untidy tree', () => {
  it('is scanned to the end, with a reason for all that is left out', () => {
    const dir = build(String.raw`mkdir outside tree; cd tree; defs x fine | so libfine.so
      ln -s loop-b loop-a; ln -s loop-a loop-b; ln -s . self; ln -s ../outside away
      ln -s nowhere dangling.so; mkfifo pipe; ln -s pipe to-pipe
      echo 'GROUP ( libfine.so )' > libscript.so; : > libempty.so; echo text > README
      head -c 100 libfine.so > cut; for byte in 350 351; do cp libfine.so "$(printf "latin\\$byte")"; done
      defs x member | gcc -c -xc - -o good.o; ar rcS mixed.a README good.o; rm good.o
      cp libfine.so bad-sections.so; poke bad-sections.so 40 '\377\377\377\177'`);
    const db = newIndexPath();
    const result = scanInto(db, `${dir}/tree`);
    expect(reasons(result)).toEqual({
      'loop-a': 'symbolic link loop',
      'loop-b': 'symbolic link loop',
      away: expect.stringContaining('outside the scanned folders'),
      'dangling.so': 'dangling symbolic link',
      pipe: 'not a regular file',
      'to-pipe': 'not a regular file',
      'libscript.so': 'a linker script, not an ELF file',
      'libempty.so': 'empty file',
      cut: expect.stringContaining('truncated'),
      'mixed.a': 'member README: not an ELF file',
      'bad-sections.so': expect.stringContaining('section headers'),
    });
    const definers = (name) => searchIn(db, name).map(({ path }) => basename(path));
    expect(definers('fine')).toEqual([
      'bad-sections.so',
      'latin\u{10fee8}',
      'latin\u{10fee9}',
      'libfine.so',
    ]);
    expect(definers('member')).toEqual(['mixed.a']);
    expect(query(db, 'SELECT * FROM skipped ORDER BY path')).toEqual(result.skipped);

    const opensNothing = hooked('openSync', `if (path.startsWith('${dir}')) process.exit(9);`);
    expect(scanInto(db, `${dir}/tree`, opensNothing)).toEqual({ ...result, unchanged: 5 });
  });

  it('has its lib on another disk, which is scanned as a part of it', () => {
    const dir = build(`mkdir -p prefix disk/lib/plugins; defs x moved | so disk/lib/plugins/a.so
      ln -s ../disk/lib prefix/lib; ln -s lib prefix/lib64; ln -s .. disk/lib/plugins/up`);
    const [db, prefix] = [newIndexPath(), `${dir}/prefix`];
    const result = scanInto(db, prefix);
    expect(result).toMatchObject({ files: 1, skipped: [] });
    expect(searchIn(db, 'moved').map(({ path }) => path)).toEqual([
      fs.realpathSync(`${prefix}/lib/plugins/a.so`),
    ]);
    expect(scanInto(db, prefix)).toEqual({ ...result, unchanged: 1 });

    fs.rmSync(`${prefix}/lib`);
    scanInto(db, prefix);
    expect(searchIn(db, 'moved')).toEqual([]);
  });

  it('lists what may not be read, and reads it once it may', () => {
    const dir = build('defs x one | so shut/a.so; defs x two | so b.so; chmod 0 shut b.so');
    const db = newIndexPath();
    // Root reads everything, unless it gives up the right to.
    const asUser = ['setpriv', '--bounding-set=-dac_override,-dac_read_search'];
    const command = [process.execPath, CLI, 'scan', dir, '--db', db, '--json'];
    const [program, ...words] = [...(process.getuid() === 0 ? asUser : []), ...command];
    const { stdout, status } = spawnSync(program, words, { encoding: 'utf8' });
    const result = JSON.parse(stdout);
    build('chmod 755 shut b.so', dir);
    const unseen = [`${dir}/shut`, `${dir}/b.so`].map((what) => ({ cause: 'denied', what }));
    expect([status, result.unseen]).toMatchObject([3, unseen]);
    const search = linkscope(['search', 'two', '--db', db, '--json']);
    expect([search.status, JSON.parse(search.stdout).unseen]).toMatchObject([3, unseen]);
    expect(reasons(result)).toEqual({ shut: 'permission denied', 'b.so': 'permission denied' });
    expect(scanInto(db, dir)).toMatchObject({ files: 2, skipped: [] });
  });

  it('keeps odd names as they are, and never lets them drive the terminal', () => {
    const odd = `a b'c"d\\e<i>%_\x1b[31m\n`;
    const dir = build('defs x plain | gcc -c -xc - -o a.o');
    output('objcopy', `--redefine-sym=plain=${odd}`, `${dir}/a.o`, `${dir}/${odd}.o`);
    fs.symlinkSync('nowhere', `${dir}/${odd}.so`);
    const db = newIndexPath();
    const printed = [
      ['scan', dir],
      ['search', `'c"d\\e`],
    ].map((command) => linkscope([...command, '--db', db]).stdout);
    for (const text of printed) expect(text).toContain('<i>%_\\x1b[31m\\x0a');
    expect(printed.join()).not.toContain('\x1b');
    expect(searchIn(db, odd)).toMatchObject([{ symbol: odd, path: `${dir}/${odd}.o` }]);
    expect(column(db, `SELECT name FROM symbols WHERE name != 'plain'`)).toEqual([odd]);
  });

  it('indexes the new build of a file that is replaced while it is read', () => {
    const dir = build('defs x older | so tree/lib.so; defs x newer | so next.so');
    const replace = `if (path.endsWith('lib.so') && (globalThis.opens = (globalThis.opens ?? 0) + 1) === 2)
      fs.renameSync('${dir}/next.so', path);`;
    const db = newIndexPath();
    expect(scanInto(db, `${dir}/tree`, hooked('openSync', replace)).skipped).toEqual([]);
    expect([searchIn(db, 'older').length, searchIn(db, 'newer').length]).toEqual([0, 1]);
  });

  it('loses only the file that crashes a worker, and only until the next scan', () => {
    const dir = build('defs x one | so a.so; cp a.so b.so; cp a.so c.so');
    const db = newIndexPath();
    const crash = hooked('openSync', `if (path.endsWith('/b.so')) process.exit(7);`);
    const result = scanInto(db, dir, crash);
    expect([result.files, reasons(result)]).toEqual([2, { 'b.so': 'its reader crashed: exit 7' }]);
    expect(scanInto(db, dir)).toMatchObject({ files: 3, unchanged: 2, skipped: [] });
  });

  it('refuses a table above the limit without reading it', () => {
    const dir = build('defs x one | gcc -c -xc - -o big.o');
    const bytes = fs.readFileSync(`${dir}/big.o`);
    const section = Number(/\[ *(\d+)\] \.symtab/.exec(output('readelf', '-S', `${dir}/big.o`))[1]);
    bytes.writeUInt32LE(24 * 10_000_001, bytes.readUInt32LE(40) + section * 64 + 32);
    fs.writeFileSync(`${dir}/big.o`, bytes);
    fs.truncateSync(`${dir}/big.o`, 2 ** 30);
    expect(reasons(scanInto(newIndexPath(), dir))).toEqual({
      'big.o': '10000001 symbols, above the limit of 10000000',
    });
  });
});

const FAILING_DISK = String.raw`so disk.so <<'END'
#define _GNU_SOURCE
#include <dlfcn.h>
#include <errno.h>
#include <signal.h>
#include <stdlib.h>
#include <unistd.h>
ssize_t pwrite64(int fd, const void *data, size_t size, off64_t at) {
  static int writes;
  if (++writes > atoi(getenv("GOOD_WRITES"))) {
    if (getenv("THEN_KILL")) raise(SIGKILL);
    errno = ENOSPC;
    return -1;
  }
  ssize_t (*real)(int, const void *, size_t, off64_t) = dlsym(RTLD_NEXT, "pwrite64");
  return real(fd, data, size, at);
}
END`;

describe('the index', () => {
  let dir, tree, expected;
  const contents = (db) => query(db, 'SELECT * FROM symbols ORDER BY path, name, symbol_table');

  beforeAll(() => {
    dir = build(`${FAILING_DISK}
      for i in $(seq 3000); do echo "int variable_number_$i;"; done | so tree/a.so
      defs x one | so tree/b.so`);
    tree = `${dir}/tree`;
    const db = newIndexPath();
    scanInto(db, tree);
    expected = contents(db);
  });

  function expectWhole(db) {
    expect(column(db, 'PRAGMA integrity_check')).toEqual(['ok']);
    expect(contents(db)).toEqual(expected);
    expect(searchIn(db, 'number_2999')).toHaveLength(1);
  }

  const scanOnFailingDisk = (db, env) =>
    linkscope(['scan', tree, '--db', db], { env: { LD_PRELOAD: `${dir}/disk.so`, ...env } });

  // The writes fall in making the schema, in a journal, and in the index itself.
  it.each([0, 4, 12, 24, 45, 70, 130])('is right after a kill at write %i', (writes) => {
    const db = newIndexPath();
    expect(scanOnFailingDisk(db, { GOOD_WRITES: writes, THEN_KILL: 1 }).signal).toBe('SIGKILL');
    scanInto(db, tree);
    expectWhole(db);
  });

  it.each([4, 100])('is right after the disk was full at write %i', (writes) => {
    const db = newIndexPath();
    const run = scanOnFailingDisk(db, { GOOD_WRITES: writes });
    expect(run.stderr).toBe(`linkscope: ${db}: the index cannot be written: the disk is full\n`);
    expect(run.status).toBe(2);
    scanInto(db, tree);
    expectWhole(db);
  });

  it('is right after three processes scanned into it at once', async () => {
    const db = newIndexPath();
    const scan = () => promisify(execFile)(process.execPath, [CLI, 'scan', tree, '--db', db]);
    await Promise.all([scan(), scan(), scan()]);
    expectWhole(db);
  });

  const overwrite = (start, end) => (path) =>
    fs.writeFileSync(path, fs.readFileSync(path).fill('x', start, end));

  it.each([
    ['its header', overwrite(0, 100)],
    ['its schema', overwrite(100, 8192)],
    ['its names', overwrite(150_000, 250_000)],
    ['its length', (path) => fs.truncateSync(path, 20_000)],
  ])('is rebuilt by a scan after damage to %s', (_, damage) => {
    const env = isolatedEnv(scratch());
    const db = `${env.XDG_CACHE_HOME}/linkscope/index.sqlite`;
    linkscope(['scan', tree], { env });
    damage(db);
    const run = linkscope(['scan', tree], { env });
    expect([run.status, run.stderr]).toEqual([0, expect.stringContaining('has been rebuilt')]);
    expectWhole(db);
  });

  it('is rebuilt by a search that meets damage', () => {
    const db = newIndexPath();
    scanInto(db, tree);
    output('sqlite3', db, `UPDATE chunks SET names = substr(names, 2)`);
    expect(searchIn(db, 'variable_number_2999')).toHaveLength(1);
    expectWhole(db);
  });

  it.each([
    ['a text file', (db) => fs.writeFileSync(db, 'notes'), 'not a linkscope index'],
    ['a database', (db) => output('sqlite3', db, 'CREATE TABLE t (a)'), 'not a linkscope index'],
    [
      'a newer index',
      (db) => [scanInto(db, tree), output('sqlite3', db, 'PRAGMA user_version = 99')],
      'made by a newer linkscope',
    ],
  ])('never replaces %s', (_, make, reason) => {
    const db = newIndexPath();
    make(db);
    const before = fs.readFileSync(db);
    for (const command of [
      ['scan', tree],
      ['search', 'one'],
    ]) {
      const run = linkscope([...command, '--db', db]);
      expect([run.status, run.stderr]).toEqual([2, expect.stringContaining(`${db}: ${reason}`)]);
    }
    expect(fs.readFileSync(db).equals(before)).toBe(true);
  });

  it('is not waited for if a FIFO stands in its place', () => {
    const db = newIndexPath();
    spawnSync('mkfifo', [db]);
    expect(linkscope(['scan', tree, '--db', db]).stderr).toContain('must be a regular file');
  });
});
