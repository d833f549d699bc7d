import { groupBy, lazy, perObject } from '../../base/collections.ts';
import { InputError, attempt } from '../../base/errors.ts';
import type { Probe } from '../../formats/binary.ts';
import { machineName } from '../../formats/elf/constants.ts';
import type { ElfHeader } from '../../formats/elf/header.ts';
import { baselineCpu, checkHwcaps, describedCpu, type Cpu } from '../../machine/cpu.ts';
import type { Machine } from '../../machine/machine.ts';
import type { Architecture } from './architectures.ts';
import { hasLegacySubdirectories, subdirectoriesOf, type GlibcBuild } from './glibc.ts';
import { ldCacheProbe, ldPreloadProbe, type CacheEntry } from './ld-cache.ts';

export const CACHE_FILE = '/etc/ld.so.cache';
const PRELOAD_FILE = '/etc/ld.so.preload';
const TLS_BIT = 63;

const entriesByName = perObject((entries: CacheEntry[]) => groupBy(entries, ({ name }) => name));

export function cpuFor(machine: Machine, header: ElfHeader, hwcaps: string[]): Cpu {
  const architecture = machineName(header);
  if (hwcaps.length > 0) return describedCpu(architecture, checkHwcaps(hwcaps));
  return machine.cpu().architecture === architecture ? machine.cpu() : baselineCpu(architecture);
}

/** One ld.so on one machine and processor, with its configuration files. */
export class LoaderSystem {
  readonly machine: Machine;
  readonly architecture: Architecture;
  readonly build: GlibcBuild;
  readonly cpu: Cpu;
  readonly subdirectories: string[];
  readonly notices: string[] = [];
  readonly #cache = lazy(() => this.#readConfiguration(CACHE_FILE, ldCacheProbe));

  constructor(machine: Machine, architecture: Architecture, build: GlibcBuild, cpu: Cpu) {
    this.machine = machine;
    this.architecture = architecture;
    this.build = build;
    this.cpu = cpu;
    this.subdirectories = subdirectoriesOf(build, cpu);
  }

  preloads(): string[] {
    return this.#readConfiguration(PRELOAD_FILE, ldPreloadProbe);
  }

  /** The best `glibc-hwcaps` level that the CPU has, else the first other entry that it can use. */
  cachedPath(name: string): string | null {
    const entries = (entriesByName(this.#cache()).get(name) ?? []).filter(({ flags }) =>
      this.architecture.cacheFlags.includes(flags),
    );
    for (const level of this.build.hasHwcapsLevels ? this.cpu.levels : []) {
      const entry = entries.find((candidate) => candidate.level === level);
      if (entry) return entry.path;
    }
    const usable = (bit: number) => this.#hasLegacyBit(bit);
    return entries.find((entry) => !entry.level && entry.legacyBits.every(usable))?.path ?? null;
  }

  #hasLegacyBit(bit: number): boolean {
    if (!hasLegacySubdirectories(this.build)) return false;
    const names = [this.cpu.platform, ...this.cpu.legacy];
    return bit === TLS_BIT || names.some((name) => this.architecture.legacyBits[name] === bit);
  }

  /** ld.so goes on without a file that it cannot read, and so do we. */
  #readConfiguration<T>(path: string, probe: Probe<T[]>): T[] {
    const found = this.machine.locate(this.machine.root + path);
    if (found.kind !== 'file') return [];
    const contents = attempt(() => this.machine.open(found.path).probe(probe));
    if (!(contents instanceof InputError)) return contents;
    this.notices.push(`${contents.message}. It is ignored.`);
    return [];
  }
}
