// Finds a process that takes NVHPC's runtime from another release than built it, or from two.
//
// The runtime's sonames have no version, so ld.so takes the first libnvc.so or libacchost.so that it
// finds, often that of another `module load`. Compiled code and the runtime share private tables
// and calls, which change between releases.
import { dirname } from 'node:path';
import { describePlace, namesOf, pathsOf } from '../../analysis/objects.ts';
import { builtWith } from '../../analysis/toolchains/built-with.ts';
import { runtimeFolders } from '../../analysis/toolchains/installed-sdks.ts';
import { sdkAt, sdkOfRunPath, sdkOfRuntimeFolder } from '../../analysis/toolchains/sdk-paths.ts';
import { distinct, groupBy } from '../../base/collections.ts';
import { listed } from '../../base/text.ts';
import { compareVersions } from '../../base/versions.ts';
import { NVHPC_RUNTIME_SYMBOL } from '../../facts/nvhpc-calls.ts';
import { isSdkLibrary } from '../../facts/nvhpc.ts';
import type { SdkReleaseMismatchCause } from '../../model/causes/loading.ts';
import type { Finding } from '../../model/finding.ts';
import type { Fix } from '../../model/fix.ts';
import type { LoadedObject, Process } from '../../model/process.ts';
import type { Draft, Rule, RuleInput } from '../rule.ts';
import { notSearching, searchingFirst } from '../shared/changes.ts';
import { PRESENCE_CHANGES, noLens } from '../shared/declarations.ts';
import { firstLines, runPathFlag } from '../shared/wording.ts';

/** A file with the release that it belongs to, or that built it. */
interface ReleaseFile {
  object: LoadedObject;
  release: string;
  /** "NVHPC 24.1" */
  label: string;
}

/** A copy outside an SDK's folders, as in a wheel, does not show its release. */
function runtimeLibraries(process: Process): ReleaseFile[] {
  return process.objects.flatMap((object) => {
    const sdk = isSdkLibrary(object.name) && sdkOfRuntimeFolder(dirname(object.path));
    return sdk ? { object, release: sdk.release, label: `${sdk.product} ${sdk.release}` } : [];
  });
}

/** An SDK's own libraries do not count: each release ships some that the last one built. */
function builtFiles(process: Process): ReleaseFile[] {
  return process.objects.flatMap((object) => {
    const usesRuntime = object.needs.some(({ name }) => isSdkLibrary(name));
    if (!usesRuntime || sdkAt(object.path)) return [];
    const { compiler, release } = builtWith(object.binary);
    const isNvhpc = compiler === 'NVHPC' || compiler === 'PGI';
    return isNvhpc && release ? { object, release, label: `${compiler} ${release}` } : [];
  });
}

/** The folders on this machine that hold the runtime of a release. */
function foldersOf(
  { process, catalog }: RuleInput,
  release: string,
  runtime: ReleaseFile[],
): string[] {
  const { machine, objects } = process;
  const linkedAgainst = objects.flatMap(({ binary }) => {
    const folder = sdkOfRunPath(binary.elf, release)?.folder;
    return folder?.startsWith('/') ? machine.root + folder : [];
  });
  const loadedFrom = runtime.map(({ object }) => dirname(object.path));
  // The releases of one install lie side by side.
  const beside = runtime.map((each) =>
    dirname(each.object.path).replace(`/${each.release}/compilers/`, `/${release}/compilers/`),
  );
  const indexed = runtimeFolders(machine, catalog).map(({ folder }) => folder);
  return distinct([...linkedAgainst, ...loadedFrom, ...beside, ...indexed]).filter(
    (folder) =>
      sdkOfRuntimeFolder(folder)?.release === release &&
      machine.locate(folder).kind === 'directory',
  );
}

function* fixesFor(input: RuleInput, wanted: ReleaseFile, runtime: ReleaseFile[]): Iterable<Fix> {
  const { process } = input;
  const folders = foldersOf(input, wanted.release, runtime);
  if (folders.length === 0) return;
  const others = runtime.filter(({ release }) => release !== wanted.release);
  for (const { object, label } of others) {
    const { rule, directory } = object.place;
    if (rule !== 'LD_LIBRARY_PATH') continue;
    yield {
      fix: `Take ${directory} out of LD_LIBRARY_PATH, or unload the module of ${label}.`,
      environment: notSearching(process, directory),
    };
  }
  for (const folder of folders) {
    yield {
      fix: `Put the runtime of ${wanted.label} first in LD_LIBRARY_PATH, or load its module.`,
      environment: searchingFirst(process, folder),
    };
  }
  // An RPATH is searched before LD_LIBRARY_PATH.
  for (const folder of folders) {
    yield {
      fix: `Link ${process.program.name} with the runtime of ${wanted.label} first on its run path.`,
      rebuilds: [
        { file: process.program.path, runPathAdded: [process.machine.spelledInside(folder)] },
      ],
      commands: [runPathFlag(process, folder)],
    };
  }
}

