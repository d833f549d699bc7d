// A name that a library or plug-in leaves undefined may be defined by the program that loads it.
// One process cannot tell, but the install around it often can.
import { dirname } from 'node:path';
import { hasBrokenFiles } from '../../analysis/install/absences.ts';
import { ownerOf } from '../../analysis/install/records.ts';
import { dependencyTree, importedNames, needsDirectly } from '../../analysis/objects.ts';
import { isPublished, wereShippedTogether } from '../../analysis/origin.ts';
import { lacksProgram } from '../../analysis/unresolved.ts';
import { attempt } from '../../base/errors.ts';
import type { Unseen } from '../../base/unseen.ts';
import { OTHER_INTERPRETERS, PYTHON_API } from '../../facts/symbol-names.ts';
import type { Member } from '../../model/install.ts';
import { isLazy, type LoadedObject, type Need, type Process } from '../../model/process.ts';
import type { InstallContext } from '../install/context.ts';
import { isLeftToWheel } from '../package-promise/stand-ins.ts';
import type { RuleInput } from '../rule.ts';
import { isUsersLibrary } from '../shared/provenance.ts';
import { isSparePart, prebuiltAs, unseenOfSparePart } from '../shared/reach.ts';

const MOST_DEFINERS_NAMED = 3;

/** What is known of the names that a file's scope lacks. `symbols` are those worth reporting. */
export type Verdict = { symbols: string[]; unsettledBy?: Unseen[] } & (
  | { kind: 'not-in-scope' }
  /** Nothing in the install defines them, and the file is meant to bring all that it uses. */
  | { kind: 'not-in-install' }
  | { kind: 'defined-by-neighbours'; definers: string[] }
  | { kind: 'left-to-host' }
  /** The file, or the feature that uses them, is for software that is not installed. */
  | { kind: 'of-spare-part' }
);

const isOfInterpreter = (name: string) => PYTHON_API.test(name) || OTHER_INTERPRETERS.test(name);

/** A C++ namespace, Fortran's trailing underscore, or a prefix such as `H5F` or `curl_`. */
function familyOf(name: string): string | undefined {
  const [, length = '', rest = ''] = /^_Z(?:T[VIS])?NK?(\d+)(.*)/.exec(name) ?? [];
  if (length) return `${rest.slice(0, Number(length))}::`;
  if (/^[a-z][a-z\d]*_(64_)?$/.test(name)) return 'Fortran';
  return /^([A-Z][A-Z\d]{2}|[A-Z]?[a-z\d]{2,}_|[a-z]{2,}(?=[A-Z]))/.exec(name)?.[0];
}

/**
 * The names that are of a family which one of a file's own libraries has, as libhdf5 has H5Fopen
 * beside H5Fdelete. The file was then built against another release of that library.
 */
function ofOwnLibraries(referrer: LoadedObject, symbols: string[]): string[] {
  const fromOwnLibraries = referrer.bindings.filter(
    ({ from, to }) => to && to !== from && isUsersLibrary(to) && needsDirectly(from, to),
  );
  const families = new Set(fromOwnLibraries.map(({ reference }) => familyOf(reference.name)));
  return symbols.filter((name) => familyOf(name) !== undefined && families.has(familyOf(name)));
}

/** Whether the file is loaded with exactly the libraries that its publisher shipped it with. */
const isAsShipped = (process: Process, referrer: LoadedObject) =>
  wereShippedTogether(process, [...dependencyTree(referrer)]);

/** Whether the names come from none of the libraries that the file was linked with. */
function expectsOtherSoftware(referrer: LoadedObject, symbols: string[]): boolean {
  // A needed library from which nothing is bound may be a wrong build of the library that should
  // have them.
  const isIdle = ({ object }: Need) =>
    object !== null && isUsersLibrary(object) && !referrer.bindings.reaches(object);
  return (
    !symbols.some((name) => PYTHON_API.test(name)) &&
    ofOwnLibraries(referrer, symbols).length === 0 &&
    !referrer.needs.some(isIdle)
  );
}

/** A published library may leave open the calls of a feature that this program does not have. */
function isNeverCalled(process: Process, referrer: LoadedObject, symbols: string[]): boolean {
  return (
    referrer !== process.program &&
    referrer.bindings.reaching(null).every((each) => each.reference.weak || isLazy(each)) &&
    ofOwnLibraries(referrer, symbols).length === 0 &&
    wereShippedTogether(process, referrer.scope)
  );
}

/**
 * Whether a file is an ordinary library, which must link all that it uses. Some plug-ins are named
 * and placed like one. A packaged file is assumed to be a plug-in, and so is one that leaves the
 * same names undefined as the plug-ins in its folder.
 */
