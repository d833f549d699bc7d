// One archive is linked into two files. Both define the same global C++ object and bind to one
// copy of it, so it is constructed twice, and at exit its memory is freed twice.
import { importedNames, namesOf, pathsOf } from '../../analysis/objects.ts';
import { accessTo, variableAccesses } from '../../analysis/variables/access.ts';
import { duplicatesOf, type DuplicateVariable } from '../../analysis/variables/copies.ts';
import type { Variable } from '../../analysis/variables/variables.ts';
import { distinct, groupBy, perObject } from '../../base/collections.ts';
import { MADE_BY_CXX, REGISTER_DESTRUCTOR, isCxxName } from '../../facts/cxx.ts';
import { isInGfortranModule } from '../../facts/fortran.ts';
import { DT, STB } from '../../formats/elf/constants.ts';
import type { ElfFile } from '../../formats/elf/elf-file.ts';
import type { DuplicateStateCause } from '../../model/causes/binding.ts';
import { worstFirst, type Severity } from '../../model/finding.ts';
import type { LoadedObject } from '../../model/process.ts';
import { referencesOf } from '../../sources/ld-so/references.ts';
import type { Rule } from '../rule.ts';
import { BINDING_CHANGES, contestedLens } from '../shared/declarations.ts';
import { narrowable } from '../shared/narrowing.ts';
import { excuseFor, weighed, type Hazard } from '../shared/weighing.ts';
import { symbolList } from '../shared/wording.ts';
import { constructedVariables } from './constructed.ts';

/**
 * - `destroys`: it builds the object and registers its destructor.
 * - `destroys-empty`: the same, for an object that starts with nothing to free.
 * - `perhaps`: the code cannot be read, and the file looks as if it constructs objects.
 */
type InitializerAction = 'destroys' | 'destroys-empty' | 'constructs' | 'perhaps';

interface Repeat {
  name: string;
  duplicate: DuplicateVariable;
  owner: LoadedObject;
  builders: LoadedObject[];
  action: InitializerAction;
  isInferred: boolean;
}

function registersDestructors({ symbols }: LoadedObject): boolean {
  return symbols !== null && importedNames(symbols).includes(REGISTER_DESTRUCTOR);
}

/** A heuristic: an object with a constructor starts out as zeros, in a file that has initializers. */
function seemsConstructed(object: LoadedObject, name: string, variable: Variable): boolean {
  const { elf } = object.binary;
  const hasInitializers = (elf.dynamic?.value(DT.INIT_ARRAYSZ) ?? 0) > 8;
  const isZeroed = elf.bytesFrom(variable.address) === 0;
  const isFortran = name.endsWith('_') || isInGfortranModule(name);
  return hasInitializers && isZeroed && registersDestructors(object) && !isFortran;
}

/** C code may well count or register in a shared variable; only C++ constructs one. */
const isCxx = perObject((elf: ElfFile) =>
  referencesOf(elf).some(({ name }) => MADE_BY_CXX.test(name)),
);

function initializerActionOn(
  object: LoadedObject,
  name: string,
  variable: Variable,
): InitializerAction | null {
  const mayConstruct = isCxxName(name) || isCxx(object.binary.elf);
  if (!mayConstruct && !registersDestructors(object)) return null;
  const seen = object.binary.probe(constructedVariables);
  if (!seen) return seemsConstructed(object, name, variable) ? 'perhaps' : null;
  if (seen.empty?.includes(variable.address)) return 'destroys-empty';
  if (seen.destroyed.includes(variable.address)) return 'destroys';
  return mayConstruct && seen.constructed.includes(variable.address) ? 'constructs' : null;
}

/** Mergeable variables have a guard that lets only the first initializer through. */
function repeatsOf(duplicate: DuplicateVariable): Repeat[] {
  const { name, copies, uses, isMergeable } = duplicate;
  const definers = uses.flatMap(({ user, owner, route }) => {
    const variable = copies.get(user);
    const isOwn = route !== 'copy-relocation' && variable?.binding === STB.GLOBAL;
    return isOwn && !variable.isThreadLocal && !isMergeable ? [{ user, owner, variable }] : [];
  });
  return [...groupBy(definers, ({ owner }) => owner)].flatMap(([owner, sharers]) => {
    if (sharers.length < 2) return [];
    const actions = new Map(
      sharers.map(({ user, variable }) => [user, initializerActionOn(user, name, variable)]),
    );
    const builders = [...actions.keys()].filter((user) => actions.get(user));
    if (builders.length < 2) return [];
    const all = builders.map((builder) => actions.get(builder));
    // The initializers come from the same source, so what one of them does holds for all.
    const order = ['constructs', 'destroys-empty', 'destroys'] as const;
    const action = order.find((each) => all.includes(each)) ?? 'perhaps';
    return [{ name, duplicate, owner, builders, action, isInferred: all.includes('perhaps') }];
  });
}

