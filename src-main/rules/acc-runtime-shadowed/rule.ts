// Finds an OpenACC program that sees no GPU because do-nothing stubs, usually those of libnvc.so,
// load before the runtime and win its calls.
import { exportsName, loadChain, namesIn, namesOf, pathsOf } from '../../analysis/objects.ts';
import {
  accObjects,
  accParts,
  namesDriver,
  nvidiaAccRuntime,
} from '../../analysis/runtimes/openacc.ts';
import { distinct, groupBy } from '../../base/collections.ts';
import { COUNTS_DEVICES, STUBBED_NAME } from '../../facts/nvhpc-calls.ts';
import { hasAccPrefix } from '../../facts/openacc.ts';
import { hashedName } from '../../formats/elf/hash.ts';
import type { AccRuntimeShadowedCause } from '../../model/causes/binding.ts';
import type { Finding } from '../../model/finding.ts';
import type { Fix } from '../../model/fix.ts';
import type { LoadedObject, Process } from '../../model/process.ts';
import type { Draft, Rule } from '../rule.ts';
import { linkName, linkingFirst, reopening, withoutPreload } from '../shared/changes.ts';
import { BINDING_CHANGES, contestedLens } from '../shared/declarations.ts';
import { whoGetsWhat } from '../shared/who-gets-what.ts';
import { firstLines, symbolList } from '../shared/wording.ts';
import { shadowedByNeeds } from './by-needs.ts';
import { captures, type CapturedCalls } from './captures.ts';
import * as words from './wording.ts';

const ID = 'acc-runtime-shadowed';

/** The libraries to name first: the runtime, and the host half that goes before it. */
function runtimeOrder(process: Process, runtimes: LoadedObject[]): LoadedObject[] {
  const nvidia = nvidiaAccRuntime(process);
  const whole = runtimes.some((runtime) => nvidia.includes(runtime)) ? nvidia : [];
  const fronts = accObjects(process, 'front').filter((front) => whole.includes(front));
  return distinct([...fronts, ...whole, ...runtimes]).filter((each) => each !== process.program);
}

function relinking(
  process: Process,
  linked: LoadedObject,
  stub: LoadedObject,
  order: LoadedObject[],
): Fix {
  const isOwnLine = [stub, ...order].every((library) =>
    linked.needs.some(({ object }) => object === library),
  );
  const fix = isOwnLine
    ? words.reorderAdvice(process, linked, stub.name, namesOf(order))
    : words.levelAdvice(linked, stub.name, namesOf(order));
  const commands = [words.linkFlags(order.map(({ name }) => name))];
  if (linked === process.program) {
    const names = order.map((library) => linkName(process, library));
    return { fix, commands, environment: linkingFirst(process, names) };
  }
  const needsFirst = order.map(
    (library) => linked.needs.find(({ object }) => object === library)?.name ?? library.foundAt,
  );
  return { fix, commands, rebuilds: [{ file: linked.path, needsFirst }] };
}

/**
 * Preloading the runtime works too, but is never offered: NVHPC's libraries do not name their own
 * needs, so other commands fail to start while LD_PRELOAD is exported.
 */
function fixesFor(process: Process, stub: LoadedObject, order: LoadedObject[]): Fix[] {
  const { program } = process;
  if (stub === program) return [];
  if (stub.role === 'preload') {
    const environment = withoutPreload(process, stub);
    return [{ fix: `Take ${stub.name} out of LD_PRELOAD.`, environment }];
  }
  const root = stub.dlopen?.root ?? program;
  const plugin = order.find(({ dlopen }) => dlopen && dlopen !== stub.dlopen)?.dlopen?.root;
  if (plugin) {
    const fix = `Open ${plugin.name} with RTLD_DEEPBIND, so that its own runtime comes before ${stub.name}.`;
    const environment = reopening(process, order, { deepbind: true });
    const relink = {
      ...relinking(process, root, stub, order),
      fix: `Link ${root.name} with ${namesOf(order)} first.`,
    };
    return [{ fix, environment, also: [relink] }, relink];
  }
  // The library whose link line is wrong, if one is; the program can always overrule it.
  const culprit = order.every(({ loadedBy }) => loadedBy === stub.loadedBy) && stub.loadedBy;
  const linked = distinct([culprit || root, root]);
  return linked.map((each) => relinking(process, each, stub, order));
}

