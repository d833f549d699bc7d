// A fix is offered for trying only after the process has been loaded with it and seen to be cured.
import { basename } from 'node:path';
import { distinct } from '../../base/collections.ts';
import { attempt } from '../../base/errors.ts';
import type { Dlopen, Environment } from '../../model/environment.ts';
import type { LoadedObject, Process } from '../../model/process.ts';
import { loadProcess } from '../../sources/ld-so/load-process.ts';

const MOST_TRIALS = 6;

const missingNames = (process: Process) => process.missing.map(({ name }) => name);

/** A cure must not lose a library that was found, or a version that was there. */
function breaksNothing(before: Process, after: Process): boolean {
  const loaded = new Set(before.objects.map(({ name }) => name));
  const alreadyMissing = new Set(missingNames(before));
  const versions = (process: Process) =>
    process.missingVersions.filter(({ effect }) => effect !== 'complaint').length;
  const named = new Set([...after.environment.linkOrder, ...after.environment.preload]);
  return (
    versions(after) <= versions(before) &&
    missingNames(after).every(
      (name) => alreadyMissing.has(name) || !(loaded.has(name) || named.has(name)),
    )
  );
}

/** The first of these environments under which `isCured` holds. */
export function workingFix(
  process: Process,
  candidates: Environment[],
  isCured: (changed: Process) => boolean,
): Environment | null {
  const works = (environment: Environment) => {
    const changed = loadProcess(process.machine, process.program.path, environment);
    return breaksNothing(process, changed) && isCured(changed);
  };
  const unchanged = JSON.stringify(process.environment);
  const changes = candidates.filter((candidate) => JSON.stringify(candidate) !== unchanged);
  return changes.slice(0, MOST_TRIALS).find((each) => attempt(() => works(each)) === true) ?? null;
}

/** Puts libraries, given by name or path, first among the program's needs. */
export function linkingFirst({ environment }: Process, libraries: string[]): Environment {
  return { ...environment, linkOrder: distinct([...libraries, ...environment.linkOrder]) };
}

/** How a link order names a loaded library: the program can only search for its own needs. */
export function linkName({ program }: Process, library: LoadedObject): string {
  return program.needs.find(({ object }) => object === library)?.name ?? library.foundAt;
}

export function searchingFirst({ environment }: Process, folder: string): Environment {
  return { ...environment, libraryPath: distinct([folder, ...environment.libraryPath]) };
}

export function preloading({ environment }: Process, path: string): Environment {
  return { ...environment, preload: distinct([path, ...environment.preload]) };
}

export function withoutPreload({ environment }: Process, library: LoadedObject): Environment {
  const preload = environment.preload.filter((name) => basename(name) !== library.name);
  return { ...environment, preload };
}

/** Changes the flags of the dlopen calls that brought these objects in. */
export function reopening(
  { environment, dlopens }: Process,
  objects: LoadedObject[],
  flags: Partial<Dlopen>,
): Environment {
  const dlopen = environment.dlopen.map((request, index) => {
    const isConcerned = objects.some((object) => object.dlopen === dlopens[index]);
    return isConcerned ? { ...request, ...flags } : request;
  });
  return { ...environment, dlopen };
}
