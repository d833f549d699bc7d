// One C++ class has typeinfo in several files. libstdc++ compares types by name, so that is
// harmless there. libc++abi compares addresses, so there dynamic_cast gives null and catch misses
// its exception.
import { exportsAny, hashedNames, liveObjects, namesOf, pathsOf } from '../../analysis/objects.ts';
import { canSeeEachOther } from '../../analysis/variables/copies.ts';
import { cached, distinct, groupBy, perObject } from '../../base/collections.ts';
import { counted } from '../../base/text.ts';
import {
  COMPARES_TYPES,
  LOCAL_TYPE,
  STANDARD_LIBRARY,
  TYPE_SYMBOL,
  identifiesType,
} from '../../facts/cxx.ts';
import { LIBCXXABI_MARK } from '../../facts/runtimes.ts';
import type { ElfFile } from '../../formats/elf/elf-file.ts';
import { hashedName } from '../../formats/elf/hash.ts';
import type { SplitSingletonCause } from '../../model/causes/binding.ts';
import type { LoadedObject, Process } from '../../model/process.ts';
import type { Draft, RuleInput } from '../rule.ts';
import { reopening } from '../shared/changes.ts';
import { narrowable } from '../shared/narrowing.ts';
import { weighed, type Hazard } from '../shared/weighing.ts';
import { firstLines, shortName } from '../shared/wording.ts';
import { ownTypes } from './own-types.ts';

const LIBCXXABI = hashedNames(LIBCXXABI_MARK);

interface Holder {
  user: LoadedObject;
  /** Whose copy of the type's name it ends up with: that is what libc++abi compares. */
  owner: LoadedObject;
  isTested: boolean | null;
}

interface SplitType {
  /** `_ZTI...` */
  name: string;
  holders: Holder[];
  areInSeparateScopes: boolean;
}

const isLibcxxabi = (object: LoadedObject) => exportsAny(object.symbols, LIBCXXABI);

function comparesAddresses({ bindings }: LoadedObject, runtimes: LoadedObject[]): boolean {
  return bindings.some(
    ({ to, reference }) => to && runtimes.includes(to) && COMPARES_TYPES.test(reference.name),
  );
}

/** The symbols that a file names in its code or its catch tables, and not only in vtables. */
const namedByCode = perObject((elf: ElfFile) => {
  const relocations = elf.dynamicSymbols?.relocations ?? [];
  const got = elf.section('.got');
  const isInGot = (offset: number) =>
    !got || (offset >= got.address && offset < got.address + got.size);
  return new Set(
    relocations.flatMap(({ offset, symbol }) =>
      isInGot(offset) || elf.isMutable(offset) ? symbol : [],
    ),
  );
});

const typeLookups = perObject(
  ({ bindings }: LoadedObject) =>
    new Map(
      bindings
        .filter(({ reference }) => identifiesType(reference.name))
        .map((binding) => [binding.reference.name, binding]),
    ),
);

function holdersByType(users: LoadedObject[]): Map<string, Holder[]> {
  const holders = new Map<string, Holder[]>();
  const add = (type: string, holder: Holder) =>
    cached(holders, type, (): Holder[] => []).push(holder);
  for (const user of users) {
    const lookups = typeLookups(user);
    for (const { name, isTested } of user.binary.probe(ownTypes)) {
      if (!lookups.has(TYPE_SYMBOL.info + name)) add(name, { user, owner: user, isTested });
    }
    for (const [symbol, { to, reference }] of lookups) {
      const type = symbol.slice(4);
      const isName = symbol.startsWith(TYPE_SYMBOL.name);
      if (!to || (isName && lookups.has(TYPE_SYMBOL.info + type))) continue;
      const owner = isName ? to : (typeLookups(to).get(TYPE_SYMBOL.name + type)?.to ?? to);
      add(type, { user, owner, isTested: namedByCode(user.binary.elf).has(reference.index) });
    }
  }
  return holders;
}