/** libnvc has stubs for omp_* too, which other rules see as a second OpenMP runtime. */
function isAboutStub(stub: LoadedObject, { objects, symbols }: Finding): boolean {
  const isStubbed = (name: string) =>
    STUBBED_NAME.test(name) && exportsName(stub.symbols, hashedName(name));
  return objects.includes(stub.path) && symbols.some(isStubbed);
}

/** The public routines first, and in each group the one whose stub answers "no GPU". */
function rankOf(name: string): number {
  const countsDevices = COUNTS_DEVICES.test(name);
  return (hasAccPrefix(name) ? 0 : 2) + (countsDevices ? 0 : 1);
}

function describe(
  process: Process,
  stub: LoadedObject,
  found: CapturedCalls[],
): Draft<AccRuntimeShadowedCause> {
  const bindings = found.map(({ binding }) => binding);
  const names = namesIn(bindings);
  const symbols = names.toSorted((a, b) => rankOf(a) - rankOf(b));
  const runtimes = distinct(found.map(({ runtime }) => runtime)).sort(
    (a, b) => a.number - b.number,
  );
  const callers = bindings.map(({ from }) => from);
  const users = distinct([process.program, ...callers]);
  const order =
    stub === process.program ? 'its own stubs come before' : `${stub.name} loads before`;
  const isGnu = runtimes.every((runtime) => accParts(process).get(runtime) === 'gnu');
  const confirm = words.confirmWith(isGnu ? 'GOMP_DEBUG=1' : 'NV_ACC_NOTIFY=3');
  const fixes = fixesFor(process, stub, runtimeOrder(process, runtimes)).map((each) => ({
    ...each,
    fix: `${each.fix} ${confirm}`,
  }));
  return {
    cause: { kind: 'acc-stubs-win', stub: stub.path, runtimes: pathsOf(runtimes) },
    severity: 'error',
    certainty: 'certain',
    message: `${process.program.name} will ${isGnu ? words.ON_CPU : words.outcomeFor(users)}: ${order} ${namesOf(runtimes)}`,
    symptom: isGnu ? words.SILENT : words.symptomFor(users),
    evidence: [
      `${stub.name} has do-nothing stubs, and wins ${symbolList(symbols)}`,
      ...firstLines(whoGetsWhat(bindings)),
      ...[stub, ...runtimes].map(
        (object) => `${object.name} is number ${object.number} in load order: ${loadChain(object)}`,
      ),
    ],
    fix: fixes[0]?.fix ?? `Remove the OpenACC stubs that are linked into ${stub.name}. ${confirm}`,
    commands: fixes[0]?.commands ?? [],
    symbols,
    objects: pathsOf([stub, ...runtimes, ...callers]),
    fixes: () => fixes,
    explains: (other) => other.rule !== ID && isAboutStub(stub, other),
  };
}

export const accRuntimeShadowed = {
  id: ID,
  side: 'host',
  subject: 'symbols',
  key: (cause) =>
    cause.kind === 'acc-stubs-win'
      ? [{ file: cause.stub }]
      : [cause.stubName, { group: [cause.neededBy] }],
  explainedBy: BINDING_CHANGES,
  lens: contestedLens,
  // The runtime prints the first wherever it sees no GPU. For a GPU that it sees but has no code
  // for, "Accelerator Fatal Error" stands before it.
  probes: [namesDriver],
  check({ process }): Draft<AccRuntimeShadowedCause>[] {
    const byStub = groupBy(captures(process), ({ stub }) => stub);
    const bound = [...byStub].map(([stub, found]) => describe(process, stub, found));
    return bound.length > 0 ? bound : shadowedByNeeds(process);
  },
} as const satisfies Rule<AccRuntimeShadowedCause>;
