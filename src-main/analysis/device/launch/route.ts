// Which one of a container's images a GPU takes.
import { cached } from '../../../base/collections.ts';
import { generationOf, machineCodeFits, renamed, smParts } from '../../../facts/gpu-generations.ts';
import { driverCompiles } from '../../../facts/nvidia-drivers.ts';
import { UNKNOWN, type Container, type Image } from '../../../formats/device/container.ts';
import { GENERIC_TARGETS } from '../../../formats/device/images/amd-targets.ts';
import type { Gpu, Platform, Vendor } from './target.ts';

export type Route =
  | { by: 'machine-code' | 'jit' | 'ptx-too-new'; image: Image }
  | { by: 'unknown'; reason: string }
  | { by: 'nothing' };

const SUFFIX_RANK = ['', 'f', 'a'];

const parsedTargets = new Map<string, { sm: number; suffix: string } | null>();

export function smOf({ arch }: Pick<Image, 'arch'>): { sm: number; suffix: string } | null {
  return cached(parsedTargets, arch, () => smParts(arch));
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

type Built = Pick<Image, 'kind' | 'arch' | 'features'>;

function fitsAmd(image: Built, gpu: Extract<Gpu, { vendor: 'AMD' }>): boolean {
  const opposes = (feature: string) =>
    gpu.features.some((own) => own !== feature && own.slice(0, -1) === feature.slice(0, -1));
  const isFor = image.arch === gpu.arch || GENERIC_TARGETS.get(image.arch)?.test(gpu.arch);
  return Boolean(isFor) && !image.features.some(opposes);
}

export function fits(image: Built, gpu: Gpu): boolean {
  if (gpu.vendor === 'AMD') return fitsAmd(image, gpu);
  const target = smOf(image);
  if (!target) return false;
  if (image.kind === 'cubin') {
    return target.suffix === 'a' ? target.sm === gpu.sm : machineCodeFits(target.sm, gpu.sm);
  }
  const [built, own] = [renamed(target.sm), renamed(gpu.sm)];
  if (target.suffix === 'a') return built === own;
  return built <= own && (target.suffix === '' || generationOf(built) === generationOf(own));
}

/** XNACK is a mode that the job chooses, and it is off unless HSA_XNACK=1. */
function throughMachineCode(fitting: Image[], gpu: Gpu): Route | null {
  const isModeGiven = gpu.vendor !== 'AMD' || gpu.features.some((own) => own.startsWith('xnack'));
  const image = newest(
    fitting.filter(({ features }) => isModeGiven || !features.includes('xnack+')),
  );
  if (image) return { by: 'machine-code', image };
  if (fitting.length === 0) return null;
  const reason = `it depends on HSA_XNACK: its xnack+ code runs only with HSA_XNACK=1, as ${gpu.arch}:xnack+`;
  return { by: 'unknown', reason };
}

function throughPtx(image: Image, driver: number | null): Route {
  const compiles = driver === null || image.isa === null || driverCompiles(driver, image.isa);
  if (compiles !== null) return { by: compiles ? 'jit' : 'ptx-too-new', image };
  return { by: 'unknown', reason: `whether driver ${driver} compiles its PTX is not known` };
}

/**
 * 1. Machine code fits within its major version, from its own minor up; `a` fits one SM only.
 * 2. If machine code fits, the driver uses it, even if it lacks some kernels.
 * 3. Otherwise the highest PTX target not above the GPU is compiled. If the driver is too old for
 *    it, no older PTX is tried.
 */
export function routeOf(images: Image[], { gpu, driver }: Platform): Route {
  const fitting = images.filter((image) => fits(image, gpu));
  const machineCode = fitting.filter(({ kind }) => kind === 'cubin' || kind === 'amdgcn');
  const direct = throughMachineCode(machineCode, gpu);
  if (direct) return direct;

  const mayFit = (image: Image) =>
    image.arch === UNKNOWN ? (vendorOf(image) ?? gpu.vendor) === gpu.vendor : fits(image, gpu);
  const candidates = images.filter(
    (image) => vendorOf(image) === null || image.kind === 'spirv' || mayFit(image),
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

/** The route among the images that a container's own runtime would use: NVHPC's compiles no PTX. */
export function routeInto({ toolchain, images }: Container, platform: Platform): Route {
  const usable = toolchain === 'nvhpc' ? images.filter(({ kind }) => kind !== 'ptx') : images;
  return routeOf(usable, platform);
}
