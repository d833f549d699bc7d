// glibc is the one library that cannot be swapped by a search path. ld.so, libc and glibc's other
// libraries call each other's private functions, so they work only as one build, and the program
// names its ld.so.
import { dirname } from 'node:path';
import { describePlace, namesIn, namesOf, pathsOf } from '../../analysis/objects.ts';
import { distinct } from '../../base/collections.ts';
import { listed } from '../../base/text.ts';
import { compareVersions } from '../../base/versions.ts';
import { LIBC, glibcReleaseFor, glibcReleaseIn, isGlibcPart } from '../../facts/glibc.ts';
import type { MissingVersionCause } from '../../model/causes/loading.ts';
import type { LoadedObject, Process } from '../../model/process.ts';
import type { Draft, RuleInput } from '../rule.ts';
import * as files from '../shared/alternatives.ts';
import { isLoadersOwn } from '../shared/provenance.ts';
import { consequenceOf } from '../shared/consequence.ts';
import { prebuiltAs } from '../shared/reach.ts';
import { replacementFixes, withdrawal } from '../shared/replacement.ts';
import { symbolList } from '../shared/wording.ts';
import { lackingIn, symptomOf, usersOf, type Shortfall } from './shortfalls.ts';

const newest = (releases: (string | undefined)[]) =>
  releases
    .flatMap((release) => release ?? [])
    .sort(compareVersions)
    .at(-1);

/** "2.34": the oldest release that has all of these versions. */
const releaseOf = (versions: string[]) => newest(versions.map(glibcReleaseFor));

const releaseDefinedBy = ({ symbols }: { symbols: LoadedObject['symbols'] }) =>
  newest(symbols?.versions.offered.map(glibcReleaseIn) ?? []);

/** The parts of glibc that a search path or a preload brought in from elsewhere. */
export function foreignParts(process: Process): LoadedObject[] {
  return process.objects.filter(
    (object) =>
      isGlibcPart(object.name) &&
      !['program', 'interpreter', 'cache', 'default'].includes(object.place.rule) &&
      !isLoadersOwn(process, object.path),
  );
}

/** A copy of the loader's own libc does no harm. A different newest version shows another release. */
function isOtherRelease(process: Process, part: LoadedObject): boolean {
  if (part.name !== LIBC) return false;
  const own = process.program.searchPath
    .filter(({ rule }) => rule === 'default')
    .map(({ directory }) => files.loadableSymbols(process, `${directory}/${LIBC}`))
    .find(Boolean);
  return Boolean(own) && releaseDefinedBy({ symbols: own ?? null }) !== releaseDefinedBy(part);
}

/** Another glibc in front of the loader's own. All that it lacks follows from that. */
export function otherGlibc(
  input: RuleInput,
  shortfalls: Shortfall[],
): Draft<MissingVersionCause>[] {
  const { process } = input;
  const parts = foreignParts(process);
  const isInvolved = (shortfall: Shortfall) =>
    [shortfall.library, ...usersOf(shortfall)].some((object) => parts.includes(object));
  const [effect] = shortfalls.filter(isInvolved);
  const blamed =
    parts.find((part) => isOtherRelease(process, part)) ??
    parts.find((part) => effect && [effect.library, ...usersOf(effect)].includes(part));
  if (!blamed) return [];
  const paths = pathsOf(parts);
  const folder = dirname(blamed.foundAt);
  return [
    {
      severity: 'error',
      certainty: effect ? 'certain' : 'likely',
      message: `${consequenceOf(input, blamed.dlopen)}: ${blamed.name} comes from another glibc than the program's ld.so`,
      symptom: effect
        ? symptomOf(effect)
        : 'The program crashes before main, as does any other that is started with this search path.',
      evidence: [
        `${blamed.path} was chosen through ${describePlace(blamed.place)}`,
        `its newest version is GLIBC_${releaseDefinedBy(blamed)}, and ld.so is of glibc ${process.glibc}`,
        ...(parts.length > 1
          ? [`the same holds for ${namesOf(parts.filter((part) => part !== blamed))}`]
          : []),
      ],
      fix: `Keep the files of glibc in ${folder} off the search path, and put any other library that is needed from there in a folder of its own. To run under that glibc, use a container.`,
      commands: [],
      symbols: [],
      objects: pathsOf([blamed, ...parts]),
      cause: { kind: 'other-glibc', library: blamed.path },
      fixes: () => withdrawal(process, blamed),
      explains: ({ rule, objects }) =>
        ['missing-version', 'unresolved-symbol'].includes(rule) &&
        objects.some((path) => paths.includes(path)),
    },
  ];
}

