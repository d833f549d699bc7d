import { importedNames, namesOf, pathsOf } from '../../analysis/objects.ts';
import { duplicatesOf, type Duplicate } from '../../analysis/variables/copies.ts';
import type { Variable } from '../../analysis/variables/variables.ts';
import { distinct, groupBy, perObject } from '../../base/collections.ts';
import { DT, STB } from '../../formats/elf/constants.ts';
import type { ElfFile } from '../../formats/elf/elf-file.ts';
import type { LoadedObject } from '../../model/process.ts';
import { referencesOf } from '../../sources/ld-so/references.ts';
import type { Draft, Rule } from '../rule.ts';
import { BINDING_CHANGES, contestedLens } from '../shared/declarations.ts';
import { symbolList } from '../shared/wording.ts';
import { constructedVariables } from './constructed.ts';

/** `perhaps`: the code cannot be read, and the file looks as if it constructs objects. */
type InitializerAction = 'destroys' | 'constructs' | 'perhaps';

interface Repeat {
  name: string;
  owner: LoadedObject;
  builders: LoadedObject[];
  action: InitializerAction;
  isInferred: boolean;
}

function registersDestructors({ symbols }: LoadedObject): boolean {
  return symbols !== null && importedNames(symbols).includes('__cxa_atexit');
}

/** A heuristic: an object with a constructor starts out as zeros, in a file that has initializers. */
function seemsConstructed(object: LoadedObject, variable: Variable): boolean {
  const { elf } = object.binary;
  const hasInitializers = (elf.dynamic?.value(DT.INIT_ARRAYSZ) ?? 0) > 8;
  const isZeroed = elf.bytesFrom(variable.address) === 0;
  const isFortran = /_$|_MOD_/.test(variable.name);
  return hasInitializers && isZeroed && registersDestructors(object) && !isFortran;
}

/** C code may well count or register in a shared variable; only C++ constructs one. */
const isCxx = perObject((elf: ElfFile) =>
  referencesOf(elf).some(({ name }) => /^(_Z|__gxx_personality)/.test(name)),
);

function initializerActionOn(object: LoadedObject, variable: Variable): InitializerAction | null {
  const mayConstruct = variable.name.startsWith('_Z') || isCxx(object.binary.elf);
  if (!mayConstruct && !registersDestructors(object)) return null;
  const seen = object.binary.probe(constructedVariables);
  if (!seen) return seemsConstructed(object, variable) ? 'perhaps' : null;
  if (seen.destroyed.includes(variable.address)) return 'destroys';
  return mayConstruct && seen.constructed.includes(variable.address) ? 'constructs' : null;
}

/** Mergeable variables have a guard that lets only the first initializer through. */
function repeatsOf({ name, copies, uses, isMergeable }: Duplicate): Repeat[] {
  const definers = uses.flatMap(({ user, owner, route }) => {
    const variable = copies.get(user);
    const isOwn = route !== 'copy-relocation' && variable?.binding === STB.GLOBAL;
    return isOwn && !variable.isThreadLocal && !isMergeable ? [{ user, owner, variable }] : [];
  });
  return [...groupBy(definers, ({ owner }) => owner)].flatMap(([owner, sharers]) => {
    if (sharers.length < 2) return [];
    const actions = new Map(
      sharers.map(({ user, variable }) => [user, initializerActionOn(user, variable)]),
    );
    const builders = [...actions.keys()].filter((user) => actions.get(user));
    if (builders.length < 2) return [];
    const all = builders.map((builder) => actions.get(builder));
    // One initializer that was read vouches for the others: they come from the same source.
    const isDestroyed = all.includes('destroys') && !all.includes('constructs');
    const action = isDestroyed ? 'destroys' : all.includes('perhaps') ? 'perhaps' : 'constructs';
    return [{ name, owner, builders, action, isInferred: all.includes('perhaps') }];
  });
}

function describe(repeats: Repeat[]): Draft {
  const destroyed = repeats.filter(({ action }) => action === 'destroys');
  const symbols = distinct([...destroyed, ...repeats].map(({ name }) => name));
  const builders = distinct(repeats.flatMap((repeat) => repeat.builders));
  const owners = distinct(repeats.map(({ owner }) => owner));
  const isSeen = repeats.some(({ action }) => action !== 'perhaps');
  const isError = destroyed.length > 0;
  return {
    severity: isError ? 'error' : 'warning',
    certainty: destroyed.some(({ isInferred }) => !isInferred) ? 'certain' : 'likely',
    message: `${namesOf(builders)} each ${isError ? 'construct and destroy' : 'initialize'} the same ${symbolList(symbols)}`,
    symptom:
      isError || !isSeen
        ? 'A crash at exit, often "double free or corruption" or "free(): double free detected"; what was stored early in start-up is lost.'
        : 'The object is constructed a second time, which loses what was stored in it.',
    evidence: [
      'each has its own strong definition, as when one archive is linked into both',
      `all of them bind to the copy in ${namesOf(owners)}`,
      isSeen
        ? `the static initializers of each ${isError ? 'register its destructor' : 'refer to it'}`
        : 'each has static initializers and registers destructors; their code was not read',
    ],
    fix: 'Build the common code as one shared library. To give each its own copy instead, link the libraries with --exclude-libs.',
    commands: ['-Wl,--exclude-libs,ALL'],
    symbols,
    objects: pathsOf([...builders, ...owners]),
    tryFix: null,
  };
}

export const duplicateState = {
  id: 'duplicate-state',
  side: 'host',
  subject: 'symbols',
  explainedBy: BINDING_CHANGES,
  lens: contestedLens,
  probes: [constructedVariables],
  check({ process }) {
    const repeats = duplicatesOf(process).flatMap(repeatsOf);
    const byFiles = groupBy(repeats, ({ builders }) => pathsOf(builders).sort().join('\0'));
    return [...byFiles.values()].map(describe);
  },
} as const satisfies Rule;
