// Which one of a container's images a GPU takes.
import type { Image } from '../../../formats/device/container.ts';
import { GENERIC_TARGETS } from '../../../formats/device/images/amd-targets.ts';
import { driverCompiles } from './drivers.ts';
import type { Gpu, Platform, Vendor } from './target.ts';

export type Route =
  | { by: 'machine-code' | 'jit' | 'ptx-too-new'; image: Image }
  | { by: 'unknown'; reason: string }
  | { by: 'nothing' };

const SUFFIX_RANK = ['', 'f', 'a'];

export function smOf({ arch }: Pick<Image, 'arch'>): { sm: number; suffix: string } | null {
  const [, sm, suffix = ''] = /^sm_(\d+)([af]?)$/.exec(arch) ?? [];
  return sm ? { sm: Number(sm), suffix } : null;
}

export function vendorOf({ arch, kind }: Image): Vendor | null {
  if (arch.startsWith('sm_')) return 'NVIDIA';
  return kind === 'amdgcn' || /^(gfx|amdgcn)/.test(arch) ? 'AMD' : null;
}

function rankOf(image: Image): number {
  const target = smOf(image);
  return target ? target.sm * SUFFIX_RANK.length + SUFFIX_RANK.indexOf(target.suffix) : 0;
}

/** The image for the highest SM; the first of them if there are several. */
export function newest(images: Image[]): Image | undefined {
  return images.reduce<Image | undefined>(
    (best, image) => (best && rankOf(best) >= rankOf(image) ? best : image),
    undefined,
  );
}

function fits(image: Image, gpu: Gpu): boolean {
  if (gpu.vendor === 'AMD') {
    const opposes = (feature: string) =>
      gpu.features.some((own) => own !== feature && own.slice(0, -1) === feature.slice(0, -1));
    const isFor = image.arch === gpu.arch || GENERIC_TARGETS.get(image.arch)?.test(gpu.arch);
    return Boolean(isFor) && !image.features.some(opposes);
  }
  const target = smOf(image);
  if (!target || target.sm > gpu.sm) return false;
  if (target.suffix === 'a') return target.sm === gpu.sm;
  const isPortable = image.kind !== 'cubin' && target.suffix === '';
  return isPortable || Math.floor(target.sm / 10) === Math.floor(gpu.sm / 10);
}

function throughPtx(image: Image, driver: number | null): Route {
  const compiles = driver === null || image.isa === null || driverCompiles(driver, image.isa);
  if (compiles !== null) return { by: compiles ? 'jit' : 'ptx-too-new', image };
  return { by: 'unknown', reason: `whether driver ${driver} compiles its PTX is not known` };
}

/**
 * 1. Machine code fits within its major version, from its own minor up; `a` fits one SM only.
 * 2. Fitting machine code is final, whatever it lacks.
 * 3. Otherwise the highest PTX target not above the GPU is compiled. If the driver is too old for
 *    it, no older PTX is tried.
 */
export function routeOf(images: Image[], { gpu, driver }: Platform): Route {
  const fitting = images.filter((image) => fits(image, gpu));
  const machineCode = newest(fitting.filter(({ kind }) => kind === 'cubin' || kind === 'amdgcn'));
  if (machineCode) return { by: 'machine-code', image: machineCode };

  const candidates = images.filter((image) =>
    vendorOf(image) === null || image.kind === 'spirv' ? true : fits(image, gpu),
  );
  if (candidates.some(({ undecoded }) => undecoded !== null)) {
    return { by: 'unknown', reason: 'an image could not be decoded' };
  }
  const ptx = newest(fitting.filter(({ kind }) => kind === 'ptx'));
  if (ptx) return throughPtx(ptx, driver);
  // The driver makes no use of LTO-IR. Other IR is compiled by a later link, or by a runtime.
  if (candidates.some(({ kind }) => kind !== 'lto-ir')) {
    return { by: 'unknown', reason: 'its device code is still compiler IR' };
  }
  return { by: 'nothing' };
}
