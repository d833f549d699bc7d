// The host code launches a kernel that the image for this GPU does not hold. The driver takes the
// first image that fits and looks in no other, so the launch fails though the file has the kernel.
import { deviceFilesOf } from '../../analysis/device/files.ts';
import { labelsOf } from '../../analysis/device/image-groups.ts';
import { forecast, type SuccessfulLaunch } from '../../analysis/device/launch/forecast.ts';
import { stubsWithoutKernels } from '../../analysis/device/launch/host-stubs.ts';
import { isPlainCudaFortran } from '../../analysis/device/launch/nvhpc.ts';
import { routeInto, smOf } from '../../analysis/device/launch/route.ts';
import { nvidiaGpu, platformOf, type Platform } from '../../analysis/device/launch/target.ts';
import {
  registeredImage,
  unitsOf,
  type PlacedContainer,
} from '../../analysis/device/launch/units.ts';
import { nvhpcGpuFlag } from '../../analysis/device/nvhpc-flag.ts';
import { distinct } from '../../base/collections.ts';
import { counted, listed } from '../../base/text.ts';
import type { Binary } from '../../formats/binary.ts';
import { mayHaveDeviceLink } from '../../formats/device/sample.ts';
import type { KernelMissingCause } from '../../model/causes/device.ts';
import type { LoadedObject } from '../../model/process.ts';
import type { Draft, Rule } from '../rule.ts';
import { DEVICE_CHANGES, noLens } from '../shared/declarations.ts';
import {
  CUDA_ERROR,
  buildFor,
  namedKernels,
  namedSources,
  partiesTo,
  rebuilding,
} from '../shared/device-wording.ts';
import { inLightOfPublisher } from '../shared/spare-kernels.ts';

const GUARD_FIX =
  'Give every target the same kernels: put the __CUDA_ARCH__ test inside the body of the kernel, ' +
  'not around its definition or its launch.';

const PRUNING_FIX = "Add them to nvlink's --kernels-used list, or drop that option.";

/** Each object's newest target is the link's own, so no __CUDA_ARCH__ test can be the cause. */
function wasPruned({ unit, images, relinked }: SuccessfulLaunch): boolean {
  const isLinkedTarget = ({ container }: PlacedContainer) =>
    registeredImage(container)?.arch === images[0]?.arch;
  return !relinked && unit.objects.length > 0 && unit.objects.every(isLinkedTarget);
}

/** The objects of a device link that have no code for this GPU. */
function notCompiledFor(objects: PlacedContainer[], { gpu }: Platform): PlacedContainer[] {
  return objects.filter(
    ({ container }) =>
      routeInto(container, { gpu, driver: null }).by === 'nothing' &&
      container.images.every(({ kind }) => kind !== 'lto-ir'),
  );
}

function explanationOf(object: LoadedObject, gaps: SuccessfulLaunch[], platform: Platform) {
  const unfit = notCompiledFor(
    gaps.flatMap(({ unit }) => unit.objects),
    platform,
  ).map(({ container }) => container);
  if (unfit.length > 0) {
    const rebuild = buildFor(platform.gpu, unfit[0]?.toolchain ?? 'cuda', object);
    const sources = namedSources(unfit.flatMap(({ moduleIds }) => moduleIds));
    const built = listed(labelsOf(unfit.flatMap(({ images }) => images)), 12);
    const evidence = `The device link took nothing from ${sources}, compiled for ${built} only. nvlink merely warns of that.`;
    return { evidence, ...rebuild };
  }
  if (gaps.every(wasPruned)) {
    const evidence = 'The objects have them for this target, but the device link left them out.';
    return { evidence, fix: PRUNING_FIX, commands: [] };
  }
  const sources = gaps.flatMap(({ unit }) => (unit.objects.length > 0 ? unit.objects : [unit]));
  const newest = sources.flatMap(({ container }) => registeredImage(container) ?? []);
  const evidence = `The host registers the kernels of the newest target, ${listed(labelsOf(newest))}.`;
  return { evidence, fix: GUARD_FIX, commands: [] };
}

function symptomOf({ binary }: LoadedObject, [gap]: SuccessfulLaunch[], { gpu }: Platform): string {
  const isOpenAcc = gap?.unit.container.toolchain === 'nvhpc' && !isPlainCudaFortran(binary);
  if (!isOpenAcc || gpu.vendor !== 'NVIDIA') {
    return `On ${gpu.arch}, the launch fails with ${CUDA_ERROR[500]}.`;
  }
  return `On ${gpu.arch}, the program stops at such a region with "Rebuild this file with ${nvhpcGpuFlag(binary, gpu.sm)}", even if it has a CPU version.`;
}