function splitTypeOf(type: string, holders: Holder[]): SplitType[] {
  const name = TYPE_SYMBOL.info + type;
  if (holders.length < 2 || LOCAL_TYPE.test(type) || STANDARD_LIBRARY.test(name)) return [];
  const pairs = holders
    .filter(({ isTested }) => isTested !== false)
    .flatMap((tester) =>
      holders
        .filter(({ owner }) => owner !== tester.owner)
        .map((other) => canSeeEachOther(tester.user, other.user)),
    );
  return pairs.length > 0 ? [{ name, holders, areInSeparateScopes: !pairs.includes(true) }] : [];
}

const isExported = (name: string, { symbols }: LoadedObject) =>
  exportsAny(symbols, [hashedName(name)]);

function describeHolder(name: string, { user, owner, isTested }: Holder): string {
  const hidden = isExported(name, user) ? '' : ', which it does not export';
  const copy = user === owner ? `its own copy${hidden}` : `the copy in ${owner.name}`;
  return `${user.name} ${isTested ? 'casts to, throws or catches the type with' : 'has'} ${copy}`;
}

function describe(process: Process, types: SplitType[]): Hazard<SplitSingletonCause> {
  const { name, holders, areInSeparateScopes } = types.reduce((first) => first);
  const all = types.flatMap((type) => type.holders);
  const owners = distinct(all.map(({ owner }) => owner));
  const hiders = owners.filter((owner) => !isExported(name, owner));
  const type = shortName(name).replace(/^typeinfo for /, '');
  const more = types.length > 1 ? ` and ${counted(types.length - 1, 'more type')}` : '';
  const opened = owners.filter(({ dlopen }) => dlopen);
  const needsRdynamic = opened.length > 0 && hiders.includes(process.program);
  const exporting = `Export the type from ${namesOf(hiders)}: mark it __attribute__((visibility("default"))) in its header, and keep _ZTI* and _ZTS* global in any version script.`;
  const defining = `Define one virtual function of it outside the class, in a library that all of them link, so that its typeinfo exists once.`;
  const [file = ''] = pathsOf([...hiders, ...owners]);
  return {
    cause: { kind: 'type-split', symbol: name, file, holders: pathsOf(owners) },
    severity: areInSeparateScopes ? 'note' : 'warning',
    certainty: 'likely',
    consequence: 'A dynamic_cast or a catch will miss its type',
    message: `${namesOf(owners)} each have their own typeinfo for ${type}${more}`,
    symptom:
      'When an object passes from one to the other, dynamic_cast gives null, typeid and std::any_cast see another type, and catch misses the exception: "terminating with uncaught exception of type".',
    evidence: [
      ...firstLines(holders.map((holder) => describeHolder(name, holder))),
      'libc++abi tells types apart by address; libstdc++ would compare their names',
    ],
    fix: [
      hiders.length > 0 ? exporting : defining,
      ...(needsRdynamic ? [`Link ${process.program.name} with -rdynamic.`] : []),
    ].join(' '),
    commands: needsRdynamic ? ['-rdynamic'] : [],
    symbols: types.map((each) => each.name),
    objects: pathsOf([...hiders, ...owners, ...all.map(({ user }) => user)]),
    fixes: () => [
      {
        fix: `Open ${namesOf(opened)} with RTLD_GLOBAL, and without RTLD_DEEPBIND.`,
        environment: reopening(process, opened, { global: true, deepbind: false }),
      },
    ],
  };
}

export function splitTypes(input: RuleInput): Draft<SplitSingletonCause>[] {
  const { process } = input;
  const objects = liveObjects(process);
  const runtimes = objects.filter(isLibcxxabi);
  if (runtimes.length === 0) return [];
  const users = objects.filter((object) => comparesAddresses(object, runtimes));
  const types = [...holdersByType(users)].flatMap(([type, holders]) => splitTypeOf(type, holders));
  return [...groupBy(types, ({ areInSeparateScopes }) => areInSeparateScopes).values()].map(
    (group) => narrowable(group, (some) => weighed(input, describe(process, some))),
  );
}
