// Whether a driver supports the GPU and the file's CUDA release. This is checked before any image.
import { baseName } from '../../../base/paths.ts';
import { CUDA_SECTION, cudartRelease } from '../../../facts/cuda.ts';
import {
  CUDA_OF_ISA,
  driverForRelease,
  isaName,
  releaseName,
  supportOf,
  type CudaRelease,
} from '../../../facts/nvidia-drivers.ts';
import type { Binary } from '../../../formats/binary.ts';
import { cubinReleaseOf } from '../../../formats/device/cuda-release.ts';
import { sampleOf } from '../../../formats/device/sample.ts';
import { isBuiltByNvhpc, sectionsOf } from '../../../formats/device/signs.ts';
import { packingOf, type Packing } from './packings.ts';
import type { Gpu, Platform } from './target.ts';

export interface CudaUse {
  release: CudaRelease;
  /** 12.4, or 12 where only the major version shows. */
  name: string;
  evidence: string;
  /** Whether it starts CUDA's runtime library, which checks the driver's version first. */
  hasRuntime: boolean;
}

function sharedRuntimeOf(binary: Binary): CudaUse | null {
  const dynamic = binary.format === 'elf' ? binary.elf.dynamic : null;
  for (const { name: needed } of dynamic?.dependencies ?? []) {
    const name = cudartRelease(baseName(needed));
    if (name === null) continue;
    const release = Math.round(Number(name) * 10);
    return { release, name, evidence: `it needs ${needed}`, hasRuntime: true };
  }
  return null;
}

/** The CUDA release that a file's device code was compiled by. Null if it does not show. */
export function compiledByCuda(binary: Binary): CudaUse | null {
  const containers = sampleOf(binary).filter(({ toolchain }) => toolchain !== 'gcc');
  if (containers.length === 0) return null;
  const hasRuntime =
    binary.format === 'elf' &&
    !isBuiltByNvhpc(binary.elf) &&
    sectionsOf(binary.elf).some(({ name }) => name === CUDA_SECTION.wrappers);
  const release = cubinReleaseOf(binary);
  if (release !== null) {
    const name = releaseName(release);
    return { release, name, evidence: `its cubins were made by CUDA ${name}`, hasRuntime };
  }
  const isa = containers.flatMap(({ images }) => images).find((image) => image.isa)?.isa ?? 0;
  const first = CUDA_OF_ISA.get(Math.floor(isa / 100));
  if (!first) return null;
  const evidence = `its PTX is of ISA ${isaName(isa)}`;
  return { release: first, name: String(first / 10), evidence, hasRuntime };
}

/** Whether the CUDA release that built a file can no longer compile for this GPU. */
export function hasDroppedGpu(binary: Binary, gpu: Gpu): boolean {
  const lastCuda = gpu.vendor === 'NVIDIA' ? supportOf(gpu.sm).lastCuda : undefined;
  return (
    lastCuda !== undefined && Math.floor((compiledByCuda(binary)?.release ?? 0) / 10) > lastCuda
  );
}

export interface DriverNeed extends CudaUse {
  /** The oldest branch, such as 580. */
  driver: number;
  /** What needs it: "CUDA 13", or "zstd-compressed device code". */
  reason: string;
  /** Set if the way its images are packed asks for more than its CUDA release does. */
  packing?: Packing;
}

/**
 * The oldest driver that a file works with, on this GPU or on any: that of its CUDA runtime or of its
 * device code. Null if it shows neither. A GPU that needs PTX compiled may ask for more.
 */
export function leastDriverOf(binary: Binary, gpu?: Gpu): DriverNeed | null {
  const needs = [sharedRuntimeOf(binary), compiledByCuda(binary)].flatMap((use) => {
    const driver = use && driverForRelease(use.release);
    return use && driver ? { ...use, driver, reason: `CUDA ${use.name}` } : [];
  });
  const [need = null] = needs.sort((a, b) => b.driver - a.driver);
  const packing = need && packingOf(binary, gpu);
  if (!need || !packing || packing.driver <= need.driver) return need;
  const { driver, name: reason, evidence } = packing;
  return { ...need, driver, reason, evidence, packing };
}

/** Null if the driver supports the GPU. Otherwise the drivers that do: "570 or later". */
export function driversInstead(gpu: Gpu, driver: number | null): string | null {
  if (gpu.vendor !== 'NVIDIA' || driver === null) return null;
  const { firstDriver, lastDriver = Infinity } = supportOf(gpu.sm);
  if (driver < firstDriver) return `${firstDriver} or later`;
  // 581 and 582 are releases of the 580 branch.
  return driver >= lastDriver + 5 ? `${lastDriver} or earlier` : null;
}

/** Drops a driver that cannot work at all, so that the file's other faults are still found. */
export function withWorkingDriver(binary: Binary, { gpu, driver }: Platform): Platform {
  const isUseless =
    driver !== null &&
    (driversInstead(gpu, driver) !== null || (leastDriverOf(binary, gpu)?.driver ?? 0) > driver);
  return { gpu, driver: isUseless ? null : driver };
}
