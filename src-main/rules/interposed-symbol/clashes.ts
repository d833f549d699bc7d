// Most interposition is intended: a program overrides a default, a profiler wraps a call, ScaLAPACK
// repeats a few routines of the LAPACK that it links. This file tells that from an accident.
import { differ, likenessOf, type Likeness } from '../../analysis/likeness.ts';
import {
  exportsAny,
  exportsName,
  hashedNames,
  importedNames,
  liveObjects,
  needsDirectly,
  sonameOf,
  usesDlsym,
} from '../../analysis/objects.ts';
import { declares } from '../../analysis/origin.ts';
import { isBlasSwitch } from '../../analysis/runtimes/families.ts';
import { KINDS } from '../../analysis/runtimes/implementations.ts';
import { membersOf, mixturesOf } from '../../analysis/runtimes/mixtures.ts';
import { accParts } from '../../analysis/runtimes/openacc.ts';
import { groupBy } from '../../base/collections.ts';
import { isStandInName } from '../../facts/excused-names.ts';
import { isGlibcPart } from '../../facts/glibc.ts';
import { withoutWheelHash } from '../../facts/library-names.ts';
import { PYTHON_MARK } from '../../facts/symbol-names.ts';
import type { Severity } from '../../model/finding.ts';
import type { Binding, LoadedObject, Process } from '../../model/process.ts';
import { areOneVariable, interpositionsFrom, type Interposition } from './interpositions.ts';
import { callsTakenFromGlibc } from './libc-names.ts';

/**
 * - `two-builds`: two builds of one library. `embedded`: one file holds a copy of the other's code.
 * - `unrelated`: files with a few names in common.
 */
type Relation = 'two-builds' | 'embedded' | 'unrelated';

export interface Clash {
  winner: LoadedObject;
  intended: LoadedObject;
  interpositions: Interposition[];
  likeness: Likeness;
  relation: Relation;
  severity: Severity;
}

/** With this many names in common, one file holds a copy of the other's code. */
const NAMES_OF_A_COPY = 20;
/** A program that replaces fewer names than this overrides them on purpose. */
const NAMES_OF_A_COPY_IN_PROGRAM = 3;

/** With fewer definitions than this, equal sizes may be chance. */
const NAMES_TO_JUDGE_BY = 8;

const PYTHON = hashedNames(PYTHON_MARK);

/** It passes calls on to the real function, through dlsym or under another name. */
function isWrapper(winner: LoadedObject, names: Set<string>): boolean {
  const { symbols, bindings } = winner;
  if (!symbols) return false;
  const wraps = (name: string) => names.has(name.replace(/^([pP]|__real_|_+)/, ''));
  if (importedNames(symbols).some(wraps)) return true;
  // A real copy of a library calls its own functions. A wrapper does not.
  return usesDlsym(symbols) && !bindings.some(({ reference }) => names.has(reference.name));
}

/** A wheel's copy of a library gets a hash in its name, and keeps the interface of its soname. */
const interfaceOf = (object: LoadedObject) =>
  withoutWheelHash(sonameOf(object)).replace(/(\.so\.\d+)[.\d]*$/, '$1');

function relationOf({ shared, counts }: Likeness): Relation {
  if (shared * 2 > Math.max(...counts)) return 'two-builds';
  return shared * 3 >= Math.min(...counts) || shared >= NAMES_OF_A_COPY ? 'embedded' : 'unrelated';
}

/**
 * Whether `user` imports names from `library` that it does not define, which shows that they were
 * built together.
 */
function reliesOn(user: LoadedObject, library: LoadedObject): boolean {
  const takes = ({ to, reference }: Binding) =>
    to === library && !reference.weak && !user.symbols?.table.isDefined(reference.index);
  const isMeantElsewhere = ({ reference }: Binding) =>
    user.needs.some(({ object }) => exportsName(object?.symbols ?? null, reference));
  return user.bindings.some((each) => takes(each) && !isMeantElsewhere(each));
}

/** A plug-in that calls into its program was built for it. Python's extensions suit any Python. */
function isBuiltForHost(plugin: LoadedObject, program: LoadedObject): boolean {
  return (
    plugin.role === 'dlopen' && reliesOn(plugin, program) && !exportsAny(program.symbols, PYTHON)
  );
}

/** One object file that went into both libraries gives definitions that are all alike. */
function areAlike({ winner, intended, interpositions }: Omit<Clash, 'severity'>): boolean {
  const differs = ({ binding, index }: Interposition) =>
    differ(winner.binary, binding.definition, intended.binary, index);
  return (
    new Set(interpositions.map(({ name }) => name)).size >= NAMES_TO_JUDGE_BY &&
    !interpositions.some(differs)
  );
}

