import fs from 'node:fs';
import { basename, join } from 'node:path';
import { beforeAll, describe, expect, it } from 'vitest';
import { column, newIndexPath, query, scanInto, searchIn } from '../support/index.js';
import { build, isolatedEnv, linkscope, linkscopeJson, output } from '../support/workbench.js';

const SAMPLES = String.raw`
cat > a.c <<'END'
extern int needed(void), maybe(void) __attribute__((weak));
static int local_count;
int common_count, größe = 1;
__attribute__((visibility("hidden"))) int hidden_one(void) { return local_count++; }
__attribute__((weak)) int weak_one(void) { return needed() + maybe(); }
END
cat > v.c <<'END'
__thread int per_thread;
int f_old(void) { return 1; }
int f_new(void) { return puts("x"); }
__asm__(".symver f_old, f@V1; .symver f_new, f@@V2");
END
echo 'V1 { global: f; per_thread; }; V2 { global: f; } V1;' > v.map
mkdir tree
make_both() { name=$1; shift
  "$@" -fPIC -fcommon -c a.c -o tree/$name.o
  "$@" -nostdlib -shared tree/$name.o -o tree/$name.so
}
make_both le64 gcc
make_both le32 gcc -m32
make_both be64 powerpc64le-linux-gnu-gcc -mbig-endian
make_both be32 powerpc64le-linux-gnu-gcc -m32 -mbig-endian
gcc -w -shared -fPIC v.c -Wl,--version-script=v.map -o tree/versioned.so
gcc -flto -fcommon -c a.c -o tree/lto.o
echo 'int main(void) { return 0; }' > m.c
gcc m.c -o tree/program
gcc -static m.c -o tree/static-program
cd tree
strip versioned.so -o stripped.so
cp le64.o a-member-with-a-long-name.o
ar rc full.a le64.o a-member-with-a-long-name.o
ar rcT thin.a le64.o le32.o
cp stripped.so headless.so; drop_sections headless.so
objcopy --only-keep-debug program program.debug
cp "$(realpath "$(g++ -print-file-name=libstdc++.so)")" libstdc++.so
`;

/** `member name@version defined`, sorted. */
function listedByNm(path, ...flags) {
  let member = '';
  const lines = output('nm', '--portability', ...flags, path).split('\n');
  const rows = lines.filter(Boolean).flatMap((line) => {
    const heading = /\[(.*)\]:$/.exec(line);
    if (heading) member = basename(heading[1]);
    const [name, letter] = line.split(' ');
    return heading ? [] : `${member} ${name} ${Number(!'Uvw'.includes(letter))}`;
  });
  return rows.sort();
}

describe('a tree with every kind of file', () => {
  const db = newIndexPath();
  let tree, result;
  beforeAll(() => {
    tree = join(build(SAMPLES), 'tree');
    result = scanInto(db, tree);
  });

  // nm prints no version on the symbol that stands for a version.
  const indexed = (file, table) =>
    column(
      db,
      `SELECT coalesce(member, '') || ' ' || name
         || iif(version != name, iif(is_default_version, '@@', '@') || version, '') || ' ' || defined
       FROM symbols WHERE path = '${tree}/${file}' AND symbol_table = '${table}'`,
    ).sort();

  const linked = ['le64.so', 'le32.so', 'be64.so', 'be32.so', 'versioned.so', 'program'];
  const unlinked = ['le64.o', 'le32.o', 'be64.o', 'be32.o', 'full.a', 'thin.a'];

  it.each([...linked, ...unlinked, 'static-program', 'program.debug'])('nm %s', (file) => {
    const expected = listedByNm(`${tree}/${file}`);
    expect(expected.length).toBeGreaterThan(4);
    expect(indexed(file, 'symtab')).toEqual(expected);
  });

  it.each([...linked, 'stripped.so', 'libstdc++.so'])('nm -D %s', (file) => {
    const expected = listedByNm(`${tree}/${file}`, '-D');
    expect(expected.length).toBeGreaterThan(3);
    expect(indexed(file, 'dynsym')).toEqual(expected);
  });

  it('reads a library that has no section headers', () => {
    expect(indexed('headless.so', 'dynsym')).toEqual(listedByNm(`${tree}/stripped.so`, '-D'));
  });

  it('reads what nm finds in an LTO object through the plug-in', () => {
    const expected = listedByNm(`${tree}/lto.o`);
    expect(expected).toContain(' weak_one 1');
    expect(indexed('lto.o', 'symtab')).toEqual(expect.arrayContaining(expected));
  });

  it('gives binding, type and visibility', () => {
    const sql = `SELECT name || ' ' || binding || ' ' || type || ' ' || hidden FROM symbols
      WHERE path = '${tree}/le64.o' AND defined ORDER BY name`;
    expect(column(db, sql)).toEqual([
      'common_count global common 0',
      'größe global object 0',
      'hidden_one global function 1',
      'local_count local object 0',
      'weak_one weak function 0',
    ]);
  });

  it('knows each kind by its content, and reports true totals', () => {
    const rows = query(db, 'SELECT * FROM files');
    const kinds = Object.fromEntries(
      rows.map(({ path, kind, machine }) => [basename(path), `${kind} ${machine}`]),
    );
    expect(kinds).toMatchObject({
      'be32.so': 'library ppc',
      'le32.o': 'object i386',
      'full.a': 'archive x86-64',
      program: 'program x86-64',
      'static-program': 'static-program x86-64',
      'program.debug': 'debug x86-64',
    });
    const [symbols] = column(db, 'SELECT count(*) FROM symbols');
    const files = fs.readdirSync(tree).length;
    expect(result).toMatchObject({ schema: 1, files, symbols, unchanged: 0, skipped: [] });
  });

  it('keeps a rollback journal, which is safe on NFS, and a schema version', () => {
    expect(column(db, 'PRAGMA journal_mode')).toEqual(['delete']);
    expect(column(db, 'PRAGMA user_version')).toEqual([1]);
  });
});

