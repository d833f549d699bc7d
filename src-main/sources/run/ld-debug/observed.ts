// From the lines of a log to facts about a process. The log names a program only by its argv[0],
// and shows its variables only by their effects, so both may have to be worked out.
import { basename, join } from 'node:path';
import { distinct } from '../../../base/collections.ts';
import { InputError, attempt } from '../../../base/errors.ts';
import { VDSO, isLoader } from '../../../facts/glibc.ts';
import { unseenAt, type Unseen } from '../../../base/unseen.ts';
import type { Machine } from '../../../machine/machine.ts';
import type { ObservedCall, ObservedFile, ObservedProcess } from '../../../model/recording.ts';
import { examine } from '../../ld-so/candidate.ts';
import { needsOf } from '../needs.ts';
import type { LoggedProcess } from './logged-process.ts';

/** What is known of a process from outside its log. */
export type Surroundings = Pick<ObservedProcess, 'program' | 'libraryPath' | 'preload'> & {
  /** Where it may have been started, the likeliest first. */
  folders: string[];
  /** The folders of PATH. */
  commandPath: string[];
};

const PROCESSOR_FOLDER =
  'tls|x86_64|haswell|xeon_phi|avx512_1|i[56]86|sse2|aarch64|atomics|power\\d+|altivec|dfp';
const PROCESSOR_SUBFOLDER = new RegExp(`^(/glibc-hwcaps/[^/]+|(/(${PROCESSOR_FOLDER}))+)$`);

/** ld.so prints each folder of a list after the subfolders that it tries for this processor. */
function foldersIn(list: string): string[] {
  const folders: string[] = [];
  for (const entry of list.split(':').reverse()) {
    const [next] = folders;
    const rest = next === '.' ? `/${entry}` : entry.slice(next?.length);
    const isSubfolder = next && (next === '.' || entry.startsWith(next));
    if (!isSubfolder || !PROCESSOR_SUBFOLDER.test(rest)) folders.unshift(entry || '.');
  }
  return folders;
}

function loggedLibraryPath({ searchPaths, topics }: LoggedProcess): string[] | null {
  const list = searchPaths.get('LD_LIBRARY_PATH') ?? searchPaths.get('--library-path');
  if (list) return foldersIn(list);
  return topics.has('libs') ? [] : null;
}

/** Where a program of that name may be: by its own $ORIGIN, beside its libraries, or on PATH. */
function candidates(logged: LoggedProcess, { folders, commandPath }: Surroundings): string[] {
  const { invokedAs, searchPaths, files } = logged;
  if (invokedAs.startsWith('/')) return [invokedAs];
  const runPath = ['RPATH', 'RUNPATH'].flatMap((tag) =>
    foldersIn(searchPaths.get(`${tag} from file ${invokedAs}`) ?? ''),
  );
  const origins = runPath.map((folder) => folder.split('/..')[0]);
  const prefixes = files.flatMap(
    ({ path }) => /^(\/(?!usr\/lib).+?)\/lib(64)?\//.exec(path ?? '')?.[1] ?? [],
  );
  const named = (places: (string | undefined)[]) =>
    distinct(places).map((place) => `${place}/${basename(invokedAs)}`);
  const hinted = named([...origins, ...prefixes.map((prefix) => `${prefix}/bin`)]);
  return invokedAs.includes('/')
    ? [...folders.map((folder) => `${folder}/${invokedAs}`), ...hinted]
    : [...hinted, ...named(commandPath)];
}

function guessProgram(machine: Machine, logged: LoggedProcess, around: Surroundings) {
  const asked = new Set(logged.files.map(({ name }) => basename(name)));
  const programs = candidates(logged, around).flatMap((path) => {
    const found = machine.locate(machine.root + path);
    const kind = found.kind === 'file' && attempt(() => machine.open(found.path).elf.kind);
    return kind && !(kind instanceof InputError) ? found.path : [];
  });
  const fits = (path: string) =>
    needsOf(machine, path).every((name) => asked.has(basename(name)) || isLoader(name));
  const best = programs.find(fits) ?? programs[0];
  return best === undefined ? null : machine.spelledInside(best);
}

function symlinkTo(machine: Machine, program: string, invokedAs: string, folders: string[]) {
  const paths = invokedAs.startsWith('/')
    ? [invokedAs]
    : folders.map((folder) => join(folder, invokedAs));
  const locate = (path: string) => machine.locate(machine.root + path);
  const first = paths.find((path) => locate(path).kind === 'file');
  return first && first !== program && locate(first).path === machine.root + program
    ? first
    : undefined;
}

/** A parent may give a program any argv[0], such as a title with its arguments. */
function withoutTitle(invokedAs: string, program: string | null): string {
  // A path may hold : and @, as in python@3.12.
  const mark = /^\.{0,2}\//.test(invokedAs) ? /[\s=]/ : /[\s=:@]/;
  if (!mark.test(invokedAs)) return invokedAs;
  return program ?? invokedAs.split(mark, 1)[0] ?? '';
}

