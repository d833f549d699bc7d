// Which of two runtimes to keep, and how to remove the other.
import { exportsName, liveObjects, namesOf, needsDirectly } from '../../analysis/objects.ts';
import { BLAS, MPI, OPENMP } from '../../analysis/runtimes/families.ts';
import { KINDS } from '../../analysis/runtimes/implementations.ts';
import { supplierHolding, type Mixture, type Supplier } from '../../analysis/runtimes/mixtures.ts';
import { isSupportLibrary } from '../../analysis/runtimes/openacc.ts';
import type { Advice, Fix } from '../../model/fix.ts';
import type { LoadedObject, Process } from '../../model/process.ts';
import { linkName, linkingFirst, preloading, withoutPreload } from '../shared/changes.ts';
import { hidingCommands } from '../shared/hiding.ts';
import { isClosedLibrary, isPrebuilt } from '../shared/provenance.ts';
import { flagForSoname } from '../shared/suppliers.ts';

export interface Choice {
  keeper: Supplier;
  outlier: Supplier;
  /** The files that link the outlier. */
  bringers: LoadedObject[];
}

/** "libmpi.so.40 (Open MPI)" */
export function labelOf({ core, product, isStub, hasWideIntegers }: Supplier): string {
  const what = [isStub ? 'serial stubs' : product, hasWideIntegers && '64-bit integers'].filter(
    Boolean,
  );
  return what.length > 0 ? `${core.name} (${what.join(', ')})` : core.name;
}

function servesAll({ calls }: Mixture, { members }: Supplier): boolean {
  return calls.every(({ reference }) =>
    members.some(({ symbols }) => exportsName(symbols, reference)),
  );
}

/** Prefers a full library that can serve every call, and then the one that the program links. */
export function choose(process: Process, mixture: Mixture): Choice {
  const { program } = process;
  const merits = (supplier: Supplier) => [
    !supplier.isStub,
    !supplier.isLinkedIn,
    supplier.core.role !== 'preload',
    mixture.family === OPENMP && servesAll(mixture, supplier),
    supplier.members.some((member) => needsDirectly(program, member)),
  ];
  const score = (supplier: Supplier) =>
    merits(supplier).reduce((sum, has) => sum * 2 + Number(has), 0);
  const keeper = mixture.suppliers.reduce((best, each) =>
    score(each) > score(best) ? each : best,
  );
  const others = mixture.suppliers.filter((supplier) => supplier !== keeper);
  const isInvolved = (supplier: Supplier) =>
    mixture.misbound.some(({ from, to }) =>
      [from, to].some((each) => supplierHolding([supplier], each)),
    );
  const outlier = others.find(isInvolved) ?? others.at(-1) ?? keeper;
  const bringers = liveObjects(process).filter(
    (object) =>
      !outlier.members.includes(object) &&
      outlier.members.some((member) => needsDirectly(object, member)),
  );
  return { keeper, outlier, bringers };
}

const flagOf = ({ core }: Supplier) => flagForSoname(core.name);

function privateCopyAdvice({ family }: Mixture, { keeper, outlier }: Choice): Advice {
  const { name } = outlier.core;
  const what = `${outlier.isStub ? 'serial' : 'own'} ${family?.kind}`;
  if (family === OPENMP) {
    const fix = `Build ${name} without its ${what} routines, so that it calls ${labelOf(keeper)}; or hide them with a version script.`;
    return { fix, commands: hidingCommands(family.globs) };
  }
  const hide = family?.globs.length
    ? 'with a version script, or rename them'
    : 'with --exclude-libs';
  return {
    fix: `Hide the ${what} routines inside ${name} ${hide}; or build it for ${labelOf(keeper)}.`,
    commands: hidingCommands(family?.globs ?? []),
  };
}

/** NVHPC's libnvc is needed for much else, so it can only be moved. */
const reordering = ({ keeper, outlier }: Choice) =>
  `Keep one runtime in use: put ${flagOf(keeper)} before ${flagOf(outlier)} on the link line.`;

