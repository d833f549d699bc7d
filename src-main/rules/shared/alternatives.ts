// Files outside the process that could stand in for one inside it.
import { basename, dirname } from 'node:path';
import { distinct } from '../../base/collections.ts';
import { attempt } from '../../base/errors.ts';
import type { DynamicSymbols } from '../../formats/elf/dynamic-symbols.ts';
import type { Environment } from '../../model/environment.ts';
import type { LoadedObject, Process } from '../../model/process.ts';
import type { RuleInput } from '../rule.ts';
import { preloading, searchingFirst } from './try-fix.ts';

export { isInStubsFolder } from './provenance.ts';

export interface Alternative {
  path: string;
  symbols: DynamicSymbols;
  /** It lies on the search path, behind the file that was chosen. */
  isShadowed: boolean;
}

/** The tables of a shared library that this process could load; null for any other file. */
export function loadableSymbols({ machine, program }: Process, path: string) {
  const location = machine.locate(path);
  if (location.kind !== 'file') return null;
  const symbols = attempt(() => {
    const { elf } = machine.open(location.path);
    const { is64, machine: architecture } = program.binary.elf.header;
    const fits = elf.header.is64 === is64 && elf.header.machine === architecture;
    return fits && elf.kind === 'library' ? elf.dynamicSymbols : null;
  });
  return symbols instanceof Error ? null : symbols;
}

/** Files of this name that are not loaded: first those on the search path, then the catalog's. */
export function alternativesTo(
  input: RuleInput,
  name: string,
  requester: LoadedObject,
): Alternative[] {
  const { process, catalog } = input;
  const onPath = requester.searchPath
    .filter(({ rule }) => rule !== 'cache')
    .map(({ directory }) => `${directory}/${name}`);
  // Only a file that bears the name can be found by a search, so those come first.
  const known = catalog
    .filesNamed(name)
    .toSorted((a, b) => Number(basename(b) === name) - Number(basename(a) === name));
  const seen = new Set(process.objects.map(({ path }) => path));
  return distinct([...onPath, ...known]).flatMap((path) => {
    const real = process.machine.locate(path).path;
    const symbols = seen.has(real) ? null : loadableSymbols(process, path);
    if (!symbols) return [];
    seen.add(real);
    return [{ path, symbols, isShadowed: onPath.includes(path) }];
  });
}

/** Ways to have one of these files loaded. Only a preload beats an RPATH. */
export function environmentsLoading(process: Process, alternatives: Alternative[]): Environment[] {
  return alternatives.flatMap(({ path }) => [
    searchingFirst(process, dirname(path)),
    preloading(process, path),
  ]);
}

export function describeAlternative({ path, isShadowed }: Alternative): string {
  return isShadowed ? `${path}, later on the search path,` : path;
}

/** How to have `alternative` loaded in place of `chosen`. */
export function replacementAdvice(chosen: LoadedObject, alternative: Alternative): string {
  const { rule, directory, owner } = chosen.place;
  const folder = dirname(alternative.path);
  if (rule === 'LD_LIBRARY_PATH') {
    return `Put ${folder} before ${directory} in LD_LIBRARY_PATH, or unload the module that adds the latter.`;
  }
  if (rule === 'RPATH' && owner) {
    return `Put ${folder} first in the RPATH of ${owner.name}, or preload that copy: LD_LIBRARY_PATH cannot override an RPATH.`;
  }
  return `Put ${folder} first in LD_LIBRARY_PATH.`;
}
