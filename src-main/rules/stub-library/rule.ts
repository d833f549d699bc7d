// "CUDA driver is a stub library" (error 34), on a node that has a GPU.
//
// libcuda comes with the driver. So that programs can be linked where there is none, the toolkit
// has an empty stand-in, in a folder named stubs. If that folder reaches a run path or
// LD_LIBRARY_PATH, ld.so takes the stand-in before the driver, and every CUDA call fails.
import { dirname } from 'node:path';
import {
  describePlace,
  liveObjects,
  loadChain,
  pathsOf,
  sonameOf,
} from '../../analysis/objects.ts';
import { distinct, groupBy } from '../../base/collections.ts';
import { shellWord } from '../../base/text.ts';
import {
  DRIVER_STUB_FILES,
  isDriverLibrary,
  isInStubsFolder,
  isStubsFolder,
} from '../../facts/cuda.ts';
import type { StubLibraryCause } from '../../model/causes/loading.ts';
import type { Fix } from '../../model/fix.ts';
import type { LoadedObject, Process, SearchPlace } from '../../model/process.ts';
import type { Draft, Rule } from '../rule.ts';
import { notSearching, withoutPreload } from '../shared/changes.ts';
import { PRESENCE_CHANGES, contestedLens } from '../shared/declarations.ts';
import { prebuiltAs } from '../shared/reach.ts';
import { runPathEntriesFor } from '../shared/replacement.ts';

const TOOLKIT_PATH = /cuda|nvidia|nvhpc|hpc_sdk/i;
const SYMPTOM =
  'CUDA calls fail with error 34, "CUDA driver is a stub library", or find no device, even on a GPU node.';

function loadedStubs(process: Process): LoadedObject[] {
  return liveObjects(process).filter(
    (object) =>
      object !== process.program &&
      isInStubsFolder(object.path) &&
      [object.name, sonameOf(object)].some(isDriverLibrary),
  );
}

/** A folder that is not on this machine is judged by its path: it may be on the compute nodes. */
function holdsStubs({ machine }: Process, directory: string): boolean {
  const folder = machine.locate(directory);
  if (folder.kind !== 'directory') {
    return isStubsFolder(directory) && TOOLKIT_PATH.test(directory);
  }
  const mayHold = (name: string) =>
    machine.see(`${folder.path}/${name}`, 'file').state !== 'absent';
  return isStubsFolder(folder.path) && DRIVER_STUB_FILES.some(mayHold);
}

/** A stub's own run path leads to the folder that it lies in, which is harmless. */
function stubPlaces(process: Process): SearchPlace[] {
  const searchers = liveObjects(process).filter((object) => {
    const { dynamic } = object.binary.elf;
    return object === process.program || dynamic?.rpath || dynamic?.runpath;
  });
  return searchers
    .flatMap((object) => object.searchPath)
    .filter(({ rule }) => rule !== 'cache' && rule !== 'default')
    .filter(({ directory }) => holdsStubs(process, directory))
    .filter(({ owner }) => !owner || !isInStubsFolder(owner.path));
}

/** Removes the stubs' folder from every search path. On a login node the driver is then absent. */
function removalOf(process: Process, stubs: LoadedObject[], places: SearchPlace[]) {
  const ways = [...places, ...stubs.map(({ place }) => place)];
  let { environment } = process;
  for (const { rule, directory } of ways) {
    if (rule === 'LD_LIBRARY_PATH')
      environment = notSearching({ ...process, environment }, directory);
  }
  for (const stub of stubs) environment = withoutPreload({ ...process, environment }, stub);
  const rebuilds = [...groupBy(ways, ({ owner }) => owner)].flatMap(([owner, own]) =>
    owner ? [{ file: owner.path, runPathDropped: distinct(own.flatMap(runPathEntriesFor)) }] : [],
  );
  return { environment, rebuilds };
}

function describe(process: Process, folder: string, stubs: LoadedObject[], places: SearchPlace[]) {
  const [stub] = stubs;
  const owners = distinct(places.flatMap(({ owner }) => owner ?? []));
  const lists = distinct(
    places.map(({ rule, owner }) => (owner ? `the ${rule} of ${owner.name}` : rule)),
  ).join(' and ');
  const removal = lists
    ? `Take ${folder} out of ${lists}`
    : `Stop loading ${stub?.foundAt}, which leads to the stub`;
  const advice = {
    fix: `${removal}. Give a stubs folder to the linker with -L only, never with -rpath.`,
    commands: owners.length > 0 ? [shellWord(`-L${folder}`)] : [],
  };
  return {
    severity: stub ? 'error' : 'warning',
    certainty: stub ? 'certain' : 'likely',
    message: stub
      ? `CUDA will find no GPU: ${stub.name} resolves to a link-time stub, not to the driver`
      : `CUDA may find no GPU: a folder of link-time stubs is on ${lists}`,
    symptom: stub ? SYMPTOM : `If the driver is ever looked for there: ${SYMPTOM}`,
    evidence: stub
      ? stubs.flatMap((each) => [
          `${each.path} was chosen through ${describePlace(each.place)}`,
          `loaded through ${loadChain(each)}`,
        ])
      : [`${folder} is searched before the folders that hold the driver`],
    ...advice,
    symbols: [],
    objects: pathsOf([
      ...stubs,
      ...owners,
      ...stubs.flatMap(({ loadedBy }) => loadedBy ?? []),
      process.program,
    ]),
    cause: { kind: stub ? 'stub-loaded' : 'stub-folder-searched', folder },
    fixes: (): Fix[] => [{ ...advice, ...removalOf(process, stubs, places) }],
  } satisfies Draft<StubLibraryCause>;
}

export const stubLibrary = {
  id: 'stub-library',
  side: 'host',
  subject: 'symbols',
  key: ({ folder }) => ['stubs', { group: [folder] }],
  explainedBy: PRESENCE_CHANGES,
  lens: contestedLens,
  check({ process, install }) {
    const realFolder = (directory: string) => {
      const location = process.machine.locate(directory);
      return location.kind === 'directory' ? location.path : directory;
    };
    const stubs = groupBy(loadedStubs(process), ({ path }) => dirname(path));
    const places = groupBy(stubPlaces(process), ({ directory }) => realFolder(directory));
    // One stub may need another, but nothing loads the first.
    if (install && isInStubsFolder(install.member.path)) return [];
    return distinct([...stubs.keys(), ...places.keys()]).map((folder) => {
      const ways = places.get(folder) ?? [];
      const draft = describe(process, folder, stubs.get(folder) ?? [], ways);
      const isShippedSo = ways.every(
        ({ owner }) => owner && prebuiltAs(process.machine, owner.path),
      );
      const fix = `Nothing, while ${folder} holds no libcuda.so.1. Do not make that link there.`;
      return isShippedSo && !stubs.has(folder)
        ? { ...draft, severity: 'note' as const, fix, commands: [] }
        : draft;
    });
  },
} as const satisfies Rule<StubLibraryCause>;
