// What makes a program worth a look: device code, OpenACC or MPI. Needs are followed by name within
// the install, which is quick enough for all its programs. Only a load says which files are taken.
import { basename } from 'node:path';
import { cached, distinct, groupBy } from '../../base/collections.ts';
import { InputError, attempt } from '../../base/errors.ts';
import { ACC_LIBRARY } from '../../facts/nvhpc.ts';
import { GCC_ACC_LAUNCHES } from '../../facts/openacc.ts';
import { GNU_OPENMP } from '../../facts/runtimes.ts';
import { MPI_LIBRARY } from '../../facts/vendor-libraries.ts';
import type { Machine } from '../../machine/machine.ts';
import type { SizedFile } from '../../model/index-rows.ts';
import { hashedNames } from '../objects.ts';

export type Trait = 'device code' | 'OpenACC' | 'MPI';

const GCC_REGIONS = hashedNames(...GCC_ACC_LAUNCHES);

function sharedStart(a: string, b: string): number {
  let length = 0;
  while (length < a.length && a[length] === b[length]) length++;
  return length;
}

function ownFacts(machine: Machine, { path, chips }: SizedFile) {
  const { elf } = machine.open(path);
  const needs = elf.dynamic?.dependencies.map(({ name }) => basename(name)) ?? [];
  const hasGccRegions =
    needs.some((name) => GNU_OPENMP.test(name)) &&
    GCC_REGIONS.some((name) => elf.dynamicSymbols?.named(name).length);
  const traits: (Trait | false)[] = [
    chips.length > 0 && 'device code',
    (hasGccRegions || needs.some((name) => ACC_LIBRARY.test(name))) && 'OpenACC',
    needs.some((name) => MPI_LIBRARY.test(name)) && 'MPI',
  ];
  return { needs, traits: traits.filter((trait) => trait !== false) };
}

/** Returns a function that gives the traits of one of the files, and of all that it needs. */
export function traitsAmong(machine: Machine, files: SizedFile[]): (file: SizedFile) => Trait[] {
  const libraries = files.filter(({ kind }) => kind === 'library');
  const byName = groupBy(libraries, ({ soname, path }) => soname ?? basename(path));
  const known = new Map<SizedFile, { needed: SizedFile[]; traits: Trait[] }>();
  const nearest = (name: string, { path }: SizedFile) =>
    byName
      .get(name)
      ?.reduce((a, b) => (sharedStart(b.path, path) > sharedStart(a.path, path) ? b : a));
  const factsOf = (file: SizedFile) =>
    cached(known, file, () => {
      const facts = attempt(() => ownFacts(machine, file));
      if (facts instanceof InputError) return { needed: [], traits: [] };
      return {
        needed: facts.needs.flatMap((name) => nearest(name, file) ?? []),
        traits: facts.traits,
      };
    });
  return (program) => {
    const tree = new Set([program]);
    for (const file of tree) for (const needed of factsOf(file).needed) tree.add(needed);
    return distinct([...tree].flatMap((file) => factsOf(file).traits)).sort();
  };
}
