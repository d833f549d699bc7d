import { dirname } from 'node:path';
import { summaryOf } from '../../analysis/device/summary.ts';
import { runtimesOf } from '../../analysis/runtimes/in-use.ts';
import { accParts } from '../../analysis/runtimes/openacc.ts';
import { cached, distinct, groupBy, perObject } from '../../base/collections.ts';
import { InputError, attempt } from '../../base/errors.ts';
import { USUAL_ACC_NAMES } from '../../facts/openacc.ts';
import { GNU_OPENMP } from '../../facts/runtimes.ts';
import { hashedName } from '../../formats/elf/hash.ts';
import { unseenIn } from '../../machine/machine.ts';
import type { DeviceSummary } from '../../model/device.ts';
import type { ProcessSpec, Target } from '../../model/environment.ts';
import type { CheckReport } from '../../model/finding.ts';
import {
  isUnloaded,
  isUnpredictable,
  type LoadedObject,
  type Process,
} from '../../model/process.ts';
import type { RuntimeKind } from '../../model/runtime.ts';
import type { EntryMark, ObjectView, ProcessView, RuntimePart } from '../data/process.ts';
import { environmentSummary } from '../text/environment-text.ts';
import { placesTried } from '../text/search-text.ts';
import { isSystem } from './library-view.ts';
import { originInProcess } from './origin-view.ts';
import { verdictOn } from './verdict.ts';

const NOT_CHECKED: CheckReport = {
  findings: [],
  silenced: 0,
  checked: '',
  unknowable: '',
  unseen: [],
  incomplete: ['No rule has been run yet.'],
};

function deviceOf({ binary }: LoadedObject, target: Target): DeviceSummary | null {
  const summary = attempt(() => summaryOf(binary, target));
  if (!(summary instanceof InputError)) return summary.chips.length > 0 ? summary : null;
  const label = 'could not decode';
  return {
    chips: [{ kind: 'unknown', arch: 'unknown', label, style: 'undecoded', images: 0, bytes: 0 }],
    verdict: target.gpu === null ? null : { state: 'unknown', label, reason: summary.message },
  };
}

/** "petsc/lib/libsolve.so": the shortest end of its path that no other file of that name has. */
function labelOf({ name, path }: LoadedObject, namesakes: LoadedObject[]): string {
  const others = namesakes
    .filter((other) => other.path !== path)
    .map((other) => dirname(other.path));
  if (others.length === 0) return name;
  const folders = dirname(path).split('/');
  const endings = folders.map((_, count) => folders.slice(-count - 1).join('/'));
  const unique = endings.find((ending) => !others.some((other) => other.endsWith(`/${ending}`)));
  return `${unique ?? dirname(path)}/${name}`;
}

const usesOf = perObject((user: LoadedObject): ObjectView['uses'] => {
  const symbols = new Map<LoadedObject, Set<number>>();
  user.bindings.forEachOutward(({ index }, definer) => {
    cached(symbols, definer, () => new Set<number>()).add(index);
  });
  return [...symbols].map(([{ number }, { size }]) => ({ object: number, count: size }));
});

const NAMED_KINDS: RuntimeKind[] = [
  'MPI',
  'BLAS',
  'LAPACK',
  'OpenMP',
  'CUDA',
  'CUDA driver',
  'HIP',
];

const ACC_PARTS = { device: 'drives the GPU', front: 'passes calls on', stub: 'CPU-only stubs' };

/** Every NVHPC program loads OpenACC's stubs, so parts are named only beside a real runtime. */
function partsOf(process: Process): Map<number, RuntimePart> {
  const runtimes = runtimesOf(process);
  const parts = new Map<number, RuntimePart>();
  for (const { object, kind, isLinkedIn } of runtimes) {
    if (NAMED_KINDS.includes(kind) && !isLinkedIn && !parts.has(object))
      parts.set(object, { kind });
  }
  if (!runtimes.some(({ kind }) => kind === 'OpenACC')) return parts;
  for (const [{ number }, part] of accParts(process)) {
    if (part !== 'gnu' && number > 0) parts.set(number, { kind: 'OpenACC', role: ACC_PARTS[part] });
  }
  return parts;
}

