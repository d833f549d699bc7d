import { cached, distinct } from '../../base/collections.ts';
import { folderOf } from '../../base/paths.ts';
import { DF_1 } from '../../formats/elf/constants.ts';
import { deniedInSysroot, isWithin } from '../../machine/machine.ts';
import type { Attempt, LoadedObject, SearchPlace } from '../../model/process.ts';
import { examine, type Candidate } from './candidate.ts';
import { skipsFilesOnPaths } from './glibc.ts';
import { runPathsOf } from './relink.ts';
import type { LoaderSystem } from './system.ts';

const TOKEN = /\$(?:\{(ORIGIN|LIB|PLATFORM)\}|(ORIGIN|LIB|PLATFORM)(?!\w))/g;

export interface SearchResult {
  tried: Attempt[];
  /** Null if every place was passed over. */
  stop: {
    candidate: Exclude<Candidate, { verdict: 'passed' }>;
    place: SearchPlace;
    path: string;
  } | null;
}

/** Finds the file that ld.so would take for a name. */
export class LibrarySearch {
  readonly #system: LoaderSystem;
  readonly #program: LoadedObject;
  readonly #libraryPath: SearchPlace[];
  readonly #places = new Map<LoadedObject, SearchPlace[]>();
  readonly #subdirectories = new Map<string, string[]>();

  constructor(system: LoaderSystem, program: LoadedObject, libraryPath: string[]) {
    this.#system = system;
    this.#program = program;
    this.#libraryPath = this.#placesIn(libraryPath, 'LD_LIBRARY_PATH', null);
  }

  /**
   * 1. Unless the requester has a RUNPATH: the RPATH of the requester, of the object that loaded
   *    it, and so on up, then the program's.
   * 2. The library path.
   * 3. The requester's own RUNPATH.
   * 4. The cache.
   * 5. The default folders, unless the requester was linked with `-z nodefaultlib`.
   */
  placesFor(requester: LoadedObject): SearchPlace[] {
    return cached(this.#places, requester, () => {
      const { machine, build, traits } = this.#system;
      const { runpath } = runPathsOf(requester);
      const defaults = barsDefaults(requester) ? [] : build.defaultDirectories;
      const system = (rule: 'cache' | 'default', path: string) => ({
        rule,
        directory: machine.root + path,
        owner: null,
      });
      return [
        ...(runpath === null ? this.#inheritedRpath(requester) : []),
        ...this.#libraryPath,
        ...this.#placesIn(runpath ?? [], 'RUNPATH', requester),
        system('cache', traits.cacheFile),
        ...defaults.map((directory) => system('default', directory)),
      ];
    });
  }

  /** Expands tokens, and puts an absolute path inside the sysroot. */
  expand(path: string, owner: LoadedObject): string {
    const { build, cpu } = this.#system;
    const expanded = path.replace(TOKEN, (_, braced?: string, bare?: string) => {
      const token = braced ?? bare;
      if (token === 'ORIGIN') return this.#originOf(owner);
      return token === 'LIB' ? build.lib : cpu.platform;
    });
    return path.startsWith('/') ? this.#insideRoot(expanded) : expanded;
  }

