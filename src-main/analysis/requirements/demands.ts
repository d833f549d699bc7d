// What one file asks of the machine that it runs on.
//
// glibc and libstdc++ tag each function with the release that last changed it, and the linker copies
// the tags that a file uses into the file. ld.so refuses a library that lacks one of them, so the
// highest tag is the oldest release that will do.
import type { Binary } from '../../formats/binary.ts';
import type { DynamicSymbols } from '../../formats/elf/dynamic-symbols.ts';
import { MACHINE_NEEDS } from '../../formats/elf/notes.ts';
import type { Version } from '../../formats/elf/versions.ts';
import { readableName } from '../../formats/names/readable.ts';
import { listed } from '../../base/text.ts';
import type { BoundKind } from '../../model/requirements.ts';
import { leastDriverOf } from '../device/launch/driver-needs.ts';

export interface Demand {
  kind: BoundKind;
  value: string;
  /** Worked out only for the demand that sets a bound. */
  reason(): string;
}

const TAGS: [BoundKind, RegExp][] = [
  ['glibc', /^GLIBC_(\d[\d.]*)$/],
  ['glibcxx', /^GLIBCXX_(?:LDBL_|IEEE128_)?(\d[\d.]*)$/],
  ['cxxabi', /^CXXABI_(?:LDBL_|IEEE128_)?(\d[\d.]*)$/],
];

/** Tags that stand for a feature of ld.so, with the first glibc release that has them. */
const FEATURE_TAGS = new Map([
  ['GLIBC_ABI_DT_RELR', '2.36'],
  ['GLIBC_ABI_DT_X86_64_PLT', '2.43'],
  ['GLIBC_ABI_GNU2_TLS', '2.43'],
  ['GLIBC_ABI_GNU_TLS', '2.43'],
]);

/** Compares `2.9` with `2.28`, or `x86-64-v2` with `x86-64-v3`, number by number. */
export function byRelease(a: string, b: string): number {
  const [left = [], right = []] = [a, b].map((text) => text.match(/\d+/g)?.map(Number));
  const differences = left.map((part, at) => part - (right[at] ?? 0));
  return differences.find((difference) => difference !== 0) ?? left.length - right.length;
}

function usesOf({ table, versions }: DynamicSymbols, version: Version): string {
  const names: string[] = [];
  for (let index = 1; index < table.count; index++) {
    if (versions.of(index) === version) names.push(readableName(table.name(index)));
  }
  return names.length > 0 ? `${version.name}, for ${listed(names, 1)}` : version.name;
}

function versionDemands(symbols: DynamicSymbols): Demand[] {
  // A weak tag may be lacking: ld.so then only warns.
  const needed = symbols.versions.needed.filter(({ weak }) => !weak);
  return needed.flatMap((version): Demand[] => {
    const reason = () => usesOf(symbols, version);
    const feature = FEATURE_TAGS.get(version.name);
    if (feature) return [{ kind: 'glibc', value: feature, reason }];
    return TAGS.flatMap(([kind, tag]) => {
      const value = tag.exec(version.name)?.[1];
      return value ? [{ kind, value, reason }] : [];
    });
  });
}

export function demandsOf(binary: Binary): Demand[] {
  const symbols = binary.elf.dynamicSymbols;
  const demands = symbols ? versionDemands(symbols) : [];
  // ld.so takes a file from glibc-hwcaps only on a processor that can run it.
  const { cpuLevel } = binary.probe(MACHINE_NEEDS);
  if (cpuLevel && !binary.path.includes('/glibc-hwcaps/')) {
    demands.push({ kind: 'cpu', value: cpuLevel, reason: () => 'its ISA note' });
  }
  const cuda = leastDriverOf(binary);
  if (cuda) {
    demands.push({ kind: 'driver', value: String(cuda.driver), reason: () => `CUDA ${cuda.name}` });
  }
  return demands;
}
