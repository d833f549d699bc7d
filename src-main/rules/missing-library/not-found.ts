// The finding for libraries that a search does not find, or finds unusable, where no package's
// record says why.
import { basename } from 'node:path';
import { denialsIn } from '../../analysis/denied.ts';
import type { Damage } from '../../analysis/install/file-kinds.ts';
import { isAbsent } from '../../analysis/install/folders.ts';
import { ownerOf } from '../../analysis/install/records.ts';
import { describePlace, loadChain, namesOf, pathsOf } from '../../analysis/objects.ts';
import { isPublished } from '../../analysis/origin.ts';
import { distinct } from '../../base/collections.ts';
import { listed } from '../../base/text.ts';
import { isDriverLibrary } from '../../facts/cuda.ts';
import type { MissingLibraryCause } from '../../model/causes/missing-library.ts';
import type { Attempt, MissingLibrary, Process } from '../../model/process.ts';
import type { Draft, RuleInput } from '../rule.ts';
import { consequenceOf, isVictim, memberFailing } from '../shared/consequence.ts';
import { asUnreached } from '../shared/reach.ts';
import { failure, firstLines } from '../shared/wording.ts';
import {
  STATES,
  causeOfDamage,
  damageBehind,
  damagedFile,
  reinstallFor,
  repairOf,
} from './damage.ts';
import { goneFolders, type FailureGroup } from './groups.ts';
import { forOtherSystem } from './other-system.ts';
import { rPackageAdvice, reinstallAdvice } from './install-command.ts';
import { lostLinksAmong, type LostLink } from './lost-link.ts';
import { notFound } from './package-drafts.ts';
import { fixesFor, hintsFor, suggestionFor, type Hints } from './remedies.ts';

type OwnDraft = Draft<MissingLibraryCause>;

const PASSED_OVER: Partial<Record<Attempt['outcome'], string>> = {
  denied: 'permission denied',
  loop: 'a loop of symbolic links',
  'other-class': 'wrong ELF class',
  'other-machine': 'built for another architecture',
  'newer-kernel': 'built for a newer Linux kernel than this one',
  barred: 'barred by -z nodefaultlib',
  uncaptured: 'it could not be seen',
};

const librariesOf = ({ failures }: FailureGroup) => distinct(failures.map(({ name }) => name));

function placesTried({ failures }: FailureGroup, gone: string[], lost: LostLink[]): string[] {
  const lines = failures.flatMap(({ tried }) =>
    tried.map(({ place, path, outcome }) => {
      const reason = PASSED_OVER[outcome];
      if (reason) return `passed over ${path}: ${reason}`;
      const link = lost.find(({ folder }) => folder === place.directory);
      if (link) return `${describePlace(place)} is a symlink to ${link.target}, which is not there`;
      if (gone.includes(place.directory)) return `${describePlace(place)} does not exist`;
      return place.rule === 'path' ? `no file at ${path}` : `not in ${describePlace(place)}`;
    }),
  );
  return distinct(lines);
}

/** A common cause: the folder is on a RUNPATH, which applies only to the needs of the file that has it. */
function uninheritedRunpath({ machine }: Process, { name, neededBy }: MissingLibrary): string[] {
  for (let owner = neededBy.loadedBy; owner; owner = owner.loadedBy) {
    const leadsToIt = owner.searchPath.some(
      ({ rule, directory }) =>
        rule === 'RUNPATH' && machine.locate(`${directory}/${name}`).kind === 'file',
    );
    if (leadsToIt)
      return [`the RUNPATH of ${owner.name} leads to it, but a RUNPATH is not inherited`];
  }
  return [];
}

function hintLines({ copies, otherMajors }: Hints): string[] {
  return firstLines([
    ...copies.map(
      ({ path, whereabouts }) =>
        `there is a copy at ${path}${whereabouts ? `, ${whereabouts}` : ''}`,
    ),
    ...otherMajors.map((path) => `${path} is another release of it, with another interface`),
  ]);
}

function symptomOf(missing: MissingLibrary, damage: Damage | null): string {
  const { name, role, state, neededBy, error } = missing;
  // In these cases `error` is in our own words, and must not be quoted as ld.so's.
  if (damage?.problem === 'cut-short')
    return 'Loading it fails, or the process is killed by SIGBUS.';
  if (damage?.problem === 'malformed') return 'Loading it fails, or the process crashes.';
  if (state === 'uncaptured')
    return `None if it is in a place that could not be seen. Otherwise: ${notFound(name)}.`;
  if (role === 'preload') return `ld.so says "cannot be preloaded: ignored", and runs without it.`;
  return `${role === 'dlopen' ? 'dlopen fails' : failure(neededBy)}: "${error}".`;
}

function claimOf(input: RuleInput, group: FailureGroup, damage: Damage | null): string {
  const { failures } = group;
  const product = damage ? null : group.product;
  const [{ name, role, state, tried }] = failures;
  const names = librariesOf(group);
  const isOwnNeed = failures.every(({ neededBy }) => isVictim(input, neededBy));
  const users = isOwnNeed
    ? ''
    : `, needed by ${namesOf(failures.map(({ neededBy }) => neededBy))},`;
  if (names.length > 1) {
    const what = product ? `${names.length} libraries of ${product}` : listed(names);
    return `${what}${users} are not found`;
  }
  const isDenied = denialsIn(input.process.machine, tried)[0]?.kind === 'file';
  const passedOver = isDenied ? 'may not be read' : 'is not found';
  const undamaged = state === 'unusable' ? 'cannot be loaded' : passedOver;
  const problem = damage ? STATES[damage.problem] : undamaged;
  if (role === 'preload') return `the preload ${name} ${problem}`;
  if (role === 'interpreter') return `the program's loader, ${name}, ${problem}`;
  if (role === 'dlopen') return `${name}, opened with dlopen, ${problem}`;
  return `${name}${users} ${problem}${product ? `; it is part of ${product}` : ''}`;
}

