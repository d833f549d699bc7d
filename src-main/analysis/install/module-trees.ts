// A tree of modulefiles stands for the software that its modules lead to, each part with its own
// module loaded. In a hierarchy, a module is loaded after the compiler and the MPI that lead to it.
import { dirname } from 'node:path';
import { cached, distinct } from '../../base/collections.ts';
import { unseenAt, type Unseen } from '../../base/unseen.ts';
import { isWithin, type Machine } from '../../machine/machine.ts';
import { AS_LINKED, type Environment } from '../../model/environment.ts';
import { moduleLine } from '../../model/modules.ts';
import { listIn } from '../../sources/modules/module-state.ts';
import type { AfterModules, SiteModules } from '../../sources/modules/site-modules.ts';
import { MODULE_FILE, moduleOfPrefix } from './easybuild.ts';
import { FactReader, isFolder } from './folders.ts';
import { modulefilesUnder } from './modulefiles.ts';
import { prefixOf } from './prefixes.ts';

/** What an install's files are loaded with, where the module command may be asked. */
export class InstallModules {
  readonly unseen: Unseen[] = [];
  readonly #machine: Machine;
  readonly #site: SiteModules | undefined;
  readonly #base: Environment;
  /** By the real path of each folder that a module of a tree adds. */
  readonly #ofFolder = new Map<string, Environment>();
  readonly #ofPrefix = new Map<string, Environment | null>();

  constructor(machine: Machine, site: SiteModules | undefined, base: Environment) {
    this.#machine = machine;
    this.#site = site;
    this.#base = base;
  }

  /** The paths, with each tree of modulefiles replaced by the folders that it leads to. */
  expanded(paths: string[]): string[] {
    const all = paths.flatMap((path) => {
      const files = isFolder(this.#machine, path) ? modulefilesUnder(this.#machine, path) : null;
      return files?.length ? this.#foldersOf(path, files) : [path];
    });
    return distinct(all);
  }

  /** `given`, after loading this file's module; null if it has no module that may be run. */
  environmentFor(path: string, given: Environment): Environment | null {
    let loaded: Environment | null | undefined;
    for (let at = path; !loaded && at !== dirname(at); at = dirname(at))
      loaded = this.#ofFolder.get(at);
    loaded ??= this.#ofEasyBuild(path);
    if (!loaded) return null;
    const { libraryPath, preload, modules, unseen } = loaded;
    return { ...given, libraryPath, preload, modules, unseen };
  }

  #ofEasyBuild(path: string): Environment | null {
    const site = this.#site;
    const prefix = site && prefixOf(this.#machine, path);
    if (!site || prefix?.kind !== 'easybuild') return null;
    return cached(this.#ofPrefix, prefix.folder, () => {
      const { tree, name } = moduleOfPrefix(prefix.folder);
      const hasFile = [name, `${name}.lua`].some(
        (file) => this.#machine.locate(`${tree}/${file}`).kind === 'file',
      );
      if (!hasFile || !site.system.allowedFolder(site.system.start(), tree)) return null;
      const { environment, problem } = site.after(this.#base, [
        ['use', tree],
        ['load', name],
      ]);
      if (problem === null) return environment;
      return { ...environment, unseen: [unloadable(`${tree}/${name}`, [['load', name]], problem)] };
    });
  }

  #foldersOf(tree: string, files: string[]): string[] {
    const machine = this.#machine;
    const left = new Set(files.map((file) => machine.locate(file).path));
    const folders = this.#site ? this.#load(this.#site, tree, left) : [];
    const reader = new FactReader(machine);
    const prefixes = [...left].flatMap((file) => {
      const root = reader.facts(file, MODULE_FILE)?.root;
      if (root && prefixOf(machine, `${machine.root}${root}/-`)?.kind === 'easybuild')
        return machine.locate(machine.root + root).path;
      const reason = this.#site
        ? 'no module on the MODULEPATH leads to it, so it was not run'
        : 'there is no module command here to run it';
      const remedy = `In a shell where \`module\` works, name the top of its tree with --module-path.`;
      this.unseen.push(unseenAt('not-understood', file, reason, remedy));
      return [];
    });
    this.unseen.push(...reader.unseen);
    return [...folders, ...prefixes];
  }

  /** Loads each module of the tree that may be run, and takes its file out of `left`. */
  #load(site: SiteModules, tree: string, left: Set<string>): string[] {
    const machine = this.#machine;
    const folders: string[] = [];
    const levels = [{ first: [] as string[][], state: site.after(this.#base, []).state }];
    for (const { first, state } of levels) {
      const available = site.available(state);
      if (typeof available === 'string') {
        this.unseen.push(
          unseenAt('not-understood', tree, available, 'Check that `module avail` works.'),
        );
        continue;
      }
      for (const { name, file } of available) {
        const real = machine.locate(file).path;
        if (
          !left.delete(real) &&
          !(first.length === 0 && site.opensLevel(file) && !isWithin(tree, real))
        )
          continue;
        const commands = [...first, ['load', name]];
        const after = site.after(this.#base, commands);
        const isOwn = isWithin(tree, real) || isWithin(tree, file);
        if (after.problem !== null && isOwn)
          this.unseen.push(unloadable(file, commands, after.problem));
        if (after.problem !== null) continue;
        if (isOwn) folders.push(...this.#claim(name, after));
        const opensLevel = listIn(after.state, 'MODULEPATH').some(
          (folder) => !listIn(state, 'MODULEPATH').includes(folder),
        );
        if (opensLevel && left.size > 0) levels.push({ first: commands, state: after.state });
      }
    }
    return folders;
  }

  #claim(name: string, { environment }: AfterModules): string[] {
    const own = environment.modules?.loaded.find((module) => module.name === name)?.folders ?? [];
    const real = own
      .filter((folder) => isFolder(this.#machine, folder))
      .map((folder) => this.#machine.locate(folder).path);
    for (const folder of real) cached(this.#ofFolder, folder, () => environment);
    return real;
  }
}

function unloadable(file: string, commands: string[][], problem: string): Unseen {
  const reason = `\`${commands.map(moduleLine).join('; ')}\` fails: ${problem}`;
  return unseenAt(
    'not-understood',
    file,
    reason,
    'Correct the module, or load what it requires with --module.',
  );
}

/** The folder that a module's libraries are installed in; null if it is no module, or adds none. */
export function prefixOfModule(site: SiteModules | undefined, name: string): string | null {
  if (!site) return null;
  const { environment, problem } = site.after(AS_LINKED, [['load', name]]);
  const folders = problem === null ? (environment.modules?.loaded.at(-1)?.folders ?? []) : [];
  const folder = folders.find((each) => environment.libraryPath.includes(each)) ?? folders[0];
  return folder ? site.system.machine.locate(folder.replace(/\/(lib|lib64|bin)$/, '')).path : null;
}
