// The GPU architectures, and which of NVIDIA's share machine code. The driver and nvlink go by the
// same rule.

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

const PAST_SMS = [
  20, 21, 30, 32, 35, 37, 50, 52, 53, 60, 61, 62, 70, 72, 75, 80, 86, 87, 88, 89, 90,
];

/** From Blackwell on, new numbers still appear, so a few generations beyond it are let pass. */
export const mayExist = (sm: number) => PAST_SMS.includes(sm) || (sm >= 100 && sm < 160);

/** The name of an AMD architecture, such as gfx90a. Its last two digits are hexadecimal. */
export const AMD_ARCH = /^gfx\d{1,2}[\da-f]{2}$/;

/** Display chips inside a processor. ROCm runs on them only under HSA_OVERRIDE_GFX_VERSION. */
export const AMD_INTEGRATED = /^gfx(90[29c]|103[3567]|1103)$/;
