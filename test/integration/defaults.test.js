// With no option, the answer is for this shell and this machine. The texts below are laid out as the
// drivers write them; the fault cases named default-* run the commands under such a /proc.
import fs from 'node:fs';
import { dirname, join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { chooseTarget } from '../../src-main/analysis/device/launch/default-target.ts';
import { gpusHere } from '../../src-main/machine/gpus.ts';
import { NO_TARGET } from '../../src-main/model/environment.ts';
import { scratch } from '../support/workbench.js';
import { useOwnHome, workspaceWith } from '../support/workspace.js';

const DRIVER = '550.54.15';
const A100 = 'NVIDIA A100-SXM4-80GB';
const T400 = 'NVIDIA T400 4GB';

function machineWith({ nvidia, amd = [], files = {} }) {
  const root = scratch();
  const all = { ...files };
  if (nvidia) {
    all['proc/driver/nvidia/version'] =
      `NVRM version: NVIDIA UNIX x86_64 Kernel Module  ${DRIVER}  Tue Mar  5 22:23:56 UTC 2024\nGCC version:  gcc version 11.4.0\n`;
  }
  nvidia?.forEach((model, at) => {
    all[`proc/driver/nvidia/gpus/0000:0${at}:00.0/information`] =
      `Model: \t\t ${model}\nIRQ:   \t\t 41\nGPU UUID: \t GPU-${at}a1b-22\nGPU Excluded:\t No\n`;
  });
  [0, ...amd].forEach((version, at) => {
    all[`sys/class/kfd/kfd/topology/nodes/${at}/properties`] =
      `cpu_cores_count 0\ngfx_target_version ${version}\nvendor_id 4098\n`;
  });
  for (const [path, text] of Object.entries(all)) {
    fs.mkdirSync(dirname(join(root, path)), { recursive: true });
    fs.writeFileSync(join(root, path), text);
  }
  return root;
}

const choice = (machine, variables = {}, given = {}) =>
  chooseTarget(gpusHere(variables, machineWith(machine)), given);

describe('the default target', () => {
  const mixed = { nvidia: [T400, A100] };
  const byBus = { CUDA_DEVICE_ORDER: 'PCI_BUS_ID' };
  test.each([
    ['no GPU', {}, {}, null, null],
    ['four alike', { nvidia: Array(4).fill(A100) }, {}, A100, DRIVER],
    ['a driver and no GPU', { nvidia: [] }, {}, null, DRIVER],
    ['the newest is first', mixed, {}, A100, DRIVER],
    ['a number counts in that order', mixed, { CUDA_VISIBLE_DEVICES: '1' }, T400, DRIVER],
    ['or by bus', mixed, { ...byBus, CUDA_VISIBLE_DEVICES: '1,0' }, A100, DRIVER],
    ['the start of a UUID', mixed, { CUDA_VISIBLE_DEVICES: 'GPU-0a1b' }, T400, DRIVER],
    ['a MIG instance', { nvidia: [A100] }, { CUDA_VISIBLE_DEVICES: 'MIG-77' }, A100, DRIVER],
    ['an empty list', mixed, { CUDA_VISIBLE_DEVICES: '' }, null, null],
    ['a list ends at a bad entry', mixed, { CUDA_VISIBLE_DEVICES: '7,0' }, null, null],
    ['MI250', { amd: [90010, 90010] }, {}, 'gfx90a', null],
    ['XNACK', { amd: [90402] }, { HSA_XNACK: '1' }, 'gfx942:xnack+', null],
    ["ROCr's list", { amd: [90008, 110000] }, { ROCR_VISIBLE_DEVICES: '1' }, 'gfx1100', null],
    ['a display chip', { amd: [100306] }, {}, null, null],
    ['an override', { amd: [100305] }, { HSA_OVERRIDE_GFX_VERSION: '10.3.0' }, 'gfx1030', null],
    ['both vendors', { nvidia: [A100], amd: [110003] }, {}, A100, DRIVER],
  ])('%s', (_, machine, variables, gpu, driver) => {
    expect(choice(machine, variables)).toMatchObject({ target: { gpu, driver }, unseen: [] });
  });

  test('unlike GPUs, and hidden ones, are mentioned', () => {
    expect(choice(mixed).notices).toEqual([expect.stringContaining(`also has ${T400}`)]);
    expect(choice({ nvidia: [A100, 'NVIDIA A30'] }).notices).toEqual([]);
    expect(choice(mixed, { CUDA_VISIBLE_DEVICES: '-1' }).notices).toEqual([
      'No GPU is visible under CUDA_VISIBLE_DEVICES=-1.',
    ]);
  });

  test.each([
    { nvidia: ['NVIDIA Graphics Device'] },
    { nvidia: ['Unknown'] },
    { nvidia: [], files: { 'dev/nvidia3': '' } },
  ])('a GPU that cannot be named is unseen, until --gpu names it: %j', (machine) => {
    expect(choice(machine)).toMatchObject({ target: { gpu: null }, unseen: [{ what: 'the GPU' }] });
    expect(choice(machine, {}, { gpu: '9.0' })).toMatchObject({
      target: { gpu: '9.0', driver: DRIVER },
      unseen: [],
    });
  });

  test.each([
    [{ gpu: 'none' }, NO_TARGET],
    [{ gpu: 'sm_80' }, { gpu: 'sm_80', driver: DRIVER }],
    [{ gpu: 'B200' }, { gpu: 'B200', driver: null }],
    [{ driver: '580' }, { gpu: A100, driver: '580' }],
  ])('an option beats it, and another GPU does not get this driver: %j', (given, target) => {
    expect(choice({ nvidia: [A100] }, {}, given).target).toEqual(target);
  });
});

describe('the window', () => {
  const detected = { gpu: A100, driver: DRIVER };
  const here = { inherited: { libraryPath: ['/opt/module'], preload: [] }, detected };

  function windowsOn(folder) {
    useOwnHome();
    return (startup) => {
      const { ask } = workspaceWith({ paths: [folder], ...startup });
      const edit = async (edits) => {
        const { roots } = await ask('workspace.get');
        const sender = { page: 'test', opened: { roots, snapshot: null } };
        await ask('workspace.remember', { sender, environment: {}, target: {}, ...edits });
      };
      const setting = async () => {
        const { environment, target } = await ask('workspace.get');
        return [environment.libraryPath, target];
      };
      return { edit, setting };
    };
  }

  test('takes the shell and the machine, and does not remember them', async () => {
    const start = windowsOn(scratch());
    const first = start(here);
    expect(await first.setting()).toEqual([['/opt/module'], detected]);
    await first.edit({ environment: { hwcaps: ['x86-64-v2'], libraryPath: ['/opt/module'] } });
    expect(await first.setting()).toEqual([['/opt/module'], detected]);
    expect(await start({}).setting()).toEqual([[], NO_TARGET]);
  });

  test('an edit or an option beats them, even one to nothing', async () => {
    const start = windowsOn(scratch());
    const first = start(here);
    await first.edit({ environment: { libraryPath: [] }, target: NO_TARGET });
    expect(await first.setting()).toEqual([[], NO_TARGET]);
    const options = { environment: { libraryPath: ['/x'] }, target: { gpu: 'none', driver: null } };
    expect(await start({ ...here, ...options }).setting()).toEqual([['/x'], NO_TARGET]);
  });

  test('a sysroot takes neither', async () => {
    const root = scratch();
    expect(await windowsOn(root)({ ...here, sysroot: root }).setting()).toEqual([[], NO_TARGET]);
  });
});
