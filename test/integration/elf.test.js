import { join } from 'node:path';
import { beforeAll, expect, test } from 'vitest';
import { readArchive } from '../../src-main/formats/archive.ts';
import { ElfFile } from '../../src-main/formats/elf/elf-file.ts';
import { hashedName } from '../../src-main/formats/elf/hash.ts';
import { FileSource } from '../../src-main/formats/file-source.ts';
import { build, output } from '../support/workbench.js';

const TARGETS = {
  '64-bit little-endian': 'gcc',
  '32-bit little-endian': 'gcc -m32',
  '64-bit big-endian': 'powerpc64le-linux-gnu-gcc -mbig-endian',
  '32-bit big-endian': 'powerpc64le-linux-gnu-gcc -mbig-endian -m32',
};

let dir;
const open = (name) => new ElfFile(new FileSource(join(dir, name)));
beforeAll(() => {
  const libraries = Object.values(TARGETS).flatMap((cc, index) => [
    `${cc} -shared -fPIC -nostdlib lib.c -o lib${index}.so -Wl,--version-script=map,--hash-style=gnu,-soname,libx.so,-rpath,/a:/b`,
  ]);
  dir = build(`
    echo 'V1 { global: first; datum; local: *; }; V2 { global: second; } V1;' > map
    echo 'extern int outside(void); int datum = 3; int first(void) { return outside() + datum; }
      int second(void) { return first(); }' > lib.c
    ${libraries.join('\n')}
    cp lib0.so bare.so; drop_sections bare.so
    gcc -c lib.c -o a-member-with-a-long-name.o; cp a-member-with-a-long-name.o b.o
    ar rcs libx.a a-member-with-a-long-name.o b.o
    calls main | exe pie; calls main | exe fixed -no-pie; calls main | exe static -static-pie
    objcopy --only-keep-debug pie pie.debug`);
});

const readelfRows = (flag, name, pattern) =>
  [...output('readelf', '-W', flag, join(dir, name)).matchAll(pattern)].map((match) =>
    match.slice(1),
  );

function dynamicFacts(elf) {
  const { table, versions, relocations } = elf.dynamicSymbols;
  const versioned = (index) => {
    const version = versions.of(index)?.name;
    return version && version !== table.name(index)
      ? `${table.name(index)}@@${version}`
      : table.name(index);
  };
  return {
    symbols: [...table]
      .filter(({ name }) => name)
      .map(({ index, value, size }) => [value, size, versioned(index)]),
    relocations: relocations.map(({ offset, symbol }) => [offset, table.name(symbol)]).sort(),
  };
}

test.each(Object.keys(TARGETS).map((name, index) => [name, `lib${index}.so`]))(
  '%s agrees with readelf',
  (_, name) => {
    const elf = open(name);
    const symbols = readelfRows(
      '--dyn-syms',
      name,
      /^ +\d+: (\w+) +(\d+) (?!SECTION)\w+ +\w+ +\w+ +(?:\[.*\] +)?\w+ (\S+)$/gm,
    );
    const relocations = readelfRows('-r', name, /^(\w+) +\w+ R_\w+ +\w+ +([a-z]+)/gm);
    expect(symbols.map(([, , symbol]) => symbol)).toContain('second@@V2');
    expect(dynamicFacts(elf)).toEqual({
      symbols: symbols.map(([value, size, symbol]) => [parseInt(value, 16), Number(size), symbol]),
      relocations: relocations.map(([offset, symbol]) => [parseInt(offset, 16), symbol]).sort(),
    });
    expect(elf.dynamic).toMatchObject({ soname: 'libx.so', runpath: '/a:/b', rpath: null });
    for (const symbol of ['first', 'second', 'datum']) {
      const found = elf.dynamicSymbols.named(hashedName(symbol));
      expect(found.map((index) => elf.dynamicSymbols.table.name(index))).toEqual([symbol]);
    }
  },
);

test('a file with no section headers gives the same dynamic facts', () => {
  expect(open('bare.so').sections).toEqual([]);
  expect(dynamicFacts(open('bare.so'))).toEqual(dynamicFacts(open('lib0.so')));
});

test('archive members are those that ar lists', () => {
  const members = readArchive(new FileSource(join(dir, 'libx.a')));
  expect(members.map(({ name }) => `${name}\n`).join('')).toBe(
    output('ar', 't', join(dir, 'libx.a')),
  );
  expect(members.map(({ source }) => new ElfFile(source).kind)).toEqual(['object', 'object']);
});

test('kinds of file are told by content', () => {
  const kinds = ['pie', 'fixed', 'static', 'pie.debug', 'lib0.so', 'b.o'].map(
    (name) => open(name).kind,
  );
  expect(kinds).toEqual(['program', 'program', 'static-program', 'debug', 'library', 'object']);
});

test('a file replaced between two reads is an error, never a mixture', () => {
  const source = new FileSource(join(build('defs old name | so lib.so'), 'lib.so'));
  const elf = new ElfFile(source);
  source.close();
  build('defs new other | so lib.so', join(source.name, '..'));
  expect(() => elf.dynamicSymbols).toThrow(`${source.name}: changed while it was being read`);
});
