// What a running process has loaded. Its memory map gives the files. Their order is in ld.so's own
// list, if its memory may be read. Nothing says which dlopen loaded what, or with which flags.
import fs from 'node:fs';
import { basename } from 'node:path';
import { distinct, groupBy } from '../../../base/collections.ts';
import { InputError, UnseenError, attempt } from '../../../base/errors.ts';
import { listed } from '../../../base/text.ts';
import { unseenAt } from '../../../base/unseen.ts';
import { ElfFile } from '../../../formats/elf/elf-file.ts';
import type { FileTree } from '../../../machine/file-tree.ts';
import { gpusHere } from '../../../machine/gpus.ts';
import { environmentFromVariables } from '../../../model/loader-variables.ts';
import type { ObservedFile, Recording } from '../../../model/recording.ts';
import { RECORDING_FORMAT } from '../../../model/run.ts';
import { isLoader } from '../../../facts/glibc.ts';
import { addressesInLoadOrder } from './memory-image.ts';
import { argumentsOf, mappingsOf, procLink, variablesOf, type Mapping } from './proc.ts';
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

/** The first mapping of each loaded file, but not of data files. Files loaded later have lower addresses. */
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

/** Names each library as the file that needs it does, or by its path if none needs it. */
function namedFiles(
  tree: FileTree,
  paths: string[],
  isOrdered: boolean,
  withCode: Set<string>,
): ObservedFile[] {
  const libraries = paths.flatMap((path) => {
    const dynamic = attempt(() => tree.open(path).elf.dynamic);
    // A library that may not be read is loaded all the same. A mapped device or data file is none.
    if (dynamic instanceof UnseenError && withCode.has(path))
      return { path, dependencies: [], soname: null };
    if (!dynamic || dynamic instanceof InputError) return [];
    return { path, dependencies: dynamic.dependencies, soname: dynamic.soname };
  });
  const needs = libraries.map(({ dependencies }) => dependencies.map(({ name }) => name));
  return libraries.map(({ path, soname }, at) => {
    const asked = (isOrdered ? needs.slice(0, at) : needs).flat();
    const isOwn = (name: string) =>
      name === soname || `${basename(path)}.`.startsWith(`${basename(name)}.`);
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
  ].flat();
}

const unrecovered = ({ path }: Recovered) =>
  unseenAt(
    'denied',
    path,
    "replaced or removed since the process started, and the process's memory may not be read",
    'Run linkscope as root, or with the rights of a debugger.',
  );

/** Under `ld.so PROGRAM`, the kernel takes ld.so for the program. Some libraries can be run too. */
function programAmong(pid: number, loaded: Mapping[]): string | undefined {
  const tree = processTree(pid, []);
  return loaded.find((first) => {
    const elf = attempt(() => {
      const source = first.isDeleted ? recover(pid, first, false).source : null;
      return source ? new ElfFile(source) : tree.open(first.path).elf;
    });
    return !(elf instanceof InputError) && elf.interpreter && !elf.dynamic?.soname;
  })?.path;
}

/** ld.so's `--library-path` takes the place of the variable, and its `--preload` adds to it. */
function withLoaderOptions(variables: Record<string, string>, [, ...words]: string[]) {
  const given = { ...variables };
  while (words[0]?.startsWith('--')) {
    const option = words.shift();
    const value = option === '--inhibit-cache' ? '' : (words.shift() ?? '');
    if (option === '--library-path') given.LD_LIBRARY_PATH = value;
    if (option === '--preload') given.LD_PRELOAD = `${given.LD_PRELOAD ?? ''} ${value}`;
  }
  return given;
}

export function inspectLiveProcess(pid: number): { tree: FileTree; recording: Recording } {
  const mappings = readableMappings(pid);
  const executable = procLink(pid, 'exe');
  const loaded = loadedFiles(mappings);
  const program = (isLoader(executable) && programAmong(pid, loaded)) || executable;
  const variables = variablesOf(pid);
  const ordered = pathsInLoadOrder(
    pid,
    mappings,
    loaded.find(({ path }) => path === program),
  );
  const paths = distinct([program, ...(ordered ?? loaded.map(({ path }) => path))]);
  const recovered = loaded
    .filter(({ isDeleted, path }) => isDeleted && paths.includes(path))
    .map((first) => recover(pid, first, first.path === executable));
  const tree = processTree(pid, recovered);
  const code = mappings.filter(({ isCode, isDeleted }) => isCode && !isDeleted);
  const files = namedFiles(tree, paths, ordered !== null, new Set(code.map(({ path }) => path)));
  const process = {
    pids: [pid],
    invokedAs: program,
    program,
    cwd: procLink(pid, 'cwd'),
    ...environmentFromVariables(
      program === executable ? variables : withLoaderOptions(variables, argumentsOf(pid)),
    ),
    started: true,
    files: files.filter(({ path }) => path !== program),
    calls: [],
    bindings: [],
    shows: { program: true, order: ordered !== null, calls: false, flags: false, laziness: false },
    remarks: remarksOn(recovered),
    unseen: recovered.filter(({ source }) => !source).map(unrecovered),
  };
  const header = { format: RECORDING_FORMAT, version: 1, origin: 'live', ending: null } as const;
  const gpus = gpusHere(variables);
  return { tree, recording: { ...header, processes: [process], stamps: {}, gpus } };
}
