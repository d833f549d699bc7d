// Finds the sets of libraries in a process that do the same job.
import { distinct, groupBy } from '../../base/collections.ts';
import { STB } from '../../formats/elf/constants.ts';
import { hashedName } from '../../formats/elf/hash.ts';
import { isLinkerMade } from '../../formats/elf/linker-made.ts';
import type { Severity } from '../../model/finding.ts';
import type { Binding, LoadedObject, Process } from '../../model/process.ts';
import * as objects from '../objects.ts';
import { BLAS, FAMILIES, OPENMP, type Family } from './families.ts';
import { accObjects, isAccEntry, nvidiaAccRuntime } from './openacc.ts';

export interface Mixture {
  /** Completes "loads ...". */
  title: string;
  symptom: string;
  severity: Severity;
  /** In load order. */
  members: LoadedObject[];
  /** The member to be rid of. */
  outlier: LoadedObject;
  /** References that divide between members, or go to another than they were linked for. */
  misbound: Binding[];
}

/** One implementation: a library, with the thin libraries that front it. */
type Implementation = LoadedObject[];

function implementationsAmong(members: LoadedObject[]): Implementation[] {
  let implementations: Implementation[] = [];
  const fronts = (front: LoadedObject, back: LoadedObject) =>
    front.role !== 'program' && objects.needsDirectly(front, back);
  for (const member of members) {
    const joins = (implementation: Implementation) =>
      implementation.some((each) => fronts(each, member) || fronts(member, each));
    implementations = [
      ...implementations.filter((implementation) => !joins(implementation)),
      [...implementations.filter(joins).flat(), member],
    ];
  }
  return implementations;
}

/** For each object outside the implementations, its references to them. */
function callsInto(
  process: Process,
  implementations: Implementation[],
  isEntry: (name: string) => boolean,
) {
  const members = new Set(implementations.flat());
  return objects
    .liveObjects(process)
    .filter((caller) => !members.has(caller))
    .map(({ bindings }) =>
      bindings.filter(({ to, reference }) => to && members.has(to) && isEntry(reference.name)),
    );
}

function misboundCalls(
  process: Process,
  implementations: Implementation[],
  isEntry: (name: string) => boolean,
) {
  const implementationOf = (object: LoadedObject | null) =>
    implementations.find((implementation) => implementation.some((each) => each === object));
  const calls = callsInto(process, implementations, isEntry);
  const divided = calls.filter(
    (own) => distinct(own.map(({ to }) => implementationOf(to))).length > 1,
  );
  const captured = calls.flat().filter(({ from, to }) => {
    const linkedFor = from.needs.flatMap(({ object }) => implementationOf(object) ?? []);
    return linkedFor.length > 0 && !linkedFor.some((member) => member === to);
  });
  return { divided: divided.flat(), captured };
}

/** Libraries that separate dlopens keep to themselves cannot take each other's calls. */
function shareScope(implementations: Implementation[]): boolean {
  return implementations.flat().some(({ scope }) => {
    return (
      implementations.filter((implementation) =>
        implementation.some((member) => scope.includes(member)),
      ).length > 1
    );
  });
}

function familyMixture(process: Process, family: Family): Mixture[] {
  const membership = ({ symbols }: LoadedObject) => symbols && family.membership(symbols);
  const members = objects.liveObjects(process).filter(membership);
  const implementations = implementationsAmong(members);
  const outlier = implementations.findLast(
    (implementation) => implementation[0] !== members[0],
  )?.[0];
  if (implementations.length < 2 || !outlier) return [];
  const { divided, captured } = misboundCalls(process, implementations, family.isEntry);
  const whole = implementations.filter((implementation) =>
    implementation.some((member) => membership(member) === 'full'),
  );
  if (divided.length === 0 && whole.length < 2) return [];
  const isHarmless = family === BLAS && !shareScope(implementations);
  return [
    {
      title: `${implementations.length === 2 ? 'two' : implementations.length} ${family.plural}`,
      symptom: family.symptom,
      severity: divided.length > 0 ? 'error' : isHarmless ? 'note' : 'warning',
      members,
      outlier,
      misbound: divided.length > 0 ? divided : captured,
    },
  ];
}