function isOnPurpose(
  winner: LoadedObject,
  intended: LoadedObject,
  interpositions: Interposition[],
): boolean {
  if (winner.role === 'preload' || winner.role === 'filter' || isGlibcPart(intended.name))
    return true;
  if (isGlibcPart(winner.name)) return false;
  if (isBlasSwitch(winner)) return true;
  if (needsDirectly(winner, intended) || needsDirectly(intended, winner)) return true;
  if (winner.role !== 'program' && (reliesOn(winner, intended) || reliesOn(intended, winner)))
    return true;
  return (
    winner.role !== 'program' && isWrapper(winner, new Set(interpositions.map(({ name }) => name)))
  );
}

/** Null if the interposition should not be reported. */
function severityOf({ machine }: Process, clash: Omit<Clash, 'severity'>): Severity | null {
  const { winner, intended, interpositions, likeness, relation } = clash;
  if (isGlibcPart(winner.name)) return 'warning';
  if (likeness.isSameCode) return null;
  const isOnePackage =
    declares(machine, winner.path, intended.path) && declares(machine, intended.path, winner.path);
  if (relation !== 'two-builds' && (isOnePackage || areAlike(clash))) return null;
  if (winner.role === 'program') {
    if (relation === 'unrelated' || likeness.shared < NAMES_OF_A_COPY_IN_PROGRAM) return null;
    return isBuiltForHost(intended, winner) ? 'note' : 'warning';
  }
  const isStandard = ({ name }: Interposition) =>
    KINDS.BLAS.calls.test(name) || KINDS.LAPACK.calls.test(name);
  const isPromised = ({ binding: { definition }, index }: Interposition) => {
    const version = winner.symbols?.versions.of(definition)?.name;
    return version !== undefined && version === intended.symbols?.versions.of(index)?.name;
  };
  if (interfaceOf(winner) === interfaceOf(intended) || interpositions.every(isPromised))
    return 'note';
  // Many codes carry a few routines of BLAS or LAPACK, and any copy computes the same.
  if (relation !== 'two-builds' && interpositions.every(isStandard)) return null;
  return relation === 'unrelated' ? 'note' : 'warning';
}

function between(interpositions: Interposition[]): Omit<Clash, 'severity'> {
  const { winner, intended } = interpositions.reduce((first) => first);
  const likeness = likenessOf(winner.binary, intended.binary);
  return { winner, intended, interpositions, likeness, relation: relationOf(likeness) };
}

const isCertainFault = (each: Interposition) =>
  each.mismatch === 'kind' || (each.mismatch === 'smaller' && areOneVariable(each));

function clashOf(process: Process, all: Interposition[]): Clash[] {
  const { winner, intended } = all.reduce((first) => first);
  const mismatched = all.filter(({ mismatch }) => mismatch);
  const isExcused = ({ name }: Interposition) => isGlibcPart(winner.name) && isStandInName(name);
  const others = isOnPurpose(winner, intended, all)
    ? []
    : all.filter((each) => !each.mismatch && !isExcused(each));
  if (mismatched.length + others.length === 0) return [];
  const clash = between([...mismatched, ...others]);
  if (mismatched.some(isCertainFault)) return [{ ...clash, severity: 'error' }];
  const severity = mismatched.length > 0 ? 'warning' : severityOf(process, clash);
  return severity ? [{ ...clash, severity }] : [];
}

const byPair = (interpositions: Interposition[]) => [
  ...groupBy(
    interpositions,
    ({ winner, intended }) => `${winner.number} ${intended.number}`,
  ).values(),
];

/** One for each pair of files of which the first takes references that are meant for the second. */
export function clashesOf(process: Process): Clash[] {
  const knownSets = [...mixturesOf(process).map(membersOf), [...accParts(process).keys()]];
  const clashes = byPair(liveObjects(process).flatMap(interpositionsFrom)).flatMap((own) => {
    const { winner, intended } = own.reduce((first) => first);
    const isKnown = knownSets.some((set) => set.includes(winner) && set.includes(intended));
    return isKnown ? [] : clashOf(process, own);
  });
  const withGlibc = byPair(callsTakenFromGlibc(process)).map((own): Clash => ({
    ...between(own),
    relation: 'unrelated',
    severity: 'warning',
  }));
  return [...clashes, ...withGlibc];
}
