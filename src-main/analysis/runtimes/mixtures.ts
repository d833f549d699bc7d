// Finds the sets of libraries in a process that do the same job.
import type { Severity } from '../../model/finding.ts';
import { distinct, groupBy } from '../../base/collections.ts';
import { STB } from '../../formats/elf/constants.ts';
import { hashedName } from '../../formats/elf/hash.ts';
import type { Binding, LoadedObject, Process } from '../../model/process.ts';
import * as objects from '../objects.ts';
import { accObjects, isAccEntry, nvidiaAccRuntime } from './openacc.ts';
import { BLAS, FAMILIES, OPENMP, type Family } from './families.ts';

export interface Mixture {
  /** Completes "loads ...". */
  title: string;
  symptom: string;
  severity: Severity;
  /** In load order. */
  members: LoadedObject[];
  /** The member to be rid of. */
  odd: LoadedObject;
  /** References that divide between members, or go to another than they were linked for. */
  astray: Binding[];
}

/** One implementation: a library, with the thin libraries that front it. */
type Camp = LoadedObject[];

const LINKER_MADE = /^(_init|_fini|_end|_edata|__bss_start)$/;

function campsOf(members: LoadedObject[]): Camp[] {
  let camps: Camp[] = [];
  const fronts = (front: LoadedObject, back: LoadedObject) =>
    front.role !== 'program' && objects.needsDirectly(front, back);
  for (const member of members) {
    const joins = (camp: Camp) => camp.some((each) => fronts(each, member) || fronts(member, each));
    camps = [...camps.filter((camp) => !joins(camp)), [...camps.filter(joins).flat(), member]];
  }
  return camps;
}

/** For each object outside the camps, its references to them. */
function callsInto(process: Process, camps: Camp[], isEntry: (name: string) => boolean) {
  const members = new Set(camps.flat());
  return objects
    .liveObjects(process)
    .filter((caller) => !members.has(caller))
    .map(({ bindings }) =>
      bindings.filter(({ to, reference }) => to && members.has(to) && isEntry(reference.name)),
    );
}

function strayCalls(process: Process, camps: Camp[], isEntry: (name: string) => boolean) {
  const campOf = (object: LoadedObject | null) =>
    camps.find((camp) => camp.some((each) => each === object));
  const calls = callsInto(process, camps, isEntry);
  const divided = calls.filter((own) => distinct(own.map(({ to }) => campOf(to))).length > 1);
  const captured = calls.flat().filter(({ from, to }) => {
    const linkedFor = from.needs.flatMap(({ object }) => campOf(object) ?? []);
    return linkedFor.length > 0 && !linkedFor.some((member) => member === to);
  });
  return { divided: divided.flat(), captured };
}

/** Libraries that separate dlopens keep to themselves cannot take each other's calls. */
function shareScope(camps: Camp[]): boolean {
  return camps.flat().some(({ scope }) => {
    return camps.filter((camp) => camp.some((member) => scope.includes(member))).length > 1;
  });
}

function familyMixture(process: Process, family: Family): Mixture[] {
  const membership = ({ symbols }: LoadedObject) => symbols && family.membership(symbols);
  const members = objects.liveObjects(process).filter(membership);
  const camps = campsOf(members);
  const odd = camps.findLast((camp) => camp[0] !== members[0])?.[0];
  if (camps.length < 2 || !odd) return [];
  const { divided, captured } = strayCalls(process, camps, family.isEntry);
  const whole = camps.filter((camp) => camp.some((member) => membership(member) === 'full'));
  if (divided.length === 0 && whole.length < 2) return [];
  const isHarmless = family === BLAS && !shareScope(camps);
  return [
    {
      title: `${camps.length === 2 ? 'two' : camps.length} ${family.plural}`,
      symptom: family.symptom,
      severity: divided.length > 0 ? 'error' : isHarmless ? 'note' : 'warning',
      members,
      odd,
      astray: divided.length > 0 ? divided : captured,
    },
  ];
}

/** Sonames alone can be alike by chance: two majors of one library also define the same names. */
function overlap(one: LoadedObject, other: LoadedObject): boolean {
  if (!one.symbols) return false;
  for (const { name, defined, binding } of one.symbols.table) {
    if (!defined || binding !== STB.GLOBAL || LINKER_MADE.test(name)) continue;
    if (objects.exportsName(other.symbols, hashedName(name))) return true;
  }
  return false;
}

function majorMixtures(process: Process): Mixture[] {
  const { sonameOf } = objects;
  const stemOf = (object: LoadedObject) => /^(.+)\.so\.\d/.exec(sonameOf(object))?.[1];
  return [...groupBy(objects.liveObjects(process), stemOf)].flatMap(([stem, members]) => {
    const [first, odd] = members;
    if (!stem || !first || !odd || distinct(members.map(sonameOf)).length < 2) return [];
    const camps = campsOf(members);
    if (camps.length < 2 || !overlap(first, odd)) return [];
    const { divided, captured } = strayCalls(process, camps, () => true);
    // Symbol versions keep two majors apart by design; a caller then asked for each one it gets.
    const mixed = divided.some(({ reference }) => !reference.version) ? divided : [];
    const isApart = !shareScope(camps) || members.every(hasVersions);
    const mildly = captured.length > 0 || !isApart ? 'warning' : 'note';
    return {
      title: `two major versions of ${stem}`,
      symptom:
        'A crash or wrong results where code built for one version calls the other, or is handed its data.',
      severity: mixed.length > 0 ? 'error' : mildly,
      members,
      odd,
      astray: mixed.length > 0 ? mixed : captured,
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
  const { divided } = strayCalls(process, [[libgomp], nvidia], isAcc);
  const isError = won.length + divided.length > 0 || openmp[0]?.severity === 'error';
  const members = [libgomp, ...nvidia, ...openmp.flatMap((mixture) => mixture.members)];
  return [
    {
      title: "GNU libgomp beside NVIDIA's OpenACC runtime",
      symptom: 'The run stops with "libgomp: TODO", or OpenACC regions stay on the CPU.',
      severity: isError ? 'error' : 'warning',
      members: distinct(members).sort((a, b) => a.number - b.number),
      odd: libgomp,
      astray: distinct([...won, ...divided, ...openmp.flatMap(({ astray }) => astray)]),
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
