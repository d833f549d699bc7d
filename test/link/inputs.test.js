// Text inputs as an editor saves them, and libraries whose symbols are not known, beside the real link.
import { beforeAll, expect, test } from 'vitest';
import { checkedLink } from '../../src-main/app/links.ts';
import { Machine, liveMachine } from '../../src-main/machine/machine.ts';
import { EMPTY_CATALOG } from '../../src-main/model/catalog.ts';
import { AS_LINKED } from '../../src-main/model/environment.ts';
import { unseenAt } from '../../src-main/base/unseen.ts';
import { linkCommandsAt } from '../../src-main/sources/link/builds/read-build.ts';
import { checkedLog, realLink } from '../support/real-link.js';
import { build } from '../support/workbench.js';

let dir;

beforeAll(() => {
  dir = build(`
    calls main high | gcc -xc -c -fPIC - -o main.o
    defs ok low | so deep/libdeep.so.1
    relay high low | so libtop.so deep/libdeep.so.1 -Wl,-rpath,$PWD/deep
    marked() { printf '\\357\\273\\277%s\\n' "$1"; }
    marked libtop.so > marked.rsp
    iconv -f UTF-8 -t UTF-16LE marked.rsp > wide.rsp
    echo @marked.rsp > outer.rsp
    marked 'INPUT(libtop.so)' > libmarked.so
    marked '{ global: main; };' > marked.map
  `);
});

test.each([
  ['fails', 'gcc main.o @marked.rsp'],
  ['fails', 'gcc main.o @wide.rsp'],
  ['fails', 'gcc main.o @outer.rsp'],
  ['fails', 'gcc -fuse-ld=lld main.o -Wl,@marked.rsp'],
  ['fails', 'clang main.o -Wl,@marked.rsp'],
  ['succeeds', 'clang main.o @marked.rsp'],
  ['succeeds', 'clang -fuse-ld=lld main.o -Wl,@marked.rsp'],
  ['fails', 'gcc main.o -L. -lmarked'],
  ['fails', 'gcc -fuse-ld=lld main.o libtop.so -Wl,--version-script=marked.map'],
  ['succeeds', 'gcc main.o libtop.so -Wl,--version-script=marked.map'],
])('with a byte order mark the link %s: %s', (outcome, line) => {
  const [link] = checkedLog(dir, `${line} -o app\n`);
  expect(realLink(line.split(' '), dir).outcome).toBe(outcome);
  expect(link.outcome).toBe(outcome);
  expect(JSON.stringify(link).includes('byte order mark')).toBe(outcome === 'fails');
});

test("an unseen folder may hold a library's own need, so the link is not said to fail", () => {
  const line = 'gcc main.o libtop.so -o app';
  expect(realLink(line.split(' '), dir).outcome).toBe('succeeds');
  expect(checkedLog(dir, `${line}\n`)[0].outcome).toBe('succeeds');
  const { tree, root, cwd, cpu } = liveMachine();
  const entry = (path) =>
    path === `${dir}/deep`
      ? { kind: 'unseen', unseen: unseenAt('unreadable', path) }
      : tree.entry(path);
  const machine = new Machine({ ...tree, entry }, root, cwd, cpu);
  const [command] = linkCommandsAt(machine, `${dir}/checked.log`);
  const setting = { machine, catalog: EMPTY_CATALOG, environment: AS_LINKED };
  const { link } = checkedLink(setting, command);
  expect(link.outcome).toBe('unknown');
  expect(link.unseen.map(({ what }) => what)).toEqual([`${dir}/deep/libdeep.so.1`]);
});
