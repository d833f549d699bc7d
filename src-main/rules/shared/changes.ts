// The changes of environment that fixes are made of. Each gives the whole new environment.
import { basename } from 'node:path';
import { distinct } from '../../base/collections.ts';
import type { Dlopen, Environment } from '../../model/environment.ts';
import type { LoadedObject, Process } from '../../model/process.ts';

/** Puts libraries, given by name or path, first among the program's needs. */
export function linkingFirst({ environment }: Process, libraries: string[]): Environment {
  return { ...environment, linkOrder: distinct([...libraries, ...environment.linkOrder]) };
}

/** How a link order names a loaded library: the program can only search for its own needs. */
export function linkName({ program }: Process, library: LoadedObject): string {
  return program.needs.find(({ object }) => object === library)?.name ?? library.foundAt;
}

export function searchingFirst({ environment }: Process, ...folders: string[]): Environment {
  return { ...environment, libraryPath: distinct([...folders, ...environment.libraryPath]) };
}

/** Takes a folder off the library path, under every name that leads to it. */
export function notSearching({ environment, machine }: Process, folder: string): Environment {
  const real = (path: string) => machine.locate(path).path;
  const isKept = (entry: string) =>
    entry !== folder &&
    (machine.locate(entry).kind !== 'directory' || real(entry) !== real(folder));
  return { ...environment, libraryPath: environment.libraryPath.filter(isKept) };
}

export function preloading({ environment }: Process, ...paths: string[]): Environment {
  return { ...environment, preload: distinct([...paths, ...environment.preload]) };
}

export function withoutPreload({ environment }: Process, library: LoadedObject): Environment {
  const preload = environment.preload.filter(
    (name) => basename(name) !== library.name || library.role !== 'preload',
  );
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

/** Moves the dlopen calls that brought these objects in ahead of the others: another import order. */
export function openingFirst(
  { environment, dlopens }: Process,
  ...objects: LoadedObject[]
): Environment {
  const calls = environment.dlopen.filter((_, index) =>
    objects.some(({ dlopen }) => dlopen === dlopens[index]),
  );
  return { ...environment, dlopen: distinct([...calls, ...environment.dlopen]) };
}