describe('scanning again', () => {
  const definers = (db, name) => searchIn(db, name).map(({ path }) => basename(path));

  it('follows relinks and deletions, and keeps the files of other folders', () => {
    const dir = build(`defs x kept | so lib/kept.so; defs x before | so lib/changed.so
      defs x deleted | so lib/deleted.so; defs x beside | so lib-2/beside.so`);
    const db = newIndexPath();
    scanInto(db, [`${dir}/lib`, `${dir}/lib-2`]);
    build('defs x after | so lib/changed.so; rm lib/deleted.so', dir);
    expect(scanInto(db, `${dir}/lib`)).toMatchObject({ files: 2, unchanged: 1 });
    const sql = `SELECT name FROM symbols WHERE symbol_table = 'dynsym' AND defined ORDER BY 1`;
    expect(column(db, sql)).toEqual(['after', 'beside', 'kept']);
    expect(definers(db, 'before')).toEqual([]);
  });

  it('with --sql-index gives the same rows from an indexed table, and keeps it true', () => {
    const dir = build(`defs x kept | so kept.so; defs x before | so changed.so
      defs x deleted | so deleted.so; defs x member | gcc -c -xc - -o m.o; ar rc lib.a m.o
      ln -s $(gcc -print-file-name=libm.so.6) libm.so`);
    const [plain, quick] = [newIndexPath(), newIndexPath()];
    const rows = (db) => query(db, 'SELECT * FROM symbols ORDER BY 1, 2, 3, 4, 5, 6');
    scanInto(plain, dir);
    scanInto(quick, [dir, '--sql-index']);
    expect(rows(quick)).toEqual(rows(plain));

    build('defs x after | so changed.so; rm deleted.so', dir);
    [plain, quick].forEach((db) => scanInto(db, dir));
    expect(rows(quick)).toEqual(rows(plain));
    expect(column(quick, `SELECT name FROM symbol_rows WHERE name = 'before'`)).toEqual([]);
    const plan = `EXPLAIN QUERY PLAN SELECT * FROM symbols WHERE name = 'after'`;
    expect(output('sqlite3', quick, plan)).toContain('symbol_rows_by_name');
  });

  it('takes symlinks and hard links as names of one file', () => {
    const dir = build(`defs x uno | so a/lib.so.1; ln -s lib.so.1 a/lib.so; ln a/lib.so.1 a/twin
      mkdir b; ln -s ../a/lib.so.1 b/link.so`);
    const db = newIndexPath();
    expect(scanInto(db, `${dir}/a`).files).toBe(1);
    expect(scanInto(db, `${dir}/b`)).toMatchObject({ files: 1, unchanged: 1 });
    expect(query(db, 'SELECT * FROM aliases ORDER BY alias')).toEqual(
      ['a/lib.so', 'a/twin', 'b/link.so'].map((alias) => ({
        alias: `${dir}/${alias}`,
        path: `${dir}/a/lib.so.1`,
      })),
    );

    // Only one of the two folders is scanned, yet the old build is gone from both.
    build('rm a/twin; defs x two | so a/lib.so.1', dir);
    scanInto(db, `${dir}/a`);
    expect([definers(db, 'uno'), definers(db, 'two')]).toEqual([[], ['lib.so.1']]);
  });

  it("notices a change to a thin archive's member", () => {
    const object = (name) => `defs x ${name} | gcc -c -xc - -o member.o`;
    const dir = build(`${object('uno')}; mkdir lib; ar rcT lib/thin.a member.o`);
    const db = newIndexPath();
    scanInto(db, `${dir}/lib`);
    build(object('two'), dir);
    scanInto(db, `${dir}/lib`);
    expect([definers(db, 'uno'), definers(db, 'two')]).toEqual([[], ['thin.a']]);
  });

  it('keeps absolute symlinks inside a sysroot', () => {
    const dir = build('defs x uno | so opt/real.so; mkdir lib; ln -s /opt/real.so lib/link.so');
    const db = newIndexPath();
    expect(scanInto(db, ['/lib', '--sysroot', dir])).toMatchObject({ files: 1, skipped: [] });
    expect(column(db, 'SELECT path FROM files')).toEqual([`${dir}/opt/real.so`]);
  });
});

describe('where the index goes', () => {
  it('is never inside the scanned folder', () => {
    const dir = build('defs x uno | so lib.so');
    const run = linkscope(['scan', dir, '--db', `${dir}/new/index.sqlite`]);
    expect(run.stderr).toContain('nothing is written into a scanned folder');
    expect([run.status, fs.readdirSync(dir)]).toEqual([2, ['lib.so']]);
  });

  it('is left out of the walk when a home folder holds the cache', () => {
    const home = build('defs x uno | so lib.so; defs x cached | so cache/linkscope/runtime.so');
    const env = isolatedEnv(home);
    expect(linkscopeJson(['scan', home], { env })).toMatchObject({ files: 1, skipped: [] });
    expect(linkscopeJson(['search', 'uno'], { env }).matches).toHaveLength(1);
  });

  it('is not made for a folder that does not exist', () => {
    const db = newIndexPath();
    const run = linkscope(['scan', `${db}.absent`, '--db', db]);
    expect(run.stderr).toBe(`linkscope: ${db}.absent: no such file or directory\n`);
    expect([run.status, fs.existsSync(db)]).toEqual([2, false]);
  });
});
