// What a running process has loaded. Its memory map gives the files. Their order is in ld.so's own
// list, if its memory may be read. Nothing says which dlopen loaded what, or with which flags.
import fs from 'node:fs';
import { basename } from 'node:path';
import { distinct, groupBy } from '../../../base/collections.ts';
import { InputError, attempt } from '../../../base/errors.ts';
import { listed } from '../../../base/text.ts';
import type { FileTree } from '../../../machine/file-tree.ts';
import { environmentFromVariables } from '../../../model/loader-variables.ts';
import { RECORDING_FORMAT, type ObservedFile, type Recording } from '../../../model/recording.ts';
import { addressesInLoadOrder } from './memory-image.ts';
import { loaderVariablesOf, mappingsOf, procLink, type Mapping } from './proc.ts';
import { processTree, recover, type Recovered } from './process-tree.ts';

function readableMappings(pid: number): Mapping[] {
  const refusal = (reason: string) => new InputError(`--pid ${pid}`, reason);
  if (!fs.existsSync(`/proc/${pid}`)) throw refusal('no such process on this machine');
  const mappings = attempt(() => mappingsOf(pid));
  if (mappings instanceof InputError) {
    throw refusal(`${mappings.reason}; only a process's owner and root may inspect it`);
  }
  if (mappings.length === 0) throw refusal('it has ended, or is a part of the kernel');
  return mappings;
}

/** The first mapping of each file that looks loaded, and not merely read. Later ones lie lower. */
function loadedFiles(mappings: Mapping[]): Mapping[] {
  return [...groupBy(mappings, ({ path, isDeleted }) => `${isDeleted} ${path}`).values()]
    .filter((parts) => parts.length > 1 || parts.some(({ isCode }) => isCode))
    .flatMap((parts) => parts.find(({ offset }) => offset === 0) ?? [])
    .reverse();
}

function pathsInLoadOrder(pid: number, mappings: Mapping[], program: Mapping | undefined) {
  const addresses = program && attempt(() => addressesInLoadOrder(pid, program));
  if (!addresses || addresses instanceof InputError) return null;
  const holder = (address: number) =>
    mappings.find(({ start, end }) => start <= address && address < end);
  return distinct(addresses.flatMap((address) => holder(address)?.path ?? []));
}

/** A library goes by the name that another needs it under. One that none needs was opened by path. */
function namedFiles(tree: FileTree, paths: string[], isOrdered: boolean): ObservedFile[] {
  const libraries = paths.flatMap((path) => {
    const dynamic = attempt(() => tree.open(path).elf.dynamic);
    return dynamic && !(dynamic instanceof InputError) ? { path, dynamic } : [];
  });
  const needs = libraries.map(({ dynamic }) => dynamic.dependencies.map(({ name }) => name));
  return libraries.map(({ path, dynamic }, at) => {
    const asked = (isOrdered ? needs.slice(0, at) : needs).flat();
    const isOwn = (name: string) =>
      name === dynamic.soname || `${basename(path)}.`.startsWith(`${basename(name)}.`);
    return { name: asked.find(isOwn) ?? path, found: true, path, atStartup: null };
  });
}

function remarksOn(recovered: Recovered[]): string[] {
  const sentence = (files: Recovered[], how: string) =>
    files.length > 0
      ? `Replaced or removed since it started: ${listed(files.map(({ path }) => path))}. ${how}`
      : [];
  const readable = recovered.filter(({ source }) => source);
  return [
    sentence(
      readable.filter(({ isFromMemory }) => !isFromMemory),
      'The answer is about what it loaded, and not what is on disk now.',
    ),
    sentence(
      readable.filter(({ isFromMemory }) => isFromMemory),
      'What it loaded was read from its memory, which lacks hidden symbols and section names.',
    ),
    sentence(
      recovered.filter(({ source }) => !source),
      'Its memory may not be read, so the answer is about what is on disk now, and may be wrong.',
    ),
  ].flat();
}

export function inspectLiveProcess(pid: number): { tree: FileTree; recording: Recording } {
  const mappings = readableMappings(pid);
  const program = procLink(pid, 'exe');
  const loaded = loadedFiles(mappings);
  const ordered = pathsInLoadOrder(
    pid,
    mappings,
    loaded.find(({ path }) => path === program),
  );
  const paths = distinct([program, ...(ordered ?? loaded.map(({ path }) => path))]);
  const recovered = loaded
    .filter(({ isDeleted, path }) => isDeleted && paths.includes(path))
    .map((first) => recover(pid, first, first.path === program));
  const tree = processTree(pid, recovered);
  const process = {
    pids: [pid],
    invokedAs: program,
    program,
    cwd: procLink(pid, 'cwd'),
    ...environmentFromVariables(loaderVariablesOf(pid)),
    started: true,
    files: namedFiles(tree, paths, ordered !== null).filter(({ path }) => path !== program),
    calls: [],
    bindings: [],
    shows: { program: true, order: ordered !== null, calls: false, flags: false, laziness: false },
    remarks: remarksOn(recovered),
  };
  const header = { format: RECORDING_FORMAT, version: 1, origin: 'live', ending: null } as const;
  return { tree, recording: { ...header, processes: [process], stamps: {} } };
}
