// Who needs a library, before it is retired. Each file of an install is loaded as in real use, and
// each user once more on a machine from which the library has been taken away.
import { basename, dirname } from 'node:path';
import { cached, distinct, lazy } from '../../base/collections.ts';
import { InputError, UnseenError } from '../../base/errors.ts';
import { counted, listed } from '../../base/text.ts';
import { incompleteness, unseenAt, type Unseen } from '../../base/unseen.ts';
import { isDriverLibrary, isInStubsFolder } from '../../facts/cuda.ts';
import { isWithin, type Machine } from '../../machine/machine.ts';
import { unseenAmongSkipped } from '../../machine/skipped.ts';
import type { Correction, Environment, Target } from '../../model/environment.ts';
import type { Member, Steps } from '../../model/install.ts';
import type { LibraryUser, LibraryUsers } from '../../model/library-users.ts';
import { unseenInProcess, type LoadedObject } from '../../model/process.ts';
import { examine } from '../../sources/ld-so/candidate.ts';
import { ldCacheProbe } from '../../sources/ld-so/ld-cache.ts';
import { dependencyTree } from '../objects.ts';
import { FactReader } from './folders.ts';
import {
  namesLike,
  needTest,
  offeredBy,
  type LibraryQuery,
  type NeedTest,
} from './library-query.ts';
import { loadMember, skippedLoad, specOfLoad, type Load } from './loads.ts';
import { absenceOf } from './optional.ts';
import { lacking, removalIn } from './removal.ts';
import { nothingIn, surveyInstall, unreadIn, type Scope, type Survey } from './survey.ts';

/** The shortest chain of needs from `root` to one that fits. */
function chainTo(root: LoadedObject, fits: NeedTest) {
  const chains = new Map([[root, [] as LoadedObject[]]]);
  for (const [object, through] of chains) {
    const need = object.needs.find(fits);
    if (need) return { need, through };
    for (const { object: next } of object.needs) {
      if (next && !chains.has(next)) chains.set(next, [...through, next]);
    }
  }
  return null;
}

export interface UsersQuery {
  library: LibraryQuery;
  /** The real path of the file or prefix that would take its place. */
  replacement?: string;
  environment: Environment;
  target: Target;
}

class UserSearch {
  readonly unseen: Unseen[] = [];
  readonly #install: Survey;
  readonly #query: UsersQuery;
  readonly #machines = new Map<string, Machine>();
  readonly #offered: () => Survey['files'];
  readonly #replacements = new Map<string, string>();

