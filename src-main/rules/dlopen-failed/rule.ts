// A program asks for a library with dlopen, does not get it, and continues with no message.
//
// Frameworks open the GPU driver and CUDA's libraries in this way, so that one build runs on any
// machine. If that fails, the job runs on the CPU. Only a recording, or a message, shows such a call.
import { basename, dirname } from 'node:path';
import { ownerOf, recordsAround, type InstalledPackage } from '../../analysis/install/records.ts';
import { describePlace, namesOf, pathsOf } from '../../analysis/objects.ts';
import { isPublished } from '../../analysis/origin.ts';
import { distinct, groupBy, perObject } from '../../base/collections.ts';
import { listed } from '../../base/text.ts';
import { isDriverLibrary, isInStubsFolder } from '../../facts/cuda.ts';
import { isCudaDriver, isGpuLibrary, triesDriverOnLoad } from '../../facts/gpu-libraries.ts';
import { productOf } from '../../facts/vendor-libraries.ts';
import type { DlopenFailedCause } from '../../model/causes/dlopen-failed.ts';
import { asRequired } from '../../model/environment.ts';
import type { Fix } from '../../model/fix.ts';
import { DLOPEN_IN_WINDOW } from '../../model/loader-variables.ts';
import type { Process } from '../../model/process.ts';
import type { Draft, Rule, RuleInput } from '../rule.ts';
import { alternativesTo, loadableSymbols } from '../shared/alternatives.ts';
import { searchingFirst } from '../shared/changes.ts';
import { PRESENCE_CHANGES, noLens } from '../shared/declarations.ts';
import { extrasAdvice } from '../shared/extras.ts';
import { firstLines } from '../shared/wording.ts';
import {
  callerOf,
  failuresOf,
  isDeviceSurvey,
  isMadeUpFor,
  isSurvived,
  type Failure,
} from './failures.ts';

type OwnDraft = Draft<DlopenFailedCause>;
type Held = Failure & { copy: string; owner: InstalledPackage | undefined };

const ON_CPU = 'The program goes on without the GPU, often with no message, and is only slow.';

/** The packages of the environments that the process was started in, or has opened files from. */
const packagesOfFiles = perObject(({ machine, objects, run }: Process) => {
  const opened = objects.filter(({ role }) => role === 'dlopen' || role === 'program');
  const oneOfEachFolder = new Map(opened.map(({ path }) => [dirname(path), path]));
  const paths = [...(run?.symlink ? [run.symlink] : []), ...oneOfEachFolder.values()];
  return distinct(paths.flatMap((path) => recordsAround(machine, path).packages));
});

const packagesAround = ({ process, packages = [] }: RuleInput) =>
  distinct([...packages, ...packagesOfFiles(process)]);

function heldCopy(input: RuleInput, failure: Failure): Held | undefined {
  const { process } = input;
  const { library, user } = failure;
  // A copy of the driver in an install is a stub, or is made for another driver.
  if (isDriverLibrary(library)) return undefined;
  const recorded = packagesAround(input)
    .flatMap(({ libraries }) => libraries)
    .filter((path) => basename(path) === library && !isInStubsFolder(path))
    .find((path) => loadableSymbols(process, path));
  const copy =
    recorded ??
    alternativesTo(input, library, user).find(({ path }) => basename(path) === library)?.path;
  return copy ? { ...failure, copy, owner: ownerOf(process.machine, copy) } : undefined;
}

function callLines(failures: Failure[]): string[] {
  const byCall = groupBy(
    failures,
    ({ caller, request }) => `${caller.name} opens ${basename(request.name)}`,
  );
  return [...byCall].map(([call, own]) => {
    const needs = own.filter(({ library, request }) => library !== request.name);
    const names = distinct(needs.map(({ library }) => library));
    return names.length > 0 ? `${call}, which needs ${listed(names)}` : `${call} with dlopen`;
  });
}

function partiesOf(failures: Failure[]) {
  const libraries = distinct(failures.map(({ library }) => library));
  const callers = pathsOf(failures.map(({ caller }) => caller));
  const objects = distinct([...pathsOf(failures.map(({ user }) => user)), ...callers]);
  return {
    named: { libraries, callers },
    fields: { libraries, objects, symbols: [], commands: [] },
  };
}

/** The trial makes the calls required, so that it fails if they still do. */
function searchFix(process: Process, held: Held[]): Fix {
  const folders = distinct(held.map(({ copy }) => process.machine.spelledInside(dirname(copy))));
  const requests = distinct(held.map(({ request }) => request));
  const environment = searchingFirst(process, ...distinct(held.map(({ copy }) => dirname(copy))));
  const dlopen = distinct([...environment.dlopen, ...requests]).map((request) =>
    requests.includes(request) ? asRequired(request) : request,
  );
  return {
    fix: `Add ${listed(folders, folders.length)} to LD_LIBRARY_PATH before the program starts.`,
    label: `Search ${listed(folders)}`,
    environment: { ...environment, dlopen },
  };
}

