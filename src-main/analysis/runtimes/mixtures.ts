// Finds the sets of libraries in a process that do the same job.
import { distinct, groupBy, perObject } from '../../base/collections.ts';
import { PRODUCT, RUNTIME_NAME, abiOf } from '../../facts/runtimes.ts';
import type { Severity } from '../../model/finding.ts';
import type { Binding, LoadedObject, Process } from '../../model/process.ts';
import { likenessOf } from '../likeness.ts';
import { exportsName, liveObjects, needsDirectly, sonameOf } from '../objects.ts';
import { canSeeEachOther } from '../variables/copies.ts';
import { BLAS, FAMILIES, MPI, OPENMP, mpiPartOf, type Family } from './families.ts';
import { KINDS, implementationIn } from './implementations.ts';
import { isSupportLibrary } from './openacc.ts';
import { hasWideIntegers } from './releases.ts';

/** One implementation: a library, with any thin wrapper libraries that forward to it. */
export interface Supplier {
  /** The library that holds the implementation. */
  core: LoadedObject;
  members: LoadedObject[];
  /** Such as "Open MPI"; null if the file does not say. */
  product: string | null;
  hasWideIntegers: boolean;
  /** The runtime is linked statically into a file with another purpose, which cannot be dropped. */
  isLinkedIn: boolean;
  isStub: boolean;
}

export interface Mixture {
  /** Null for two major versions of one library. */
  family: Family | null;
  /** The family's plural, or the library's name without its version. */
  name: string;
  severity: Severity;
  /** In load order. */
  suppliers: Supplier[];
  /** Every call into one of them. */
  calls: Binding[];
  /**
   * Calls that are split between suppliers, or reach one that the caller was not linked against.
   */
  misbound: Binding[];
}

/** A library that is checked on its own has the role `program`, but is still a library. */
const isRealProgram = ({ role, binary }: LoadedObject) =>
  role === 'program' && binary.elf.kind === 'program';

function frontedGroups(members: LoadedObject[]): LoadedObject[][] {
  let groups: LoadedObject[][] = [];
  const fronts = (front: LoadedObject, back: LoadedObject) =>
    !isRealProgram(front) && mpiPartOf(front) !== 'stubs' && needsDirectly(front, back);
  for (const member of members) {
    const joins = (group: LoadedObject[]) =>
      group.some((each) => fronts(each, member) || fronts(member, each));
    groups = [...groups.filter((group) => !joins(group)), [...groups.filter(joins).flat(), member]];
  }
  return groups.sort((a, b) => (a[0]?.number ?? 0) - (b[0]?.number ?? 0));
}

/** Whether other files call functions of it that are not part of the family's API. */
function hasOtherUses(process: Process, object: LoadedObject, family: Family): boolean {
  const isOther = (name: string) =>
    !family.isEntry(name) && !RUNTIME_NAME.test(name) && !KINDS.LAPACK.calls.test(name);
  return liveObjects(process).some(
    (caller) =>
      needsDirectly(caller, object) &&
      caller.bindings.reaching(object).some(({ name }) => isOther(name)),
  );
}

function supplierOf(process: Process, members: LoadedObject[], family: Family | null): Supplier {
  const core = members.reduce((best, each) => (needsDirectly(best, each) ? each : best));
  const found = family && implementationIn(core.binary.elf, family.kind);
  const isStub =
    family === MPI
      ? mpiPartOf(core) === 'stubs'
      : family === OPENMP && family.membership(core) === 'partial';
  const isOwnFile = Boolean(found?.name) && !found?.isLinkedIn;
  return {
    core,
    members,
    product: found?.name ?? null,
    hasWideIntegers: found ? hasWideIntegers(core.binary, found) : false,
    isLinkedIn:
      isRealProgram(core) ||
      (family !== null &&
        !isOwnFile &&
        (core.role === 'dlopen' || hasOtherUses(process, core, family))),
    isStub,
  };
}

export const supplierHolding = (suppliers: Supplier[], object: LoadedObject | null) =>
  suppliers.find(({ members }) => members.some((member) => member === object));

/**
 * The calls into these suppliers. A runtime's internal calls are left out, unless it is linked in.
 */
function callsInto(process: Process, suppliers: Supplier[], isEntry: (name: string) => boolean) {
  const members = suppliers.flatMap((supplier) => supplier.members);
  const isCaller = (object: LoadedObject) => {
    const own = supplierHolding(suppliers, object);
    if (own && isSupportLibrary(object)) return false;
    return !own || own.isLinkedIn || own.isStub || mpiPartOf(object) === 'fortran-bindings';
  };
  return liveObjects(process)
    .filter(isCaller)
    .flatMap(({ bindings }) =>
      members
        .flatMap((member) => bindings.reaching(member))
        .filter(({ name }) => isEntry(name))
        .sort((a, b) => a.row - b.row),
    );
}

/** The suppliers that a caller was linked against. A real runtime takes precedence over stubs. */
function linkedFor(caller: LoadedObject, suppliers: Supplier[]): Supplier[] {
  const own = supplierHolding(suppliers, caller);
  if (own) return [own];
  const needed = caller.needs.flatMap(({ object }) => supplierHolding(suppliers, object) ?? []);
  const real = needed.filter(({ isStub }) => !isStub);
  return real.length > 0 ? real : needed;
}

function misboundAmong(calls: Binding[], suppliers: Supplier[]) {
  const byCaller = [...groupBy(calls, ({ from }) => from)];
  const supplierAt = ({ to }: Binding) => supplierHolding(suppliers, to);
  const divided = byCaller.flatMap(([, own]) =>
    distinct(own.map(supplierAt)).length > 1 ? own : [],
  );
  const captured = byCaller.flatMap(([caller, own]) => {
    const meant = linkedFor(caller, suppliers);
    return meant.length > 0
      ? own.filter((call) => !meant.some((each) => each === supplierAt(call)))
      : [];
  });
  return { divided, captured };
}

