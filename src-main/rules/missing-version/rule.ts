// "libstdc++.so.6: version `GLIBCXX_3.4.30' not found (required by ./app)"
//
// A library keeps its name from release to release, and labels what each release adds with a
// version. The linker writes the versions that a file uses into it. If ld.so then finds an older
// copy of the library, it stops. It does not search further for a newer copy.
import { namesIn, namesOf, pathsOf } from '../../analysis/objects.ts';
import { originOf } from '../../analysis/origin.ts';
import { defaultNetwork } from '../../analysis/runtimes/mpich-networks.ts';
import { distinct } from '../../base/collections.ts';
import { listed } from '../../base/text.ts';
import { isGlibcPart } from '../../facts/glibc.ts';
import { LIBSTDCXX_SERIES, firstGccWith } from '../../facts/libstdcxx.ts';
import type { MissingVersionCause } from '../../model/causes/loading.ts';
import type { LoadedObject, Process } from '../../model/process.ts';
import { stableName } from '../key.ts';
import { withDoubts } from '../not-known.ts';
import type { Draft, Rule, RuleInput } from '../rule.ts';
import * as files from '../shared/alternatives.ts';
import { memberFailing } from '../shared/consequence.ts';
import { familyLens } from '../shared/declarations.ts';
import { outcomeOfLack } from '../shared/late-calls.ts';
import { isUsersLibrary } from '../shared/provenance.ts';
import {
  asUnreached,
  isSparePart,
  prebuiltAs,
  unseenExcuses,
  unseenOfSparePart,
} from '../shared/reach.ts';
import { replacementFixes, whyChosen } from '../shared/replacement.ts';
import { symbolList } from '../shared/wording.ts';
import { foreignParts, glibcTooOld, otherGlibc } from './glibc.ts';
import * as short from './shortfalls.ts';
import { scanAdvice } from '../shared/scan-advice.ts';

const COMPLAINT = {
  severity: 'warning',
  certainty: 'certain',
  consequence: 'ld.so will complain',
  doubts: [],
} as const;

const gccFor = (lacking: string[]) =>
  firstGccWith(short.newestOf(lacking, LIBSTDCXX_SERIES.glibcxx) ?? '');

/**
 * The copies that have all that the chosen one lacks. They are looked for on each user's search
 * path.
 */
function completeCopies(input: RuleInput, shortfall: short.Shortfall): files.Alternative[] {
  const { library, bindings } = shortfall;
  const requester = library.loadedBy ?? input.process.program;
  return files
    .alternativesTo(input, library.name, requester)
    .filter(
      (copy) =>
        short.lackingIn(shortfall).every((name) => copy.symbols.versions.defined.has(name)) &&
        bindings.every(({ reference }) => files.meets(copy, reference)),
    );
}

function whatItHas(shortfall: short.Shortfall): string {
  const offered = shortfall.library.symbols?.versions.offered ?? [];
  const lacking = short.lackingIn(shortfall);
  const [moved] = shortfall.bindings.flatMap((binding) => short.newHomeOf(binding) ?? []);
  if (moved)
    return `${moved.name} defines it now, but this old ld.so looks no further than the library that had it at link time`;
  if (offered.length === 0) return 'it defines no versions at all';
  if (lacking.length === 0)
    return 'it has the version but not the symbol, so it is an older release or another build';
  const newest = distinct(lacking.map(short.seriesOf)).flatMap(
    (series) => short.newestOf(offered, series) ?? [],
  );
  return newest.length > 0
    ? `it goes up to ${listed(newest)}`
    : `its versions are of another series: ${listed(offered)}`;
}

function suggestionFor({ machine }: Process, shortfall: short.Shortfall): string {
  const { library } = shortfall;
  const users = namesOf(short.usersOf(shortfall));
  const gcc = gccFor(short.lackingIn(shortfall));
  const which = gcc ? `of GCC ${gcc} or newer` : `that ${users} was linked with`;
  const isPrebuilt = short.usersOf(shortfall).some(({ path }) => prebuiltAs(machine, path));
  const other = isPrebuilt ? `install a build of ${users} for` : `rebuild ${users} against`;
  return `Run with the ${library.name} ${which} (load its module, unload the other), or ${other} this one.${scanAdvice(machine, 'folder')}`;
}

/** One stale entry of LD_LIBRARY_PATH can supply several old libraries. */
const shareFolder = (a: LoadedObject, b: LoadedObject) =>
  a !== b && a.place.rule === 'LD_LIBRARY_PATH' && a.place.directory === b.place.directory;

