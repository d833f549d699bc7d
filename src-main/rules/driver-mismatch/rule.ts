// The NVIDIA driver must be new enough for the CUDA release that a file was built with, whatever
// images the file has. It must also know the GPU: new ones need a new driver, and old ones are dropped.
import { driverFoundBy, type FoundDriver } from '../../analysis/device/launch/compat-driver.ts';
import {
  driversInstead,
  leastDriverOf,
  type DriverNeed,
} from '../../analysis/device/launch/driver-needs.ts';
import { parseDriver, platformOf, type Gpu } from '../../analysis/device/launch/target.ts';
import { InputError, attempt, unseenOf } from '../../base/errors.ts';
import { counted } from '../../base/text.ts';
import type { Unseen } from '../../base/unseen.ts';
import { isGeForce } from '../../facts/gpu-names.ts';
import { branchesFrom, newestCudaFor, supportOf } from '../../facts/nvidia-drivers.ts';
import type { DriverMismatchCause } from '../../model/causes/device.ts';
import type { Target } from '../../model/environment.ts';
import type { Fix } from '../../model/fix.ts';
import { isUnloaded, type LoadedObject, type Process } from '../../model/process.ts';
import type { Draft, Rule } from '../rule.ts';
import { DEVICE_CHANGES, noLens } from '../shared/declarations.ts';
import { CUDA_ERROR } from '../shared/device-wording.ts';
import { asUnreached } from '../shared/reach.ts';
import { isOfUnaskedPlugin } from '../shared/spare-kernels.ts';
import { refusedCompat } from './compat.ts';

const FILES_NAMED = 4;

const KEYS: Record<DriverMismatchCause['kind'], string> = {
  'driver-too-old': 'too old for CUDA',
  'gpu-unsupported': 'unknown GPU',
  'compat-refused': 'cuda-compat',
};

interface CudaUser {
  object: LoadedObject;
  need: DriverNeed;
}

function cudaUsersOf({ objects }: Process, gpu: Gpu | undefined) {
  const users: CudaUser[] = [];
  const unseen: Unseen[] = [];
  for (const object of objects.filter((each) => !isUnloaded(each))) {
    const need = attempt(() => leastDriverOf(object.binary, gpu));
    if (need instanceof InputError) unseen.push(unseenOf(need));
    else if (need) users.push({ object, need });
  }
  return { users, unseen };
}

/** A later branch than the least may be needed, for PTX that the GPU must compile. */
function updates(least: number, target: Target, untried?: Fix['untried']): Fix[] {
  return branchesFrom(least).map((branch) => ({
    fix: `Update the NVIDIA driver to ${branch} or later.`,
    target: { ...target, driver: String(branch) },
    untried,
  }));
}

function symptomOf(needy: CudaUser[]): string {
  const packing = needy.every(({ need }) => need.packing) && needy[0]?.need.packing;
  if (packing) return `The first launch fails with "${packing.error}".`;
  return needy.some(({ need }) => need.hasRuntime)
    ? `The first CUDA call fails with ${CUDA_ERROR[35]}.`
    : 'The driver cannot load its images, so no kernel is launched.';
}

