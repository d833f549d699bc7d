// What the device rules say about errors, kernels and compiler flags.
import type { Gpu } from '../../analysis/device/launch/target.ts';
import type { Unit } from '../../analysis/device/launch/units.ts';
import { distinct } from '../../base/collections.ts';
import { counted, listed } from '../../base/text.ts';
import type { Toolchain } from '../../formats/device/container.ts';
import { sourceOfModuleId } from '../../formats/device/device-links.ts';
import { readableKernel } from '../../formats/device/kernel-names.ts';
import type { Advice } from '../../model/finding.ts';
import type { LoadedObject } from '../../model/process.ts';
import { shortName } from './wording.ts';

const KERNELS_NAMED = 3;

export const CUDA_ERROR = {
  98: 'error 98, cudaErrorInvalidDeviceFunction ("invalid device function")',
  209: 'error 209, cudaErrorNoKernelImageForDevice ("no kernel image is available for execution on the device")',
  222: 'error 222, cudaErrorUnsupportedPtxVersion ("the provided PTX was compiled with an unsupported toolchain")',
  300: 'error 300, cudaErrorInvalidSource ("device kernel image is invalid")',
  400: 'error 400, cudaErrorInvalidResourceHandle ("invalid resource handle")',
  500: 'error 500, cudaErrorSymbolNotFound ("named symbol not found")',
};

/** "2 kernels: a(int*) and b(int*)". */
export function namedKernels(kernels: string[]): string {
  if (kernels.length === 0) return 'kernels whose names could not be decoded';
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

function nvidiaFix(sm: number, toolchain: Toolchain): Advice {
  const nvcc = `-gencode=arch=compute_${sm},code=sm_${sm}`;
  const nvhpc = `-gpu=cc${sm}`;
  return {
    fix:
      `Add the architecture to the compile line and to the link line: ${nvcc} for nvcc, ${nvhpc} ` +
      `for NVHPC. In CMake, add ${sm} to CMAKE_CUDA_ARCHITECTURES.`,
    commands: toolchain === 'nvhpc' ? [nvhpc, nvcc] : [nvcc, nvhpc],
  };
}

/** How to build code of this toolchain for this GPU. */
export function buildFor(gpu: Gpu, toolchain: Toolchain): Advice {
  const withFlags = (flags: string) => ({
    fix: `Add ${flags} to the compile line and to the link line.`,
    commands: [flags],
  });
  if (toolchain === 'gcc') {
    const amd = `-foffload=amdgcn-amdhsa -foffload-options=amdgcn-amdhsa=-march=${gpu.arch}`;
    return withFlags(gpu.vendor === 'AMD' ? amd : '-foffload=nvptx-none');
  }
  if (gpu.vendor === 'NVIDIA') {
    if (toolchain === 'llvm') return withFlags(`--offload-arch=${gpu.arch}`);
    if (toolchain !== 'hip') return nvidiaFix(gpu.sm, toolchain);
  } else if (toolchain === 'llvm' || toolchain === 'hip') {
    return withFlags(`--offload-arch=${[gpu.arch, ...gpu.features].join(':')}`);
  }
  return { fix: `Use a build of it for ${gpu.vendor} GPUs.`, commands: [] };
}
