// A function is replaced for everyone but the library that defines it: the linker bound that
// library's calls to its own definition, so it goes on using its default.
import { liveObjects, pathsOf } from '../../analysis/objects.ts';
import * as own from '../../analysis/own-calls.ts';
import { isMeantToOverride } from '../../analysis/variables/copies.ts';
import { cached, perObject } from '../../base/collections.ts';
import { REPLACEABLE_OPERATOR } from '../../facts/cxx.ts';
import { isGlibcPart } from '../../facts/glibc.ts';
import { isLinkerMade } from '../../facts/linker-names.ts';
import { STB, STV } from '../../formats/elf/constants.ts';
import type { ElfFile } from '../../formats/elf/elf-file.ts';
import type { HashedName } from '../../formats/elf/hash.ts';
import type { SymbolTable } from '../../formats/elf/symbols.ts';
import type { SplitSingletonCause } from '../../model/causes/binding.ts';
import type { LoadedObject } from '../../model/process.ts';
import type { Draft, RuleInput } from '../rule.ts';
import { narrowable } from '../shared/narrowing.ts';
import { isPrebuilt } from '../shared/provenance.ts';
import { weighed, type Hazard } from '../shared/weighing.ts';
import { symbolList } from '../shared/wording.ts';

/** A file that shares this many names with a library holds a copy of its code, not an override. */
const NAMES_OF_A_COPY = 8;

interface Override {
  name: string;
  /** In the library's `.dynsym`. */
  index: number;
  /** The library made it weak, or C++ lets a program replace it. */
  isOffered: boolean;
}

const hashed = (table: SymbolTable, index: number): HashedName => ({
  name: table.name(index),
  hash: table.strings.hashAt(table.nameOffset(index)),
});

const isStrongFunction = (table: SymbolTable, index: number) =>
  own.isDefinedFunction(table, index) && table.binding(index) === STB.GLOBAL;

const strongFunctions = perObject((elf: ElfFile): HashedName[] => {
  const table = elf.dynamicSymbols?.table;
  const names: HashedName[] = [];
  for (let index = 1; table && index < table.count; index++) {
    if (isStrongFunction(table, index)) names.push(hashed(table, index));
  }
  return names.filter(({ name }) => !isLinkerMade(name));
});

/** The weak C and Fortran functions of a library: defaults that other files are meant to replace. */
const weakDefaults = perObject((elf: ElfFile): HashedName[] => {
  const table = elf.dynamicSymbols?.table;
  if (!table) return [];
  return [...own.boundFunctions(elf)]
    .filter((index) => table.binding(index) === STB.WEAK && own.isReplaceable(table, index))
    .map((index) => hashed(table, index));
});

/** Kept for each pair of files, since hundreds of extensions meet the same interpreter. */
const pairCache = perObject<ElfFile, WeakMap<ElfFile, Override[]>>(() => new WeakMap());

function overridesOf(library: LoadedObject, overrider: LoadedObject): Override[] {
  const [{ elf }, { symbols }] = [library.binary, overrider];
  const table = library.symbols?.table;
  if (!symbols || !table) return [];
  const definesStrongly = (name: HashedName) =>
    symbols.named(name).some((index) => isStrongFunction(symbols.table, index));
  const among = (names: HashedName[]) =>
    names.flatMap((name): Override[] => {
      const index = own.boundFunctionNamed(elf, name);
      if (index === undefined) return [];
      const isOffered = table.binding(index) === STB.WEAK || REPLACEABLE_OPERATOR.test(name.name);
      // One object file in both, as two device links have, gives two definitions that are alike.
      const isAlike = symbols
        .named(name)
        .some((at) => symbols.table.size(at) === table.size(index));
      const isMeant = isOffered || !isAlike || elf.dynamic?.isSymbolic;
      return isMeant ? [{ name: name.name, index, isOffered }] : [];
    });
  // Only a program or a preload replaces a strong definition on purpose.
  if (!isMeantToOverride(overrider)) return among(weakDefaults(elf).filter(definesStrongly));
  const theirs = overrider.binary.elf;
  return cached(pairCache(theirs), elf, () => among(strongFunctions(theirs)));
}