function absentFromImage(
  object: LoadedObject,
  peers: Binary[],
  platform: Platform,
): Draft<KernelMissingCause>[] {
  const { gaps, nothingLaunches } = forecast(object.binary, platform, peers);
  if (gaps.length === 0) return [];
  const chosen = listed(labelsOf(gaps.flatMap(({ images }) => images)));
  const { evidence, ...advice } = explanationOf(object, gaps, platform);
  const about = (kernels: string[]): Draft<KernelMissingCause> => ({
    cause: { kind: 'kernel-not-in-image', file: object.path, gpu: platform.gpu.arch },
    severity: nothingLaunches ? 'error' : 'warning',
    certainty: gaps[0]?.unit.container.toolchain === 'nvhpc' ? 'likely' : 'certain',
    message: `some kernels will not launch: the ${chosen} image of ${object.name} lacks ${counted(kernels.length, 'registered kernel')}`,
    symptom: symptomOf(object, gaps, platform),
    evidence: [
      `Affects ${namedKernels(kernels)}.`,
      `${platform.gpu.arch} takes the ${chosen} image, and the driver then looks in no other.`,
      evidence,
    ],
    ...advice,
    fixes: () => rebuilding(object, advice),
    symbols: kernels,
    objects: partiesTo(
      object,
      gaps.map(({ unit }) => unit),
    ),
    narrowedTo: about,
  });
  return [about(distinct(gaps.flatMap(({ missing }) => missing)))];
}

const hasCubinFor = (wanted: string, { container }: PlacedContainer) =>
  container.images.some(({ kind, arch }) => kind === 'cubin' && arch === wanted);

/** With no target: the GPUs that a device link was made for, but one of its objects was not. */
function mislinkedTargets(binary: Binary, peers: Binary[]): Platform[] {
  if (!mayHaveDeviceLink(binary)) return [];
  return unitsOf(binary, peers).flatMap(({ container, objects }) =>
    container.images
      .filter(({ arch }) => !objects.every((object) => hasCubinFor(arch, object)))
      .flatMap((image) => smOf(image) ?? [])
      .map(({ sm }) => ({ gpu: nvidiaGpu(sm), driver: null }))
      .filter((platform) => notCompiledFor(objects, platform).length > 0),
  );
}

function inNoImage(object: LoadedObject): Draft<KernelMissingCause>[] {
  const stranded = stubsWithoutKernels(object.binary);
  const [first] = stranded;
  if (!first) return [];
  const about = (kernels: string[]): Draft<KernelMissingCause> => ({
    severity: 'warning',
    certainty: 'likely',
    message: `some kernels will not launch: ${object.name} can launch ${counted(kernels.length, 'kernel')} that none of its images holds`,
    symptom: `The launch fails with ${CUDA_ERROR[98]}, or with error 209 or 500 if the image was removed later.`,
    evidence: [
      `Affects ${namedKernels(kernels)}.`,
      `.symtab has the host side, such as ${first.stub}, but no image has the device side.`,
    ],
    fix:
      'Let the device pass see the launch too: take it out of any #ifndef __CUDA_ARCH__, or ' +
      'instantiate the template explicitly (template __global__ void kernel<...>(...);).',
    commands: [],
    symbols: kernels,
    objects: [object.path],
    cause: { kind: 'kernel-in-no-image', file: object.path, name: object.name },
    narrowedTo: about,
  });
  return [about(stranded.map(({ symbol }) => symbol))];
}

export const kernelMissing = {
  id: 'kernel-missing',
  side: 'device',
  subject: 'kernels',
  key: (cause) =>
    cause.kind === 'kernel-in-no-image'
      ? [{ file: cause.file, name: cause.name }, 'in no image']
      : [{ file: cause.file }],
  explainedBy: ['kernel', ...DEVICE_CHANGES],
  lens: noLens,
  check(input) {
    const { process, target } = input;
    const { objects, binaries } = deviceFilesOf(process);
    const platform = platformOf(target);
    const onAnyGpu = (object: LoadedObject) =>
      mislinkedTargets(object.binary, binaries)
        .flatMap((guess) => absentFromImage(object, binaries, guess))
        .slice(0, 1)
        .map((finding): Draft<KernelMissingCause> => ({ ...finding, severity: 'warning' }));
    const drafts = objects.flatMap((object) => [
      ...(platform ? absentFromImage(object, binaries, platform) : onAnyGpu(object)),
      ...inNoImage(object),
    ]);
    return drafts.map((draft) => inLightOfPublisher(input, draft));
  },
} as const satisfies Rule<KernelMissingCause>;
