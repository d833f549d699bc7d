// Whose a file in /usr is, by the records that the real dpkg writes.
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { originOf } from '../../src-main/analysis/origin.ts';
import { liveMachine } from '../../src-main/machine/machine.ts';
import { openSnapshot } from '../../src-main/snapshot/open.ts';
import { build, linkscopeJson } from '../support/workbench.js';

const NAMES = ['packaged', 'replaced', 'added', 'stripped'];

const FILES = `
  for name in packaged replaced; do defs old $name | so package/usr/lib/lib$name.so.1; done
  mkdir root`;

const MAKE_INSTALL = `
  for name in replaced added; do defs new $name | so root/usr/lib/lib$name.so.1; done
  defs vendor stripped | so root/usr/lib/libstripped.so.1 -s`;

const DPKG_INSTALL = `
  mkdir -m 755 package/DEBIAN
  printf 'Package: sums\\nVersion: 1\\nArchitecture: all\\nMaintainer: none\\nDescription: none\\n' > package/DEBIAN/control
  dpkg-deb -Znone -b package sums.deb
  mkdir -p root/var/lib/dpkg
  dpkg --root=$PWD/root --log=/dev/null --force-not-root,bad-path -i sums.deb`;

const rootAfter = (install) => join(build(`${FILES}\n${install}\n${MAKE_INSTALL}`), 'root');

const kindsOn = (machine, root) =>
  NAMES.map((name) => originOf(machine, `${root}/usr/lib/lib${name}.so.1`).kind);

function kindsAfter(install) {
  const root = rootAfter(install);
  return kindsOn(liveMachine(root), root);
}

test("a build that dpkg did not install is its user's, in a snapshot too", () => {
  const root = rootAfter(DPKG_INSTALL);
  const kinds = ['system', 'own', 'own', 'system'];
  expect(kindsOn(liveMachine(root), root)).toEqual(kinds);

  // No finding asks who published these, but one in a what-if could.
  const snapshot = `${root}.snapshot`;
  linkscopeJson(['snapshot', `${root}/usr/lib`, '--sysroot', root, '-o', snapshot]);
  expect(kindsOn(openSnapshot(snapshot).machine, root)).toEqual(kinds);
});

test("a digest counts though a page of rpm's database ends inside it", () => {
  // A STAND-IN for the database: only the digests are there.
  const kinds = kindsAfter(`
    cp -r package/usr root; mkdir -p root/var/lib/rpm
    sha256sum package/usr/lib/* | sed 's/./&page header/20' > root/var/lib/rpm/Packages`);
  expect(kinds).toEqual(['system', 'own', 'own', 'system']);
});

test('with no records the folder decides', () => {
  expect(kindsAfter('cp -r package/usr root')).toEqual(NAMES.map(() => 'system'));
});
