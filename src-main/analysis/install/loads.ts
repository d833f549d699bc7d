// Loads each file of an install the way that it is loaded in real use:
//
//   a program            by itself
//   a Python extension   by a local dlopen from its own interpreter
//   a library            by itself, unless one of the above has loaded it already
//   a plug-in            the same; if it leaves names open, by a dlopen from whatever defines them
import { basename } from 'node:path';
import { distinct } from '../../base/collections.ts';
import { InputError, attempt } from '../../base/errors.ts';
import { machineName } from '../../formats/elf/constants.ts';
import type { HashedName } from '../../formats/elf/hash.ts';
import type { Correction, Environment, ProcessSpec, Target } from '../../model/environment.ts';
import type { Member } from '../../model/install.ts';
import type { Process } from '../../model/process.ts';
import { loadProcess } from '../../sources/ld-so/load-process.ts';
import { unresolvedBindings } from '../unresolved.ts';
import { loadedModule } from './easybuild.ts';
import { definersAround, heldCopyOf, type Definer } from './neighbours.ts';
import { prefixOf } from './prefixes.ts';
import { PYTHON_API, interpreterOf, pythonVersionOf } from './python.ts';
import type { Survey } from './survey.ts';

/** A library that the search missed, and that was taken from elsewhere in the install. */
export interface HeldLibrary {
  name: string;
  /** The real path of the file that needs it. */
  neededBy: string;
  path: string;
}

export interface Load {
  member: Member;
  process: Process;
  held: HeldLibrary[];
  /** For a library or plug-in that leaves names open: who defines most, and so opens it. */
  host?: Definer;
  /** What was assumed in order to load it, as sentences. */
  assumptions: string[];
}

/** Loads again and again, for a library that was held may miss others in its turn. */
function withHeldLibraries(install: Survey, member: Member, program: string, given: Environment) {
  const held: HeldLibrary[] = [];
  for (let environment = given; ;) {
    const process = loadProcess(install.machine, program, environment);
    const more = process.missing.flatMap((missing): HeldLibrary[] => {
      const { name, neededBy } = missing;
      const isNew = held.every((each) => each.name !== name);
      const path = isNew && heldCopyOf(install, member, missing);
      return path ? [{ name, neededBy: neededBy.path, path }] : [];
    });
    if (more.length === 0) return { process, held };
    held.push(...more);
    const corrections = held.map(({ name, path }): Correction => ({
      name,
      predicted: null,
      observed: path,
    }));
    environment = { ...given, corrections: [...(given.corrections ?? []), ...corrections] };
  }
}

function opening(environment: Environment, { foundAt, kind }: Member): Environment {
  // Python opens its extensions with RTLD_NOW. How a plug-in is opened is not known.
  const call = { name: foundAt, global: false, deepbind: false };
  const dlopen = [...environment.dlopen, kind === 'extension' ? call : { ...call, lazy: true }];
  return { ...environment, dlopen };
}

/** The environment with the module of an EasyBuild prefix loaded. */
export function withModule({ machine }: Survey, member: Member, given: Environment) {
  const prefix = prefixOf(machine, member.foundAt);
  if (prefix?.kind !== 'easybuild') return { environment: given, assumptions: [] };
  const { isRead, libraryPath } = loadedModule(machine, prefix.folder);
  const assumption = isRead
    ? 'What EasyBuild installed is checked with the LD_LIBRARY_PATH that its module sets.'
    : `No module file was found for ${prefix.folder}, so only its own lib and lib64 were put on LD_LIBRARY_PATH. Load its module and add --inherit-env.`;
  return {
    environment: { ...given, libraryPath: distinct([...libraryPath, ...given.libraryPath]) },
    assumptions: [assumption],
  };
}

function interpreterFor({ machine, mayRead }: Survey, member: Member) {
  const interpreter = interpreterOf(machine, member.foundAt);
  return interpreter && (mayRead?.(interpreter.path) ?? true) ? interpreter : null;
}