const byLabel = (files: ReleaseFile[]) => [...groupBy(files, ({ label }) => label)];
const objectsOf = (files: ReleaseFile[]) => files.map(({ object }) => object);

function evidenceFor(built: ReleaseFile[], runtime: ReleaseFile[]): string[] {
  const builds = built.map(({ object: { name, binary }, label }) => {
    return `${name} was built by ${label}: ${builtWith(binary).evidence.release}`;
  });
  const places = groupBy(objectsOf(runtime), ({ place }) => describePlace(place));
  const sources = [...places].map(([place, found]) => `${namesOf(found)}: found in ${place}`);
  return [...firstLines(builds), ...sources];
}

function describe(
  input: RuleInput,
  built: ReleaseFile[],
  runtime: ReleaseFile[],
  wanted: ReleaseFile,
): Draft<SdkReleaseMismatchCause> {
  const loaded = byLabel(runtime).map(([label]) => label);
  const mismatched = built.filter(({ label }) => loaded.length > 1 || label !== loaded[0]);
  const builds = byLabel(mismatched).map(([label, files]) => {
    return `${namesOf(objectsOf(files))} ${files.length > 1 ? 'were' : 'was'} built by ${label}`;
  });
  const isOlder = runtime.some(({ release }) => compareVersions(release, wanted.release) < 0);
  const isOneBuild = byLabel(built).length <= 1;
  const isEffect = ({ rule, symbols }: Finding) =>
    rule === 'unresolved-symbol' && symbols.every((name) => NVHPC_RUNTIME_SYMBOL.test(name));
  const outdated = namesOf(objectsOf(built.filter(({ label }) => label !== wanted.label)));
  const mismatch =
    loaded.length > 1
      ? `the process takes its runtime from ${listed(loaded)} at once`
      : `${listed(builds)}, but the process takes its runtime from ${loaded[0]}`;
  return {
    severity: 'warning',
    certainty: 'likely',
    message: `${input.process.program.name} may crash in the compiler's runtime: ${mismatch}`,
    symptom: isOlder
      ? 'An undefined symbol of the runtime, or a crash in it: it is older than the code that calls it.'
      : 'It may run. If not, expect an undefined symbol of the runtime, or a crash in it.',
    evidence: evidenceFor(built, runtime),
    fix: isOneBuild
      ? `Run it with the runtime of ${wanted.label} alone: load that module, or install that release. Or build it again with ${loaded.at(-1)}.`
      : `Build ${outdated} again with ${wanted.label}, and run with that release: a process holds one runtime.`,
    commands: [],
    symbols: [],
    objects: pathsOf(objectsOf([...mismatched, ...runtime])),
    cause: {
      kind: 'other-sdk-release',
      wanted: wanted.release,
      loaded: distinct(runtime.map(({ release }) => release)),
      folders: distinct(runtime.map(({ object }) => dirname(object.path))),
    },
    fixes: () => (isOneBuild ? fixesFor(input, wanted, runtime) : []),
    explains: isEffect,
  };
}

export const sdkReleaseMismatch = {
  id: 'sdk-release-mismatch',
  side: 'host',
  subject: 'symbols',
  key: ({ folders }) => ['NVHPC', { group: folders.slice(0, 1) }],
  explainedBy: PRESENCE_CHANGES,
  lens: noLens,
  check(input) {
    const runtime = runtimeLibraries(input.process);
    const built = runtime.length > 0 ? builtFiles(input.process) : [];
    if (byLabel([...built, ...runtime]).length < 2) return [];
    const [wanted] = (built.length > 0 ? built : runtime).toSorted((a, b) =>
      compareVersions(b.release, a.release),
    );
    return wanted ? [describe(input, built, runtime, wanted)] : [];
  },
} as const satisfies Rule<SdkReleaseMismatchCause>;
