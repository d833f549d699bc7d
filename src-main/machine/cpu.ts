import fs from 'node:fs';
import { InputError } from '../base/errors.ts';

/** What ld.so learns of the processor, and chooses subdirectories by. */
export interface Cpu {
  /** As `machineName` spells it: x86-64, aarch64, ppc64le. */
  architecture: string;
  /** The value of `$PLATFORM`. */
  platform: string;
  /** Subdirectories of `glibc-hwcaps`, best first. */
  levels: string[];
  /** Legacy subdirectory names that follow `tls` and the platform. */
  legacy: string[];
}

const X86_LEVELS: [level: string, flags: string][] = [
  ['x86-64-v2', 'cx16 lahf_lm popcnt pni sse4_1 sse4_2 ssse3'],
  ['x86-64-v3', 'avx avx2 bmi1 bmi2 f16c fma abm movbe xsave'],
  ['x86-64-v4', 'avx512f avx512bw avx512cd avx512dq avx512vl'],
];
const POWER_LEVELS = ['power9', 'power10'];

/** The least that each architecture offers, assumed when the real processor is unknown. */
export function baselineCpu(architecture: string): Cpu {
  const baseline = { architecture, levels: [], legacy: [] };
  if (architecture === 'x86-64') return { ...baseline, platform: 'x86_64', legacy: ['x86_64'] };
  if (architecture === 'i386') return { ...baseline, platform: 'i686', legacy: ['sse2'] };
  if (!architecture.startsWith('ppc64')) return { ...baseline, platform: architecture };
  return { ...baseline, platform: 'power8', legacy: ['altivec', 'dfp'] };
}

function x86Cpu(has: (flags: string) => boolean, isIntel: boolean): Cpu {
  const cpu = baselineCpu('x86-64');
  for (const [level, flags] of X86_LEVELS) {
    if (!has(flags)) break;
    cpu.levels.unshift(level);
  }
  if (!isIntel) return cpu;
  if (has('avx512cd avx512er avx512pf')) return { ...cpu, platform: 'xeon_phi' };
  if (has('avx512cd avx512bw avx512dq avx512vl')) cpu.legacy.unshift('avx512_1');
  return has('avx2 fma bmi1 bmi2 abm movbe popcnt') ? { ...cpu, platform: 'haswell' } : cpu;
}

export function localCpu(): Cpu {
  const info = process.platform === 'linux' ? fs.readFileSync('/proc/cpuinfo', 'utf8') : '';
  const flags = new Set(/^(?:flags|Features)\s*:(.*)$/m.exec(info)?.[1]?.split(' '));
  const has = (wanted: string) => wanted.split(' ').every((flag) => flags.has(flag));
  if (process.arch === 'x64') return x86Cpu(has, info.includes('GenuineIntel'));
  if (process.arch === 'arm64') {
    return { ...baselineCpu('aarch64'), legacy: has('atomics') ? ['atomics'] : [] };
  }
  if (process.arch !== 'ppc64') return baselineCpu(process.arch);
  const generation = /^cpu\s*: (POWER\d+)/m.exec(info)?.[1]?.toLowerCase();
  return describedCpu('ppc64le', generation ? [generation] : []);
}

/** The best x86-64 level of a processor. The older names imply one too. */
export function x86LevelOf({ levels, platform, legacy }: Cpu): string {
  const implied = [
    ...(legacy.includes('avx512_1') ? ['x86-64-v4'] : []),
    ...(platform === 'x86_64' ? [] : ['x86-64-v3']),
  ];
  return [...levels, ...implied].sort().at(-1) ?? 'x86-64-v1';
}

const HWCAP_NAMES = [
  ...['baseline', 'x86-64', ...X86_LEVELS.map(([level]) => level)],
  ...['haswell', 'xeon_phi', 'avx512_1', 'atomics', 'power8', ...POWER_LEVELS],
];

export function checkHwcaps(names: string[]): string[] {
  const unknown = names.find((name) => !HWCAP_NAMES.includes(name));
  if (unknown === undefined) return names;
  throw new InputError(`--hwcaps ${unknown}`, `expected one of ${HWCAP_NAMES.join(', ')}`);
}

/** The processor that `--hwcaps` describes. A level brings the ones below it. */
export function describedCpu(architecture: string, names: string[]): Cpu {
  const baseline = baselineCpu(architecture);
  const named = (...choices: string[]) => choices.filter((choice) => names.includes(choice));
  const upToBest = (ladder: string[]) =>
    ladder.slice(0, ladder.findLastIndex((level) => names.includes(level)) + 1).reverse();
  if (architecture === 'x86-64') {
    return {
      architecture,
      platform: named('xeon_phi', 'haswell')[0] ?? baseline.platform,
      levels: upToBest(X86_LEVELS.map(([level]) => level)),
      legacy: [...named('avx512_1'), ...baseline.legacy],
    };
  }
  if (architecture === 'aarch64') return { ...baseline, legacy: named('atomics') };
  if (architecture !== 'ppc64le') return baseline;
  const levels = upToBest(POWER_LEVELS);
  return { ...baseline, platform: levels[0] ?? baseline.platform, levels };
}
