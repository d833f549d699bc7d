// GPUs by the names that people, nvidia-smi and rocm-smi give them.

const MODELS: Record<string, string[]> = {
  sm_35: ['K20', 'K40'],
  sm_37: ['K80'],
  sm_50: ['M10'],
  sm_52: ['M40', 'M60'],
  sm_60: ['P100', 'GP100'],
  sm_61: ['P4', 'P40'],
  sm_70: ['V100', 'GV100'],
  sm_75: ['T4', 'T4G'],
  sm_80: ['A100', 'A30', 'A800'],
  sm_86: ['A2', 'A10', 'A10G', 'A16', 'A40', 'RTX A6000', 'RTX 3090'],
  sm_87: ['Orin'],
  sm_89: ['L2', 'L4', 'L20', 'L40', 'L40S', 'RTX 4090'],
  sm_90: ['H100', 'H200', 'GH200', 'H20', 'H800'],
  sm_100: ['B100', 'B200', 'GB200'],
  sm_103: ['B300', 'GB300'],
  sm_107: ['Rubin'],
  sm_110: ['Thor'],
  sm_120: ['RTX 5090'],
  sm_121: ['GB10', 'DGX Spark'],
  gfx906: ['MI50', 'MI60'],
  gfx908: ['MI100'],
  gfx90a: ['MI210', 'MI250', 'MI250X'],
  gfx942: ['MI300A', 'MI300X', 'MI308X', 'MI325X'],
  gfx950: ['MI350X', 'MI355X'],
};

/** Desktop and workstation cards are too many to list, and their numbers tell the generation. */
const SERIES: [name: RegExp, arch: string][] = [
  [/\bblackwell ultra\b/, 'sm_103'],
  [/\bdgx spark\b/, 'sm_121'],
  // "Blackwell" alone may be sm_100 as well.
  [/\brtx\b.*\bblackwell\b|\brtx ?50[5-9]0|\brtx ?pro ?[1-6]\d00?/, 'sm_120'],
  [/\bhopper\b/, 'sm_90'],
  // These two are of the generation after the one that their numbers suggest.
  [/\brtx ?2050|\bmx ?570/, 'sm_86'],
  [/\bada\b|\brtx ?40[5-9]0/, 'sm_89'],
  [/\b(rtx ?)?a([1-6][05]00|[45]00)\b|\brtx ?30[5-9]0/, 'sm_86'],
  [
    /\bquadro rtx\b|\btitan rtx\b|\brtx ?20[6-8]0|\bgtx ?16\d0|\bmx ?[45]50|\bt([4-6][05]0|1[02]00|2000)\b/,
    'sm_75',
  ],
  [/\btitan v\b/, 'sm_70'],
  [/\bgtx? ?10[3-8]0|\btitan (xp|x pascal)\b|\bquadro p\d{3,4}\b/, 'sm_61'],
  [/\bgtx ?9[5-8]0\b(?! ?m)|\bgtx titan x\b|\bquadro m[2-6]000\b(?! ?m)/, 'sm_52'],
];

export const KNOWN_GPUS = Object.entries(MODELS).flatMap(([arch, names]) =>
  names.map((name) => ({ name, arch })),
);

const ARCH_OF_MODEL = new Map(KNOWN_GPUS.map(({ name, arch }) => [name.toLowerCase(), arch]));

/** Whether a name is that of a consumer card. An architecture alone does not tell. */
export const isGeForce = (name: string | null) =>
  /geforce|titan|\bgtx|\brtx[ _-]?[2-5]0[5-9]0/i.test(name ?? '');

/** A trailing letter, as in V100S, K40m or A100X, does not change the architecture. */
function archOfWord(word: string): string | undefined {
  return ARCH_OF_MODEL.get(word) ?? ARCH_OF_MODEL.get(word.replace(/(?<=\d)(s|xm?|m|c|d|l)$/, ''));
}

/** `NVIDIA A100-SXM4-80GB` is sm_80. Null for an unknown name, and for a list of unlike GPUs. */
export function archOfName(name: string): string | null {
  const text = name.toLowerCase().replace(/[^a-z0-9]+/g, ' ');
  const words = [...text.split(' '), text.replaceAll(' ', '')];
  const named = new Set(words.flatMap((word) => archOfWord(word) ?? []));
  if (named.size > 1 || name.includes(',')) return null;
  return [...named][0] ?? SERIES.find(([pattern]) => pattern.test(text))?.[1] ?? null;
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
