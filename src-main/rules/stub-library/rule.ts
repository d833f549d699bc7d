import { basename, dirname } from 'node:path';
import { describePlace, isNamed, liveObjects, loadChain, pathsOf } from '../../analysis/objects.ts';
import { distinct, groupBy } from '../../base/collections.ts';
import { shellWord } from '../../base/text.ts';
import type { Environment } from '../../model/environment.ts';
import type { LoadedObject, Process, SearchPlace } from '../../model/process.ts';
import { loadProcess } from '../../sources/ld-so/load-process.ts';
import type { Draft, Rule } from '../rule.ts';
import { isInStubsFolder } from '../shared/alternatives.ts';
import { PRESENCE_CHANGES, contestedLens } from '../shared/declarations.ts';
import { withoutPreload } from '../shared/try-fix.ts';
import { exportCommands } from '../shared/wording.ts';

const DRIVER_LIBRARY = /^lib(cuda|nvidia-ml)\.so(\.|$)/;
const STUB_FILES = ['libcuda.so', 'libcuda.so.1', 'libnvidia-ml.so', 'libnvidia-ml.so.1'];
const TOOLKIT_PATH = /cuda|nvidia|nvhpc|hpc_sdk/i;
const SYMPTOM =
  'CUDA calls fail with error 34, "CUDA driver is a stub library", or find no device, even on a GPU node.';

function loadedStubs(process: Process): LoadedObject[] {
  return liveObjects(process).filter(
    (object) =>
      object !== process.program && isInStubsFolder(object.path) && isNamed(object, DRIVER_LIBRARY),
  );
}

/** A folder that is not on this machine is judged by its path: it may be on the compute nodes. */
function holdsStubs({ machine }: Process, directory: string): boolean {
  const folder = machine.locate(directory);
  if (folder.kind !== 'directory') {
    return basename(directory) === 'stubs' && TOOLKIT_PATH.test(directory);
  }
  const holds = (name: string) => machine.locate(`${folder.path}/${name}`).kind === 'file';
  return basename(folder.path) === 'stubs' && STUB_FILES.some(holds);
}

function stubPlaces(process: Process): SearchPlace[] {
  const searchers = liveObjects(process).filter((object) => {
    const { dynamic } = object.binary.elf;
    return object === process.program || dynamic?.rpath || dynamic?.runpath;
  });
  return searchers
    .flatMap((object) => object.searchPath)
    .filter(({ rule }) => rule !== 'cache' && rule !== 'default')
    .filter(({ directory }) => holdsStubs(process, directory));
}

/** Without its stub the driver is absent from a login node, which is as it should be. */
function cure(process: Process, stubs: LoadedObject[], folder: string): Environment | null {
  const { machine, program, environment } = process;
  const isStub = (directory: string) =>
    machine.locate(directory).path === folder ||
    stubs.some(({ place }) => place.directory === directory);
  const preloaded = stubs.find(({ role }) => role === 'preload');
  const changed = {
    ...(preloaded ? withoutPreload(process, preloaded) : environment),
    libraryPath: environment.libraryPath.filter((directory) => !isStub(directory)),
  };
  const after = loadProcess(machine, program.path, changed);
  const remains =
    loadedStubs(after).some(({ path }) => dirname(path) === folder) ||
    stubPlaces(after).some(({ directory }) => isStub(directory));
  return remains ? null : changed;
}

function describe(process: Process, folder: string, stubs: LoadedObject[], places: SearchPlace[]) {
  const [stub] = stubs;
  const owners = distinct(places.flatMap(({ owner }) => owner ?? []));
  const lists = distinct(
    places.map(({ rule, owner }) => (owner ? `the ${rule} of ${owner.name}` : rule)),
  ).join(' and ');
  const tryFix = cure(process, stubs, folder);
  const removal = lists
    ? `Take ${folder} out of ${lists}`
    : `Stop loading ${stub?.foundAt}, which leads to the stub`;
  return {
    severity: stub ? 'error' : 'warning',
    certainty: stub ? 'certain' : 'likely',
    message: stub
      ? `${stub.name} resolves to a link-time stub, not to the driver`
      : `a folder of link-time stubs is on ${lists}`,
    symptom: stub ? SYMPTOM : `If the driver is ever looked for there: ${SYMPTOM}`,
    evidence: stub
      ? stubs.flatMap((each) => [
          `${each.path} was chosen through ${describePlace(each.place)}`,
          `loaded through ${loadChain(each)}`,
        ])
      : [`${folder} is searched before the folders that hold the driver`],
    fix: `${removal}. Give a stubs folder to the linker with -L only, never with -rpath.`,
    commands: tryFix ? exportCommands(process, tryFix) : [shellWord(`-L${folder}`)],
    symbols: [],
    objects: pathsOf([
      ...stubs,
      ...owners,
      ...stubs.flatMap(({ loadedBy }) => loadedBy ?? []),
      process.program,
    ]),
    tryFix,
  } satisfies Draft;
}

export const stubLibrary = {
  id: 'stub-library',
  side: 'host',
  subject: 'symbols',
  explainedBy: PRESENCE_CHANGES,
  lens: contestedLens,
  check({ process }) {
    const realFolder = (directory: string) => {
      const location = process.machine.locate(directory);
      return location.kind === 'directory' ? location.path : directory;
    };
    const stubs = groupBy(loadedStubs(process), ({ path }) => dirname(path));
    const places = groupBy(stubPlaces(process), ({ directory }) => realFolder(directory));
    return distinct([...stubs.keys(), ...places.keys()]).map((folder) =>
      describe(process, folder, stubs.get(folder) ?? [], places.get(folder) ?? []),
    );
  },
} as const satisfies Rule;