/** Libraries in separate RTLD_LOCAL scopes cannot intercept each other's calls. */
function shareScope(suppliers: Supplier[]): boolean {
  return suppliers.some((one) =>
    suppliers.some((other) => one !== other && canSeeEachOther(one.core, other.core)),
  );
}

interface Situation {
  suppliers: Supplier[];
  /** Those that any call reaches. */
  used: Supplier[];
  divided: Binding[];
  captured: Binding[];
}

/** LLVM's and Intel's runtime each refuse to start when the other has. */
export const isKmp = ({ product }: Supplier) => abiOf(product) === 'kmp';

function openMpSeverity({ suppliers, used, divided, captured }: Situation): Severity {
  const reachesStub = captured.some(({ to }) => supplierHolding(suppliers, to)?.isStub);
  if (divided.length > 0 || reachesStub || used.filter(isKmp).length > 1) return 'error';
  return used.length > 1 && shareScope(used) ? 'warning' : 'note';
}

/**
 * The MPIs that derive from MPICH share its handles. Open MPI and serial stubs use different ones.
 */
function mpiSeverity({ suppliers, divided, captured }: Situation): Severity {
  const handlesOf = ({ isStub, product }: Supplier) =>
    isStub ? 'stubs' : abiOf(product) === 'Open MPI';
  const isForeign = ({ from, to }: Binding) => {
    const reached = supplierHolding(suppliers, to);
    return linkedFor(from, suppliers).every(
      (meant) => reached && handlesOf(meant) !== handlesOf(reached),
    );
  };
  if (divided.length > 0 || captured.some(isForeign)) return 'error';
  return suppliers.filter(({ isStub }) => !isStub).length > 1 ? 'warning' : 'note';
}

/** Mixing BLAS libraries gives wrong results only if their integer widths differ. */
function blasSeverity({ suppliers, divided, captured }: Situation): Severity {
  const widths = distinct(suppliers.map((supplier) => supplier.hasWideIntegers));
  const hasCrossing = divided.length + captured.length > 0;
  if (hasCrossing && widths.length > 1) return 'error';
  // MKL's several interface libraries lead to one set of kernels.
  const isOneMkl = suppliers.every(({ product }) => product === PRODUCT.mkl);
  return !isOneMkl && (hasCrossing || shareScope(suppliers)) ? 'warning' : 'note';
}

function severityIn(family: Family, situation: Situation): Severity {
  if (family === OPENMP) return openMpSeverity(situation);
  if (family === MPI) return mpiSeverity(situation);
  if (family === BLAS) return blasSeverity(situation);
  return situation.divided.length > 0 ? 'error' : 'note';
}

/** A call that reaches a stub matters only if a real runtime defines the same name. */
function isContested({ to, reference }: Binding, suppliers: Supplier[]): boolean {
  if (!supplierHolding(suppliers, to)?.isStub) return true;
  return suppliers.some(({ isStub, core }) => !isStub && exportsName(core.symbols, reference));
}

function familyMixture(process: Process, family: Family): Mixture[] {
  const groups = frontedGroups(liveObjects(process).filter(family.membership));
  if (groups.length < 2) return [];
  const suppliers = groups.map((members) => supplierOf(process, members, family));
  const calls = callsInto(process, suppliers, family.isEntry).filter(
    (call) => family !== OPENMP || isContested(call, suppliers),
  );
  const { divided, captured } = misboundAmong(calls, suppliers);
  const used = distinct(calls.flatMap(({ to }) => supplierHolding(suppliers, to) ?? []));
  const severity = severityIn(family, { suppliers, used, divided, captured });
  const whole = groups.filter((members) =>
    members.some((each) => family.membership(each) === 'full'),
  );
  if (severity === 'note' && whole.length < 2) return [];
  return [
    {
      family,
      name: family.plural,
      severity,
      suppliers,
      calls,
      misbound: distinct([...divided, ...captured]),
    },
  ];
}

function majorMixtures(process: Process): Mixture[] {
  const stemOf = (object: LoadedObject) => /^(.+)\.so\.\d/.exec(sonameOf(object))?.[1];
  return [...groupBy(liveObjects(process), stemOf)].flatMap(([stem, members]) => {
    const [first, second] = members;
    if (!stem || !first || !second || distinct(members.map(sonameOf)).length < 2) return [];
    const suppliers = frontedGroups(members).map((group) => supplierOf(process, group, null));
    // Sonames can match by chance. Two versions of one library also export some of the same names.
    if (suppliers.length < 2 || likenessOf(first.binary, second.binary).shared === 0) return [];
    const calls = callsInto(process, suppliers, () => true);
    const { divided, captured } = misboundAmong(calls, suppliers);
    // A versioned reference reaches the release that it asked for, so only unversioned ones get
    // mixed.
    const mixed = divided.some(({ reference }) => !reference.version) ? divided : [];
    if (mixed.length + captured.length === 0) return [];
    return {
      family: null,
      name: stem,
      severity: mixed.length > 0 ? 'error' : 'warning',
      suppliers,
      calls,
      misbound: mixed.length > 0 ? mixed : captured,
    };
  });
}

export const membersOf = ({ suppliers }: Mixture) => suppliers.flatMap(({ members }) => members);

export const mixturesOf = perObject((process: Process): Mixture[] => {
  const known = FAMILIES.flatMap((family) => familyMixture(process, family));
  const isReported = (majors: Mixture) =>
    known.some((mixture) => membersOf(majors).every((each) => membersOf(mixture).includes(each)));
  return [...known, ...majorMixtures(process).filter((mixture) => !isReported(mixture))];
});
