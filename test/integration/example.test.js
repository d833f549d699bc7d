import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import { dirname, join } from 'node:path';
import { afterEach, beforeAll, describe, expect, test, vi } from 'vitest';
import { buildExample } from '../../src-main/app/build-example.ts';
import { output, scratch } from '../support/workbench.js';

afterEach(() => vi.unstubAllEnvs());

function useCache(folder = scratch()) {
  vi.stubEnv('XDG_CACHE_HOME', folder);
  return folder;
}

describe('the built example', () => {
  const cache = join(scratch(), "a user's cache");
  let root;
  let both;
  beforeAll(async () => {
    useCache(cache);
    both = await Promise.all([buildExample(), buildExample()]);
    root = both[0].root;
  });
  const run = (program) => spawnSync(join(root, program), { encoding: 'utf8' });

  test('two builds at once leave one whole example', () => {
    expect(both[1]).toEqual(both[0]);
    expect(fs.readdirSync(dirname(root))).toHaveLength(1);
    expect(both[0].program).toBe(join(root, 'openacc/broken/saxpy-broken'));
  });

  test('with -lnvc first the program stays on the CPU', () => {
    expect(run('openacc/broken/saxpy-broken').stdout).toBe('saxpy would run on the CPU\n');
    expect(run('openacc/fixed/saxpy-fixed').stdout).toBe('saxpy would run on the GPU\n');
  });

  test('with the dynamic list libB does not see what libA registered', () => {
    const broken = run('singleton/broken/shapes-broken');
    expect([broken.status, broken.stdout]).toEqual([1, 'cannot save Square: unregistered type\n']);
    const fixed = run('singleton/fixed/shapes-fixed');
    expect([fixed.status, fixed.stdout]).toEqual([0, 'saved Square\n']);
  });

  test('its PTX is real: ptxas compiles the broken library for sm_90 but not for sm_80', () => {
    const compiles = (library, arch) => {
      const ptx = join(scratch(), 'kernel.ptx');
      const bytes = fs.readFileSync(join(root, library), 'latin1');
      fs.writeFileSync(ptx, /\/\/ STAND-IN[^\0]*/.exec(bytes)[0]);
      const result = spawnSync('ptxas', [`-arch=${arch}`, ptx, '-o', `${ptx}.cubin`]);
      if (result.error) throw result.error;
      return result.status === 0;
    };
    expect(compiles('kernel/broken/libsolver.so', 'sm_90')).toBe(true);
    expect(compiles('kernel/broken/libsolver.so', 'sm_80')).toBe(false);
    expect(compiles('kernel/fixed/libsolver.so', 'sm_80')).toBe(true);
  });

  test('every library of the SDK says that it is a stand-in', () => {
    const libraries = output('find', join(root, 'hpc_sdk'), '-name', '*.so').trim().split('\n');
    expect(libraries).toHaveLength(3);
    for (const library of libraries) expect(output('strings', library)).toContain('STAND-IN');
  });

  test('once built it needs no compiler', async () => {
    useCache(cache);
    vi.stubEnv('PATH', scratch());
    expect(await buildExample()).toEqual(both[0]);
  });

  test('it is built again when its program was deleted', async () => {
    useCache(cache);
    fs.rmSync(both[0].program);
    expect(output((await buildExample()).program)).toContain('CPU');
  });
});

test('without a compiler the error says what is needed', async () => {
  useCache();
  vi.stubEnv('PATH', scratch());
  await expect(buildExample()).rejects.toThrow(/^gcc: not found on PATH; .* needs gcc and g\+\+$/);
});

test('a failed build gives the words of the compiler and leaves nothing behind', async () => {
  const cache = useCache();
  const tools = scratch();
  const failing = '#!/bin/sh\n[ "$1" = --version ] || { echo no licence >&2; exit 1; }\n';
  fs.writeFileSync(join(tools, 'gcc'), failing, { mode: 0o755 });
  vi.stubEnv('PATH', `${tools}:${process.env.PATH}`);
  await expect(buildExample()).rejects.toThrow('the example could not be built: no licence');
  expect(fs.readdirSync(join(cache, 'linkscope'))).toEqual([]);
});