function gapsIn({ pid, isCut, started, endsInError, topics }: LoggedProcess): Unseen[] {
  const endsInStartup = topics.has('files') && !started && !endsInError;
  if (!isCut && !endsInStartup) return [];
  const reason = `it stops ${started ? 'in the middle of a step' : 'during start-up'}, so the rest of the run is not known`;
  const remedy = 'Give the whole log, or record the run again.';
  return [unseenAt('unreadable', `the loader's log of process ${pid}`, reason, remedy)];
}

export function observedProcess(
  machine: Machine,
  logged: LoggedProcess,
  around: Surroundings,
): ObservedProcess {
  const { pid, invokedAs, started, topics } = logged;
  const holdsProgram = (folder: string) =>
    machine.locate(`${machine.root}${folder}/${invokedAs}`).kind === 'file';
  const cwd = around.folders.find(holdsProgram) ?? around.folders[0] ?? '/';
  const locate = (path: string) =>
    machine.locate(machine.root + (path.startsWith('/') ? path : `${cwd}/${path}`));
  const real = (path: string) => {
    const found = locate(path);
    return found.kind === 'file' ? machine.spelledInside(found.path) : path;
  };
  const program = around.program ?? guessProgram(machine, logged, around);

  // A dlopen that maps nothing, where there is a file, may have been refused it. If the file is
  // sound, it was loaded already under another name, or the call only asked whether it is.
  const header = program && attempt(() => machine.open(machine.root + program).elf.header);
  const verdicts = new Map(
    logged.files.flatMap(({ name, found, path }) => {
      if (found || !path || !header || header instanceof InputError) return [];
      return [[name, examine(machine, locate(path).path, header).verdict]];
    }),
  );
  const verdictOn = ({ name, outcome }: ObservedCall) =>
    outcome === 'not-found' && verdicts.get(name);
  const aliases = logged.calls.filter((call) => verdictOn(call) === 'library');

  function settled(file: ObservedFile): ObservedFile {
    // With `libs` alone, only constructors confirm a file, and a failed start runs none.
    const isUnconfirmed = !topics.has('files') && !started && file.path !== null;
    const found = file.found || (isUnconfirmed && locate(file.path ?? '').kind === 'file');
    return { ...file, found, path: found && file.path ? real(file.path) : null };
  }

  // Any other name in a binding is the program's argv[0], in which it may have put its arguments.
  const libraries = new Set(logged.files.map(({ path }) => path));
  const name = withoutTitle(invokedAs, program);
  const realObject = (path: string) =>
    libraries.has(path) || isLoader(path) || VDSO.test(path) ? real(path) : (program ?? name);
  const unseen = gapsIn(logged);
  const searched = name.includes('/') ? [cwd] : around.commandPath;
  const symlink = program && symlinkTo(machine, program, name, searched);
  return {
    pids: [pid],
    invokedAs: name,
    program,
    ...(symlink && { symlink }),
    cwd,
    libraryPath:
      (logged.isStartedByLoader ? null : around.libraryPath) ?? loggedLibraryPath(logged),
    preload: logged.isStartedByLoader ? null : around.preload,
    started,
    files: logged.files
      .filter((file) => file.found || !aliases.some(({ name }) => name === file.name))
      .map(settled),
    calls: logged.calls
      .filter((call) => !aliases.includes(call))
      .map((call) => ({
        ...call,
        outcome: verdictOn(call) === 'fatal' ? 'failed' : call.outcome,
        caller: call.caller && real(call.caller),
        thenClosed: call.thenClosed.map(real),
      })),
    bindings: [...logged.bindings].flatMap(([from, targets]) =>
      [...targets].map(([to, symbols]) => ({
        from: realObject(from),
        to: realObject(to),
        symbols: [...symbols],
      })),
    ),
    shows: {
      program: around.program !== null || invokedAs.startsWith('/'),
      order: topics.has('files'),
      calls: topics.has('files'),
      flags: topics.has('scopes') || (topics.has('files') && logged.calls.length === 0),
      laziness: topics.has('reloc'),
    },
    remarks: logged.hasOtherNamespaces
      ? ['Libraries in other namespaces, from dlmopen or LD_AUDIT, are left out.']
      : [],
    ...(unseen.length > 0 && { unseen }),
  };
}

/** How a set of like processes ended: as the one of them that says most about a failure. */
function commonEnd(a: ObservedProcess['end'], b: ObservedProcess['end']): ObservedProcess['end'] {
  if (!a || !b) return a ?? b;
  return {
    kind: a.kind === 'exec' || b.kind === 'command' ? b.kind : a.kind,
    isLastStep: a.isLastStep || b.isLastStep,
    isLoaderError: a.isLoaderError || b.isLoaderError,
  };
}

/** Processes that loaded the same files in the same way, such as MPI ranks, are one. */
export function merged(processes: ObservedProcess[]): ObservedProcess[] {
  const kinds = new Map<string, ObservedProcess>();
  for (const process of processes) {
    const { program, invokedAs, libraryPath, started, files, calls } = process;
    const key = JSON.stringify([program ?? invokedAs, libraryPath, started, files, calls]);
    const known = kinds.get(key);
    const pids = distinct([...(known?.pids ?? []), ...process.pids]);
    const end = commonEnd(known?.end, process.end);
    kinds.set(key, { ...(known?.shows.program ? known : process), pids, ...(end && { end }) });
  }
  return [...kinds.values()];
}
