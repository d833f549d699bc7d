// libcuda must be the same release as the host's kernel module, so only the host's copy works.
import { basename, dirname } from 'node:path';
import { deviceFilesOf } from '../../analysis/device/files.ts';
import { platformOf } from '../../analysis/device/launch/target.ts';
import { describePlace, liveObjects, pathsOf } from '../../analysis/objects.ts';
import { distinct } from '../../base/collections.ts';
import { listed } from '../../base/text.ts';
import { compareVersions } from '../../base/versions.ts';
import { DRIVER_FOLDER } from '../../facts/apptainer.ts';
import {
  LIBCUDA,
  cudartRelease,
  driverVersionIn,
  isDriverLibrary,
  isInStubsFolder,
} from '../../facts/cuda.ts';
import type { SearchPlace } from '../../model/process.ts';
import { preloading, searchingFirst } from '../shared/changes.ts';
import type { Container, OwnDraft } from './container.ts';

interface Copy {
  name: string;
  path: string;
  place: SearchPlace;
  /** False for one that only Apptainer 1.5 and later would take. */
  isSure: boolean;
}

/** The driver libraries that the process gets. CUDA's runtime opens libcuda with dlopen. */
function copiesTaken({ process }: Container): Copy[] {
  const { machine, environment } = process;
  const objects = liveObjects(process);
  const loaded = objects.filter(({ name, role }) => role !== 'program' && isDriverLibrary(name));
  const copies = loaded.map(({ name, path, place }) => ({ name, path, place, isSure: true }));
  const withCode = deviceFilesOf(process).binaries;
  const caller =
    objects.find(({ name }) => cudartRelease(name) !== null) ??
    objects.find(({ binary }) => withCode.includes(binary)) ??
    loaded[0]?.loadedBy;
  const onPath = (caller?.searchPath ?? []).flatMap((place) => {
    const found = machine.locate(`${place.directory}/${LIBCUDA}`);
    return found.kind === 'file' ? { name: LIBCUDA, path: found.path, place } : [];
  });
  const [first] = copies.some(({ name }) => name === LIBCUDA) ? [] : onPath;
  const setsNoPath = environment.libraryPath.join() === DRIVER_FOLDER;
  const inDefault = setsNoPath ? onPath.find(({ place }) => place.rule === 'default') : undefined;
  return [
    ...copies,
    ...(first ? [{ ...first, isSure: true }] : []),
    ...(inDefault ? [{ ...inDefault, isSure: false }] : []),
  ];
}

function verdictOn(
  { path }: Copy,
  hosts: string | null,
): Pick<OwnDraft, 'severity' | 'certainty' | 'symptom'> & { what: string } {
  const release = driverVersionIn(path);
  if (isInStubsFolder(path)) {
    return {
      what: 'link-time stub of',
      severity: 'error',
      certainty: 'certain',
      symptom: 'CUDA calls fail with error 34, "CUDA driver is a stub library".',
    };
  }
  const order = release && hosts ? compareVersions(release, hosts) : null;
  if (order === 0) {
    return {
      what: 'own',
      severity: 'note',
      certainty: 'certain',
      symptom: "None until the host's driver is updated.",
    };
  }
  if (order !== null && order > 0 && /\/compat\b/.test(path)) {
    const symptom =
      'None on a data-centre GPU whose driver it supports. On another: error 804, "forward compatibility was attempted on non supported HW".';
    return { what: 'forward-compatible', severity: 'note', certainty: 'likely', symptom };
  }
  const symptom =
    'CUDA calls fail with error 803, "system has unsupported display driver / cuda driver combination".';
  return {
    what: 'own',
    severity: 'error',
    certainty: order === null ? 'likely' : 'certain',
    symptom,
  };
}

export function imageDriverWins(container: Container): OwnDraft[] {
  const { process, image } = container;
  if (!image.binds.some(({ kind }) => kind === 'driver')) return [];
  const copies = new Map(
    copiesTaken(container)
      .toReversed()
      .map((copy) => [copy.path, copy]),
  );
  return [...copies.values()].flatMap((copy): OwnDraft[] => {
    const { name, path, place, isSure } = copy;
    const hosts = container.bindOf(`${DRIVER_FOLDER}/${name}`);
    if (!hosts || container.bindOf(path)) return [];
    const { what, severity, ...verdict } = verdictOn(copy, driverVersionIn(hosts.from));
    const fix =
      place.rule === 'RPATH'
        ? {
            fix: `Preload the host's ${name}, and take ${dirname(path)} off the run path in the image's next build.`,
            environment: preloading(process, hosts.at),
          }
        : {
            fix: `Put ${DRIVER_FOLDER} first on the container's LD_LIBRARY_PATH, and leave ${basename(path)} off the path in the image's next build.`,
            environment: searchingFirst(process, DRIVER_FOLDER),
          };
    return [
      {
        cause: { kind: 'image-driver-wins', library: path },
        ...verdict,
        severity: isSure || severity === 'note' ? severity : 'warning',
        message: `${isSure ? '' : 'from Apptainer 1.5 on, '}the image's ${what} ${name} is taken, and not the host's driver`,
        evidence: [
          `${path} is found through ${describePlace(place)}`,
          `--nv put the host's ${hosts.from} in ${DRIVER_FOLDER}, which is searched later`,
        ],
        fix: isSure ? fix.fix : `Remove ${path} from the image.`,
        commands: [],
        symbols: [],
        objects: [path, process.program.path],
        ...(isSure && { fixes: () => [fix] }),
        explains: ({ rule, objects }) => rule === 'stub-library' && objects.includes(path),
      },
    ];
  });
}

/** A job that asks for a GPU starts a program with device code, which can open no libcuda. */
function opensNoDriver(container: Container): boolean {
  const { process, image, target } = container;
  const isForNvidia =
    image.isStarted && target.gpu !== null && platformOf(target)?.gpu.arch.startsWith('sm_');
  return (
    Boolean(isForNvidia) &&
    deviceFilesOf(process).binaries.length > 0 &&
    copiesTaken(container).length === 0
  );
}

export function driverNotBound(container: Container): OwnDraft[] {
  const { process, image } = container;
  const failures = process.missing.filter(
    ({ name, state }) => state === 'missing' && isDriverLibrary(name),
  );
  const [first] = failures;
  if (image.nv || !(first ?? opensNoDriver(container))) return [];
  const libraries = first ? distinct(failures.map(({ name }) => name)) : [LIBCUDA];
  const ifStarted = first?.dlopen === null ? 'error' : 'warning';
  return [
    {
      cause: { kind: 'driver-not-bound' },
      // The finding about the missing library is folded in, and may bring a worse severity.
      severity: image.isStarted ? ifStarted : 'note',
      certainty: 'certain',
      message: `${listed(libraries)} is not in the container without --nv`,
      symptom: `Without --nv: "${first?.error ?? 'CUDA driver version is insufficient for CUDA runtime version'}".`,
      evidence: ["the driver's libraries come from the host, and an image must not hold them"],
      fix: 'Start the container with --nv, on a node that has a GPU.',
      commands: [],
      symbols: [],
      libraries,
      objects: pathsOf(first ? failures.map(({ neededBy }) => neededBy) : [process.program]),
      explains: (other) =>
        other.rule === 'missing-library' && (other.libraries?.every(isDriverLibrary) ?? false),
    },
  ];
}