  constructor(install: Survey, query: UsersQuery) {
    this.#install = install;
    this.#query = query;
    const newer =
      query.replacement === undefined ? null : offeredBy(install.machine, query.replacement);
    this.unseen.push(...(newer?.unseen ?? []));
    for (const [name, paths] of newer?.files ?? []) {
      const path = paths.find((each) => !isInStubsFolder(each));
      if (path) this.#replacements.set(name, install.machine.locate(path).path);
    }
    if (query.replacement !== undefined && this.#replacements.size === 0) {
      if (this.unseen[0]) throw new UnseenError(this.unseen[0]);
      throw new InputError(`--with ${query.replacement}`, 'no shared library is there');
    }
    this.#offered = lazy(() => {
      const { path } = query.library;
      const offered = path === null ? null : offeredBy(install.machine, path);
      this.unseen.push(...(offered?.unseen ?? []));
      return offered?.files ?? new Map<string, string[]>();
    });
  }

  isInside(path: string): boolean {
    const prefix = this.#query.library.path;
    return prefix !== null && isWithin(prefix, path);
  }

  /** The library itself is no user, also if its folder is reached through a symlink. */
  isAskedAbout({ path, foundAt }: Member): boolean {
    if (this.isInside(foundAt)) return true;
    if (path !== this.#query.library.path) return false;
    return this.#install.machine.locate(dirname(foundAt)).path === dirname(path);
  }

  /**
   * A program that is run with a module loaded has no run path to its libraries. What its search
   * misses is taken from the prefix that is asked about, or else from the folders being searched.
   */
  load(member: Member): { load: Load; assumed: Correction[] } | InputError {
    const { environment } = this.#query;
    const assumed: Correction[] = [];
    for (;;) {
      const corrections = [...(environment.corrections ?? []), ...assumed];
      const load = loadMember(
        this.#install,
        member,
        assumed.length > 0 ? { ...environment, corrections } : environment,
      );
      if (load instanceof InputError) return load;
      const more = this.#copiesFor(load).filter(({ name }) =>
        assumed.every((each) => each.name !== name),
      );
      if (more.length === 0) return { load, assumed };
      assumed.push(...more);
    }
  }

  #copiesFor({ process, offPath }: Load): Correction[] {
    const { machine, files } = this.#install;
    const isAskedFor = needTest({ ...this.#query.library, path: null });
    const missed = process.missing.filter(
      ({ role, state }) => role === 'needed' && state === 'missing',
    );
    return distinct([...missed, ...offPath].map(({ name }) => name)).flatMap((name) => {
      // Asked for by name, a library that is not found is reported as such.
      const isOpen =
        missed.some((each) => each.name === name) && !isAskedFor({ name, object: null });
      const observed = [
        ...(this.#offered().get(name) ?? []),
        ...((isOpen && files.get(name)) || []),
      ]
        .filter((path) => !isInStubsFolder(path))
        .find(
          (path) => examine(machine, path, process.program.binary.elf.header).verdict === 'library',
        );
      return observed === undefined ? [] : { name, predicted: null, observed };
    });
  }

  userOf(load: Load, assumed: Correction[]): LibraryUser | null {
    const { member, process } = load;
    const { library, target } = this.#query;
    const isOwn = this.isAskedAbout(member);
    const fits = needTest(isOwn ? { ...library, path: null } : library);
    const root = process.objects.find(({ path }) => path === member.path);
    const chain = root && chainTo(root, fits);
    const user = { path: member.path, kind: member.kind, process: specOfLoad(load, target) };
    const started = [member.path, process.program.path].find((path) => this.isInside(path));
    if (started && !isOwn && (started === member.path || member.kind === 'extension')) {
      // A venv's Python is a symlink into the prefix, and its extensions are loaded by that Python.
      const path = started === member.path ? member.foundAt : member.path;
      const without = { outcome: 'fails', detail: `${started} is removed too` } as const;
      const need = { need: basename(started), resolvesTo: started, isUsed: true };
      return { ...user, path, direct: true, through: [], ...need, isOffPath: false, without };
    }
    if (!chain) return null;
    const { need, through } = chain;
    const tree = [...dependencyTree(root)];
    const taken = tree.flatMap(({ needs }) =>
      needs.filter(fits).flatMap(({ object }) => object ?? []),
    );
    const gone = distinct([
      ...(library.path ? [library.path] : []),
      ...(library.name ? taken.map(({ path }) => path) : []),
    ]);
    const without = cached(this.#machines, gone.join('\0'), () =>
      lacking(this.#install.machine, gone),
    );
    // If the library is missing, any undefined symbol may be one that it would define.
    const isUsed = tree.some(
      (each) =>
        !taken.includes(each) &&
        each.bindings.some(({ to, weak }) => (to ? taken.includes(to) : !need.object && !weak)),
    );
    const steps = [...through, need.object];
    return {
      ...user,
      direct: through.length === 0,
      through: through.map(({ path }) => path),
      need: need.name,
      resolvesTo: need.object?.path ?? null,
      isUsed,
      isOffPath: [...assumed, ...load.offPath].some(({ name }) =>
        steps.some((object) => object?.name === name),
      ),
      without: need.object
        ? removalIn(process, without, this.#replacements)
        : { outcome: 'already-missing', detail: `${need.name} is not found even now` },
    };
  }

  /** A file may use the library through a need that was not found, so that need is unseen. */
  addUnfollowed({ member, process }: Load): void {
    for (const missing of process.missing) {
      const { name, role, state } = missing;
      if (role !== 'needed' || state === 'uncaptured' || isDriverLibrary(name)) continue;
      if (absenceOf(this.#install, member, missing, this.#query.environment)?.kind === 'optional')
        continue;
      const reason = 'it is needed and not found, so what it needs in turn is not known';
      this.unseen.push(
        unseenAt('unreadable', name, reason, 'Add its folder to the paths, or to --library-path.'),
      );
    }
  }
}

/** The names of the install's files, of those in the folders that it searches, and in ld.so's cache. */
function knownNames({ machine, files }: Survey, folders: Set<string>): string[] {
  const reader = new FactReader(machine);
  const inCache = reader.facts(`${machine.root}/etc/ld.so.cache`, ldCacheProbe) ?? [];
  return [
    ...files.keys(),
    ...[...folders].flatMap((folder) => reader.names(folder)),
    ...inCache.map(({ name }) => name),
  ];
}

function mayBeMistyped(name: string, similar: string[]): Unseen[] {
  if (similar.length === 0) return [];
  const reason = `no library of this name is known, but ${listed(similar)} ${similar.length > 1 ? 'are' : 'is'}`;
  return [
    unseenAt('not-understood', name, reason, "Correct the name, or give the library's path."),
  ];
}

export function* libraryUsers(scope: Scope, query: UsersQuery): Steps<LibraryUsers> {
  const install = surveyInstall(scope);
  const search = new UserSearch(install, query);
  const { name, path } = query.library;
  const users: LibraryUser[] = [];
  const skipped = unreadIn(install);
  const members = install.members.filter((member) => name !== null || !search.isAskedAbout(member));
  const searched = new Set<string>();
  let count = 0;
  for (const [filesDone, member] of members.entries()) {
    yield { filesDone, filesTotal: members.length };
    const loaded = search.load(member);
    if (loaded instanceof InputError) {
      skipped.push(skippedLoad(member, loaded));
      continue;
    }
    count++;
    const { load, assumed } = loaded;
    if (load.process.modelled) search.unseen.push(...unseenInProcess(load.process));
    for (const { directory } of load.process.program.searchPath) searched.add(directory);
    const user = search.userOf(load, assumed);
    if (user) users.push(user);
    else search.addUnfollowed(load);
  }
  if (count === 0) throw nothingIn(install, skipped);
  const isOnlyName = name !== null && path === null && users.length === 0;
  const similar = isOnlyName ? namesLike(name, knownNames(install, searched)) : null;
  return {
    library: name ?? path ?? '',
    isKnown: similar === null,
    replacement: query.replacement,
    users,
    checked: `Followed the needs of ${counted(count, 'file')}. Files cannot show who opens a library with dlopen.`,
    skipped,
    ...incompleteness([
      ...unseenAmongSkipped(skipped),
      ...search.unseen,
      ...mayBeMistyped(name ?? '', similar ?? []),
    ]),
  };
}
