import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { importError } from '../support/installs.js';
import { linkscopeJson, output } from '../support/workbench.js';
import { stack } from './stacks.js';

const check = (prefix) => linkscopeJson(['check', prefix]);
const withSeverity = ({ findings }, wanted) =>
  findings.filter(({ severity }) => severity === wanted);

/**
 * The extensions that Python's own dlopen refuses, or that load only by falling back on the system's
 * BLAS. Each is tried in a fresh copy of the process.
 */
function refusedByLoader(prefix, extensions) {
  const script = `
import os, re, sys, _ctypes
for path in sys.argv[1:]:
    if os.fork() == 0:
        try: _ctypes.dlopen(path, os.RTLD_NOW)
        except OSError: print(path, flush=True)
        else:
            if re.search(' /usr/lib/.*(blas|lapack)', open('/proc/self/maps').read()): print(path, flush=True)
        os._exit(0)
    os.wait()`;
  const run = spawnSync(join(prefix, 'bin/python'), ['-BI', '-c', script, ...extensions], {
    encoding: 'utf8',
    env: {},
  });
  return run.stdout.split('\n').filter(Boolean).sort();
}

const saidNotToLoad = (report) =>
  report.extensions
    .filter((path) =>
      report.findings.some(
        ({ severity, rule, cause, programs }) =>
          rule === 'missing-library' &&
          (severity !== 'note' || cause.kind === 'optional-libraries') &&
          programs.includes(path),
      ),
    )
    .sort();

test('a healthy conda environment is quiet, and right about each extension', () => {
  const report = check(stack('sci'));
  expect(withSeverity(report, 'error')).toEqual([]);
  expect(withSeverity(report, 'warning')).toEqual([]);
  expect(report.extensions.length).toBeGreaterThan(300);
  expect(saidNotToLoad(report)).toEqual(refusedByLoader(stack('sci'), report.extensions));
});

test('without OpenBLAS it has one error, which names NumPy', () => {
  // Beside the original, since hard links cannot leave a file system.
  const copy = fs.mkdtempSync(join(dirname(stack('sci')), 'copy-'));
  onTestFinished(() => fs.rmSync(copy, { recursive: true }));
  output('cp', '-al', `${stack('sci')}/.`, copy);
  output('sh', '-c', 'rm "$0"/lib/libopenblas*', copy);
  expect(importError(join(copy, 'bin/python'), 'numpy')).not.toBe('');

  const report = check(copy);
  const errors = withSeverity(report, 'error');
  expect(errors).toHaveLength(1);
  expect(errors[0].message).toMatch(/^`import numpy` will fail: libopenblas/);
  expect(saidNotToLoad(report)).toEqual(refusedByLoader(copy, report.extensions));
});

test("a venv with PyPI's CUDA PyTorch has no error", () => {
  const report = check(stack('venv-torch'));
  expect(report.libraries.map((path) => basename(path))).toContain('libtorch_cuda.so');
  expect(withSeverity(report, 'error')).toEqual([]);
});
