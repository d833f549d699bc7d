// How ld.so puts a process together, and so what this folder does.
//
// A program on disk is not complete. It lists the shared libraries that it needs, by name only, and
// it has a hole wherever it uses a function or variable that may live in one of them. The kernel
// maps the program and its "interpreter", ld.so, and leaves the rest to ld.so, in five steps.
//
// 1. Find each library (search.ts). A name such as libblas.so.3 is looked for in a list of
//    folders: the run paths that the linker wrote into the files, LD_LIBRARY_PATH, a cache, and the
//    system's folders. The first fitting file is taken, whatever its age. A name that is already
//    loaded is not looked for again, so the first request decides the copy for the whole process.
//
// 2. Order them (link-map.ts). The program comes first, then the preloads, then all that the program
//    needs, then all that those need: breadth first. This load order is the "global scope".
//
// 3. Check them (version-check.ts, refusals.ts). A file lists the symbol versions that it expects of
//    each library, such as GLIBCXX_3.4.30. It may also ask for a processor level or other support.
//
// 4. Bind each reference (binder.ts, match.ts). Each hole is a "relocation" that names a symbol.
//    ld.so walks the scope from its start and takes the first definition of that name. It does not
//    matter which library the linker saw, nor that the referring library defines the name itself,
//    nor whether a definition is weak. Most surprises come from this: an unrelated library that
//    stands earlier "interposes", and silently gets the call.
//
// 5. Run the constructors, then main.
//
// dlopen repeats these steps for one more library and its needs (simulation.ts). The new files look
// in the global scope first, and then in their own group. Others see that group only if it was
// opened with RTLD_GLOBAL. If a step fails, the call returns NULL and the group is unloaded.
//
// The model does the same from the files alone. It differs in going on after a failure, as ldd does,
// so that every cause is reported at once.
import { incompleteness, unseenAt } from '../../base/unseen.ts';
import type { Machine } from '../../machine/machine.ts';
import type { Environment } from '../../model/environment.ts';
import type { Rebuild } from '../../model/fix.ts';
import {
  unseenAmong,
  type LoadedObject,
  type MissingLibrary,
  type Process,
} from '../../model/process.ts';
import { architectureOf, type Architecture } from './architectures.ts';
import { examine } from './candidate.ts';
import { assumedBuild, glibcBuildProbe } from './glibc.ts';
import { LinkMap, newObject } from './link-map.ts';
import { openProgram, otherLoader, whyNotModelled } from './program.ts';
import { withLinkOrder } from './relink.ts';
import { LibrarySearch } from './search.ts';
import { Simulation } from './simulation.ts';
import { LoaderSystem } from './system.ts';

function unmodelled(
  machine: Machine,
  environment: Environment,
  program: LoadedObject,
  why: string,
) {
  const { kind, dynamic } = program.binary.elf;
  const remedy = 'Check it with `ldd` on a machine that runs it.';
  // No loader runs for a static program, so nothing about its loading is left unseen.
  const hasLoader = kind !== 'static-program' && dynamic !== null;
  return {
    machine,
    environment,
    program,
    objects: [program],
    globalScope: [program],
    missing: [],
    missingVersions: [],
    refusals: [],
    glibc: null,
    dlopens: [],
    modelled: false,
    notices: [why],
    unseen: hasLoader
      ? [unseenAt('not-understood', program.path, 'its loader is not modelled', remedy)]
      : [],
  } satisfies Process;
}

function findInterpreter(machine: Machine, program: LoadedObject, architecture: Architecture) {
  const { elf } = program.binary;
  const name = elf.interpreter ?? architecture.interpreter;
  const path = name.startsWith(`${machine.root}/`) ? name : machine.root + name;
  const candidate = examine(machine, path, elf.header);
  if (candidate.verdict === 'library') {
    return {
      object: newObject(candidate.binary, path, 'interpreter'),
      identity: candidate.identity,
    };
  }
  const found = machine.locate(path);
  const passed = candidate.verdict === 'passed' ? candidate : null;
  // The kernel needs only permission to execute the loader, and not to read it.
  const runsUnread = passed?.outcome === 'denied' && found.kind === 'file';
  const unseen = runsUnread ? unseenAt('denied', found.path) : passed?.unseen;
  const place = { rule: 'interpreter', directory: '', owner: null } as const;
  const missing: MissingLibrary = {
    name,
    neededBy: program,
    role: 'interpreter',
    state: unseen ? 'uncaptured' : 'missing',
    culprit: null,
    error: `${name}: ${unseen?.reason ?? 'bad ELF interpreter'}`,
    tried: unseen ? [{ place, path, outcome: 'uncaptured', unseen }] : [],
    dlopen: null,
    after: program,
  };
  return { missing };
}

