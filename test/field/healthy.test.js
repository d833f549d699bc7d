// Real programs that work must be quiet, and a real clash between two libraries must not be.
import { spawnSync } from 'node:child_process';
import { basename, join } from 'node:path';
import { expect, test } from 'vitest';
import { build, linkscopeJson } from '../support/workbench.js';
import { fileIn, stack, torchExtension } from './stacks.js';

const loudFindings = (...args) =>
  linkscopeJson(['check', ...args]).findings.filter(({ severity }) => severity !== 'note');

test.each([
  ['qe', 'bin/pw.x'],
  ['lammps', 'bin/lmp'],
  ['gromacs', 'bin.SSE2/gmx'],
])('%s: %s has no error and no warning', (name, program) => {
  expect(loudFindings(join(stack(name), program))).toEqual([]);
});

test('PyTorch on an A100 has no error and at most one warning', () => {
  const prefix = stack('torch');
  const python = join(prefix, 'bin/python');
  const findings = loudFindings(python, '--dlopen', torchExtension(prefix), '--gpu', 'A100');
  expect(findings.filter(({ severity }) => severity === 'error')).toEqual([]);
  expect(findings.length).toBeLessThanOrEqual(1);
});

test('the bindings that cross between two OpenBLAS builds are reported', () => {
  const narrow = fileIn(stack('blas'), 'lib/libopenblas.so.0');
  const wide = fileIn(stack('blas'), 'lib/libopenblas64_.so.0');
  const dir = build(`
    echo 'int main(void) { return 0; }' | exe app ${narrow} ${wide} "$RPATH${stack('blas')}/lib"`);
  const app = join(dir, 'app');
  const env = { LD_BIND_NOW: '1', LD_DEBUG: 'bindings' };
  const { stderr } = spawnSync(app, { env, encoding: 'utf8', maxBuffer: 1 << 28 });
  const crossing = /libopenblas64_\.so\.0 .* to \S+libopenblas\.so\.0 .*`(\w+)'/g;
  const crossed = new Set(Array.from(stderr.matchAll(crossing), ([, name]) => name));
  expect(crossed.size).toBeGreaterThan(100);

  const [finding, ...others] = loudFindings(app);
  expect([finding.severity, others]).toEqual(['warning', []]);
  expect(finding.objects.map((path) => basename(path))).toEqual(
    expect.arrayContaining([basename(narrow), basename(wide)]),
  );
  expect(finding.symbols.length).toBeGreaterThan(0);
  expect(finding.symbols.filter((name) => !crossed.has(name))).toEqual([]);
});
