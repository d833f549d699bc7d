import { beforeAll, describe, expect, test } from 'vitest';
import { fixture } from '../support/findings.js';

const RULE = 'unresolved-symbol';
let built;
beforeAll(() => {
  built = fixture(`
    defs extra first second | so extra/libextra.so
    { relay one first; relay two second; } | so libuser.so
    calls main one two | exe app libuser.so "$BESIDE"
    calls plugin_main first | so plugin.so
    host opener < /dev/null`);
});

test('names the library to link, for all the symbols at once', () => {
  expect(built.run('app')).toContain('undefined symbol: first');
  const finding = built.finding(RULE, 'app');
  expect(finding.severity).toBe('error');
  expect(finding.symbols.toSorted()).toEqual(['first', 'second']);
  expect(built.run('app', finding.tryFix)).toBe('one=extra two=extra');

  built.build(
    `{ relay one first; relay two second; } | so fixed/libuser.so ${finding.commands[0]}`,
  );
  const environment = { libraryPath: ['./fixed', './extra'] };
  expect(built.run('app', environment)).toBe('one=extra two=extra');
  expect(built.findings('app', environment)).toEqual([]);
});

test('points to the shadowed build that has the symbol', () => {
  built.build(`defs old kept | so old/libapi.so; defs new kept added | so new/libapi.so
    calls main added | exe client new/libapi.so`);
  const environment = { libraryPath: ['./old', './new'] };
  expect(built.run('client', environment)).toContain('undefined symbol: added');
  const finding = built.finding(RULE, 'client', environment);
  expect(built.runAfter(finding.commands[0], 'client')).toBe('added=new');
});

describe('a plug-in', () => {
  test('needs an earlier one opened with RTLD_GLOBAL', () => {
    const environment = { dlopen: ['./extra/libextra.so', './plugin.so'] };
    expect(built.run('opener', environment)).toContain('undefined symbol: first');
    const finding = built.finding(RULE, 'opener', environment);
    expect(finding.fix).toContain('RTLD_GLOBAL');
    expect(built.run('opener', finding.tryFix)).toBe('first=extra');
  });

  test('needs its host to export what it defines', () => {
    const environment = { dlopen: ['./plugin.so'] };
    built.build('defs host first | host owner');
    expect(built.run('owner', environment)).toContain('undefined symbol: first');
    built.build(
      `defs host first | host owner ${built.finding(RULE, 'owner', environment).commands[0]}`,
    );
    expect(built.run('owner', environment)).toBe('first=host');
    expect(built.findings('owner', environment)).toEqual([]);
  });

  test('without its host gets a warning that says so', () => {
    const { severity, message } = built.finding(RULE, 'plugin.so');
    expect([severity, message]).toEqual(['warning', expect.stringContaining('without a host')]);
  });
});

test.each([
  ['dgemm', 'dgemm_', 'underscores'],
  ['__grid_utils_MOD_refine', 'grid_utils_refine_', 'same Fortran compiler'],
  ['grid_utils_refine_', '_QMgrid_utilsPrefine', 'same Fortran compiler'],
  ['_Z4nameB5cxx11v', '_Z4namev', '_GLIBCXX_USE_CXX11_ABI'],
  ['_Z5solvei', 'solve', 'extern "C"'],
  ['solve', '_Z5solvei', 'extern "C"'],
  ['_ZN2ns5solveEi', '_ZN2ns5solveEl', 'same header'],
])('%s is a near miss of %s', (wanted, defined, advice) => {
  const near = fixture(`defs near ${defined} | so libnear.so
    relay ask ${wanted} | so libask.so libnear.so "$BESIDE"
    calls main ask | exe app libask.so "$BESIDE"`);
  expect(near.run('app')).toContain(`undefined symbol: ${wanted}`);
  const { evidence, fix } = near.finding(RULE, 'app');
  expect(evidence[1]).toMatch(/^libnear\.so defines /);
  expect(fix).toContain(advice);
});

test('a weak reference is no finding', () => {
  built.build(`echo '__attribute__((weak)) void absent(void);
    const char *maybe(void) { return absent ? "there" : "absent"; }' | so libweak.so
    calls main maybe | exe weak libweak.so "$BESIDE"`);
  expect(built.run('weak')).toBe('maybe=absent');
  expect(built.findings('weak')).toEqual([]);
});
