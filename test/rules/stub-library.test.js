import { beforeAll, describe, expect, test } from 'vitest';
import { fixture } from '../support/findings.js';

// Both libcuda files are stand-ins that only say which they are.
const RULE = 'stub-library';
let built;
beforeAll(() => {
  built = fixture(`
    defs stub cuInit | so cuda/stubs/libcuda.so -Wl,-soname,libcuda.so.1
    ln -s libcuda.so cuda/stubs/libcuda.so.1
    defs driver cuInit | so cuda/compat/libcuda.so.1
    calls main cuInit | exe app -Lcuda/stubs -lcuda`);
});

describe('a stub that is loaded', () => {
  test('from the library path is one error, cured by the printed path', () => {
    const environment = { libraryPath: ['./cuda/stubs', './cuda/compat'] };
    expect(built.run('app', environment)).toBe('cuInit=stub');
    const finding = built.finding(RULE, 'app', environment);
    expect(finding.severity).toBe('error');
    expect(finding.objects[0]).toBe(built.paths('cuda/stubs/libcuda.so')[0]);
    expect(built.runAfter(finding.commands[0], 'app')).toBe('cuInit=driver');
    expect(built.findings('app', finding.tryFix)).toEqual([]);
  });

  test('from an RPATH is cured by linking with -L only', () => {
    const environment = { libraryPath: ['./cuda/compat'] };
    built.build(`calls main cuInit | exe pinned -Lcuda/stubs -lcuda "$RPATH"'$ORIGIN/cuda/stubs'`);
    expect(built.run('pinned', environment)).toBe('cuInit=stub');
    const finding = built.finding(RULE, 'pinned', environment);
    expect(finding).toMatchObject({ severity: 'error', tryFix: null });
    built.build(`calls main cuInit | exe relinked ${finding.commands[0]} -lcuda`);
    expect(built.run('relinked', environment)).toBe('cuInit=driver');
  });

  test('through a link from another folder is still a stub', () => {
    built.build('mkdir lib; ln -s ../cuda/stubs/libcuda.so lib/libcuda.so.1');
    const environment = { libraryPath: ['./lib', './cuda/compat'] };
    expect(built.run('app', environment)).toBe('cuInit=stub');
    const finding = built.finding(RULE, 'app', environment);
    expect(built.run('app', finding.tryFix)).toBe('cuInit=driver');
  });
});

test('a stubs folder on a run path is a warning while the driver wins', () => {
  const environment = { libraryPath: ['./cuda/compat'] };
  built.build(`calls main cuInit | exe exposed -Lcuda/stubs -lcuda "$RUNPATH"'$ORIGIN/cuda/stubs'`);
  expect(built.run('exposed', environment)).toBe('cuInit=driver');
  expect(built.finding(RULE, 'exposed', environment).severity).toBe('warning');
});

test('a stubs folder of something else is no finding', () => {
  built.build(`defs mock fetch | so mocks/stubs/libmock.so
    calls main fetch | exe mocked mocks/stubs/libmock.so "$RUNPATH"'$ORIGIN/mocks/stubs'`);
  expect(built.run('mocked')).toBe('fetch=mock');
  expect(built.findings('mocked')).toEqual([]);
});
