// What the device rules say about errors, kernels and compiler flags.
import { compiledByCuda, hasDroppedGpu } from '../../analysis/device/launch/driver-needs.ts';
import { nvidiaGpu, type Gpu } from '../../analysis/device/launch/target.ts';
import type { Unit } from '../../analysis/device/launch/units.ts';
import { nvhpcGpuFlag } from '../../analysis/device/nvhpc-flag.ts';
import { distinct } from '../../base/collections.ts';
import { counted, listed } from '../../base/text.ts';
import { releaseName, supportOf } from '../../facts/nvidia-drivers.ts';
import type { Binary } from '../../formats/binary.ts';
import type { Toolchain } from '../../formats/device/container.ts';
import { sourceOfModuleId } from '../../formats/device/device-links.ts';
import { readableKernel } from '../../formats/device/kernel-names.ts';
import type { Advice, Fix } from '../../model/fix.ts';
import type { LoadedObject } from '../../model/process.ts';
import { isClosedLibrary } from './provenance.ts';
import { shortName } from './wording.ts';

const KERNELS_NAMED = 3;

export const CUDA_ERROR = {
  35: 'error 35, cudaErrorInsufficientDriver ("CUDA driver version is insufficient for CUDA runtime version")',
  98: 'error 98, cudaErrorInvalidDeviceFunction ("invalid device function")',
  209: 'error 209, cudaErrorNoKernelImageForDevice ("no kernel image is available for execution on the device")',
  222: 'error 222, cudaErrorUnsupportedPtxVersion ("the provided PTX was compiled with an unsupported toolchain")',
  300: 'error 300, cudaErrorInvalidSource ("device kernel image is invalid")',
  400: 'error 400, cudaErrorInvalidResourceHandle ("invalid resource handle")',
  500: 'error 500, cudaErrorSymbolNotFound ("named symbol not found")',
};

/** "2 kernels: a(int*) and b(int*)". */
export function namedKernels(kernels: string[]): string {
  if (kernels.length === 0) return 'kernels whose names were not read';
  const names = kernels.map((kernel, index) =>
    index <= KERNELS_NAMED ? shortName(readableKernel(kernel)) : kernel,
  );
  return `${counted(kernels.length, 'kernel')}: ${listed(names, KERNELS_NAMED)}`;
}

/** "fill.cu and helper.cu", from module ids or the symbols that end in them. */
export function namedSources(ids: string[]): string {
  return listed(distinct(ids.map((id) => sourceOfModuleId(id) ?? id)));
}

/** The file, then any other that holds objects of these units. */
export function partiesTo(object: LoadedObject, units: Unit[]): string[] {
  const others = units.flatMap(({ objects }) => objects.map(({ binary }) => binary.path));
  return distinct([object.path, ...others]);
}

/** Advice to rebuild, with the compiler flags that it takes. */
function withFlags(flags: string, more = ''): Advice {
  return {
    fix: `Add ${flags} to the compile line and to the link line.${more}`,
    commands: [flags],
  };
}

/** What must come first, if the file's CUDA release cannot compile for the GPU. */
function changeOfToolkit(binary: Binary, sm: number): string {
  const used = compiledByCuda(binary);
  const { firstCuda, lastCuda } = supportOf(sm);
  if (used && hasDroppedGpu(binary, nvidiaGpu(sm))) {
    return `CUDA ${used.name} cannot compile for sm_${sm}: it takes a build for CUDA ${lastCuda}. `;
  }
  return used && used.release < firstCuda
    ? `sm_${sm} takes CUDA ${releaseName(firstCuda)} or later. `
    : '';
}

function flagsFor(gpu: Gpu, toolchain: Toolchain, binary: Binary): Advice | null {
  if (gpu.vendor === 'AMD') {
    if (toolchain === 'gcc') {
      return withFlags(
        `-foffload=amdgcn-amdhsa -foffload-options=amdgcn-amdhsa=-march=${gpu.arch}`,
      );
    }
    const isClang = toolchain === 'llvm' || toolchain === 'hip';
    return isClang ? withFlags(`--offload-arch=${[gpu.arch, ...gpu.features].join(':')}`) : null;
  }
  if (toolchain === 'hip') return null;
  if (toolchain === 'llvm') return withFlags(`--offload-arch=${gpu.arch}`);
  if (toolchain === 'gcc') {
    return withFlags(`-foffload=nvptx-none -foffload-options=nvptx-none=-march-map=${gpu.arch}`);
  }
  const { fix, commands } =
    toolchain === 'nvhpc'
      ? withFlags(nvhpcGpuFlag(binary, gpu.sm))
      : withFlags(
          `-gencode=arch=compute_${gpu.sm},code=sm_${gpu.sm}`,
          ` In CMake, add ${gpu.sm} to CMAKE_CUDA_ARCHITECTURES.`,
        );
  return { fix: changeOfToolkit(binary, gpu.sm) + fix, commands };
}

/** How to get code of this toolchain, in this file, for this GPU. */
export function buildFor(gpu: Gpu, toolchain: Toolchain, object: LoadedObject): Advice {
  if (isClosedLibrary(object)) {
    const toolkit = gpu.vendor === 'NVIDIA' ? changeOfToolkit(object.binary, gpu.sm) : '';
    return {
      fix: `${toolkit}Install a release of ${object.name} that supports ${gpu.arch}.`,
      commands: [],
    };
  }
  const fallback = { fix: `Use a build of it for ${gpu.vendor} GPUs.`, commands: [] };
  return flagsFor(gpu, toolchain, object.binary) ?? fallback;
}

/** Advice whose commands are compiler flags for one file, as a fix. */
export function rebuilding({ path }: LoadedObject, { fix, commands }: Advice): Fix[] {
  return commands.length > 0
    ? [{ fix, commands, rebuilds: [{ file: path, flags: commands }] }]
    : [];
}
