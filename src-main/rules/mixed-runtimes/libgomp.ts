// Finds GCC's libgomp where it breaks NVIDIA's OpenACC runtime. It is reported as `mixed-runtimes`.
//
// libgomp implements OpenACC too. If it loads first, it wins the acc_* calls and finds no GPU. If it
// loads at all, NVIDIA's runtime takes its acc_register_library for a profiler's and calls it, and
// that prints "libgomp: TODO" and exits.
import { dirname } from 'node:path';
import * as objects from '../../analysis/objects.ts';
import * as acc from '../../analysis/runtimes/openacc.ts';
import { distinct } from '../../base/collections.ts';
import { InputError, attempt, unseenOf } from '../../base/errors.ts';
import type { Unseen } from '../../base/unseen.ts';
import { OPENMP_LIBRARY } from '../../facts/nvhpc.ts';
import { PROFILER_HOOK, isAccEntry, isGccAccCall } from '../../facts/openacc.ts';
import { hashedName } from '../../formats/elf/hash.ts';
import type { MixedRuntimesCause } from '../../model/causes/binding.ts';
import type { Fix } from '../../model/fix.ts';
import type { Binding, LoadedObject, Process } from '../../model/process.ts';
import type { Draft, RuleInput } from '../rule.ts';
import { searchingFirst, withoutPreload } from '../shared/changes.ts';
import { weighed, type Hazard } from '../shared/weighing.ts';
import { whoGetsWhat } from '../shared/who-gets-what.ts';
import { firstLines } from '../shared/wording.ts';

export const LIBGOMP_PROBES = [acc.namesProfilerHook];

const HOOK = hashedName(PROFILER_HOOK);

function symptomOf(callsHook: boolean, losesCalls: boolean): string {
  const stops = 'the run stops with "libgomp: TODO"';
  if (callsHook) {
    const first = losesCalls ? 'The acc_* routines find no GPU, and as' : 'As';
    return `${first} soon as NVIDIA's runtime starts, ${stops}.`;
  }
  if (losesCalls) return 'The acc_* routines find no GPU, and OpenACC regions stay on the CPU.';
  return `No call goes wrong as it is loaded now. With another order or release, ${stops}, or OpenACC regions stay on the CPU.`;
}

/** How a library of NVIDIA's comes to call libgomp's hook; null if it does not. */
function wayToHook(library: LoadedObject, libgomp: LoadedObject): string | Unseen | null {
  const { name, scope, symbols, bindings, binary } = library;
  const binding = bindings.find(({ reference }) => reference.name === HOOK.name);
  if (binding)
    return binding.to === libgomp ? `${name} gets ${HOOK.name} from ${libgomp.name}` : null;
  const first = scope.find((object) => objects.exportsName(object.symbols, HOOK));
  if (first !== libgomp || !symbols || !objects.usesDlsym(symbols)) return null;
  const namesHook = attempt(() => binary.probe(acc.namesProfilerHook));
  if (namesHook instanceof InputError) return unseenOf(namesHook);
  if (!namesHook) return null;
  return `${name} uses dlsym and holds the name ${HOOK.name}, which ${libgomp.name} is the first to define`;
}

/** The calls that libgomp wins, and those of its own users that NVIDIA's runtime wins. */
function misboundCalls(process: Process, libgomp: LoadedObject, nvidia: LoadedObject[]): Binding[] {
  return objects.liveObjects(process).flatMap(({ bindings }) => {
    const calls = bindings.filter(({ from, to, reference }) => {
      if (!to || from === libgomp || (to !== libgomp && !nvidia.includes(to))) return false;
      return isAccEntry(reference.name) || isGccAccCall(reference.name);
    });
    const won = calls.filter(({ to }) => to === libgomp);
    const isDivided = won.length > 0 && won.length < calls.length;
    // Code that GCC built with -fopenacc is meant to call libgomp's GOACC_*.
    return isDivided ? calls : won.filter(({ reference }) => isAccEntry(reference.name));
  });
}