function reasonOf({ binary, symbols, name }: LoadedObject, overrides: Override[]) {
  if (binary.elf.dynamic?.isSymbolic) {
    return {
      evidence: `${name} was linked with -Bsymbolic`,
      fix: `Link ${name} without -Bsymbolic.`,
    };
  }
  if (overrides.every(({ index }) => symbols?.table.visibility(index) === STV.PROTECTED)) {
    return {
      evidence: `${name} gives it protected visibility`,
      fix: `Give it default visibility in ${name}.`,
    };
  }
  return {
    evidence: `${name} leaves none of its own functions to ld.so, as after -Bsymbolic-functions, --dynamic-list or -fno-semantic-interposition`,
    fix: `Link ${name} without -Bsymbolic-functions, which some distributions put in LDFLAGS, and without --dynamic-list; or keep the option and exempt this name.`,
    allowsExemption: true,
  };
}

function describe(
  { process }: RuleInput,
  library: LoadedObject,
  overrider: LoadedObject,
  overrides: Override[],
): Hazard<SplitSingletonCause> {
  const symbols = overrides.map(({ name }) => name);
  const { evidence, fix, allowsExemption = false } = reasonOf(library, overrides);
  const isSymbolic = library.binary.elf.dynamic?.isSymbolic;
  const isOffered = overrides.some((each) => each.isOffered);
  // Where the library offers no default, the two may only share a name, and the option is meant.
  const isOverride = isOffered || isSymbolic;
  const isSeen = overrides.some(({ index }) => own.callsDirectly(library.binary, index));
  const isPlain = symbols.length < NAMES_OF_A_COPY && symbols.every((name) => /^\w+$/.test(name));
  const isFixed = isPrebuilt(process, library);
  const canExempt = isPlain && allowsExemption && !isFixed;
  return {
    cause: {
      kind: 'override-ignored',
      symbol: symbols[0] ?? '',
      file: library.path,
      overrider: overrider.path,
    },
    severity: isOverride ? 'warning' : 'note',
    certainty: 'likely',
    consequence: 'An override will be ignored',
    message: `${library.name} calls its own ${symbolList(symbols)}, and never ${overrider.name}'s`,
    symptom: `${isOverride ? 'The override works' : 'None, if the two only share a name. An override works'} everywhere but in calls from inside that library, which run its default.`,
    evidence: [
      evidence,
      isSeen ? 'its code calls its own definition directly' : 'its code was not read',
      ...(isOffered ? ['its definition is a default that is meant to be replaced'] : []),
    ],
    fix: isFixed ? `This build of ${library.name} cannot be overridden from outside.` : fix,
    commands: canExempt
      ? [`-Wl,${symbols.map((name) => `--export-dynamic-symbol=${name}`).join()}`]
      : [],
    symbols,
    objects: pathsOf([library, overrider]),
  };
}

function ignoredBy(
  input: RuleInput,
  library: LoadedObject,
  overrider: LoadedObject,
): Draft<SplitSingletonCause>[] {
  const all = overridesOf(library, overrider);
  const isCopy =
    all.filter(({ name }) => !REPLACEABLE_OPERATOR.test(name)).length >= NAMES_OF_A_COPY;
  const ignored = (isCopy ? [] : all).filter(
    ({ index, isOffered }) => own.callsDirectly(library.binary, index) ?? isOffered,
  );
  return ignored.length > 0
    ? [narrowable(ignored, (some) => weighed(input, describe(input, library, overrider, some)))]
    : [];
}

export function ignoredOverrides(input: RuleInput): Draft<SplitSingletonCause>[] {
  return liveObjects(input.process).flatMap((library) => {
    const { binary, dlopen, name, number, scope } = library;
    if (dlopen?.request.deepbind || isGlibcPart(name)) return [];
    if (own.boundFunctions(binary.elf).size === 0) return [];
    const hasDefaults = weakDefaults(binary.elf).length > 0;
    return scope
      .filter((other) => other.number < number && (hasDefaults || isMeantToOverride(other)))
      .filter((other) => !isGlibcPart(other.name))
      .flatMap((overrider) => ignoredBy(input, library, overrider));
  });
}
