// "error while loading shared libraries: libfoo.so.1: cannot open shared object file"
//
// A file names the libraries that it needs, but not where they are. The linker found them through
// -L, which is forgotten after the link. At run time ld.so looks only in the run paths, in
// LD_LIBRARY_PATH and in the system's folders, and stops the program at the first that it misses.
import { lostFiles } from '../../analysis/install/absences.ts';
import type { Damage } from '../../analysis/install/file-kinds.ts';
import { ownerOf } from '../../analysis/install/records.ts';
import type { Survey } from '../../analysis/install/survey.ts';
import { describePlace, liveObjects, loadChain, namesOf, pathsOf } from '../../analysis/objects.ts';
import { distinct, groupBy } from '../../base/collections.ts';
import type { Unseen } from '../../base/unseen.ts';
import { isDriverLibrary } from '../../facts/cuda.ts';
import { DF_1 } from '../../formats/elf/constants.ts';
import type { Machine } from '../../machine/machine.ts';
import type { MissingLibraryCause, PackageCause } from '../../model/causes/missing-library.ts';
import { isRequired, type MissingLibrary, type Process } from '../../model/process.ts';
import type { KeyPart } from '../key.ts';
import type { Draft, Rule, RuleInput } from '../rule.ts';
import { PRESENCE_CHANGES, contestedLens } from '../shared/declarations.ts';
import { runPathFlag } from '../shared/wording.ts';
import { objectionTo } from '../trial/guards.ts';
import { damageDraft } from './damage.ts';
import { lostPythonDraft } from './lost-python.ts';
import { movedVenvDraft } from './moved-venv.ts';
import { failuresIn, groupsOf, type FailureGroup } from './groups.ts';
import { notFoundDraft } from './not-found.ts';
import { offPathDrafts } from './off-path.ts';
import { absenceIn, joinedCauses, lossOf, packageCauseOf, packageKeyOf } from './package-causes.ts';
import { packageDraft } from './package-drafts.ts';
import { draftsBehindSubstitutes } from './substitutes.ts';

type OwnDraft = Draft<MissingLibraryCause>;

/** The finding is "not known" if an unseen part of the install could hold each of the libraries. */
function notFound(input: RuleInput, group: FailureGroup): (OwnDraft | Unseen)[] {
  const draft = notFoundDraft(input, group);
  const places = group.failures.map((failure) => input.install?.unseenCopiesOf(failure) ?? []);
  if (places.some(({ length }) => length === 0)) return [draft];
  const unsettledBy = distinct(places.flat());
  return [{ ...draft, unsettledBy }, ...unsettledBy];
}

/** Libraries whose absence the environment explains are grouped by package, and others by `groupsOf`. */
function failedSearches(input: RuleInput): (OwnDraft | Unseen)[] {
  const causes: PackageCause[] = [];
  const unexplained: MissingLibrary[] = [];
  // What could show that an optional library is needed after all.
  const unsettledBy: Unseen[] = [];
  for (const failure of failuresIn(input.process)) {
    // No package supplies the GPU driver, so records say nothing about it.
    const absence = isDriverLibrary(failure.name) ? null : absenceIn(input, failure);
    if (absence?.kind === 'optional') unsettledBy.push(...absence.unsettledBy);
    if (absence) causes.push(packageCauseOf(input, failure, absence));
    else unexplained.push(failure);
  }
  return [
    ...groupsOf(input, unexplained).flatMap((group) => notFound(input, group)),
    ...joinedCauses(causes).map((cause) => ({
      ...packageDraft(input.process.machine, cause),
      ...(cause.kind === 'optional-libraries' && unsettledBy.length > 0 && { unsettledBy }),
    })),
    ...unsettledBy,
  ];
}

/** Needs that are met only because another object, with a better run path, loaded the file first. */
function foundByReuse(process: Process): OwnDraft[] {
  const reusing = liveObjects(process).flatMap((user) =>
    user.needs.flatMap(({ object, metOnlyByReuse }) =>
      object && metOnlyByReuse ? [{ user, library: object }] : [],
    ),
  );
  return [...groupBy(reusing, ({ library }) => library)].map(([library, needs]) => {
    const users = needs.map(({ user }) => user);
    const folder = process.machine.locate(library.place.directory).path;
    const rebuilds = users.map(({ path }) => ({ file: path, runPathAdded: [folder] }));
    const objection = objectionTo(process, { rebuilds });
    const [user = library] = users;
    return {
      cause: { kind: 'library-found-by-reuse', library: library.path, user: user.path },
      severity: 'note',
      certainty: 'certain',
      message: `${library.name} is found for ${namesOf(users)} only because it is already loaded`,
      symptom: `None here. In a program that does not load it first: "${library.name}: cannot open shared object file".`,
      evidence: [`it was found through ${describePlace(library.place)}`],
      fix: objection
        ? `Keep ${library.name} loaded first. A run path is no cure here: ${objection}.`
        : `Add ${folder} to the run path of ${namesOf(users)}.`,
      commands: objection ? [] : [runPathFlag(process, folder)],
      symbols: [],
      objects: pathsOf([...users, library]),
    };
  });
}