function loadExtension(install: Survey, member: Member, environment: Environment): Load {
  const { machine } = install;
  const interpreter = interpreterFor(install, member);
  const python = `Python ${pythonVersionOf(member.foundAt) ?? 3}`;
  const architecture = (path: string) => attempt(() => machine.open(path).elf.header.machine);
  const own = architecture(member.path);
  if (!interpreter || (typeof own === 'number' && own !== architecture(interpreter.path))) {
    const assumption = `No ${python} was found for some extensions: they are checked alone, and the Py* names that they use are not.`;
    const alone = withHeldLibraries(install, member, member.path, environment);
    return { member, ...alone, assumptions: [assumption] };
  }
  const opened = withHeldLibraries(install, member, interpreter.path, opening(environment, member));
  const standIn = `Some extensions have no ${python} of their own: ${interpreter.path} stands in.`;
  return { member, ...opened, assumptions: interpreter.isOwn ? [] : [standIn] };
}

function hostFor(install: Survey, member: Member, process: Process, open: HashedName[]) {
  const names = open.filter(({ name }) => PYTHON_API.test(name));
  const python = names.length > 0 ? interpreterFor(install, member) : null;
  if (!python?.isOwn) return definersAround(install, member, process, open)[0];
  const { path } = python;
  return { member: { kind: 'program', path, foundAt: path }, names } satisfies Definer;
}

function loadLibrary(install: Survey, member: Member, environment: Environment): Load {
  const alone = withHeldLibraries(install, member, member.path, environment);
  const { missing, program } = alone.process;
  if (missing.some(({ role, state }) => role === 'interpreter' && state === 'missing')) {
    const built = machineName(program.binary.elf.header);
    throw new InputError(
      member.path,
      `built for ${built}, which has no loader here; try --sysroot`,
    );
  }
  const open = unresolvedBindings(alone.process, 'symbol').map(({ reference }) => reference);
  const host = open.length > 0 ? hostFor(install, member, alone.process, open) : undefined;
  const hosted =
    host && withHeldLibraries(install, member, host.member.path, opening(environment, member));
  return hosted?.process.modelled
    ? { member, ...hosted, host, assumptions: [] }
    : { member, ...alone, assumptions: [] };
}

/** What the window or a command needs in order to load the same process again. */
export function specOfLoad({ process }: Load, target: Target): ProcessSpec {
  return { program: process.program.path, environment: process.environment, target };
}

/** One file in the process that it is meant for, or the reason why it cannot be loaded at all. */
export function loadMember(install: Survey, member: Member, given: Environment): Load | InputError {
  return attempt((): Load => {
    const { environment, assumptions } = withModule(install, member, given);
    if (member.kind === 'program') {
      const started = withHeldLibraries(install, member, member.path, environment);
      return { member, ...started, assumptions };
    }
    const loader = member.kind === 'extension' ? loadExtension : loadLibrary;
    const load = loader(install, member, environment);
    return { ...load, assumptions: [...assumptions, ...load.assumptions] };
  });
}

/** Programs, then extensions, then what nothing needs: so a library is met first as a need. */
export function inLoadingOrder({ machine, members }: Survey): Member[] {
  const needed = new Set(
    members.flatMap(({ path }) => {
      const dynamic = attempt(() => machine.open(path).elf.dynamic);
      const needs = dynamic instanceof Error ? [] : (dynamic?.dependencies ?? []);
      return needs.map(({ name }) => basename(name));
    }),
  );
  const isNeeded = ({ path }: Member) =>
    needed.has(basename(path)) || needed.has(machine.open(path).elf.dynamic?.soname ?? '');
  const rank = (member: Member) => {
    if (member.kind === 'program') return 0;
    if (member.kind === 'extension') return 1;
    return isNeeded(member) ? 3 : 2;
  };
  return members
    .map((member) => ({ member, rank: rank(member) }))
    .sort((a, b) => a.rank - b.rank)
    .map(({ member }) => member);
}