/**
 * If nothing changes an object after its initializer, constructing or destroying it twice is
 * harmless.
 */
function severityOf({ duplicate, action }: Repeat, isExcused: boolean): Severity {
  if (action === 'destroys') return 'error';
  if (isExcused) return 'warning';
  return ['read', 'initialised'].includes(accessTo(duplicate)) ? 'note' : 'warning';
}

const CRASH = 'crash at exit, often "double free or corruption" or "free(): double free detected"';

const WORDS = {
  destroys: {
    consequence: 'The program will crash at exit',
    symptom: `A ${CRASH}; what was stored early in start-up is lost.`,
    evidence: 'the static initializers of each register its destructor',
  },
  'destroys-empty': {
    consequence: 'The program may crash at exit',
    symptom: `None while the object stays empty. Once it holds memory, a ${CRASH}.`,
    evidence:
      'the static initializers of each register its destructor, but allocate nothing for it',
  },
  constructs: {
    consequence: 'What is stored during start-up may be lost',
    symptom: 'The object is constructed a second time, which loses what was stored in it.',
    evidence: 'the static initializers of each refer to it',
  },
  perhaps: {
    consequence: 'The program may crash at exit',
    symptom: `A ${CRASH}; what was stored early in start-up is lost.`,
    evidence: 'each has static initializers and registers destructors; their code was not read',
  },
};

function describe(repeats: Repeat[], isExcused: boolean): Hazard<DuplicateStateCause> {
  const rated = repeats.map((repeat) => ({ ...repeat, severity: severityOf(repeat, isExcused) }));
  const { action, severity, isInferred } = rated.sort(worstFirst).reduce((worst) => worst);
  const symbols = distinct(rated.map(({ name }) => name));
  const builders = distinct(repeats.flatMap((repeat) => repeat.builders));
  const owners = distinct(repeats.map(({ owner }) => owner));
  const verb = action.startsWith('destroys') ? 'construct and destroy' : 'initialize';
  return {
    cause: { kind: 'constructed-twice', builders: pathsOf(builders), owners: pathsOf(owners) },
    severity,
    certainty: severity === 'error' && !isInferred ? 'certain' : 'likely',
    consequence: WORDS[action].consequence,
    isFatal: action === 'destroys',
    message: `${namesOf(builders)} each ${verb} the same ${symbolList(symbols)}`,
    symptom: WORDS[action].symptom,
    evidence: [
      'each has its own strong definition, as when one archive is linked into both',
      `all of them bind to the copy in ${namesOf(owners)}`,
      WORDS[action].evidence,
    ],
    fix: 'Build the common code as one shared library. To give each its own copy instead, link the libraries with --exclude-libs.',
    commands: ['-Wl,--exclude-libs,ALL'],
    symbols,
    objects: pathsOf([...builders, ...owners]),
  };
}

export const duplicateState = {
  id: 'duplicate-state',
  side: 'host',
  subject: 'symbols',
  key: ({ builders, owners }) => [
    { affected: builders[0] ?? '' },
    { group: distinct([...builders, ...owners]).sort() },
  ],
  explainedBy: BINDING_CHANGES,
  lens: contestedLens,
  probes: [constructedVariables, variableAccesses],
  check(input) {
    const repeats = duplicatesOf(input.process).flatMap(repeatsOf);
    const byFiles = groupBy(repeats, ({ builders }) => pathsOf(builders).sort().join('\0'));
    return [...byFiles.values()].map((group) => {
      // The code of files that were shipped together need not be read.
      const parties = distinct(group.flatMap(({ builders, owner }) => [...builders, owner]));
      const excuse = excuseFor(input, parties);
      return narrowable(group, (some) => weighed(input, describe(some, excuse !== null), excuse));
    });
  },
} as const satisfies Rule<DuplicateStateCause>;
