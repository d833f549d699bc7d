import { execFileSync } from 'node:child_process';
import { basename, join } from 'node:path';
import { beforeAll, expect, test } from 'vitest';
import { build, linkscope, linkscopeJson, output } from '../support/workbench.js';

let dir;
beforeAll(() => {
  dir = build(`
    echo 'OTHER { global: *; };' > other.map; echo 'V1 { global: *; };' > v1.map
    defs none unrelated | so libnone.so
    defs other api | so libother.so -Wl,--version-script=other.map
    { echo '__attribute__((visibility("hidden")))'; defs hidden api; } | so libhidden.so
    defs plain api | so libplain.so
    defs late api | so liblate.so -Wl,--version-script=v1.map
    calls main api | exe "it's app" liblate.so "$BESIDE"

    counter='inline int &counter() { static int value; return value; }'
    echo '{ unrelated; };' > exports.list
    echo "$counter"' extern "C" const char *put() { counter() = 1; return "done"; }' | soxx libA.so
    echo "$counter"' extern "C" const char *get() { return counter() ? "shared" : "split"; }' |
      soxx libB.so -fno-gnu-unique -Wl,--dynamic-list=exports.list
    calls main put get | exe singleton libA.so libB.so "$BESIDE"`);
});

const PRELOAD = ['--preload', 'libnone.so:libother.so:libhidden.so:libplain.so'];

test('each step has its reason, and the winner is the one that a run calls', () => {
  const app = join(dir, "it's app");
  const trace = linkscopeJson(['trace', app, 'api', ...PRELOAD]);
  expect(trace.groups).toMatchObject([
    { referrers: [app], version: 'V1', winner: join(dir, 'libplain.so') },
  ]);
  expect(trace.groups[0].steps.map(({ path, outcome }) => `${basename(path)} ${outcome}`)).toEqual([
    "it's app no-definition",
    'libnone.so no-definition',
    'libother.so wrong-version',
    'libhidden.so hidden',
    'libplain.so wins',
    'liblate.so shadowed',
  ]);
  const logged = execFileSync('bash', ['-c', trace.loaderCheck], {
    encoding: 'utf8',
    stdio: 'pipe',
  });
  expect(logged).toMatch(/it's app \[0\] to \S+libplain.so .*`api'/);
  expect(logged).toContain('api=plain');
});

test('a split singleton shows both copies, and that libB is never looked up', () => {
  const program = join(dir, 'singleton');
  expect(output(program)).toContain('get=split');
  const trace = linkscopeJson(['trace', program, 'counter()::value']);
  expect(trace.symbol).toBe('_ZZ7countervE5value');
  expect(trace.groups).toMatchObject([
    { winner: join(dir, 'libA.so'), selfBound: false },
    { winner: join(dir, 'libB.so'), selfBound: true },
  ]);
  const { stdout } = linkscope(['trace', program, '_ZZ7countervE5value']);
  expect(stdout).toContain(
    'libB.so uses its own copy. It is never looked up, because the linker bound it',
  );
  expect(stdout).toMatch(/Fix: .*--dynamic-list-data/);
});

test('a name that is nowhere says so, and offers similar ones', () => {
  const { groups, conclusion } = linkscopeJson(['trace', join(dir, 'singleton'), '7countervE5']);
  expect(groups).toEqual([]);
  expect(conclusion).toMatch(/Nothing in this process .* Similar: _ZZ7countervE5value/);
});

test('a name that is nowhere may be in a library that did not load', () => {
  const dir = build(`
    defs lost unused | so liblost.so
    echo 'int main() {}' | exe app -Wl,--no-as-needed liblost.so "$BESIDE"
    : > liblost.so`);
  const { stdout } = linkscope(['trace', join(dir, 'app'), 'unused', '--json']);
  expect(JSON.parse(stdout).conclusion).toContain('It may be in liblost.so');
});

test('a name that is not UTF-8 is traced as it is shown', () => {
  const dir = build(`
    rename() { LC_ALL=C sed "s/\\<cafe\\>/caf$(printf '\\351')/g"; }
    defs latin cafe | gcc -xc -S -fPIC - -o - | rename | gcc -shared -xassembler - -o liblatin.so
    calls main cafe | gcc -xc -S - -o - | rename > main.s
    gcc main.s -L. -llatin "$BESIDE" -o app`);
  const app = join(dir, 'app');
  expect(execFileSync(app, { encoding: 'utf8' })).toContain('latin');
  expect(linkscopeJson(['trace', app, 'caf\ufffd']).groups).toMatchObject([
    { referrers: [app], winner: join(dir, 'liblatin.so') },
  ]);
});