/** The advice that stands if no trial finds better. */
export function suggestion(process: Process, mixture: Mixture, choice: Choice): Advice {
  const { keeper, outlier, bringers } = choice;
  const advice = (fix: string) => ({ fix, commands: [] });
  if (mixture.severity === 'note')
    return advice('Nothing needs to change while each caller reaches one of them.');
  if (isSupportLibrary(outlier.core)) return advice(reordering(choice));
  if (outlier.isLinkedIn) return privateCopyAdvice(mixture, choice);
  if (outlier.core.role === 'preload') {
    return advice(`Keep one runtime: take ${outlier.core.name} out of LD_PRELOAD.`);
  }
  if (bringers.length === 0) {
    return advice(`Keep one runtime: load ${labelOf(outlier)} or ${labelOf(keeper)}, not both.`);
  }
  const libraries = bringers.filter(({ role }) => role !== 'program');
  const names = namesOf(libraries.length > 0 ? libraries : bringers);
  if (outlier.isStub && mixture.family === MPI) {
    return {
      fix: `Build ${names} for ${labelOf(keeper)}. To keep it serial, link the stubs of ${outlier.core.name} into it statically, and hide or rename them.`,
      commands: hidingCommands(MPI.globs),
    };
  }
  if (bringers.some((each) => isClosedLibrary(each) || isPrebuilt(process, each))) {
    return advice(
      `Keep one runtime: get a build of ${names} for ${labelOf(keeper)}, or build the rest for ${labelOf(outlier)}.`,
    );
  }
  const how = mixture.family === MPI ? ", with that MPI's own mpicc or mpifort" : '';
  return advice(`Keep one runtime: compile and link ${names} for ${labelOf(keeper)}${how}.`);
}

const forks = ({ bindings }: LoadedObject, { members }: Supplier) =>
  bindings.some(
    ({ to, reference }) =>
      to &&
      members.includes(to) &&
      KINDS.OpenMP.entries.some(({ name }) => name === reference.name),
  );

function relinking(process: Process, { keeper, outlier, bringers }: Choice): Fix {
  const isStray = bringers.every((bringer) => needsDirectly(bringer, keeper.core));
  const names = namesOf(bringers);
  return {
    fix: isStray
      ? `Keep one runtime: take ${flagOf(outlier)} off the link line of ${names}. ${labelOf(keeper)} serves every call.`
      : `Keep one runtime: link ${names} with ${flagOf(keeper)} in place of ${flagOf(outlier)}.`,
    rebuilds: bringers.map((bringer) => ({
      file: bringer.path,
      needsDropped: bringer.needs
        .filter(({ object }) => supplierHolding([outlier], object))
        .map(({ name }) => name),
      needsLast: needsDirectly(bringer, keeper.core) ? [] : [linkName(process, keeper.core)],
    })),
  };
}

/**
 * Only OpenMP runtimes and BLAS libraries can stand in for each other without a new compile. The
 * model cannot tell that code was compiled for another MPI's handles, so it tries no such swap.
 */
export function* fixesFor(process: Process, mixture: Mixture, choice: Choice): Generator<Fix> {
  const { keeper, outlier, bringers } = choice;
  const { family, suppliers } = mixture;
  for (const { core } of suppliers.filter(({ core }) => core.role === 'preload')) {
    yield {
      fix: `Keep one runtime: take ${core.name} out of LD_PRELOAD.`,
      environment: withoutPreload(process, core),
    };
  }
  if (isSupportLibrary(outlier.core)) {
    const environment = linkingFirst(process, [linkName(process, keeper.core)]);
    return yield { fix: reordering(choice), environment };
  }
  const isAlike = keeper.hasWideIntegers === outlier.hasWideIntegers;
  const canSwap = family === OPENMP || (family === BLAS && isAlike);
  if (!canSwap || !servesAll(mixture, keeper)) return;
  const relink = outlier.isLinkedIn || bringers.length === 0 ? [] : [relinking(process, choice)];
  const takesAll = `so that it takes every call, and ${outlier.core.name} stays idle`;
  const preload: Fix = {
    fix: `Keep one runtime in use: preload ${labelOf(keeper)}, ${takesAll}.`,
    environment: preloading(process, keeper.core.foundAt),
  };
  if (family === BLAS) return yield* relink;
  // A library that starts no threads in the outlier has it on its link line by mistake.
  const isMistake = bringers.every(
    (bringer) => needsDirectly(bringer, keeper.core) && !forks(bringer, outlier),
  );
  if (isMistake) yield* relink.map((fix) => ({ ...fix, also: [preload] }));
  yield { ...preload, also: relink };
  yield* relink;
  yield {
    fix: `Keep one runtime in use: link ${labelOf(keeper)} first, ${takesAll}.`,
    environment: linkingFirst(process, [linkName(process, keeper.core)]),
  };
}
