import { execFileSync } from 'node:child_process';
import { expect, test } from 'vitest';
import { RecentMap } from '../../src-main/base/collections.ts';
import { compareVersions } from '../../src-main/base/versions.ts';
import { isRankLauncher } from '../../src-main/facts/launcher-names.ts';
import { launcherNamed } from '../../src-main/facts/launchers.ts';
import { libraryStem, withoutSoVersion } from '../../src-main/facts/library-names.ts';
import { isSdkLibrary } from '../../src-main/facts/nvhpc.ts';
import { CLOSED_LIBRARY, productOf } from '../../src-main/facts/vendor-libraries.ts';

test.each([
  'GLIBC_2.34 GLIBC_2.2.5 GLIBC_2.9 GLIBC_2.3.4 GLIBC_2.3',
  'GFORTRAN_10.2 GFORTRAN_8 GFORTRAN_10 GFORTRAN_9',
  'OPENSSL_1_1_1 OPENSSL_3_0_0 OPENSSL_1_1_0',
  'x86-64-v4 x86-64-v2 x86-64-v3',
  '5.15.0-91-generic 3.2.0 5.4.0 5.15.0',
])('versions are ordered as sort -V orders %s', (text) => {
  const versions = text.split(' ');
  const sorted = execFileSync('sort', ['-V'], { input: versions.join('\n'), encoding: 'utf8' });
  expect(versions.sort(compareVersions)).toEqual(sorted.trim().split('\n'));
});

test('a full RecentMap drops the entry that was used least recently', () => {
  const map = new RecentMap(2).set('a', 1).set('b', 2);
  map.get('a');
  map.set('c', 3);
  expect([...map.keys()]).toEqual(['a', 'c']);
});

test.each(['libnvc.so', 'libnvc-ca879ffd.so', 'libnvc-ca879ffd-0352e75f.so.1'])(
  '%s is the same library under any number of wheel hashes',
  (name) => {
    expect(libraryStem(`/x/${name}`)).toBe('libnvc');
    expect(isSdkLibrary(name)).toBe(true);
    expect(name).toMatch(CLOSED_LIBRARY);
  },
);

test("a name that only starts like a vendor's is not the vendor's", () => {
  expect(['libnvcuvid.so.1', 'libaccounts.so', 'libnvc.source'].filter(isSdkLibrary)).toEqual([]);
});

test("the toolkit cannot supply a wheel's renamed copy", () => {
  expect(productOf('libcudart.so.12')).toBe('the CUDA toolkit');
  expect(productOf('libcudart-d0da41ae.so.12')).toBeNull();
});

test.each([
  'mpirun',
  'mpiexec.hydra',
  'mpirun-openmpi',
  'oshrun',
  'srun',
  'aprun',
  'jsrun',
  'ibrun',
  'lrun',
])('a job script and a recording both take %s for a launcher', (name) => {
  expect(launcherNamed(name)).toBeDefined();
  expect(isRankLauncher(name)).toBe(true);
});

test.each(['libx.so', 'libx.so.1.2', 'libx.so.1.2.0-rc1'])('%s is linked as libx.so', (name) => {
  expect(withoutSoVersion(`/opt/a.so.1/${name}`)).toBe('/opt/a.so.1/libx.so');
});