function isMeantToBeLinked({ survey, member }: InstallContext, symbols: string[]): boolean {
  const { machine, members } = survey;
  const isPackaged = ownerOf(machine, member.path) ?? prebuiltAs(machine, member.path);
  if (member.kind === 'plug-in' || isPackaged) return false;
  const sharesNames = ({ kind, path }: Member) => {
    if (kind !== 'plug-in' || dirname(path) !== dirname(member.path)) return false;
    const own = attempt(() => machine.open(path).elf.dynamicSymbols);
    if (!own || own instanceof Error) return false;
    return importedNames(own).some((name) => symbols.includes(name));
  };
  return !members.some(sharesNames);
}

/** Null if there is nothing to report. */
export function verdictInInstall(
  input: RuleInput,
  install: InstallContext,
  referrer: LoadedObject,
  undefinedNames: string[],
): Verdict | null {
  const { process } = input;
  const { member, host } = install;
  const notInScope = { kind: 'not-in-scope', symbols: undefinedNames } as const;
  if (!referrer.dlopen && !lacksProgram(process)) {
    const isSpare = isNeverCalled(process, referrer, undefinedNames);
    return isSpare ? { kind: 'of-spare-part', symbols: undefinedNames } : notInScope;
  }
  // A library that only stands in for the host is checked in a process of its own.
  if (!referrer.dlopen && host && referrer.path !== member.path) return null;

  // The program that would open the file does not start, as when Python has lost libpython.
  if (referrer.dlopen && process.missing.some(({ dlopen, role }) => !dlopen && role === 'needed'))
    return null;

  const hasInterpreter = member.kind === 'extension' && !lacksProgram(process);
  const open = undefinedNames.filter((name) => hasInterpreter || !isOfInterpreter(name));
  if (open.length === 0) return null;
  const found = install.definersOf(process, open);
  const defined = new Set(found.flatMap(({ names }) => names.map(({ name }) => name)));
  const symbols = open.filter((name) => !defined.has(name));
  const definers = found.slice(0, MOST_DEFINERS_NAMED).map((definer) => definer.member.path);
  const byNeighbours = { kind: 'defined-by-neighbours', symbols: open, definers } as const;
  const isForOtherSoftware = () => expectsOtherSoftware(referrer, open);
  if (hasInterpreter) {
    // Python opens each extension with RTLD_LOCAL, so only its package can make other names visible.
    const unseenDefiners = symbols.length > 0 ? install.unseenNeighbours() : [];
    // A lost or damaged file is an error of its own, and may be the one that had the names.
    const mayBeDefined =
      symbols.length === 0 || unseenDefiners.length > 0 || hasBrokenFiles(install.survey);
    if (mayBeDefined && install.packageOpensGlobally()) {
      if (symbols.length === 0) return byNeighbours;
      if (unseenDefiners.length === 0) return { kind: 'left-to-host', symbols };
      return { ...notInScope, unsettledBy: unseenDefiners };
    }
    const mayBeSpare = isForOtherSoftware();
    if (mayBeSpare && isSparePart(input, referrer.dlopen))
      return { kind: 'of-spare-part', symbols: open };
    const unsettledBy = [
      ...(mayBeDefined ? install.unreadSources() : []),
      ...(mayBeSpare ? unseenOfSparePart(input, referrer.dlopen) : []),
    ];
    return { ...notInScope, unsettledBy };
  }
  if (symbols.length === 0) return member.kind === 'plug-in' ? null : byNeighbours;

  const isHostFound = host !== undefined && host.names.length >= symbols.length;
  const isForOtherRelease = ofOwnLibraries(referrer, symbols).length === symbols.length;
  const isWheelsOwn =
    member.kind === 'extension' &&
    isLeftToWheel(process, symbols) &&
    !install.packageOpensGlobally();
  const isBroken =
    isHostFound || isForOtherRelease || isWheelsOwn || isMeantToBeLinked(install, symbols);
  const isKnownCause = () =>
    isPublished(process.machine, member.path) && hasBrokenFiles(install.survey);
  if (!isBroken || isKnownCause()) return { kind: 'left-to-host', symbols };
  const mayBeSpare = isForOtherSoftware() || isAsShipped(process, referrer);
  if (mayBeSpare && isSparePart(input, referrer.dlopen)) return { kind: 'of-spare-part', symbols };
  const unsettledBy = [
    ...install.unseenNeighbours(),
    ...(mayBeSpare ? unseenOfSparePart(input, referrer.dlopen) : []),
  ];
  return { kind: 'not-in-install', symbols, unsettledBy };
}