function consequenceFor(input: RuleInput, { role, dlopen }: MissingLibrary): string {
  if (role === 'preload') return `${input.process.program.name} will run without it`;
  return role === 'dlopen' ? 'a dlopen will fail' : consequenceOf(input, dlopen);
}

/** A recording may be checked on another node than it was made on, and the library found there. */
function stoppedTheRun({ run }: Process, { name }: MissingLibrary): boolean {
  if (!run || run.isWhatIf || run.ending?.code === 0) return false;
  return run.disagreements.every((each) => basename(each.name) !== name);
}

/** The run did not find it, and the same search does here. No other search path would be the cure. */
function foundSinceRun({ run }: Process, { name }: MissingLibrary) {
  const found = run?.disagreements.find((each) => each.name === name && each.observed === null);
  if (!found?.predicted) return null;
  return {
    fix: `Run it again, since ${found.predicted} is there now. If it fails as before, the job's node cannot see that file.`,
    fixes: undefined,
  };
}

/** The driver's libraries are on GPU nodes only, so their absence says little about the build. */
function withoutDriver(input: RuleInput, first: MissingLibrary, draft: OwnDraft): OwnDraft {
  const { install, process } = input;
  const warning: OwnDraft = {
    ...draft,
    severity: 'warning',
    message: `${consequenceFor(input, first)} here: this machine has no ${listed(draft.libraries ?? [])}, since the NVIDIA driver is usually absent from login and build nodes`,
    fix: 'Run on a node with a GPU; in a container, pass the driver in (--nv, --gpus). Do not put a stubs folder on the search path in its place.',
    fixes: undefined,
  };
  if (stoppedTheRun(process, first)) return { ...warning, severity: 'error' };
  if (!install) return warning;
  // Open MPI and UCX bring a plug-in for each kind of device, and skip those that have no driver.
  const { kind, path } = memberFailing(input, first.dlopen);
  const isUsed =
    (kind === 'extension' && install.isImportedByPackage()) ||
    ((kind === 'extension' || kind === 'program') && !isPublished(process.machine, path));
  return isUsed ? warning : asUnreached(warning);
}

/** For a package's file that is opened by its path, as Python opens an extension. */
function reinstallOfLost({ machine }: Process, name: string) {
  const owner = name.startsWith('/') && isAbsent(machine, name) && ownerOf(machine, name);
  return owner ? reinstallAdvice(machine, owner) : null;
}

export function notFoundDraft(input: RuleInput, group: FailureGroup): OwnDraft {
  const { process } = input;
  const { failures } = group;
  const [first] = failures;
  const { name, culprit, neededBy, state } = first;
  const libraries = librariesOf(group);
  const gone = failures.flatMap((each) => goneFolders(process, each));
  const lost = lostLinksAmong(process.machine, gone);
  const hints = hintsFor(input, first);
  const suggestion = suggestionFor(process, group, hints, gone);
  const mount = lost[0] ? `Mount or restore ${lost[0].target}. If it is gone for good: ` : '';
  const damage = damageBehind(input, first);
  // Do not offer another copy: it would only hide the damage to the package.
  const reinstall = damage ? reinstallFor(process.machine, damage) : reinstallOfLost(process, name);
  const draft: OwnDraft = {
    cause: damage
      ? causeOfDamage(process.machine, damage, name)
      : { kind: 'library-not-found', libraries },
    severity: failures.every(({ role }) => role === 'preload') ? 'warning' : 'error',
    certainty: 'certain',
    message: `${consequenceFor(input, first)}: ${claimOf(input, group, damage)}`,
    symptom: symptomOf(first, damage),
    evidence: [
      ...(damage ? [`${damagedFile(damage)}: ${damage.reason}`] : []),
      ...(libraries.length > 1 ? [`not found: ${listed(libraries, Infinity)}`] : []),
      ...(culprit && !damage ? [`the search stops at ${culprit}`] : []),
      ...uninheritedRunpath(process, first),
      ...(reinstall ? [] : hintLines(hints)),
      ...(neededBy.loadedBy ? [`needed through ${loadChain(neededBy)}`] : []),
      ...placesTried(group, gone, lost),
    ],
    fix: damage ? repairOf(damage) : mount + suggestion,
    commands: [],
    symbols: [],
    libraries,
    objects: distinct([
      ...(damage ? [damagedFile(damage)] : []),
      ...pathsOf(failures.map((each) => each.neededBy)),
      ...(culprit ? [process.machine.locate(culprit).path] : []),
    ]),
    fixes: () => fixesFor(input, group, hints),
    narrowedTo(names) {
      const [kept = first, ...rest] = failures.filter((each) => names.includes(each.name));
      return notFoundDraft(input, { ...group, failures: [kept, ...rest] });
    },
    // An upgrade of the system took away the release that an R package was built with.
    ...(hints.otherMajors.length > 0 && rPackageAdvice(process.machine, neededBy.path)),
    ...(reinstall && { ...reinstall, fixes: undefined }),
    ...forOtherSystem(process, first),
    ...(libraries.length === 1 && foundSinceRun(process, first)),
  };
  return isDriverLibrary(name) && state !== 'unusable' ? withoutDriver(input, first, draft) : draft;
}
