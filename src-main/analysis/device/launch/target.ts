import { InputError } from '../../../base/errors.ts';
import { AMD_ARCH, archOfName, mayExist } from '../../../facts/gpu-names.ts';
import type { Target } from '../../../model/environment.ts';

export type Vendor = 'NVIDIA' | 'AMD';

export type Gpu =
  | { vendor: 'NVIDIA'; arch: string; sm: number }
  | { vendor: 'AMD'; arch: string; features: string[] };

/** What launches are predicted for. */
export interface Platform {
  gpu: Gpu;
  /** The NVIDIA driver's branch, such as 580; null if it was not given. */
  driver: number | null;
}

export function nvidiaGpu(sm: number): Gpu {
  return { vendor: 'NVIDIA', arch: `sm_${sm}`, sm };
}

export function parseGpu(typed: string): Gpu {
  const text = archOfName(typed) ?? typed.trim().toLowerCase();
  const [, major, minor] = /^(?:sm_?|cc|compute_)?([1-9]\d?)\.?(\d)[af]?$/.exec(text) ?? [];
  const sm = Number(major) * 10 + Number(minor);
  if (major && mayExist(sm)) return nvidiaGpu(sm);
  if (major) throw new InputError(typed, 'NVIDIA has no GPU of that compute capability');
  const [arch = text, ...features] = text.split(':');
  if (AMD_ARCH.test(arch) && features.every((each) => /^(xnack|sramecc)[+-]$/.test(each))) {
    return { vendor: 'AMD', arch, features };
  }
  const reason = typed.includes(',')
    ? 'not a GPU: give one at a time'
    : 'not a GPU: give an architecture (sm_90, cc90, gfx90a) or a name (A100, MI250)';
  throw new InputError(typed, reason);
}

export function parseDriver(typed: string | null): number | null {
  if (typed === null) return null;
  const branch = /^r?(\d{3,4})(\.\d+){0,2}$/i.exec(typed.trim())?.[1];
  if (branch) return Number(branch);
  const reason =
    'not an NVIDIA driver version: give it as nvidia-smi does, such as 580 or 580.65.06';
  throw new InputError(typed, reason);
}

/** Null with no GPU. Throws an InputError for a GPU or driver that makes no sense. */
export function platformOf(target: Target): Platform | null {
  const driver = parseDriver(target.driver);
  return target.gpu === null ? null : { gpu: parseGpu(target.gpu), driver };
}

export function checkTarget(target: Target): void {
  platformOf(target);
}