/** A plug-in for the system's libfabric, say, where that is older than the publisher's. */
function mayBeOfSparePart(
  input: RuleInput,
  library: LoadedObject,
  { dlopen }: LoadedObject,
): boolean {
  return (
    memberFailing(input, dlopen).kind !== 'extension' &&
    library.place.rule !== 'LD_LIBRARY_PATH' &&
    isUsersLibrary(library) &&
    originOf(input.process.machine, library.path).kind === 'system'
  );
}

function describe(
  input: RuleInput,
  shortfall: short.Shortfall,
  all: short.Shortfall[],
): Draft<MissingVersionCause> {
  const { library, versions, bindings } = shortfall;
  const users = short.usersOf(shortfall);
  const symbols = namesIn(bindings);
  const lacking = short.lackingIn(shortfall);
  const copies = completeCopies(input, shortfall);
  const [copy] = copies;
  const companions = all.filter((other) => shareFolder(library, other.library));
  const what = lacking.length > 0 ? `version ${listed(lacking)}` : symbolList(symbols);
  const [user = library] = users;
  const isRefused = versions.some(({ effect }) => effect !== 'complaint');
  const isFatal = isRefused || bindings.length > 0;
  const { consequence, doubts, ...weight } = isFatal
    ? outcomeOfLack(input, { library, user, bindings }, isRefused)
    : COMPLAINT;
  const isDisplacing = isFatal && input.install?.copyDisplacedBy(library);
  const unsettledBy = isDisplacing ? [] : unseenExcuses(input, [library]);
  const draft: Draft<MissingVersionCause> = {
    ...(unsettledBy.length > 0 && { unsettledBy }),
    ...weight,
    message: `${consequence}: ${library.name} lacks ${what}, needed by ${namesOf(users)}`,
    symptom: short.symptomOf(shortfall),
    evidence: [
      ...doubts,
      ...whyChosen(library, users),
      whatItHas(shortfall),
      ...(lacking.length > 0 && symbols.length > 0 ? [`needed for ${symbolList(symbols)}`] : []),
      copy ? `${files.describeAlternative(copy)} has what it lacks` : 'no other known copy has it',
    ],
    fix: suggestionFor(input.process, shortfall),
    commands: [],
    symbols,
    objects: pathsOf([library, ...users]),
    cause: {
      kind: 'version-lacking',
      library: library.path,
      name: library.name,
      versions: lacking,
      users: pathsOf(users),
    },
    fixes() {
      const others = companions.flatMap((each) => completeCopies(input, each).slice(0, 1));
      return replacementFixes(input, library, users, copies, others);
    },
    explains: ({ rule, objects }) =>
      rule === 'missing-version' && companions.some((each) => each.library.path === objects[0]),
    narrowedTo(names) {
      const kept = bindings.filter(({ reference }) => names.includes(reference.name));
      return describe(input, { ...shortfall, bindings: kept }, all);
    },
  };
  if (!mayBeOfSparePart(input, library, user)) return draft;
  if (isSparePart(input, user.dlopen)) return asUnreached(draft);
  return withDoubts(draft, unseenOfSparePart(input, user.dlopen));
}

export const missingVersion = {
  id: 'missing-version',
  side: 'host',
  subject: 'symbols',
  key(cause) {
    const { kind, library } = cause;
    if (kind === 'version-lacking') return [{ file: library, name: stableName(cause.name) }];
    if (kind === 'other-glibc') return ['another glibc', { group: [library] }];
    // Files that lack the same versions were built on one newer system.
    return ['glibc too old', { group: [library, ...cause.versions] }];
  },
  culprit: ({ kind, library }) => (kind === 'version-lacking' ? library : undefined),
  explainedBy: ['file', 'winner'],
  lens: (symbol) => familyLens(symbol) ?? symbol,
  probes: [defaultNetwork],
  check(input) {
    const { process } = input;
    const all = short.shortfallsIn(process);
    const foreign = foreignParts(process);
    const ofSystem = all.filter(
      (each) =>
        isGlibcPart(each.library.name) &&
        ![each.library, ...short.usersOf(each)].some((object) => foreign.includes(object)),
    );
    return [
      ...otherGlibc(input, all),
      ...glibcTooOld(input, ofSystem),
      ...all.filter((each) => !ofSystem.includes(each)).map((each) => describe(input, each, all)),
    ];
  },
} as const satisfies Rule<MissingVersionCause>;