function tooOld(
  users: CudaUser[],
  { compat, unseen }: FoundDriver,
  driver: number,
  target: Target,
): Draft<DriverMismatchCause>[] {
  const inUse = Math.max(compat?.branch ?? 0, driver);
  const needy = users.filter(({ need }) => need.driver > inUse);
  const worst = needy.toSorted((a, b) => b.need.driver - a.need.driver)[0];
  if (!worst) return [];
  const { object, need } = worst;
  const older = newestCudaFor(inUse);
  const rebuild = need.packing
    ? `To keep the driver, build it ${need.packing.without}. `
    : older && `To keep the driver, use a build for CUDA ${older}. `;
  const standIn = isGeForce(target.gpu)
    ? ''
    : "On a data-centre GPU, NVIDIA's cuda-compat package can stand in for the update.";
  const otherwise = { fix: `${rebuild ?? ''}${standIn}`.trim(), commands: [] };
  const isDoubtful = compat?.branch === null && !isGeForce(target.gpu);
  const present = inUse === driver ? `this is ${driver}` : `cuda-compat gives ${inUse}`;
  return [
    {
      ...(unseen.length > 0 && { unsettledBy: unseen }),
      severity: isDoubtful ? 'note' : 'error',
      certainty: isDoubtful ? 'likely' : 'certain',
      message: `${object.name} ${isDoubtful ? 'may' : 'will'} not run on the GPU: ${need.reason} needs driver ${need.driver}, and ${present}`,
      symptom: symptomOf(needy),
      evidence: [
        ...(isDoubtful ? [`It gets ${compat.path}, whose release does not show.`] : []),
        ...needy.slice(0, FILES_NAMED).map((user) => `${user.object.name}: ${user.need.evidence}.`),
        ...(needy.length > FILES_NAMED
          ? [`So too ${counted(needy.length - FILES_NAMED, 'more file')}.`]
          : []),
      ],
      fix: `Update the NVIDIA driver to ${need.driver} or later. ${otherwise.fix}`.trim(),
      commands: [],
      fixes: () => updates(need.driver, target, otherwise.fix ? otherwise : undefined),
      symbols: [],
      objects: [...new Set([object.path, ...needy.map((user) => user.object.path)])],
      cause: { kind: 'driver-too-old', file: object.path, driver, needed: need.driver },
    },
  ];
}

function unknownGpu(
  users: CudaUser[],
  gpu: Gpu,
  driver: number,
  target: Target,
): Draft<DriverMismatchCause>[] {
  const instead = driversInstead(gpu, driver);
  if (!instead || gpu.vendor !== 'NVIDIA' || !users[0]) return [];
  const { firstDriver, lastDriver } = supportOf(gpu.sm);
  const isTooOld = driver < firstDriver;
  const least = Math.max(firstDriver, ...users.map(({ need }) => need.driver));
  const fix = `Use driver ${isTooOld ? `${least} or later` : instead}.`;
  return [
    {
      severity: 'error',
      certainty: 'certain',
      message: `CUDA will find no GPU: driver ${driver} does not support ${target.gpu}, which takes ${instead}`,
      symptom:
        'CUDA finds no GPU: error 100, cudaErrorNoDevice ("no CUDA-capable device is detected").',
      evidence: [
        isTooOld
          ? `${gpu.arch} is newer than that driver.`
          : `${lastDriver} is the last driver branch for ${gpu.arch}.`,
      ],
      fix,
      commands: [],
      fixes: () =>
        isTooOld
          ? updates(least, target)
          : [{ fix, target: { ...target, driver: String(lastDriver) } }],
      symbols: [],
      objects: [users[0].object.path],
      cause: {
        kind: 'gpu-unsupported',
        gpu: gpu.arch,
        driver,
        needed: isTooOld ? least : (lastDriver ?? least),
      },
    },
  ];
}

export const driverMismatch = {
  id: 'driver-mismatch',
  side: 'device',
  subject: 'kernels',
  key: ({ kind, needed }) => [KEYS[kind], { group: String(needed) }],
  explainedBy: DEVICE_CHANGES,
  lens: noLens,
  check(input) {
    const { process, machineTarget: target = input.target } = input;
    const driver = parseDriver(target.driver);
    const gpu = platformOf(target)?.gpu;
    if (driver === null || gpu?.vendor === 'AMD') return [];
    const { users, unseen } = cudaUsersOf(process, gpu);
    const user = users[0]?.object;
    if (!user) return unseen;
    const found = driverFoundBy(process, user);
    // In the order in which CUDA checks them. It stops at the first that fails.
    const stages = [
      gpu ? unknownGpu(users, gpu, driver, target) : [],
      found.compat ? refusedCompat(process, user, found.compat, target) : [],
      tooOld(users, found, driver, target),
    ];
    const drafts = stages.find((each) => each.length > 0) ?? [];
    return [
      ...drafts.map((draft) => (isOfUnaskedPlugin(input, draft) ? asUnreached(draft) : draft)),
      ...unseen,
    ];
  },
} as const satisfies Rule<DriverMismatchCause>;
