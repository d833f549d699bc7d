// A healthy install has parts that do not load: a plug-in for hardware that is not here, a module for
// another MPI, a debugger for another Python. This tells them from the ones that it cannot do without.
import { basename, dirname } from 'node:path';
import { cached, perObject } from '../../base/collections.ts';
import { InputError, UnseenError, attempt } from '../../base/errors.ts';
import type { Unseen } from '../../base/unseen.ts';
import { libraryStem } from '../../facts/library-names.ts';
import { isShippedWithHpcSdk } from '../../facts/vendor-libraries.ts';
import { isWithin } from '../../machine/machine.ts';
import type { Environment } from '../../model/environment.ts';
import type { Member } from '../../model/install.ts';
import type { MissingLibrary } from '../../model/process.ts';
import { isPublished, originOf } from '../origin.ts';
import { damageBehindSearch, recordedAbsence, type Absence } from './absences.ts';
import { isAbsent } from './folders.ts';
import { loadMember } from './loads.ts';
import { neighboursOf, unseenNeighboursOf } from './neighbours.ts';
import { doubtsAboutImport, isImportedByPackage, unreadSourcesOf } from './python-imports.ts';
import { isStandardFolder, moduleOfMember, siteFolderOf, type PythonModule } from './python.ts';
import { isListed, ownerOf, recordedPath, type InstalledPackage } from './records.ts';
import type { Survey } from './survey.ts';

/** A member that its package works without, unless `unsettledBy` shows otherwise. */
export interface OptionalPart {
  /** The package or SDK that it is part of. */
  user: string;
  unsettledBy: Unseen[];
}

const isStandard = ({ site }: PythonModule) => isStandardFolder(site);

/** The modules of the standard library lie side by side, and count as one package. */
const packageKey = (module: PythonModule) =>
  isStandard(module) ? module.site : `${module.site}/${module.top}`;

const membersLoading = perObject<Survey, Map<Member, boolean>>(() => new Map());

/** A lost or damaged file is an error of its own, and must not turn optional parts into errors too. */
function findsItsLibraries(install: Survey, member: Member, environment: Environment): boolean {
  return cached(membersLoading(install), member, () => {
    const load = loadMember(install, member, environment);
    if (load instanceof InputError) return load instanceof UnseenError;
    return load.process.missing.every(
      (missing) =>
        missing.state !== 'missing' ||
        damageBehindSearch(install, missing) !== undefined ||
        recordedAbsence(install.machine, missing)?.kind === 'lost',
    );
  });
}

/** A package whose only working part is now lost or damaged keeps its optional parts optional. */
function hasBrokenFile({ machine, damaged }: Survey, member: Member): boolean {
  const owner = ownerOf(machine, member.path);
  if (!owner) return false;
  return (
    damaged.some(({ path }) => isListed(owner, path)) ||
    owner.libraries.some((path) => isAbsent(machine, path))
  );
}

function someKinLoads(
  install: Survey,
  member: Member,
  environment: Environment,
  isKin: (other: Member) => boolean,
): boolean {
  const loads = (other: Member) => isKin(other) && findsItsLibraries(install, other, environment);
  return neighboursOf(install, member).some(loads) || hasBrokenFile(install, member);
}

function partOfPythonPackage(install: Survey, member: Member, environment: Environment) {
  const { machine } = install;
  const module = moduleOfMember(machine, member);
  const key = packageKey(module);
  const mayBeImported = member.kind === 'extension' && !isStandard(module);
  const user = isStandard(module) ? "Python's standard library" : module.top;
  const keyOf = (each: Member) => packageKey(moduleOfMember(machine, each));
  if (mayBeImported && isImportedByPackage(install, module)) {
    // A package may hold several builds of one module, and choose one as it is imported.
    const isOtherBuild = (other: Member) =>
      other.kind === 'extension' &&
      dirname(other.foundAt) === dirname(member.foundAt) &&
      moduleOfMember(machine, other).name === module.name &&
      findsItsLibraries(install, other, environment);
    const isChosen = !module.isFoundByName && neighboursOf(install, member).some(isOtherBuild);
    return isChosen ? { user, unsettledBy: [] } : null;
  }
  const isKin = (other: Member) =>
    other.importedAs ? keyOf(other) === key : isWithin(key, other.foundAt);
  const unseenParts = someKinLoads(install, member, environment, isKin)
    ? null
    : unseenNeighboursOf(install, member).filter(({ what }) =>
        isWithin(key, recordedPath(machine, what)),
      );
  if (unseenParts?.length === 0) return null;
  // A published package that imports a module only under some condition is meant to work without it.
  const doubtsOf = isPublished(machine, member.path) ? unreadSourcesOf : doubtsAboutImport;
  const doubts = mayBeImported ? doubtsOf(install, module) : [];
  return { user, unsettledBy: [...doubts, ...(unseenParts ?? [])] };
}

