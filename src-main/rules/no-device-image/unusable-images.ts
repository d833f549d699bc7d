// Kernels for which the target has no image, or only PTX that its driver cannot compile.
import { labelsOf } from '../../analysis/device/image-groups.ts';
import { firstDriverFor } from '../../analysis/device/launch/drivers.ts';
import { isFor, type FailedLaunch } from '../../analysis/device/launch/forecast.ts';
import { unfitObjects } from '../../analysis/device/launch/predict.ts';
import type { Platform } from '../../analysis/device/launch/target.ts';
import { driverNeededBy, failingKernels } from '../../analysis/device/launch/verdict.ts';
import { counted, listed } from '../../base/text.ts';
import type { Advice } from '../../model/finding.ts';
import type { LoadedObject } from '../../model/process.ts';
import type { Draft } from '../rule.ts';
import {
  CUDA_ERROR,
  buildFor,
  namedKernels,
  namedSources,
  partiesTo,
} from '../shared/device-wording.ts';

const CUDA_SYMPTOMS = {
  'no-image': CUDA_ERROR[209],
  'ptx-too-new': CUDA_ERROR[222],
  'relink-none': CUDA_ERROR[500],
  'relink-some': CUDA_ERROR[300],
};

/** Failures of one file that share a cause and a toolchain. */
export interface FailureGroup {
  object: LoadedObject;
  failures: [FailedLaunch, ...FailedLaunch[]];
  platform: Platform;
  nothingLaunches: boolean;
}

function symptomOf({ unit, cause }: FailedLaunch, { gpu }: Platform): string {
  const { toolchain } = unit.container;
  if (toolchain === 'gcc' || toolchain === 'llvm') {
    return cause === 'ptx-too-new'
      ? 'The offload runtime stops when the driver refuses the PTX.'
      : 'The offloaded regions run on the CPU, or the runtime stops if offloading is mandatory.';
  }
  if (!isFor(gpu.vendor, unit)) return `Its runtime finds no device: the GPU is ${gpu.vendor}'s.`;
  if (toolchain === 'hip') {
    return 'The launch fails with hipErrorNoBinaryForGpu (209) or hipErrorInvalidDeviceFunction (98).';
  }
  const nvhpc = ` NVHPC's runtime may print "Rebuild this file with -gpu=cc${gpu.arch.slice(3)}".`;
  return `The launch fails with ${CUDA_SYMPTOMS[cause]}.${toolchain === 'nvhpc' ? nvhpc : ''}`;
}

function relinkEvidence({ failures, platform }: FailureGroup): string[] {
  const unfit = failures
    .flatMap(({ unit }) => unfitObjects(unit, platform))
    .flatMap(({ container }) => container.moduleIds);
  if (unfit.length === 0) return [];
  return [
    'The device link has no image that fits, and the driver cannot link again: ' +
      `there is nothing usable from ${namedSources(unfit)}.`,
  ];
}

function evidenceOf(group: FailureGroup, kernels: string[]): string[] {
  const { failures, nothingLaunches } = group;
  const built = listed(labelsOf(failures.flatMap(({ unfit }) => unfit)), 12);
  const ptx = failures.flatMap((failure) => failure.ptx ?? []);
  const isNvhpc = failures[0].unit.container.toolchain === 'nvhpc';
  return [
    `Affects ${namedKernels(kernels)}.`,
    `Built for ${built}${failures.length > 1 ? `, in ${failures.length} containers` : ''}.`,
    ...(ptx.length > 0 ? [`${driverNeededBy(ptx)}.`] : []),
    ...relinkEvidence(group),
    ...(nothingLaunches
      ? []
      : [
          'Its other kernels are not affected. A library that chooses by GPU may never launch these.',
        ]),
    ...(isNvhpc
      ? ["This is a heuristic: how NVHPC's runtime chooses an image is not public."]
      : []),
  ];
}

function fixOf({ failures, platform }: FailureGroup): Advice {
  const rebuild = buildFor(platform.gpu, failures[0].unit.container.toolchain);
  const isa = failures.reduce((highest, { ptx }) => Math.max(highest, ptx?.isa ?? 0), 0);
  if (isa === 0) return rebuild;
  const driver = firstDriverFor(isa);
  const update = driver === null ? 'Update the driver' : `Update the driver to ${driver} or later`;
  return { ...rebuild, fix: `${update}, or ship machine code, which needs no JIT. ${rebuild.fix}` };
}

function claimOf({ object, failures, platform, nothingLaunches }: FailureGroup, count: number) {
  const which = nothingLaunches || count === 0 ? '' : ` for ${counted(count, 'kernel')}`;
  return failures.every(({ ptx }) => ptx !== null)
    ? `${object.name} has only PTX too new for driver ${platform.driver}${which}`
    : `${object.name} has no ${platform.gpu.arch} image${which}`;
}

/** An error only where no kernel of the file can launch, since libraries choose at run time. */
export function unusableImages(group: FailureGroup): Draft {
  const { object, failures, platform, nothingLaunches } = group;
  const { toolchain } = failures[0].unit.container;
  const kernels = failingKernels(failures);
  return {
    severity: nothingLaunches && toolchain !== 'nvhpc' ? 'error' : 'warning',
    certainty: nothingLaunches && toolchain === 'cuda' ? 'certain' : 'likely',
    message: claimOf(group, kernels.length),
    symptom: symptomOf(failures[0], platform),
    evidence: evidenceOf(group, kernels),
    ...fixOf(group),
    symbols: kernels,
    objects: partiesTo(
      object,
      failures.map(({ unit }) => unit),
    ),
    tryFix: null,
  };
}
