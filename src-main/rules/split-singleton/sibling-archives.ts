// One static library is linked into two extensions or plug-ins of the user's. An install's check
// loads each by itself, so no process shows the pair, and their tables are compared here.
import { basename, dirname } from 'node:path';
import { moduleOfMember, stemOf } from '../../analysis/install/python.ts';
import type { Survey } from '../../analysis/install/survey.ts';
import { isPublished } from '../../analysis/origin.ts';
import { isDefinedFunction } from '../../analysis/own-calls.ts';
import { distinct, groupBy } from '../../base/collections.ts';
import { attempt } from '../../base/errors.ts';
import { isLinkerMade } from '../../facts/linker-names.ts';
import { STB } from '../../formats/elf/constants.ts';
import type { ElfFile } from '../../formats/elf/elf-file.ts';
import type { Machine } from '../../machine/machine.ts';
import type { SplitSingletonCause } from '../../model/causes/binding.ts';
import type { Member } from '../../model/install.ts';
import { referencesOf } from '../../sources/ld-so/references.ts';
import type { Draft } from '../rule.ts';
import { contentsOf } from './contents.ts';
import { describeArchive } from './split-archives.ts';

interface Holder {
  path: string;
  name: string;
  /** Builds of one module for several Pythons or MPIs share this, and are never loaded together. */
  stem: string;
  elf: ElfFile;
  /** The functions that it defines and also looks up, with their sizes. Its entry points are not. */
  called: [name: string, size: number][];
}

function holderOf(machine: Machine, { path }: Member): Holder {
  const { elf } = machine.open(path);
  const table = elf.dynamicSymbols?.table;
  const called = referencesOf(elf).flatMap(({ index, name }): Holder['called'] => {
    const isOwn = table?.binding(index) === STB.GLOBAL && isDefinedFunction(table, index);
    return isOwn && !isLinkerMade(name) ? [[name, table.size(index)]] : [];
  });
  return { path, name: basename(path), stem: stemOf(path), elf, called };
}

function calledAndHeld({ called }: Holder, { elf }: Holder): string[] {
  const isHeld = ([name, size]: Holder['called'][number]) =>
    contentsOf(elf).functions.get(name) === size;
  return called.filter(isHeld).map(([name]) => name);
}

function commonVariables(one: Holder, other: Holder): string[] {
  const theirs = contentsOf(other.elf).variables;
  return [...contentsOf(one.elf).variables].flatMap(([key, name]) => (theirs.has(key) ? name : []));
}

/** Files are grouped by the first file that has the same code, and each group is one finding. */
function splitsAmong(holders: Holder[]): Draft<SplitSingletonCause>[] {
  const pairs = holders.flatMap((holder, at) => {
    for (const first of holders.slice(0, at).filter(({ stem }) => stem !== holder.stem)) {
      const functions = [...calledAndHeld(holder, first), ...calledAndHeld(first, holder)];
      const symbols = functions.length > 0 ? commonVariables(holder, first) : [];
      if (symbols.length > 0) return { first, holder, functions, symbols };
    }
    return [];
  });
  return [...groupBy(pairs, ({ first }) => first)].map(([first, own]) =>
    describeArchive({
      holders: [first, ...own.map(({ holder }) => holder)],
      symbols: distinct(own.flatMap(({ symbols }) => symbols)),
      functions: distinct(own.flatMap(({ functions }) => functions)),
    }),
  );
}

export function siblingArchives({ machine, members }: Survey): Draft<SplitSingletonCause>[] {
  const opened = members.filter(
    ({ kind, path }) => (kind === 'extension' || kind === 'plug-in') && !isPublished(machine, path),
  );
  const packageOf = (member: Member) => {
    if (member.kind === 'plug-in') return dirname(member.path);
    const { site, name, top } = moduleOfMember(machine, member);
    return name === top ? site : `${site}/${top}`;
  };
  const groups = [...groupBy(opened, packageOf).values()].filter((group) => group.length > 1);
  return groups.flatMap((group) => {
    // A file that cannot be read is reported by its own check.
    const drafts = attempt(() => splitsAmong(group.map((member) => holderOf(machine, member))));
    return drafts instanceof Error ? [] : drafts;
  });
}