function assumptions(
  { tree }: Machine,
  system: LoaderSystem,
  environment: Environment,
  setId: boolean,
): string[] {
  const { cpu } = system;
  const notices = [...system.notices];
  if (tree.predates) notices.push(tree.predates.notice);
  if (system.isCpuAssumed) {
    notices.push(
      `A baseline ${cpu.architecture} processor is assumed; --hwcaps describes another.`,
    );
  }
  if (setId && environment.libraryPath.length + environment.preload.length > 0) {
    notices.push(
      'This program is setuid or setgid. The answer holds for its owner; for anyone else ld.so ' +
        'ignores the library path and most preloads.',
    );
  }
  return notices;
}

/** Where one more dlopen of `name` by `requester` would find a library. Nothing is loaded. */
export function searchFrom(process: Process, name: string, requester: LoadedObject) {
  const { machine, program, environment, modelled } = process;
  const architecture = architectureOf(program.binary.elf.header);
  const loader = modelled && architecture && findInterpreter(machine, program, architecture).object;
  const build = loader && loader.binary.probe(glibcBuildProbe);
  if (!architecture || !build) return { tried: [], foundAt: null };
  const system = new LoaderSystem(machine, architecture, build, environment.hwcaps);
  const search = new LibrarySearch(system, program, environment.libraryPath);
  const { tried, stop } = search.find(name, requester);
  return { tried, foundAt: stop?.candidate.verdict === 'library' ? stop.path : null };
}

/** Predicts what ld.so would do with a program or library. Nothing is run. */
export function loadProcess(
  machine: Machine,
  path: string,
  environment: Environment,
  rebuilds: Rebuild[] = [],
): Process {
  const { binary, identity, setId } = openProgram(machine, path);
  const { header, dynamic } = binary.elf;
  const program = newObject(binary, binary.path, 'program');
  const architecture = architectureOf(header);
  const why = whyNotModelled(binary);
  if (why !== null || !architecture) return unmodelled(machine, environment, program, why ?? '');

  const interpreter = findInterpreter(machine, program, architecture);
  const build = interpreter.object
    ? interpreter.object.binary.probe(glibcBuildProbe)
    : assumedBuild(header.is64);
  if (!build) {
    const needs = dynamic?.dependencies.map(({ name }) => name) ?? [];
    const notice = otherLoader(binary.elf.interpreter ?? architecture.interpreter, needs);
    return unmodelled(machine, environment, program, notice);
  }

  const system = new LoaderSystem(machine, architecture, build, environment.hwcaps);
  const search = new LibrarySearch(system, program, environment.libraryPath);
  const map = new LinkMap(
    search,
    program,
    withLinkOrder(rebuilds, program, environment.linkOrder),
    environment.corrections,
  );
  map.register(program, identity);
  if (interpreter.object) map.register(interpreter.object, interpreter.identity);
  else map.missing.push(interpreter.missing);

  const simulation = new Simulation(system, map, program, environment);
  simulation.start(environment.preload, environment.linkOrder);
  const dlopens = environment.dlopen.map((request) => simulation.dlopen(request));
  for (const [number, object] of map.objects.entries()) {
    object.number = number;
    object.searchPath = search.placesFor(object);
  }
  return {
    machine,
    environment,
    program,
    objects: map.objects,
    globalScope: simulation.globalScope,
    missing: map.missing,
    missingVersions: simulation.missingVersions,
    refusals: simulation.refusals,
    dlopens,
    glibc: interpreter.object ? `2.${build.minor}` : null,
    modelled: true,
    notices: assumptions(machine, system, environment, setId),
    unseen: incompleteness([
      ...(environment.unseen ?? []),
      ...system.unseen,
      ...unseenAmong([...map.objects, ...map.missing]),
    ]).unseen,
  };
}