function* fixesFor(process: Process, libgomp: LoadedObject, nvidia: LoadedObject[]): Iterable<Fix> {
  if (libgomp.role === 'preload') {
    const environment = withoutPreload(process, libgomp);
    yield { fix: `Take ${libgomp.name} out of LD_PRELOAD.`, environment };
  }
  const bringers = bringersOf(process, libgomp);
  const nvomp = objects.liveObjects(process).find((each) => objects.isNamed(each, OPENMP_LIBRARY));
  const relink = (needsLast: string[], words: string): Fix => ({
    fix: `Link ${objects.namesOf(bringers)} ${words}.`,
    rebuilds: bringers.map(({ path }) => ({ file: path, needsDropped: [libgomp.name], needsLast })),
  });
  const relinks = [
    relink([], `without ${libgomp.name}: drop -lgomp, or GCC's -fopenmp`),
    ...(nvomp ? [relink([nvomp.foundAt], `with ${nvomp.name} in place of ${libgomp.name}`)] : []),
  ].filter(() => bringers.length > 0);

  for (const folder of distinct(nvidia.map(({ path }) => dirname(path)))) {
    const standIn = process.machine.locate(`${folder}/${libgomp.name}`);
    if (standIn.kind !== 'file' || standIn.path === libgomp.path) continue;
    yield {
      fix: `Put ${folder} first in LD_LIBRARY_PATH. Its ${libgomp.name} is NVIDIA's own OpenMP runtime, which serves code that GCC built.`,
      environment: searchingFirst(process, folder),
      also: relinks,
    };
  }
  yield* relinks;
}

function bringersOf(process: Process, libgomp: LoadedObject): LoadedObject[] {
  return objects.liveObjects(process).filter((object) => objects.needsDirectly(object, libgomp));
}

function describe(
  process: Process,
  libgomp: LoadedObject,
  nvidia: LoadedObject[],
  hooks: string[],
): Hazard<MixedRuntimesCause> {
  const isHookBound = nvidia.some(({ bindings }) =>
    bindings.reaching(libgomp).some(({ name }) => name === HOOK.name),
  );
  const misbound = misboundCalls(process, libgomp, nvidia);
  const bringers = bringersOf(process, libgomp);
  const rebuilt = bringers.length > 0 ? objects.namesOf(bringers) : `what opens ${libgomp.name}`;
  return {
    severity: hooks.length + misbound.length > 0 ? 'error' : 'warning',
    certainty: isHookBound || misbound.length > 0 ? 'certain' : 'likely',
    consequence:
      hooks.length > 0
        ? 'The run will stop with "libgomp: TODO"'
        : `OpenACC regions ${misbound.length > 0 ? 'will' : 'may'} stay on the CPU`,
    isFatal: hooks.length > 0 && misbound.length === 0,
    message: `GNU ${libgomp.name} is loaded beside NVIDIA's OpenACC runtime, ${objects.namesOf(nvidia)}`,
    symptom: symptomOf(hooks.length > 0, misbound.length > 0),
    evidence: [
      ...hooks,
      ...firstLines(whoGetsWhat(misbound)),
      `${libgomp.name} comes in through ${objects.loadChain(libgomp)}`,
    ],
    fix: `Keep libgomp out of the process: build ${rebuilt} with NVHPC's -mp, or without OpenMP. Or have ld.so find the SDK's own libgomp.so.1, in compilers/lib, which is a link to libnvomp.so.`,
    commands: [],
    symbols: [...(hooks.length > 0 ? [HOOK.name] : []), ...objects.namesIn(misbound)],
    objects: objects.pathsOf([
      libgomp,
      ...nvidia,
      ...bringers,
      ...misbound.map(({ from }) => from),
    ]),
    cause: {
      kind: 'libgomp-beside-openacc',
      outlier: libgomp.path,
      libraries: objects.pathsOf([libgomp, ...nvidia]),
      names: [libgomp, ...nvidia].map(({ name }) => name),
    },
    fixes: () => fixesFor(process, libgomp, nvidia),
    // It is a second OpenMP runtime as well.
    explains: (other) => other.rule === 'mixed-runtimes' && other.objects.includes(libgomp.path),
  };
}

export function libgompConflict(input: RuleInput): (Draft<MixedRuntimesCause> | Unseen)[] {
  const { process } = input;
  const [libgomp] = acc.accObjects(process, 'gnu');
  const nvidia = libgomp ? acc.nvidiaAccRuntime(process) : [];
  if (!libgomp || nvidia.length === 0) return [];
  const ways = nvidia.flatMap((library) => wayToHook(library, libgomp) ?? []);
  const hooks = ways.filter((way) => typeof way === 'string');
  const unseen = ways.filter((way) => typeof way !== 'string');
  return [weighed(input, describe(process, libgomp, nvidia, hooks)), ...unseen];
}