function partView(runtime: RuntimePart | null): Pick<ObjectView, 'part' | 'runtime'> {
  const part = runtime && [runtime.kind, runtime.role].filter(Boolean).join(': ');
  return { part, runtime };
}

function objectView(process: Process, object: LoadedObject, namesakes: LoadedObject[]): ObjectView {
  const { number, name, path, role, place, dlopen } = object;
  return {
    number,
    name,
    label: labelOf(object, namesakes),
    path,
    role,
    parent: object.loadedBy?.number ?? null,
    needs: distinct(object.needs.flatMap((need) => need.object?.number ?? [])),
    rule: place.rule,
    system: isSystem(object),
    dlopen: dlopen && process.dlopens.indexOf(dlopen),
    unloaded: isUnloaded(object),
    device: null,
    origin: originInProcess(process.machine, path),
    uses: usesOf(object),
    part: null,
    runtime: null,
  };
}

/** libgomp defines these names for every OpenMP program, so by itself it is no sign of OpenACC. */
function mentionsOpenAcc({ name, symbols }: LoadedObject): boolean {
  const isMentioned = (each: string) => symbols?.named(hashedName(each)).length;
  return !GNU_OPENMP.test(name) && USUAL_ACC_NAMES.some(isMentioned);
}

function entryMarksOf({ machine, environment }: Process): EntryMark[] {
  const { libraryPath, preload, dlopen } = environment;
  const isNotServed = (entry: string) =>
    unseenIn(machine.locateTyped(entry))?.cause === 'not-served';
  const folders = libraryPath.flatMap((entry): EntryMark | [] => {
    if (entry.includes('$')) return [];
    if (isNotServed(entry)) return { entry, state: 'outside' };
    if (!entry.startsWith('/')) return { entry, state: 'relative' };
    return machine.locateTyped(entry).kind === 'absent' ? { entry, state: 'absent' } : [];
  });
  const files = [...preload, ...dlopen.map(({ name }) => name)]
    .filter((entry) => entry.startsWith('/') && isNotServed(entry))
    .map((entry): EntryMark => ({ entry, state: 'outside' }));
  return [...folders, ...files];
}

/** The view without the device code, and without findings unless the process has been checked. */
export function outlineView(
  process: Process,
  spec: ProcessSpec,
  report?: CheckReport,
): ProcessView {
  const { objects, environment } = process;
  const byName = groupBy(objects, ({ name }) => name);
  const dependencies = process.program.binary.elf.dynamic?.dependencies ?? [];
  const parts = report && partsOf(process);
  const view: ProcessView = {
    spec,
    objects: objects.map((object) => ({
      ...objectView(process, object, byName.get(object.name) ?? []),
      ...partView(parts?.get(object.number) ?? null),
    })),
    missing: process.missing.map(({ name, neededBy, after, state, error, tried }) => ({
      name,
      neededBy: neededBy.number,
      after: after.number,
      state,
      error,
      tried: placesTried(tried),
    })),
    dlopens: process.dlopens.map((call) => ({
      ...call.request,
      root: call.root?.number ?? null,
      error: call.error,
      unknown: isUnpredictable(process, call),
    })),
    directNeeds: distinct(process.program.needs.map(({ name }) => name)),
    linkedNeeds: distinct(dependencies.map(({ name }) => name)),
    run: process.run ?? null,
    notices: process.notices,
    hypothetical: environment.linkOrder.length > 0,
    environmentSummary: environmentSummary(spec.environment, process.run),
    bindingCount: objects.reduce((sum, { bindings }) => sum + bindings.length, 0),
    entryMarks: entryMarksOf(process),
    isOutline: true,
    isChecked: report !== undefined,
    report: report ?? NOT_CHECKED,
    suggestedLens: objects.some(mentionsOpenAcc) ? 'acc_*' : '',
    verdict: '',
  };
  return report ? { ...view, verdict: verdictOn(process, view) } : view;
}

export function processView(process: Process, spec: ProcessSpec, report: CheckReport): ProcessView {
  const outline = outlineView(process, spec, report);
  const devices = process.objects.map((object) => deviceOf(object, spec.target));
  const objects = outline.objects.map((view) => ({
    ...view,
    device: devices[view.number] ?? null,
  }));
  const view = { ...outline, objects, isOutline: false };
  return { ...view, verdict: verdictOn(process, view) };
}
