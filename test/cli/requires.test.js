import { join } from 'node:path';
import { beforeAll, expect, test } from 'vitest';
import { highestNeeded } from '../support/version-tags.js';
import { build, linkscope, linkscopeJson, output } from '../support/workbench.js';

let dir;
const at = (path) => join(dir, path);
const requires = (...args) => linkscopeJson(['requires', ...args], { cwd: dir });

beforeAll(() => {
  dir = build(`
    echo 'void *_Znwm(long); void _ZSt28__throw_bad_array_new_lengthv(void);
      void *make(long n) { if (n < 0) _ZSt28__throw_bad_array_new_lengthv(); return _Znwm(n); }' |
      so p/lib/libnew.so -lstdc++ -Wl,-z,x86-64-v3
    calls old puts | sed /puts.void/d | sed 's/puts()/""/' | so p/lib/libold.so
    calls main | exe p/bin/app -Lp/lib -lnew -l:libz.so.1 "$RUNPATH"'$ORIGIN/../lib:/usr/lib/x86_64-linux-gnu'
    echo 'int puts(const char *); static int x; int *p = &x; void f(void) { puts(""); }' |
      so librelr.so -Wl,-z,pack-relative-relocs
    echo | so libcudart.so.13; calls main | exe gpu libcudart.so.13
    echo | so libown.so.1; calls main | exe lost libown.so.1
    echo 'int main(void) {}' | exe static -static`);
});

test("a program's bounds are readelf's, over itself and the libraries that go with it", () => {
  const files = [at('p/bin/app'), at('p/lib/libnew.so')];
  expect(output('readelf', '-n', files[1])).toContain('x86-64-v3');
  expect(requires('p/bin/app')).toMatchObject({
    glibc: highestNeeded('GLIBC', files),
    glibcxx: highestNeeded('GLIBCXX', files),
    cpu: 'x86-64-v3',
    driver: null,
    bounds: {
      glibc: { files: [files[0]], reason: expect.stringContaining('__libc_start_main') },
      glibcxx: { files: [files[1]], metBy: 'GCC 11 or later' },
    },
    files,
    systemLibraries: ['libstdc++.so.6', 'libz.so.1'],
  });
});

test('a folder takes in what no program loads', () => {
  expect(requires('p').files).toContain(at('p/lib/libold.so'));
  expect(requires('p/lib/libold.so')).toMatchObject({
    glibc: highestNeeded('GLIBC', [at('p/lib/libold.so')]),
    glibcxx: null,
    cpu: null,
  });
});

test('packed relocations need glibc 2.36, and a static program none', () => {
  expect(output('readelf', '-V', at('librelr.so'))).toContain('GLIBC_ABI_DT_RELR');
  expect([requires('librelr.so').glibc, requires('static').glibc]).toEqual(['2.36', null]);
});

test('the CUDA runtime that a file needs sets the driver, though it is not here', () => {
  expect(requires('gpu')).toMatchObject({ driver: '580', systemLibraries: ['libcudart.so.13'] });
});

test("a library that is found nowhere is not called the system's", () => {
  expect(output('ldd', at('lost'))).toContain('libown.so.1 => not found');
  expect([requires('lost').notFound, requires('p').notFound]).toEqual([['libown.so.1'], []]);
  const { stdout } = linkscope(['requires', at('lost')]);
  expect(stdout).toMatch(/^Not found here.*: libown\.so\.1$/m);
  expect(stdout).not.toContain('From the system');
});

test('the text names each bound and its file', () => {
  const { stdout } = linkscope(['requires', at('p')]);
  expect(stdout).toMatch(/^processor +x86-64-v3 +\S+libnew\.so$/m);
  expect(stdout).toMatch(/^NVIDIA driver +- +no file/m);
});

test('a GPU that is not one is refused', () => {
  const { status, stderr } = linkscope(['requires', at('p'), '--gpu', 'A100,Z80']);
  expect([status, stderr]).toEqual([2, expect.stringContaining('Z80: not a GPU')]);
});