/** A package's only command is required. A helper, or one command of several, is optional. */
function isSpareProgram(
  install: Survey,
  member: Member,
  environment: Environment,
  owner: InstalledPackage,
): boolean {
  const isCommand = (path: string) => dirname(path) === `${owner.home}/bin`;
  return (
    isPublished(install.machine, member.path) &&
    (!isCommand(member.path) ||
      someKinLoads(install, member, environment, ({ path }) => owner.programs.includes(path)))
  );
}

/** Null if a member that does not load breaks something that users rely on. */
export function optionalPartOf(
  install: Survey,
  member: Member,
  environment: Environment,
): OptionalPart | null {
  const { machine } = install;
  const { kind, foundAt, path } = member;
  if (kind === 'extension' || siteFolderOf(machine, foundAt)) {
    return partOfPythonPackage(install, member, environment);
  }
  const owner = ownerOf(machine, path);
  if (owner) {
    const isSpare = kind !== 'program' || isSpareProgram(install, member, environment, owner);
    return isSpare ? { user: owner.name, unsettledBy: [] } : null;
  }
  const origin = originOf(machine, path);
  if (origin.kind === 'sdk') return { user: 'the toolkit', unsettledBy: [] };
  const isSpare = origin.kind !== 'own' && kind === 'plug-in';
  return isSpare ? { user: basename(dirname(path)), unsettledBy: [] } : null;
}

/** An SDK has no records, but it is known to bring its vendor's libraries, in some version. */
function isLostFromSdk({ machine, files }: Survey, { kind, path }: Member, name: string): boolean {
  if (kind === 'plug-in' || !isShippedWithHpcSdk(name)) return false;
  const isRelated = (other: string) => libraryStem(other) === libraryStem(name);
  return originOf(machine, path).kind === 'sdk' && ![...files.keys()].some(isRelated);
}

/** A package may hold a plug-in for each release of a library, such as CUDA's runtime. */
function usesVersionHere(
  { machine, members, files }: Survey,
  owner: InstalledPackage,
  name: string,
) {
  const isOtherRelease = (need: { name: string }) =>
    need.name !== name && libraryStem(need.name) === libraryStem(name) && files.has(need.name);
  const needsIt = ({ path }: Member) =>
    machine.open(path).elf.dynamic?.dependencies.some(isOtherRelease);
  return members.some(
    (each) => isListed(owner, each.path) && attempt(() => needsIt(each)) === true,
  );
}

/** Null if the environment says nothing: the library is then simply missing, or damaged. */
export function absenceOf(
  install: Survey,
  member: Member,
  missing: MissingLibrary,
  environment: Environment,
): Absence | null {
  const { role, state, name } = missing;
  if (state !== 'missing' || (role !== 'needed' && role !== 'interpreter')) return null;
  const recorded = recordedAbsence(install.machine, missing);
  if (recorded?.kind === 'lost') return recorded;
  if (damageBehindSearch(install, missing) || isLostFromSdk(install, member, name)) return null;
  const isVariant =
    recorded?.kind === 'other-version' && usesVersionHere(install, recorded.owner, name);
  if (recorded && !isVariant) return recorded;
  const part = optionalPartOf(install, member, environment);
  return part && { kind: 'optional', ...part };
}
