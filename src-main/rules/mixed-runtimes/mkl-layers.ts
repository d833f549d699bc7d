// Finds the layers of MKL in a process, and those among them that do not fit their callers.
import { liveObjects, needsDirectly, pathsOf, sonameOf } from '../../analysis/objects.ts';
import { isPublished } from '../../analysis/origin.ts';
import { holdsFortran } from '../../analysis/runtimes/fortran.ts';
import { KINDS, implementationIn } from '../../analysis/runtimes/implementations.ts';
import { staticMklInterface } from '../../analysis/runtimes/static-mkl.ts';
import { distinct } from '../../base/collections.ts';
import { attempt } from '../../base/errors.ts';
import { listed } from '../../base/text.ts';
import { THREADING_VARIANTS, mklLayerOf } from '../../facts/mkl.ts';
import { abiOf } from '../../facts/runtimes.ts';
import type { MixedRuntimesCause } from '../../model/causes/binding.ts';
import type { Fix } from '../../model/fix.ts';
import type { LoadedObject, Process } from '../../model/process.ts';
import type { Draft, RuleInput } from '../rule.ts';
import { weighed } from '../shared/weighing.ts';
import {
  byRemedy,
  compilerMisfits,
  describeMisfits,
  misfitsAmong,
  variantBeside,
  type Misfit,
  type UsedLayer,
} from './mkl-misfits.ts';

/** The calls with which a file starts threads. */
const forksOf = ({ bindings }: LoadedObject) =>
  KINDS.OpenMP.entries.flatMap((entry) => bindings.named(entry));

/** The layer starts its threads in another runtime than the rest of the process, or finds none. */
function threadingMisfits(process: Process, object: LoadedObject, used: UsedLayer): Misfit[] {
  const { layer } = used;
  const [own] = layer.role === 'threading' ? forksOf(object) : [];
  if (!own || layer.role !== 'threading') return [];
  return liveObjects(process).flatMap((party) => {
    const [theirs] =
      mklLayerOf(sonameOf(party)) || implementationIn(party.binary.elf, 'OpenMP')
        ? []
        : forksOf(party);
    const runtime = theirs?.to;
    const product = runtime && implementationIn(runtime.binary.elf, 'OpenMP')?.name;
    const variant = THREADING_VARIANTS[abiOf(product) ?? ''];
    if (!runtime || runtime === own.to || !variant || variant === layer.variant) return [];
    return {
      used,
      party,
      symbols: [own.name],
      wanted: layer.name.replace(layer.variant, variant),
      severity: own.to ? 'warning' : 'error',
      consequence: own.to
        ? 'MKL may give wrong results, or start too many threads'
        : 'The program will stop in its first threaded call of MKL',
      message: `${object.name} is for another OpenMP runtime than ${product}`,
      symptom: own.to
        ? 'Called from a parallel region, MKL does not know that it is in one: cores are oversubscribed, and results can be wrong.'
        : `ld.so stops with "undefined symbol: ${own.name}".`,
      evidence: `${party.name} starts its threads in ${runtime.name}, and ${object.name} ${own.to ? `in ${own.to.name}` : 'finds no runtime that it can use'}`,
    };
  });
}

export function usedLayerOf(process: Process, object: LoadedObject): UsedLayer | null {
  const layer = mklLayerOf(sonameOf(object));
  // A distribution that installs the dispatcher as libblas also sets its variables.
  if (!layer || (layer.role === 'dispatcher' && !mklLayerOf(object.name))) return null;
  const callers = liveObjects(process).flatMap((caller) => {
    const symbols =
      caller === object ? [] : caller.bindings.reaching(object).map(({ name }) => name);
    return symbols.length > 0
      ? { name: caller.name, path: caller.path, binary: caller.binary, symbols }
      : [];
  });
  return { file: object, layer, callers };
}

/** These files link the wrong variant, so the finding names them too. */
export function linkersOf(process: Process, path: string): LoadedObject[] {
  const objects = liveObjects(process);
  const layer = objects.find((object) => object.path === path);
  return objects.filter((object) => layer && needsDirectly(object, layer));
}

/** Linking the other variant, in each file that links this one. */
export function swapping(process: Process, used: UsedLayer, wanted: string): Fix[] {
  const beside = variantBeside(process.machine, used, wanted);
  const linkers = linkersOf(process, used.file.path);
  if (!beside || linkers.length === 0) return [];
  const rebuilds = linkers.map(({ path, needs }) => ({
    file: path,
    needsDropped: needs
      .filter(({ object }) => object?.path === used.file.path)
      .map(({ name }) => name),
    needsFirst: [beside],
  }));
  const names = listed(linkers.map(({ name }) => name));
  return [
    {
      fix: `Link ${names} with -l${wanted} in place of -l${used.layer.name}.`,
      commands: [`-l${wanted}`],
      rebuilds,
    },
  ];
}

/** C code in the same file may be what calls it, and rightly, so this is only a warning. */
function staticMisfits(
  { machine }: Process,
  { name, path, binary, needs }: LoadedObject,
): Misfit[] {
  const { elf } = binary;
  const mayBeFortran =
    elf.kind === 'program' ||
    needs.some(({ object }) => object && implementationIn(object.binary.elf, 'Fortran'));
  if (!mayBeFortran || !holdsFortran(elf) || isPublished(machine, path)) return [];
  const found = attempt(() => binary.probe(staticMklInterface));
  if (!found || found instanceof Error) return [];
  const { variant, symbols } = found;
  const layer = {
    name: `mkl_${variant}_lp64`,
    role: 'interface',
    variant,
    integerSize: 4,
  } as const;
  const used = { file: { name, path }, layer, callers: [{ name, path, binary, symbols }] };
  return compilerMisfits(used).map((misfit) => ({
    ...misfit,
    severity: 'warning',
    message: `the MKL that is linked into ${misfit.message}`,
    advice: {
      fix: `Link lib${misfit.wanted}.a in place of lib${layer.name}.a, or likewise for ilp64.`,
      commands: [],
    },
  }));
}

export function wrongMklLayers(input: RuleInput): Draft<MixedRuntimesCause>[] {
  const { process } = input;
  const layers = liveObjects(process).flatMap((object) => {
    const used = usedLayerOf(process, object);
    return used ? { object, used } : [];
  });
  const misfits = [
    ...misfitsAmong(layers.map(({ used }) => used)),
    ...layers.flatMap(({ object, used }) => threadingMisfits(process, object, used)),
    ...liveObjects(process).flatMap((object) => staticMisfits(process, object)),
  ];
  return byRemedy(misfits).map((own) => {
    const { used, wanted, advice } = own.reduce((first) => first);
    const isThreading = used.layer.role === 'threading';
    const hazard = describeMisfits(process.machine, own);
    return weighed(input, {
      ...hazard,
      objects: distinct([...hazard.objects, ...pathsOf(linkersOf(process, used.file.path))]),
      fixes: () => (advice ? [] : swapping(process, used, wanted)),
      explains: ({ cause, rule, objects }) =>
        isThreading &&
        (cause.kind === 'two-runtimes'
          ? cause.family === 'OpenMP'
          : rule === 'unresolved-symbol' && objects[0] === used.file.path),
    });
  });
}
