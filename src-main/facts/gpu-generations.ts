// Which NVIDIA architectures share machine code. The driver and nvlink go by the same rule.

/** Jetson and DRIVE chips, whose machine code is not exchanged with that of any other GPU. */
const TEGRA = new Set([32, 53, 62, 72, 87, 101, 110]);

/** CUDA 13 renamed sm_101 to sm_110, and takes PTX for the one as PTX for the other. */
export const renamed = (sm: number) => (sm === 101 ? 110 : sm);

export const generationOf = (sm: number) => Math.floor(renamed(sm) / 10);

export function machineCodeFits(built: number, gpu: number): boolean {
  if (TEGRA.has(built) || TEGRA.has(gpu)) return built === gpu;
  return built <= gpu && generationOf(built) === generationOf(gpu);
}

/** 90 and `a` for sm_90a. Null for what is not an NVIDIA architecture. */
export function smParts(arch: string): { sm: number; suffix: string } | null {
  const [, sm, suffix = ''] = /^sm_(\d+)([af]?)$/.exec(arch) ?? [];
  return sm ? { sm: Number(sm), suffix } : null;
}