  /** `name` has been through `expand`. */
  find(name: string, requester: LoadedObject): SearchResult {
    const tried: Attempt[] = [];
    const isPath = name.includes('/');
    const direct: SearchPlace = { rule: 'path', directory: '', owner: null };
    let abandoned: SearchPlace | undefined;
    for (const place of isPath ? [direct] : this.placesFor(requester)) {
      if (abandoned?.rule === place.rule && abandoned.owner === place.owner) continue;
      const paths = isPath ? [name] : this.#pathsIn(place, name);
      if (paths.length === 0) tried.push({ place, path: place.directory, outcome: 'absent' });
      for (const [index, path] of paths.entries()) {
        const candidate = this.#examine(path, place, requester);
        if (candidate.verdict !== 'passed') return { tried, stop: { candidate, place, path } };
        const { outcome, unseen } = candidate;
        // The hwcaps subdirectories are worth a mention only when something is there.
        const isFolderItself = index === paths.length - 1;
        if (isFolderItself || outcome !== 'absent') {
          tried.push({ place, path, outcome, ...(unseen && { unseen }) });
        }
        if (isFolderItself && this.#endsList(place, path)) abandoned = place;
      }
    }
    return { tried, stop: null };
  }

  /**
   * Any error but "absent" and "denied" ends the list that a folder belongs to, if the folder
   * exists. ld.so takes it that a relative one does. From 2.39, "not a folder" is let pass too.
   */
  #endsList({ directory }: SearchPlace, path: string): boolean {
    const { machine, build } = this.#system;
    const found = machine.locate(path);
    const passesThroughFile =
      !skipsFilesOnPaths(build) &&
      found.kind === 'absent' &&
      machine.entry(found.path).kind !== 'absent';
    if (found.kind !== 'loop' && !passesThroughFile) return false;
    return !directory.startsWith('/') || machine.locate(directory).kind === 'directory';
  }

  #examine(path: string, place: SearchPlace, requester: LoadedObject): Candidate {
    const { machine, build } = this.#system;
    const isDefault = (folder: string) => isWithin(machine.root + folder, path);
    if (place.rule === 'cache' && barsDefaults(requester)) {
      if (build.defaultDirectories.some(isDefault)) return { verdict: 'passed', outcome: 'barred' };
    }
    return examine(machine, path, this.#program.binary.elf.header, this.#system);
  }

  #pathsIn({ rule, directory }: SearchPlace, name: string): string[] {
    const { machine, subdirectories } = this.#system;
    if (rule === 'cache') {
      const path = this.#system.cachedPath(name);
      return path === null ? [] : [machine.root + path];
    }
    const mayExist = (sub: string) => {
      const found = machine.locate(`${directory}/${sub}`);
      if (found.kind === 'denied') return deniedInSysroot(machine, found) !== null;
      return found.kind === 'directory' || found.kind === 'unseen';
    };
    const worthTrying = cached(this.#subdirectories, directory, () =>
      machine.locate(`${directory}/`).kind === 'directory' ? subdirectories.filter(mayExist) : [''],
    );
    return worthTrying.map((sub) => `${directory}/${sub}${name}`);
  }

  #inheritedRpath(requester: LoadedObject): SearchPlace[] {
    const chain: LoadedObject[] = [];
    for (let link: LoadedObject | null = requester; link; link = link.loadedBy) chain.push(link);
    return distinct([...chain, this.#program]).flatMap((owner) =>
      this.#placesIn(runPathsOf(owner).rpath, 'RPATH', owner),
    );
  }

  #placesIn(entries: string[], rule: SearchPlace['rule'], owner: LoadedObject | null) {
    const folders = entries.map((entry) => this.expand(entry || '.', owner ?? this.#program));
    const trimmed = folders.map((folder) => folder.replace(/(?<=[^/])\/+$/, ''));
    return distinct(trimmed).map((directory): SearchPlace => ({ rule, directory, owner }));
  }

  /** The folder it was found in, symlinks unresolved. The program's `foundAt` is its real path. */
  #originOf({ foundAt }: LoadedObject): string {
    const path = foundAt.startsWith('/') ? foundAt : `${this.#system.machine.cwd}/${foundAt}`;
    return folderOf(path);
  }

  /** A program outside the sysroot is a cross build, and may also name folders of this machine. */
  #insideRoot(path: string): string {
    const { machine } = this.#system;
    if (isWithin(machine.root, path)) return path;
    const inside = machine.root + path;
    if (isWithin(machine.root, this.#program.path)) return inside;
    return machine.locate(inside).kind === 'absent' ? path : inside;
  }
}

function barsDefaults(requester: LoadedObject): boolean {
  return requester.binary.elf.dynamic?.hasFlag1(DF_1.NODEFLIB) ?? false;
}
