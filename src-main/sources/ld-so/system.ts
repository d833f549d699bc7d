import { groupBy, lazy, perObject } from '../../base/collections.ts';
import { InputError, UnseenError, attempt } from '../../base/errors.ts';
import type { Unseen } from '../../base/unseen.ts';
import type { Probe } from '../../formats/binary.ts';
import { baselineCpu, checkHwcaps, describedCpu, type Cpu } from '../../machine/cpu.ts';
import { deniedInSysroot, type Machine } from '../../machine/machine.ts';
import type { Architecture } from './architectures.ts';
import {
  hasLegacySubdirectories,
  subdirectoriesOf,
  type GlibcBuild,
  type LoaderTraits,
} from './glibc.ts';
import { ldCacheProbe, ldPreloadProbe, type CacheEntry } from './ld-cache.ts';

const TLS_BIT = 63;

const entriesByName = perObject((entries: CacheEntry[]) => groupBy(entries, ({ name }) => name));

export function knownCpu(machine: Machine, architecture: string, hwcaps: string[]): Cpu | null {
  if (hwcaps.length > 0) return describedCpu(architecture, checkHwcaps(hwcaps));
  return machine.cpu().architecture === architecture ? machine.cpu() : null;
}

/** One ld.so on one machine and processor, with its configuration files. */
export class LoaderSystem {
  readonly machine: Machine;
  readonly architecture: Architecture;
  readonly build: GlibcBuild;
  readonly traits: LoaderTraits;
  readonly cpu: Cpu;
  /** The processor is not of this machine's kind, and nobody described it. */
  readonly isCpuAssumed: boolean;
  readonly subdirectories: string[];
  readonly notices: string[] = [];
  readonly unseen: Unseen[] = [];
  readonly #cache = lazy(() => this.#readConfiguration(this.traits.cacheFile, ldCacheProbe));

  constructor(machine: Machine, architecture: Architecture, build: GlibcBuild, hwcaps: string[]) {
    const cpu = knownCpu(machine, architecture.name, hwcaps);
    this.machine = machine;
    this.architecture = architecture;
    this.build = build;
    this.traits = build.traits;
    this.cpu = cpu ?? baselineCpu(architecture.name);
    this.isCpuAssumed = cpu === null;
    this.subdirectories = subdirectoriesOf(build, this.cpu);
  }

  preloads(): string[] {
    return this.#readConfiguration(this.traits.preloadFile, ldPreloadProbe);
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

  /** ld.so goes on without a file that is damaged or denied to it, and so do we. */
  #readConfiguration<T>(path: string, probe: Probe<T[]>): T[] {
    const found = this.machine.locate(this.machine.root + path);
    if (found.kind === 'unseen') this.unseen.push(found.unseen);
    const ifDenied = deniedInSysroot(this.machine, found);
    if (found.kind === 'denied' && ifDenied) this.unseen.push(ifDenied);
    if (found.kind !== 'file') return [];
    const contents = attempt(() => this.machine.open(found.path).probe(probe));
    if (!(contents instanceof InputError)) return contents;
    const failed = contents instanceof UnseenError ? contents.unseen : null;
    const unseen = failed?.cause === 'denied' ? ifDenied : failed;
    if (unseen) this.unseen.push(unseen);
    else this.notices.push(`${contents.message}. It is ignored.`);
    return [];
  }
}
