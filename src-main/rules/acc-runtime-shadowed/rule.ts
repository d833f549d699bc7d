import { exportsName, liveObjects, loadChain, namesOf, pathsOf } from '../../analysis/objects.ts';
import {
  namesDriver,
  accObjects,
  accParts,
  isAccEntry,
  nvidiaAccRuntime,
} from '../../analysis/runtimes/openacc.ts';
import { distinct, groupBy } from '../../base/collections.ts';
import type { Environment } from '../../model/environment.ts';
import type { Binding, LoadedObject, Process } from '../../model/process.ts';
import type { Draft, Rule } from '../rule.ts';
import { BINDING_CHANGES, contestedLens } from '../shared/declarations.ts';
import {
  linkName,
  linkingFirst,
  reopening,
  withoutPreload,
  workingFix,
} from '../shared/try-fix.ts';
import { exportCommands, firstLines, linkFlag, symbolList } from '../shared/wording.ts';

/** A reference that a stub wins although a device runtime defines the name. */
interface Capture {
  binding: Binding;
  stub: LoadedObject;
  runtime: LoadedObject;
}

/** libgomp is in many processes for OpenMP alone: it counts for code that was linked against it. */
function expectsLibgomp({ from, reference }: Binding, libgomp: LoadedObject): boolean {
  return from !== libgomp && reference.version !== null;
}

function captures(process: Process): Capture[] {
  const parts = accParts(process);
  const runtimes = accObjects(process, 'device', 'gnu');
  if (runtimes.length === 0 || accObjects(process, 'stub').length === 0) return [];
  return liveObjects(process).flatMap(({ bindings, scope }) =>
    bindings.flatMap((binding) => {
      const { to: stub, reference } = binding;
      if (!stub || parts.get(stub) !== 'stub' || !isAccEntry(reference.name)) return [];
      const runtime = runtimes.find(
        (each) =>
          scope.indexOf(each) > scope.indexOf(stub) &&
          exportsName(each.symbols, reference) &&
          (parts.get(each) === 'device' || expectsLibgomp(binding, each)),
      );
      return runtime ? [{ binding, stub, runtime }] : [];
    }),
  );
}

/** The libraries to name first: the runtime, and the host half that goes before it. */
function runtimeOrder(process: Process, runtimes: LoadedObject[]): LoadedObject[] {
  const nvidia = nvidiaAccRuntime(process);
  const whole = runtimes.some((runtime) => nvidia.includes(runtime)) ? nvidia : [];
  const fronts = accObjects(process, 'front').filter((front) => whole.includes(front));
  return distinct([...fronts, ...whole, ...runtimes]).filter((each) => each !== process.program);
}

function cure(process: Process, stub: LoadedObject, order: LoadedObject[]): Environment | null {
  const names = order.map((library) => linkName(process, library));
  const candidates = [
    withoutPreload(process, stub),
    reopening(process, order, { deepbind: true }),
    linkingFirst(process, names),
  ];
  return workingFix(process, candidates, (changed) =>
    captures(changed).every((capture) => capture.stub.path !== stub.path),
  );
}

function adviceFor(process: Process, stub: LoadedObject, order: LoadedObject[]): string {
  const { program } = process;
  if (stub === program) return `Remove the OpenACC stubs that are linked into ${program.name}.`;
  if (stub.role === 'preload') return `Take ${stub.name} out of LD_PRELOAD.`;
  if (order.some(({ dlopen }) => dlopen && dlopen !== stub.dlopen)) {
    return `Open the plug-in with RTLD_DEEPBIND, or link ${program.name} with ${namesOf(order)} first.`;
  }
  const linked = stub.dlopen?.root ?? program;
  const naming = `name ${namesOf(order)} first on the link line of ${linked.name}`;
  const isOwnDoing = order.every(({ loadedBy }) => loadedBy === stub.loadedBy);
  return isOwnDoing
    ? `Drop the explicit ${linkFlag(stub.name)} (CMake adds it to mixed-language projects), or ${naming}.`
    : `Libraries load level by level, which puts ${stub.name} ahead: ${naming}.`;
}

function describe(process: Process, stub: LoadedObject, found: Capture[]): Draft {
  const symbols = distinct(found.map(({ binding }) => binding.reference.name));
  const runtimes = distinct(found.map(({ runtime }) => runtime));
  const order = runtimeOrder(process, runtimes);
  const byCaller = groupBy(found, ({ binding }) => binding.from);
  const tryFix = cure(process, stub, order);
  const isGnu = runtimes.every((runtime) => accParts(process).get(runtime) === 'gnu');
  const confirm = isGnu ? 'GOMP_DEBUG=1' : 'NV_ACC_NOTIFY=3';
  const flags = order.map(({ name }) => linkFlag(name)).join(' ');
  const relinks = stub.role !== 'preload' && stub !== process.program;
  return {
    severity: 'error',
    certainty: 'certain',
    message: `the host stubs in ${stub.name} win ${symbolList(symbols)} over the device runtime ${namesOf(runtimes)}`,
    symptom: 'The program finds no GPU and runs its OpenACC regions on the CPU, with no message.',
    evidence: [
      ...firstLines(
        [...byCaller].map(([caller, own]) => {
          const names = distinct(own.map(({ binding }) => binding.reference.name));
          return `${caller.name} gets ${symbolList(names)} from ${stub.name}`;
        }),
      ),
      ...[stub, ...runtimes].map(
        (object) => `${object.name} is number ${object.number} in load order: ${loadChain(object)}`,
      ),
    ],
    fix: `${adviceFor(process, stub, order)} Confirm with ${confirm}, which logs each kernel launch.`,
    commands: [
      ...(tryFix ? exportCommands(process, tryFix) : []),
      ...(relinks ? [`-Wl,--no-as-needed ${flags}`] : []),
    ],
    symbols,
    objects: pathsOf([stub, ...runtimes, ...byCaller.keys()]),
    tryFix,
  };
}

export const accRuntimeShadowed = {
  id: 'acc-runtime-shadowed',
  side: 'host',
  subject: 'symbols',
  explainedBy: BINDING_CHANGES,
  lens: contestedLens,
  probes: [namesDriver],
  check({ process }) {
    const byStub = groupBy(captures(process), ({ stub }) => stub);
    return [...byStub].map(([stub, found]) => describe(process, stub, found));
  },
} as const satisfies Rule;
