// What a file would ask of ld.so had it been linked another way: under a link order, or a fix.
import { basename } from 'node:path';
import { distinct } from '../../base/collections.ts';
import type { Dependency } from '../../formats/elf/dynamic.ts';
import type { Rebuild } from '../../model/fix.ts';
import type { LoadedObject } from '../../model/process.ts';

/** `libnvc.so.1` answers to that, to `libnvc.so` and to a path that ends in it. */
function needNamed(needs: Dependency[], name: string): Dependency | undefined {
  const exact = needs.find((need) => [need.name, basename(need.name)].includes(name));
  return exact ?? needs.find((need) => name.endsWith('.so') && need.name.startsWith(`${name}.`));
}

const ownDependencies = ({ binary }: LoadedObject) => binary.elf.dynamic?.dependencies ?? [];

/** A link order is a rebuild of the program. */
export function withLinkOrder(rebuilds: Rebuild[], program: LoadedObject, order: string[]) {
  if (order.length === 0) return rebuilds;
  const own = rebuilds.find(({ file }) => file === program.path);
  const needsFirst = [...(own?.needsFirst ?? []), ...order];
  return [{ ...own, file: program.path, needsFirst }, ...rebuilds.filter((each) => each !== own)];
}

export function dependenciesOf(object: LoadedObject): Dependency[] {
  const own = ownDependencies(object);
  if (!object.rebuild) return own;
  const { needsFirst = [], needsLast = [], needsDropped = [] } = object.rebuild;
  const named = (names: string[]) =>
    distinct(names).map((name): Dependency => needNamed(own, name) ?? { kind: 'needed', name });
  const dropped = named(needsDropped);
  const kept = own.filter((need) => !dropped.includes(need));
  return distinct([...named(needsFirst), ...kept, ...named(needsLast)]);
}

/** A name in the link order that the program does not need, and that was not found either. */
export function unmetLinkOrder(program: LoadedObject, order: string[]): string | undefined {
  const added = order.filter((name) => !needNamed(ownDependencies(program), name));
  return dependenciesOf(program).find(
    ({ name }, index) => added.includes(name) && !program.needs[index]?.object,
  )?.name;
}

/**
 * The entries of an object's run path. With both tags it has no RPATH. A file that gains its first
 * run path gains a RUNPATH, as today's linkers write by default.
 */
export function runPathsOf({ binary, rebuild }: LoadedObject) {
  const { rpath = null, runpath = null } = binary.elf.dynamic ?? {};
  const { runPathAdded = [], runPathDropped = [] } = rebuild ?? {};
  const written = runpath ?? rpath;
  const kept = (written ? written.split(':') : []).filter((each) => !runPathDropped.includes(each));
  const entries = [...runPathAdded, ...kept];
  const isRunpath = runpath !== null || (rpath === null && entries.length > 0);
  return isRunpath ? { rpath: [], runpath: entries } : { rpath: entries, runpath: null };
}
