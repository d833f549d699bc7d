// What one file asks of the machine that it runs on.
//
// glibc and libstdc++ tag each function with the release that last changed it, and the linker copies
// the tags that a file uses into the file. ld.so refuses a library that lacks one of them, so the
// highest tag is the oldest release that will do.
import { glibcReleaseFor, glibcReleaseIn } from '../../facts/glibc.ts';
import { LIBSTDCXX_SERIES, libstdcxxTag } from '../../facts/libstdcxx.ts';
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
  /** What else meets it. */
  metBy?: string;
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
    const glibc = glibcReleaseFor(version.name);
    const isFeature = glibc && !glibcReleaseIn(version.name);
    const metBy = isFeature
      ? `${glibc}, or an older one that is patched to offer this tag`
      : undefined;
    if (glibc) return [{ kind: 'glibc', value: glibc, reason, metBy }];
    const tag = libstdcxxTag(version.name);
    if (!tag) return [];
    return [
      {
        kind: tag.series === LIBSTDCXX_SERIES.glibcxx ? 'glibcxx' : 'cxxabi',
        value: tag.number,
        reason,
      },
    ];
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
    demands.push({ kind: 'driver', value: String(cuda.driver), reason: () => cuda.reason });
  }
  return demands;
}
