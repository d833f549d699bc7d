// Drivers, names and architectures that no GPU here could run. The answers are NVIDIA's tables'.
import fs from 'node:fs';
import { join } from 'node:path';
import { beforeAll, describe, expect, test } from 'vitest';
import { parseGpu } from '../../src-main/analysis/device/launch/target.ts';
import { summaryOf } from '../../src-main/analysis/device/summary.ts';
import { binaryAt, binaryOf, deviceFindings, findingsOf } from '../support/device-samples.js';
import { build, linkscope, linkscopeJson } from '../support/workbench.js';

let dir;

beforeAll(() => {
  dir = build(`
    echo '__global__ void k(int *p) { *p = 1; } int main(int n, char **) { if (n > 1) k<<<1, 1>>>(0); }' > a.cu
    nvcc -c a.cu -arch=sm_80 -no-compress; nvcc a.o -arch=sm_80 -o app
    nvcc -cubin a.cu -arch=sm_80 -o sm_80.cubin
    nvcc -ptx a.cu -arch=sm_80 -o k.ptx
    for target in sm_100f sm_101a; do sed "s/^.target .*/.target $target/" k.ptx > $target.ptx; done
    ar rcsT thin.a a.o
  `);
});

const loud = (target) =>
  deviceFindings(join(dir, 'app'), target).filter(({ severity }) => severity !== 'note');
const stateOn = (binary, gpu) => summaryOf(binary, { gpu, driver: null }).verdict.state;

describe('the driver', () => {
  test.each([
    ['A100', '535', /needs .*580/, /35/],
    ['V100', '595', /580/, /./],
    ['B200', '535', /570|580/, /./],
  ])('%s with %s is one error', (gpu, driver, claim, symptom) => {
    const [first] = loud({ gpu, driver });
    expect(first).toMatchObject({ rule: 'driver-mismatch', severity: 'error' });
    expect(`${first.message} ${first.fix}`).toMatch(claim);
    expect(first.symptom).toMatch(symptom);
    expect(summaryOf(binaryAt(dir, 'app'), { gpu, driver }).verdict.state).toBe('no-image');
  });

  test('580 on an A100 is quiet, and an H100 is told that it relies on JIT', () => {
    expect(findingsOf(join(dir, 'app'), { gpu: 'A100', driver: '580' })).toEqual([]);
    expect(findingsOf(join(dir, 'app'), { gpu: 'H100' })).toMatchObject([
      { severity: 'note', message: expect.stringContaining('JIT') },
    ]);
  });
});

test.each([
  ['sm_80.cubin', 'sm_86', 'runs'],
  ['sm_80.cubin', 'sm_87', 'no-image'],
  ['sm_100f.ptx', 'sm_103', 'jit'],
  ['sm_100f.ptx', 'sm_101', 'no-image'],
  ['sm_101a.ptx', 'sm_110', 'jit'],
])('%s on %s: %s', (name, gpu, state) => expect(stateOn(binaryAt(dir, name), gpu)).toBe(state));

test.each([
  ...Object.entries({
    'NVIDIA A100-SXM4-80GB': 80,
    'Tesla V100': 70,
    K80: 37,
    L40: 89,
    A10G: 86,
    H800: 90,
    H20: 90,
    A800: 80,
    'RTX A6000': 86,
    GB10: 121,
    GB300: 103,
  }).map(([name, sm]) => [name, `sm_${sm}`]),
  ['MI325X', 'gfx942'],
])('%s is %s', (name, arch) => expect(parseGpu(name).arch).toBe(arch));

test('a thin archive lists the images of its members', () => {
  const [{ images }] = linkscopeJson(['devices', join(dir, 'thin.a')]).files;
  expect(images.map(({ member, arch }) => `${member} ${arch}`)).toEqual(['a.o sm_80', 'a.o sm_80']);
});

test.each([
  ['the whole section', (section) => section.fill(0x55)],
  [
    'the cubin that the GPU would take',
    (section) => section.fill(0x55, section.indexOf('\x7fELF'), section.indexOf('\x7fELF') + 64),
  ],
])('with %s overwritten, the verdict is unknown', (_, damage) => {
  const bytes = fs.readFileSync(join(dir, 'a.o'));
  const { offset, size } = binaryAt(dir, 'a.o').elf.section('.nv_fatbin');
  damage(bytes.subarray(offset, offset + size));
  const { verdict, chips } = summaryOf(binaryOf(bytes), { gpu: 'A100', driver: null });
  expect([verdict.state, chips.map(({ style }) => style)]).toEqual([
    'unknown',
    expect.arrayContaining(['undecoded']),
  ]);
});

test('a folder opens with a summary, and two GPUs are refused', () => {
  expect(linkscope(['devices', dir, '--gpu', 'V100']).stdout).toMatch(
    /^\d+ files with device code, on V100:\n +no usable image/,
  );
  expect(linkscope(['devices', dir, '--gpu', 'V100', '--gpu', 'A100']).stderr).toContain(
    'Give it once',
  );
});
