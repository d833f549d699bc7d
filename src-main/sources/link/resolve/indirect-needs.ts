// The libraries that the linked libraries need in turn. Only GNU ld opens them, to see that those
// libraries' own references are met. It does not look in the folders of -L.
import { basename, dirname } from 'node:path';
import { perObject } from '../../../base/collections.ts';
import { InputError, attempt } from '../../../base/errors.ts';
import { unseenAt, type Unseen } from '../../../base/unseen.ts';
import { withOrigin } from '../../../facts/run-paths.ts';
import { globMatcher } from '../../../formats/names/glob.ts';
import type { Machine } from '../../../machine/machine.ts';
import type { IndirectNeed, Link, LinkedLibrary } from '../../../model/link.ts';
import { foldersIn } from '../command/programs.ts';
import { contentOf, isSameMachine, namesIn, textOf, tidyPath, under } from '../files.ts';
import { builtInFolders } from '../find-inputs.ts';

type Search = Pick<Link, 'machine' | 'command' | 'settings' | 'inputs' | 'libraryPath'>;

function foldersListedIn(machine: Machine, file: string, seen: Set<string>): string[] {
  const text = seen.has(file) ? '' : attempt(() => textOf(machine, file));
  seen.add(file);
  const lines = text instanceof InputError ? [] : text.replace(/#.*/g, '').split('\n');
  return lines.flatMap((line) => {
    const [first = '', pattern = ''] = line.trim().split(/\s+/);
    if (first !== 'include') return first || [];
    const folder = dirname(under(dirname(file), pattern));
    return namesIn(machine, folder)
      .filter(globMatcher(basename(pattern)))
      .flatMap((name) => foldersListedIn(machine, `${folder}/${name}`, seen));
  });
}

const configuredFolders = perObject((machine: Machine) =>
  foldersListedIn(machine, '/etc/ld.so.conf', new Set()),
);

function foldersFor(
  { machine, command, settings, libraryPath }: Search,
  requester: LinkedLibrary,
): string[] {
  const { runpath, rpath } = requester.file.elf.dynamic ?? {};
  const { runPathForLink, runPath, sysroot } = settings;
  const own = (runpath ?? rpath)?.split(':') ?? [];
  const system = sysroot ? [] : configuredFolders(machine);
  // A run path is meant for the machine that runs the program, which the sysroot stands for.
  const inSysroot = (folder: string) => (folder.startsWith('/') ? sysroot + folder : folder);
  return [
    ...runPathForLink,
    ...runPath.map(inSysroot),
    ...libraryPath,
    ...foldersIn(command, 'LD_LIBRARY_PATH'),
    ...own.map(inSysroot),
    ...system,
    ...builtInFolders(machine, settings),
  ].map((folder) => withOrigin(folder, dirname(requester.foundAt)));
}

function find(search: Search, name: string, requester: LinkedLibrary): IndirectNeed {
  const { machine, command, inputs } = search;
  // A library on the line serves, even one that --as-needed has dropped.
  const onLine = inputs.filter(
    ({ content, foundAt }) =>
      content.kind === 'shared' && [content.soname, basename(foundAt)].includes(name),
  );
  const searched = name.includes('/')
    ? [name]
    : foldersFor(search, requester).map((folder) => `${folder}/${name}`);
  const need: IndirectNeed = { name, neededBy: requester, library: null, obstacles: [] };
  for (const path of [...onLine.map(({ foundAt }) => foundAt), ...searched]) {
    const foundAt = under(command.folder, path);
    const file = contentOf(machine, foundAt);
    if (file.kind === 'unusable' || file.kind === 'unknown')
      need.obstacles.push({
        path: tidyPath(machine, foundAt),
        kind: file.kind,
        reason: file.reason,
      });
    if (file.kind !== 'shared' || !isSameMachine(file.elf.header, requester.file.elf.header))
      continue;
    need.library = {
      kind: 'library',
      name,
      input: null,
      foundAt: tidyPath(machine, foundAt),
      file,
      demand: null,
    };
    break;
  }
  return need;
}

/** Breadth first. */
export function indirectNeedsOf(search: Search, linked: LinkedLibrary[]): IndirectNeed[] {
  const known = new Set(linked.flatMap(({ name, foundAt }) => [name, basename(foundAt)]));
  const needs: IndirectNeed[] = [];
  const queue = [...linked];
  for (const neededBy of queue) {
    for (const name of neededBy.file.needs) {
      if (known.has(name)) continue;
      known.add(name);
      const need = find(search, name, neededBy);
      needs.push(need);
      if (need.library) queue.push(need.library);
    }
  }
  return needs;
}

/** The unseen places in which the linker may find a need that was not found. */
export function unseenNeeds(needs: IndirectNeed[]): Unseen[] {
  return needs
    .flatMap(({ library, obstacles }) => (library ? [] : obstacles))
    .filter(({ kind }) => kind === 'unknown')
    .map(({ path, reason }) => unseenAt('unreadable', path, reason));
}
