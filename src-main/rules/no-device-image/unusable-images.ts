// Kernels for which the target has no image, or only PTX that its driver cannot compile.
import { labelsOf } from '../../analysis/device/image-groups.ts';
import { isFor, type FailedLaunch } from '../../analysis/device/launch/forecast.ts';
import {
  gpuListOf,
  hasCpuVersion,
  isPlainCudaFortran,
} from '../../analysis/device/launch/nvhpc.ts';
import { unfitObjects } from '../../analysis/device/launch/predict.ts';
import type { Platform } from '../../analysis/device/launch/target.ts';
import { driverNeededBy, failingKernels } from '../../analysis/device/launch/verdict.ts';
import { nvhpcGpuFlag } from '../../analysis/device/nvhpc-flag.ts';
import { distinct } from '../../base/collections.ts';
import { counted, listed } from '../../base/text.ts';
import { firstDriverFor } from '../../facts/nvidia-drivers.ts';
import type { NoDeviceImageCause } from '../../model/causes/device.ts';
import type { LoadedObject } from '../../model/process.ts';
import type { Draft } from '../rule.ts';
import {
  CUDA_ERROR,
  buildFor,
  namedKernels,
  namedSources,
  partiesTo,
  rebuilding,
} from '../shared/device-wording.ts';

const CUDA_SYMPTOMS = {
  'no-image': CUDA_ERROR[209],
  'ptx-too-new': CUDA_ERROR[222],
  'relink-none': CUDA_ERROR[500],
  'relink-some': CUDA_ERROR[300],
};

/** Failures of one file that share a cause and a toolchain. */
export interface FailedLaunchGroup {
  object: LoadedObject;
  failures: [FailedLaunch, ...FailedLaunch[]];
  platform: Platform;
  nothingLaunches: boolean;
}

/** NVHPC's runtime counts no GPU, and takes the CPU version of each region with no message. */
function fallsBackToCpu({ object, failures }: FailedLaunchGroup): boolean {
  return failures[0].unit.container.toolchain === 'nvhpc' && hasCpuVersion(object.binary);
}

function nvhpcSymptom(group: FailedLaunchGroup, sm: number): string {
  const { binary } = group.object;
  const rebuild = (what: string) =>
    `"Rebuild ${what} with ${nvhpcGpuFlag(binary, sm)} to use NVIDIA Tesla GPU 0"`;
  if (isPlainCudaFortran(binary))
    return 'Its kernels fail to launch: CUDA finds no image for them.';
  const inLibrary =
    binary.elf.kind === 'library'
      ? ` In a program that was itself built for this GPU, it stops with ${rebuild('this file')}.`
      : '';
  return fallsBackToCpu(group)
    ? `The regions run on the CPU with no message, and acc_get_num_devices finds no GPU.${inLibrary}`
    : `The program stops at its first region, with ${rebuild('the application')}.${inLibrary}`;
}

function symptomOf(group: FailedLaunchGroup): string {
  const [{ unit, cause }] = group.failures;
  const { gpu } = group.platform;
  const { toolchain } = unit.container;
  if (toolchain === 'gcc' && gpu.vendor === 'NVIDIA' && isFor(gpu.vendor, unit)) {
    return 'libgomp links all of the PTX modules together, and stops the program with "cuLinkAddData (ptx_code) error" when the driver refuses one.';
  }
  if (toolchain === 'gcc' || toolchain === 'llvm') {
    return cause === 'ptx-too-new'
      ? 'The offload runtime stops when the driver refuses the PTX.'
      : 'The offloaded regions run on the CPU, or the runtime stops if offloading is mandatory.';
  }
  if (!isFor(gpu.vendor, unit)) return `Its runtime finds no device: the GPU is ${gpu.vendor}'s.`;
  if (toolchain === 'hip') {
    return 'The launch fails with hipErrorNoBinaryForGpu (209) or hipErrorInvalidDeviceFunction (98).';
  }
  if (toolchain === 'nvhpc' && gpu.vendor === 'NVIDIA') return nvhpcSymptom(group, gpu.sm);
  return `The launch fails with ${CUDA_SYMPTOMS[cause]}.`;
}

function nvhpcEvidence(group: FailedLaunchGroup): string[] {
  const { binary } = group.object;
  const list = gpuListOf(binary);
  const flag = list?.capabilities.map((sm) => `cc${sm}`).join(',');
  return [
    ...(list ? [`It was linked for ${flag}: ${list.evidence}.`] : []),
    ...(fallsBackToCpu(group)
      ? ['Its -acc includes the CPU, so each region has a CPU version too.']
      : []),
    ...(isPlainCudaFortran(binary)
      ? []
      : [
          "NVHPC's runtime does not compile PTX for another GPU. That was measured with release 22.1.",
        ]),
  ];
}

