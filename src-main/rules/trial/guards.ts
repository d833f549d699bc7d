// What must never be advised, even where a trial would pass: the harm lies outside this process.
import { basename } from 'node:path';
import { isWithin } from '../../machine/machine.ts';
import type { Environment } from '../../model/environment.ts';
import type { Change, Rebuild } from '../../model/fix.ts';
import type { Process } from '../../model/process.ts';
import * as whose from '../shared/provenance.ts';

const added = (before: string[], after: string[]) => after.filter((each) => !before.includes(each));

/** Why a folder may not go on a search path; null if it may. */
export function objectionToFolder({ machine, objects }: Process, folder: string): string | null {
  if (folder.includes(':'))
    return `ld.so would split ${folder} at its colon, which nothing can quote`;
  if (basename(folder) === 'stubs') return `${folder} holds link-time stubs, which do nothing`;
  // LD_LIBRARY_PATH reaches every program, so a part that this one does not load counts too.
  const ownLibc = objects.find(({ name }) => name === 'libc.so.6');
  const isOwn = ownLibc?.path === machine.locate(`${folder}/libc.so.6`).path;
  const hasOtherGlibc = !isOwn && whose.glibcPartsIn(machine, folder).length > 0;
  return hasOtherGlibc ? `${folder} holds another glibc, which crashes under this ld.so` : null;
}

function* environmentObjections(process: Process, to: Environment) {
  const from = process.environment;
  for (const folder of added(from.libraryPath, to.libraryPath)) {
    yield objectionToFolder(process, folder);
    if (folder.includes(';')) yield `ld.so would split ${folder} at its semicolon`;
  }
  for (const path of added(from.preload, to.preload)) {
    if (whose.isGlibcPart(path)) yield 'a part of glibc works only with its own ld.so and libc';
    if (whose.isInStubsFolder(path)) yield `${path} is a link-time stub, which does nothing`;
    if (/[: ]/.test(path)) yield `ld.so would split ${path} at its colon or space`;
  }
}

function* rebuildObjections(process: Process, rebuild: Rebuild) {
  const object = process.objects.find(({ path }) => path === rebuild.file);
  if (!object) return;
  if (whose.isClosedLibrary(object) || whose.isGlibcPart(object.name)) {
    yield `${object.name} is its vendor's to build`;
  }
  for (const folder of rebuild.runPathAdded ?? []) {
    yield objectionToFolder(process, folder);
    const tree = folder.startsWith('/') ? whose.buildTreeOf(process.machine, folder) : null;
    if (tree && !isWithin(tree, object.path)) yield `${tree} is a build tree, which will not last`;
  }
  for (const { name, object: library } of object.needs) {
    if (!library || !rebuild.needsDropped?.includes(name)) continue;
    const isReplaced = Boolean(rebuild.needsFirst?.length || rebuild.needsLast?.length);
    const isUsed = object.bindings.some(({ to }) => to === library);
    if (isUsed && !isReplaced && whose.isUsersLibrary(library)) {
      yield `${object.name} uses ${name}, which is no mere runtime`;
    }
  }
}

/** Why a change may not be advised; null if it may. */
export function objectionTo(process: Process, { environment, rebuilds = [] }: Change) {
  const objections = [
    ...(environment ? environmentObjections(process, environment) : []),
    ...rebuilds.flatMap((rebuild) => [...rebuildObjections(process, rebuild)]),
  ];
  return objections.find((objection) => objection !== null) ?? null;
}
