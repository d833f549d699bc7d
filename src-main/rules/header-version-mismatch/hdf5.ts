// "Warning! ***HDF5 library version mismatched error***"
import { ownerOf } from '../../analysis/install/records.ts';
import {
  exportsName,
  liveObjects,
  namesOf,
  needsDirectly,
  pathsOf,
} from '../../analysis/objects.ts';
import { isPublished, wereShippedTogether } from '../../analysis/origin.ts';
import { cached, distinct, groupBy } from '../../base/collections.ts';
import { attempt } from '../../base/errors.ts';
import { listed } from '../../base/text.ts';
import { unseenAt, type Unseen } from '../../base/unseen.ts';
import { isSystemPath } from '../../facts/folders.ts';
import {
  HDF5_VERSION_CHECK,
  hdf5Refuses,
  isOfHdf5Series,
  isPartOfHdf5,
  isStrictHdf5,
} from '../../facts/hdf5.ts';
import type { Binary } from '../../formats/binary.ts';
import type { Machine } from '../../machine/machine.ts';
import type { HeaderVersionMismatchCause } from '../../model/causes/loading.ts';
import type { LoadedObject, Process } from '../../model/process.ts';
import type { Draft, RuleInput } from '../rule.ts';
import { alternativesTo, type Alternative } from '../shared/alternatives.ts';
import { prebuiltAs } from '../shared/reach.ts';
import { replacementFixes, whyChosen } from '../shared/replacement.ts';
import { weighed, type Hazard } from '../shared/weighing.ts';
import { firstLines } from '../shared/wording.ts';
import { HDF5_HEADERS, HDF5_RELEASE, VERSION_CHECK, areCallsReadable } from './hdf5-probes.ts';

interface Call {
  caller: LoadedObject;
  /** The caller itself, if HDF5 was linked into it. */
  library: LoadedObject;
}

type Refused = Call & { headers: string };

const staticHolders = new WeakMap<Binary, boolean>();

/** Only a copy in the user's own files counts. */
function holdsStaticCopy(machine: Machine, { binary, path }: LoadedObject): boolean {
  return cached(staticHolders, binary, () => {
    const showsRelease = () => typeof attempt(() => binary.probe(HDF5_RELEASE)) === 'string';
    // Searching one of the system's files costs less than reading dpkg's or rpm's records.
    if (isSystemPath(machine.spelledInside(path)) && !showsRelease()) return false;
    return !ownerOf(machine, path) && !isPublished(machine, path) && showsRelease();
  });
}

function callsIn(process: Process): Call[] {
  const objects = liveObjects(process);
  const hasHdf5 = objects.some(({ symbols }) => exportsName(symbols, VERSION_CHECK));
  return objects.flatMap((caller) => {
    const library = hasHdf5 ? caller.bindings.named(VERSION_CHECK)[0]?.to : null;
    if (library) return { caller, library };
    return holdsStaticCopy(process.machine, caller) ? { caller, library: caller } : [];
  });
}

/** HDF5's own builds give their symbols no versions. Debian's do. */
const isPatched = (symbols: LoadedObject['symbols']) => Boolean(symbols?.versions.offered.length);

const isPublishedPair = (process: Process, { caller, library }: Call) =>
  needsDirectly(caller, library) && wereShippedTogether(process, [caller, library]);

function refusedAmong(process: Process, calls: Call[], release: string): Refused[] {
  return calls.flatMap(({ caller, library }) => {
    // A publisher's pair is of one series, so its code is worth reading only if that is not enough.
    if (isPublishedPair(process, { caller, library }) && !isStrictHdf5(release)) return [];
    const patched = caller !== library && isPatched(library.symbols);
    return caller.binary
      .probe(HDF5_HEADERS)
      .filter((headers) => hdf5Refuses(headers, release, patched))
      .map((headers) => ({ caller, library, headers }));
  });
}

function adviceFor({ machine }: Process, library: LoadedObject, refused: Refused[]): string {
  const callers = distinct(refused.map(({ caller }) => caller));
  const wanted = listed(distinct(refused.map(({ headers }) => headers)));
  const prebuilt = distinct(callers.flatMap(({ path }) => prebuiltAs(machine, path) ?? []));
  const rebuild = `${namesOf(callers)} again with the headers of the HDF5 that is linked, as its h5cc does, and with no -I or CPATH that leads to another hdf5.h`;
  if (callers.includes(library)) return `Compile all of ${rebuild}.`;
  const other =
    prebuilt.length > 0
      ? `install a build of ${listed(prebuilt)} for this one`
      : `compile ${rebuild}`;
  return `Run with HDF5 ${wanted}, or ${other}. HDF5_DISABLE_VERSION_CHECK only hides the message.`;
}