function gccEvidence({ failures: [{ unit, unfit, cause }] }: FailedLaunchGroup): string[] {
  if (unit.container.toolchain !== 'gcc' || cause !== 'no-image' || unfit[0]?.kind !== 'ptx')
    return [];
  const targets = listed(distinct(unfit.map(({ arch }) => arch)));
  return [
    `It was compiled with -march=${targets}. GCC's support modules for older GPUs do not help.`,
  ];
}

function relinkEvidence({ failures, platform }: FailedLaunchGroup): string[] {
  const unfit = failures
    .flatMap(({ unit }) => unfitObjects(unit, platform))
    .flatMap(({ container }) => container.moduleIds);
  if (unfit.length === 0) return [];
  return [
    'The device link has no image that fits, and the driver cannot link again: ' +
      `there is nothing usable from ${namedSources(unfit)}.`,
  ];
}

function evidenceOf(group: FailedLaunchGroup, kernels: string[]): string[] {
  const { failures, nothingLaunches } = group;
  const built = listed(labelsOf(failures.flatMap(({ unfit }) => unfit)), 12);
  const ptx = failures.flatMap((failure) => failure.ptx ?? []);
  const isNvhpc = failures[0].unit.container.toolchain === 'nvhpc';
  return [
    `Affects ${namedKernels(kernels)}.`,
    `Built for ${built}${failures.length > 1 ? `, in ${failures.length} containers` : ''}.`,
    ...gccEvidence(group),
    ...(ptx.length > 0 ? [`${driverNeededBy(ptx)}.`] : []),
    ...(isNvhpc ? nvhpcEvidence(group) : relinkEvidence(group)),
    ...(nothingLaunches
      ? []
      : [
          'Its other kernels are not affected. A library that chooses by GPU may never launch these.',
        ]),
  ];
}

function adviceOf({ object, failures, platform }: FailedLaunchGroup) {
  const rebuild = buildFor(platform.gpu, failures[0].unit.container.toolchain, object);
  const isa = failures.reduce((highest, { ptx }) => Math.max(highest, ptx?.isa ?? 0), 0);
  if (isa === 0) return { ...rebuild, fixes: () => rebuilding(object, rebuild) };
  const driver = firstDriverFor(isa);
  const update = driver === null ? 'Update the driver' : `Update the driver to ${driver} or later`;
  const instead = {
    ...rebuild,
    fix: `To keep the driver, ship machine code, which needs no JIT. ${rebuild.fix}`,
  };
  const target = { gpu: platform.gpu.arch, driver: String(driver) };
  return {
    ...instead,
    fix: `${update}. ${instead.fix}`,
    fixes: () => (driver === null ? [] : [{ fix: `${update}.`, target, untried: instead }]),
  };
}

function claimOf(group: FailedLaunchGroup, count: number) {
  const { object, failures, platform, nothingLaunches } = group;
  const some = count === 0 ? ' for some kernels' : ` for ${counted(count, 'kernel')}`;
  const which = nothingLaunches ? '' : some;
  const failing = nothingLaunches ? 'kernels will not launch' : 'some kernels will not launch';
  const consequence = fallsBackToCpu(group) ? 'regions will run on the CPU' : failing;
  if (failures.every(({ ptx }) => ptx !== null)) {
    return `${consequence}: ${object.name} has only PTX too new for driver ${platform.driver}${which}`;
  }
  return `${consequence}: ${object.name} has no ${platform.gpu.arch} image${which}`;
}

/** An error only where no kernel of the file can launch, since libraries choose at run time. */
export function unusableImages(
  group: FailedLaunchGroup,
  kernels = failingKernels(group.failures),
): Draft<NoDeviceImageCause> {
  const { object, failures, nothingLaunches } = group;
  const [{ cause, unit }] = failures;
  const { toolchain } = unit.container;
  return {
    severity: nothingLaunches && !fallsBackToCpu(group) ? 'error' : 'warning',
    certainty: nothingLaunches && toolchain === 'cuda' ? 'certain' : 'likely',
    message: claimOf(group, kernels.length),
    symptom: symptomOf(group),
    evidence: evidenceOf(group, kernels),
    ...adviceOf(group),
    symbols: kernels,
    objects: partiesTo(
      object,
      failures.map((failure) => failure.unit),
    ),
    cause: {
      kind: 'images-unusable',
      file: object.path,
      name: object.name,
      gpu: group.platform.gpu.arch,
      failure: cause,
      toolchain,
    },
    narrowedTo: (fewer) => unusableImages(group, fewer),
  };
}