/** Sonames alone can be alike by chance: two majors of one library also define the same names. */
function overlap(one: LoadedObject, other: LoadedObject): boolean {
  if (!one.symbols) return false;
  for (const { name, defined, binding } of one.symbols.table) {
    if (!defined || binding !== STB.GLOBAL || isLinkerMade(name)) continue;
    if (objects.exportsName(other.symbols, hashedName(name))) return true;
  }
  return false;
}

function majorMixtures(process: Process): Mixture[] {
  const { sonameOf } = objects;
  const stemOf = (object: LoadedObject) => /^(.+)\.so\.\d/.exec(sonameOf(object))?.[1];
  return [...groupBy(objects.liveObjects(process), stemOf)].flatMap(([stem, members]) => {
    const [first, outlier] = members;
    if (!stem || !first || !outlier || distinct(members.map(sonameOf)).length < 2) return [];
    const implementations = implementationsAmong(members);
    if (implementations.length < 2 || !overlap(first, outlier)) return [];
    const { divided, captured } = misboundCalls(process, implementations, () => true);
    // Symbol versions keep two majors apart by design; a caller then asked for each one it gets.
    const mixed = divided.some(({ reference }) => !reference.version) ? divided : [];
    const isApart = !shareScope(implementations) || members.every(hasVersions);
    const mildly = captured.length > 0 || !isApart ? 'warning' : 'note';
    return {
      title: `two major versions of ${stem}`,
      symptom:
        'A crash or wrong results where code built for one version calls the other, or is handed its data.',
      severity: mixed.length > 0 ? 'error' : mildly,
      members,
      outlier,
      misbound: mixed.length > 0 ? mixed : captured,
    };
  });
}

const hasVersions = ({ symbols }: LoadedObject) => (symbols?.versions.defined.size ?? 0) > 1;

/** libgomp is also a second OpenMP runtime beside NVIDIA's: the same cause, so the same finding. */
function accMixture(process: Process, openmp: Mixture[]): Mixture[] {
  const [libgomp] = accObjects(process, 'gnu');
  const nvidia = nvidiaAccRuntime(process);
  if (!libgomp || nvidia.length === 0) return openmp;
  const won = objects
    .liveObjects(process)
    .flatMap(({ bindings }) => bindings)
    .filter(({ from, to, reference }) => {
      return to === libgomp && from !== libgomp && isAccEntry(reference.name);
    });
  const isAcc = (name: string) => isAccEntry(name) || name.startsWith('GOACC_');
  const { divided } = misboundCalls(process, [[libgomp], nvidia], isAcc);
  const isError = won.length + divided.length > 0 || openmp[0]?.severity === 'error';
  const members = [libgomp, ...nvidia, ...openmp.flatMap((mixture) => mixture.members)];
  return [
    {
      title: "GNU libgomp beside NVIDIA's OpenACC runtime",
      symptom: 'The run stops with "libgomp: TODO", or OpenACC regions stay on the CPU.',
      severity: isError ? 'error' : 'warning',
      members: distinct(members).sort((a, b) => a.number - b.number),
      outlier: libgomp,
      misbound: distinct([...won, ...divided, ...openmp.flatMap(({ misbound }) => misbound)]),
    },
  ];
}

export function mixturesOf(process: Process): Mixture[] {
  const known = FAMILIES.flatMap((family) => {
    const found = familyMixture(process, family);
    return family === OPENMP ? accMixture(process, found) : found;
  });
  const isReported = ({ members }: Mixture) =>
    known.some((mixture) => members.every((member) => mixture.members.includes(member)));
  return [...known, ...majorMixtures(process).filter((mixture) => !isReported(mixture))];
}