function barredFromDlopen({ objects }: Process): OwnDraft[] {
  return objects
    .filter(
      ({ dlopen, binary }) =>
        dlopen && isRequired(dlopen) && binary.elf.dynamic?.hasFlag1(DF_1.NOOPEN),
    )
    .map((library) => ({
      cause: { kind: 'dlopen-barred', library: library.path },
      severity: 'error',
      certainty: 'certain',
      message: `a dlopen will fail: ${library.name} may not be opened with dlopen`,
      symptom: `dlopen fails: "${library.name}: shared object cannot be dlopen()ed".`,
      evidence: ['it was linked with -z nodlopen', `loaded through ${loadChain(library)}`],
      fix: `Link the program against ${library.name} or preload it, or relink it without -z nodlopen.`,
      commands: [],
      symbols: [],
      objects: [library.path],
    }));
}

function offPath({ process, install }: RuleInput): OwnDraft[] {
  const libraries = (install?.offPath ?? []).map(({ name, neededBy, path }) => ({
    library: name,
    neededBy,
    path,
  }));
  return offPathDrafts(process.machine, libraries);
}

/** A package's dangling symlink is reported as a lost target, as it is when a process needs it. */
function draftOfDamage(machine: Machine, damage: Damage): OwnDraft {
  const owner = damage.problem === 'dangling' && ownerOf(machine, damage.foundAt);
  return owner
    ? packageDraft(machine, lossOf(owner, damage.path, []))
    : damageDraft(machine, damage);
}

/** Lost and damaged files count whether or not a process needs them. */
function checkInstall(survey: Survey): OwnDraft[] {
  const { machine, damaged, lostPythons, movedVenvs } = survey;
  return [
    ...lostPythons.map(lostPythonDraft),
    ...movedVenvs.map(movedVenvDraft),
    ...lostFiles(survey).map(({ owner, file }) => packageDraft(machine, lossOf(owner, file, []))),
    ...damaged.map((damage) => draftOfDamage(machine, damage)),
  ];
}

function describeTogether(causes: MissingLibraryCause[], machine: Machine): OwnDraft | undefined {
  const [joined] = joinedCauses(causes.filter((cause) => 'needs' in cause));
  if (joined) return packageDraft(machine, joined);
  const libraries = causes.flatMap((cause) =>
    cause.kind === 'libraries-off-path' ? cause.libraries : [],
  );
  return offPathDrafts(machine, libraries)[0];
}

function keyOf(cause: MissingLibraryCause): KeyPart[] {
  switch (cause.kind) {
    case 'library-not-found':
      return [{ affected: cause.libraries[0] ?? '' }, { group: cause.libraries.toSorted().join() }];
    case 'file-damaged':
      return [{ affected: cause.name }, { group: cause.file }];
    case 'file-foreign':
      return [{ affected: cause.name }, { group: cause.record ?? cause.file }];
    case 'python-lost':
      return ['python', { group: cause.prefix }];
    case 'venv-away':
      return [cause.kind, { group: cause.prefix }];
    case 'libraries-off-path':
      // The word is part of a released id.
      return ['held'];
    case 'library-found-by-reuse':
      return ['reused', { file: cause.user }, { affected: cause.library }];
    case 'dlopen-barred':
      return ['nodlopen', { file: cause.library }];
    default:
      return packageKeyOf(cause);
  }
}

export const missingLibrary = {
  id: 'missing-library',
  side: 'host',
  subject: 'symbols',
  explainedBy: PRESENCE_CHANGES,
  lens: contestedLens,
  key: keyOf,
  check: (input) => [
    ...failedSearches(input),
    ...draftsBehindSubstitutes(input),
    ...barredFromDlopen(input.process),
    ...foundByReuse(input.process),
    ...offPath(input),
  ],
  checkInstall,
  describeTogether,
} as const satisfies Rule<MissingLibraryCause>;