/** A library that is too new for this system may have an older build that fits. */
function* olderBuilds(input: RuleInput, user: LoadedObject) {
  if (!user.loadedBy) return;
  const glibc = input.process.glibc ?? '';
  const fits = ({ symbols }: files.Alternative) =>
    compareVersions(releaseOf(symbols.versions.needed.map(({ name }) => name)) ?? '', glibc) <= 0;
  const copies = files.alternativesTo(input, user.name, user.loadedBy).filter(fits);
  yield* replacementFixes(input, user, [user.loadedBy], copies);
}

/** Files that were built on a newer system than this one. `shortfalls` are those of glibc's parts. */
export function glibcTooOld(
  input: RuleInput,
  shortfalls: Shortfall[],
): Draft<MissingVersionCause>[] {
  const { process } = input;
  const [first] = shortfalls;
  if (!first) return [];
  const users = distinct(shortfalls.flatMap(usersOf));
  const userPaths = pathsOf(users);
  const lacking = distinct(shortfalls.flatMap(lackingIn));
  const symbols = namesIn(shortfalls.flatMap(({ bindings }) => bindings));
  const release = releaseOf(lacking);
  const features = lacking.filter((tag) => !glibcReleaseIn(tag));
  // Distributions add the tags of features to older releases.
  const mayBePatched = features.length > 0 && features.length === lacking.length;
  const patched = mayBePatched
    ? `, or an older one that is patched to offer ${listed(features)}`
    : '';
  const wanted = release
    ? `glibc ${release}${patched}`
    : `a glibc that has ${listed(lacking) || 'more'}`;
  const container = release ? `glibc ${release} or newer` : wanted;
  const update = mayBePatched ? " An update of this system's glibc may have the tag too." : '';
  const names = namesOf(users);
  const consequence = consequenceOf(input, users[0]?.dlopen ?? null);
  const prebuilt = distinct(userPaths.flatMap((path) => prebuiltAs(process.machine, path) ?? []));
  const replace =
    prebuilt.length > 0
      ? `Install a build of ${listed(prebuilt)} for glibc ${process.glibc}`
      : `Rebuild ${names} on this system or an older one`;
  return [
    {
      severity: 'error',
      certainty: 'certain',
      message: `${consequence}: ${names} ${users.length > 1 ? 'need' : 'needs'} ${wanted}, and this system has ${process.glibc}`,
      symptom: symptomOf(first),
      evidence: [
        ...shortfalls.map(
          (each) =>
            `${each.library.path} lacks ${listed(lackingIn(each)) || symbolList(namesIn(each.bindings))}`,
        ),
        ...(symbols.length > 0 && lacking.length > 0 ? [`needed for ${symbolList(symbols)}`] : []),
        'a file needs the glibc of the system that it was built on, or a newer one',
      ],
      fix: `${replace}, or run the program in a container with ${container}.${update} Do not put another glibc on a search path: it works only with its own ld.so.`,
      commands: [],
      symbols,
      objects: pathsOf([...users, ...shortfalls.map(({ library }) => library)]),
      cause: {
        kind: 'glibc-too-old',
        library: first.library.path,
        versions: lackingIn(first),
        users: userPaths,
      },
      *fixes() {
        for (const user of users) yield* olderBuilds(input, user);
      },
      // The newer system had a newer libstdc++ too, and the same rebuild cures both.
      explains: ({ rule, objects: [library, ...needers] }) =>
        rule === 'missing-version' &&
        needers.every((path) => userPaths.includes(path)) &&
        process.objects.some(
          ({ path, place }) => path === library && ['cache', 'default'].includes(place.rule),
        ),
    },
  ];
}