function offPath(process: Process, held: Held[]): OwnDraft {
  const { named, fields } = partiesOf(held);
  const names = listed(named.libraries);
  const isOfGpu = named.libraries.some(isGpuLibrary);
  // A published library often probes for optional helpers. A copy in an unrelated install does not
  // make one required.
  const wasMeant = held.some(
    ({ owner, caller }) => owner || !isPublished(process.machine, caller.path),
  );
  const fix = searchFix(process, held);
  const copyLines = held.map(({ copy, owner }) =>
    owner ? `${owner.name} ${owner.version} has ${copy}` : `there is a copy at ${copy}`,
  );
  const searched = held.flatMap(({ user }) => user.searchPath.map(describePlace));
  return {
    ...fields,
    cause: {
      kind: 'opened-library-off-path',
      ...named,
      copies: distinct(held.map(({ copy }) => copy)),
    },
    severity: isOfGpu || wasMeant ? 'warning' : 'note',
    certainty: 'likely',
    message: `the run goes on without ${isOfGpu ? 'the GPU' : names}: ${isOfGpu ? names : 'what it asked for'} is installed, but not where dlopen looks`,
    symptom: isOfGpu ? ON_CPU : 'The program goes on without what the library would have given it.',
    evidence: [
      ...firstLines(distinct(copyLines)),
      ...firstLines(callLines(held)),
      `dlopen looks in ${listed(distinct(searched), 8)}`,
    ],
    fix: fix.fix,
    fixes: () => [fix],
  };
}

function absentLibraries(input: RuleInput, failures: Failure[]): OwnDraft {
  const { machine } = input.process;
  const { named, fields } = partiesOf(failures);
  const owners = fields.objects.flatMap((path) => ownerOf(machine, path) ?? []);
  const products = distinct(named.libraries.flatMap((library) => productOf(library) ?? []));
  const wanted =
    products.length > 0 ? `${listed(products)}, in the release that has` : 'the package that has';
  return {
    ...fields,
    cause: { kind: 'gpu-library-not-opened', ...named },
    severity: 'warning',
    certainty: 'likely',
    message: `the run goes on without the GPU: ${listed(named.libraries)} ${named.libraries.length > 1 ? 'are' : 'is'} not found`,
    symptom: ON_CPU,
    evidence: firstLines(callLines(failures)),
    fix: `Install ${wanted} ${named.libraries[0]}, or load its module, so that its folder is in LD_LIBRARY_PATH.`,
    ...extrasAdvice(machine, distinct([...owners, ...packagesAround(input)]), named.libraries),
  };
}

function absentDriver(failures: Failure[]): OwnDraft {
  const asked = failures.filter(({ caller }) => !triesDriverOnLoad(caller.name));
  const shown = asked.length > 0 ? asked : failures;
  const { named, fields } = partiesOf(shown);
  return {
    ...fields,
    cause: { kind: 'gpu-driver-not-opened', ...named },
    severity: asked.length > 0 ? 'warning' : 'note',
    certainty: 'certain',
    message: `the run goes on without the GPU: the NVIDIA driver's ${named.libraries[0]} is not found`,
    symptom:
      asked.length > 0
        ? ON_CPU
        : `None yet: only ${namesOf(shown.map(({ caller }) => caller))} looked for it, on being loaded.`,
    evidence: firstLines(callLines(shown)),
    fix: 'If it is meant to use a GPU, run it on a node that has one, and pass the driver into a container (--nv, --gpus). Do not put a stubs folder on the search path in its place.',
  };
}

/** A GPU plug-in whose libraries are all there, and that fails on a symbol or a version. */
function refusedParts(process: Process): OwnDraft[] {
  return process.dlopens.flatMap((call) => {
    const { request, error } = call;
    if (!isSurvived(process, call) || process.missing.some(({ dlopen }) => dlopen === call))
      return [];
    const root = process.objects.find(({ dlopen }) => dlopen === call);
    const caller = callerOf(process, request);
    const isOfGpu = root && [root, ...root.needs].some(({ name }) => isGpuLibrary(name));
    if (!isOfGpu || isDeviceSurvey(caller) || isMadeUpFor(process, { library: root.name, caller }))
      return [];
    return {
      cause: { kind: 'gpu-part-refused', libraries: [root.name], callers: [caller.path] },
      severity: 'warning',
      certainty: 'likely',
      message: `the run goes on without ${root.name}, which would use the GPU: it fails to load`,
      symptom: ON_CPU,
      evidence: [`dlopen says "${error}"`, `${caller.name} opens it`],
      fix: `For the cause and its fix, check the recording again with --dlopen ${root.path} ${DLOPEN_IN_WINDOW}.`,
      commands: [],
      symbols: [],
      objects: [root.path, caller.path],
    };
  });
}

function check(input: RuleInput): OwnDraft[] {
  const { process } = input;
  const failures = failuresOf(process);
  const copies = failures.map((failure) => heldCopy(input, failure));
  const held = copies.filter((each) => each !== undefined);
  const absent = failures.filter(({ library }, at) => !copies[at] && isGpuLibrary(library));
  const drivers = absent.filter(({ library }) => isCudaDriver(library));
  const others = absent.filter(({ library }) => !isCudaDriver(library));
  const heldByKind = groupBy(held, ({ library }) => (isGpuLibrary(library) ? '' : library));
  return [
    ...[...heldByKind.values()].map((alike) => offPath(process, alike)),
    ...(others.length > 0 ? [absentLibraries(input, others)] : []),
    ...(drivers.length > 0 ? [absentDriver(drivers)] : []),
    ...refusedParts(process),
  ];
}

export const dlopenFailed = {
  id: 'dlopen-failed',
  side: 'host',
  subject: 'symbols',
  explainedBy: PRESENCE_CHANGES,
  lens: noLens,
  key: ({ kind, libraries }) => [kind, { affected: libraries[0] ?? '' }],
  check,
} as const satisfies Rule<DlopenFailedCause>;
