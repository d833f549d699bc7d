import { spawnSync } from 'node:child_process';
import { expect, test } from 'vitest';
import { fixture } from '../support/findings.js';
import { linkscopeJson } from '../support/workbench.js';

const SIZES = [1000, 1600, 1700, 1760, 1800, 4000];

const { dir, findings, finding, run } = fixture(`
  for size in ${SIZES.join(' ')}; do
    echo "__thread char own[$size]; int plugin_main(void) { return own[0]++; }" | so tls$size.so -ftls-model=initial-exec
  done
  host host < /dev/null
  defs ok fast | so libfast.so -Wl,-z,x86-64-v3
  calls main fast | exe fast libfast.so "$BESIDE"
  echo 'int puts(const char *); const char *text = "ok"; int plugin_main(void) { return puts(text); }' > packed.c
  so unmarked.so -fuse-ld=lld -Wl,--pack-dyn-relocs=relr < packed.c
  so marked.so -Wl,-z,pack-relative-relocs < packed.c
`);

test('static TLS runs out where it does for ld.so, and the fix cures it', () => {
  const opening = (size) => ({ dlopen: [`./tls${size}.so`] });
  const refused = SIZES.filter((size) => run('host', opening(size)).includes('static TLS'));
  expect(SIZES.filter((size) => findings('host', opening(size)).length > 0)).toEqual(refused);
  expect([refused.includes(1000), refused.includes(4000)]).toEqual([false, true]);
  expect(run('host', finding('load-refused', 'host', opening(4000)).tryFix)).toBe('');
});

test('a library that is marked for a newer processor is refused on an older one', () => {
  const { stderr } = spawnSync('qemu-x86_64', ['-cpu', 'Nehalem', `${dir}/fast`], {
    encoding: 'utf8',
  });
  const [{ rule, symptom }] = linkscopeJson([
    'check',
    `${dir}/fast`,
    '--hwcaps',
    'x86-64-v2',
  ]).findings;
  expect(rule).toBe('load-refused');
  for (const text of [stderr, symptom])
    expect(text).toContain('CPU ISA level is lower than required');
});

test('packed relocations need the version that marks them', () => {
  const opening = (name) => ({ dlopen: [`./${name}.so`] });
  expect(run('host', opening('unmarked'))).toContain('DT_RELR without GLIBC_ABI_DT_RELR');
  expect(finding('load-refused', 'host', opening('unmarked')).symptom).toContain('DT_RELR without');
  expect([run('host', opening('marked')), findings('host', opening('marked'))]).toEqual(['ok', []]);
});