function describe(
  input: RuleInput,
  calls: Call[],
  release: string,
  [first, ...more]: Refused[],
): Draft<HeaderVersionMismatchCause>[] {
  if (!first) return [];
  const { process } = input;
  const { library } = first;
  const refused = [first, ...more];
  const callers = distinct(refused.map(({ caller }) => caller));
  const versions = distinct(refused.map(({ headers }) => headers));
  const others = calls.filter(
    ({ caller }) => caller !== library && !isPartOfHdf5(caller.name) && !callers.includes(caller),
  );
  const isStatic = callers.includes(library);
  const isOtherSeries = versions.some((headers) => !isOfHdf5Series(headers, release));
  // From 2.0 on, HDF5 also makes that one check itself as it starts.
  const maySkipCheck = others.length > 0 || !release.startsWith('1.');
  const acceptsAll = ({ path, symbols }: Alternative) => {
    const { machine } = process;
    const theirs = attempt(() => machine.open(machine.locate(path).path).probe(HDF5_RELEASE));
    if (typeof theirs !== 'string') return false;
    return versions.every((headers) => !hdf5Refuses(headers, theirs, isPatched(symbols)));
  };
  const hazard: Hazard<HeaderVersionMismatchCause> = {
    cause: {
      kind: 'compiled-for-other-release',
      product: 'HDF5',
      library: library.path,
      users: pathsOf(callers),
      compiled: versions,
      loaded: release,
    },
    severity: maySkipCheck && !isOtherSeries ? 'warning' : 'error',
    certainty: maySkipCheck ? 'likely' : 'certain',
    consequence: `HDF5 ${maySkipCheck ? 'may' : 'will'} abort at its first use`,
    isFatal: true,
    message: `${namesOf(callers)} ${callers.length > 1 ? 'were' : 'was'} compiled for HDF5 ${listed(versions)}, and ${isStatic ? 'has' : `${library.name} is`} ${release}${isStatic ? ' linked in' : ''}`,
    symptom: `"HDF5 library version mismatched error", "Headers are ${first.headers}, library is ${release}".`,
    evidence: [
      ...firstLines(
        refused.map(
          ({ caller, headers }) => `${caller.name} passes ${headers} to ${HDF5_VERSION_CHECK}`,
        ),
      ),
      ...(isStatic ? [] : whyChosen(library, callers)),
      ...(maySkipCheck
        ? ['HDF5 checks only once, so if other code calls it first, the mismatch goes unnoticed']
        : []),
    ],
    fix: adviceFor(process, library, refused),
    commands: [],
    symbols: [HDF5_VERSION_CHECK],
    objects: pathsOf([library, ...callers]),
    fixes() {
      if (isStatic) return [];
      const copies = alternativesTo(input, library.name, library.loadedBy ?? process.program);
      return replacementFixes(input, library, callers, copies.filter(acceptsAll));
    },
  };
  // HDF5 itself refuses, whoever published the files.
  return [weighed(input, hazard, null)];
}

function unreadAmong(process: Process, calls: Call[], release: string): Unseen[] {
  const isOpen = (call: Call) =>
    !areCallsReadable(call.caller.binary.elf) &&
    !isPartOfHdf5(call.caller.name) &&
    !isPublishedPair(process, call);
  return calls
    .filter(isOpen)
    .map(({ caller }) =>
      unseenAt(
        'not-understood',
        caller.path,
        `the release of HDF5 that it was compiled for is not known, since only x86-64 and AArch64 code is read`,
        `See that it was built with the headers of HDF5 ${release}, which it gets.`,
      ),
    );
}

export function hdf5Mismatches(input: RuleInput): (Draft<HeaderVersionMismatchCause> | Unseen)[] {
  const { process } = input;
  const byLibrary = groupBy(callsIn(process), ({ library }) => library);
  return [...byLibrary].flatMap(([{ binary }, calls]) => {
    const release = binary.probe(HDF5_RELEASE);
    if (!release) return [];
    return [
      ...describe(input, calls, release, refusedAmong(process, calls, release)),
      ...unreadAmong(process, calls, release),
    ];
  });
}
