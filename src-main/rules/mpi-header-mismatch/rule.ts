// A file was compiled with one MPI's header and runs with another MPI's library. The functions have
// the same names, so it links, but one's handles are integers and the other's are pointers.
import { liveObjects, namesIn, namesOf, pathsOf } from '../../analysis/objects.ts';
import { isPublished } from '../../analysis/origin.ts';
import { mpiPartOf } from '../../analysis/runtimes/families.ts';
import { implementationIn } from '../../analysis/runtimes/implementations.ts';
import { groupBy } from '../../base/collections.ts';
import { attempt } from '../../base/errors.ts';
import { blacsFor } from '../../facts/mkl.ts';
import {
  MPI_C_CALL,
  MPI_ROUTINE,
  OPEN_MPI_HANDLE,
  STARTS_MPI,
  TAKES_COMMUNICATOR,
  isCMpiName,
  isOpenMpiName,
} from '../../facts/mpi.ts';
import { PRODUCT, abiOf } from '../../facts/runtimes.ts';
import type { MpiHeaderMismatchCause } from '../../model/causes/binding.ts';
import type { Binding, LoadedObject, Process } from '../../model/process.ts';
import { linkersOf, swapping, usedLayerOf } from '../mixed-runtimes/mkl-layers.ts';
import type { Rule } from '../rule.ts';
import { BINDING_CHANGES, contestedLens } from '../shared/declarations.ts';
import { withoutPreload } from '../shared/changes.ts';
import { weighed, type Hazard } from '../shared/weighing.ts';
import { firstLines, symbolList } from '../shared/wording.ts';
import * as marks from './header-marks.ts';

const PARTIAL_FIX =
  "Find the object or static library in it that was built for MPICH, and build that with this MPI's mpicc. If it is MKL's BLACS, link libmkl_blacs_openmpi in place of libmkl_blacs_intelmpi.";

interface Mismatch {
  caller: LoadedObject;
  library: LoadedObject;
  calls: Binding[];
  sign: string;
  isCertain: boolean;
  /** Other parts of the same file were compiled for the right MPI. */
  isPartial?: boolean;
}

const productOf = ({ binary }: LoadedObject) => implementationIn(binary.elf, 'MPI')?.name ?? null;
const isOpenMpi = (library: LoadedObject) => abiOf(productOf(library)) === 'Open MPI';

type Sign = Pick<Mismatch, 'sign' | 'isCertain' | 'isPartial'> | null;

/** A static library for MPICH in a file that was built for Open MPI. Only the user's own are searched. */
function signOfMpichPart({ machine }: Process, { binary, path }: LoadedObject): Sign {
  const handle = isPublished(machine, path)
    ? null
    : attempt(() => binary.probe(marks.mpichHandleInCall));
  if (typeof handle !== 'string') return null;
  const sign = `passes MPICH's value of ${handle} to MPI, although other parts of it are for Open MPI`;
  return { sign, isCertain: true, isPartial: true };
}

/** A library that is only handed communicators names no handle at all, and is not suspected. */
function signOfMpich(process: Process, caller: LoadedObject, calls: Binding[]): Sign {
  const { binary, bindings } = caller;
  const block = marks.fortranBlock(binary.elf, 'MPICH');
  if (block) return { sign: `has MPICH's COMMON block ${block}`, isCertain: true };
  const namesOpenMpi = bindings.some(({ reference }) => OPEN_MPI_HANDLE.test(reference.name));
  if (namesOpenMpi || marks.fortranBlock(binary.elf, 'Open MPI'))
    return signOfMpichPart(process, caller);
  const handle = binary.probe(marks.mpichHandle);
  const names = namesIn(calls);
  if (handle) {
    // Among Fortran's constants the number could also be the real 512.0.
    const isCertain = names.some((name) => MPI_C_CALL.test(name));
    return {
      sign: `holds MPICH's value of ${handle}, and names none of Open MPI's handles`,
      isCertain,
    };
  }
  const startsMpi = names.some((name) => STARTS_MPI.test(name));
  const converts = names.some((name) => name.endsWith('_f2c'));
  if (!startsMpi || converts || !names.some((name) => TAKES_COMMUNICATOR.test(name))) return null;
  const sign = "starts MPI and uses a communicator, but names none of Open MPI's handles";
  return { sign, isCertain: false };
}

function signOfOpenMpi({ binary }: LoadedObject, calls: Binding[]): Sign {
  const handles = namesIn(calls).filter((name) => OPEN_MPI_HANDLE.test(name));
  if (handles.length > 0) return { sign: `refers to ${symbolList(handles)}`, isCertain: true };
  const block = marks.fortranBlock(binary.elf, 'Open MPI');
  return block ? { sign: `has Open MPI's COMMON block ${block}`, isCertain: true } : null;
}

function mismatchesOf(process: Process): Mismatch[] {
  const objects = liveObjects(process);
  // With two MPIs loaded, mixed-runtimes tells whose calls go where.
  const [library, second] = objects.filter((object) => mpiPartOf(object) === 'library');
  if (!library || second || !productOf(library) || productOf(library) === PRODUCT.trampoline)
    return [];
  return objects
    .filter((object) => !mpiPartOf(object))
    .flatMap((caller) => {
      const calls = caller.bindings.filter(({ to, reference }) =>
        to
          ? mpiPartOf(to) && mpiPartOf(to) !== 'stubs' && MPI_ROUTINE.test(reference.name)
          : !reference.weak && OPEN_MPI_HANDLE.test(reference.name),
      );
      if (calls.length === 0) return [];
      const sign = isOpenMpi(library)
        ? signOfMpich(process, caller, calls)
        : signOfOpenMpi(caller, calls);
      return sign ? { caller, library, calls, ...sign } : [];
    });
}

/** Nobody can compile MKL's BLACS again, but it comes in a variant for each kind of MPI. */
function blacsRemedy(process: Process, library: LoadedObject, callers: LoadedObject[]) {
  const [used, ...others] = callers.map((caller) => usedLayerOf(process, caller));
  if (used?.layer.role !== 'blacs' || others.length > 0) return null;
  const wanted = blacsFor(used.layer.name, isOpenMpi(library));
  const fix = `Link with -l${wanted} in place of -l${used.layer.name}.`;
  const linkers = linkersOf(process, used.file.path);
  return {
    advice: { fix, commands: [`-l${wanted}`] },
    fixes: swapping(process, used, wanted),
    linkers,
  };
}

function describe(
  process: Process,
  library: LoadedObject,
  found: Mismatch[],
): Hazard<MpiHeaderMismatchCause> {
  const callers = found.map(({ caller }) => caller);
  const calls = found.flatMap((mismatch) => mismatch.calls);
  const unresolved = namesIn(calls.filter(({ to }) => !to));
  const header = isOpenMpi(library) ? 'MPICH' : 'Open MPI';
  const product = productOf(library);
  const kin = header === 'MPICH' ? ' (or Intel MPI, MVAPICH or Cray MPICH)' : '';
  const isPartial = found.every((each) => each.isPartial);
  const blacs = blacsRemedy(process, library, callers);
  return {
    cause: { kind: 'other-mpi-header', header, callers: pathsOf(callers), library: library.path },
    severity: 'error',
    certainty: found.some(({ isCertain }) => isCertain) ? 'certain' : 'likely',
    consequence:
      unresolved.length > 0 ? 'The program will not load' : 'The program will crash in MPI',
    isFatal: true,
    message: `${isPartial ? 'code in ' : ''}${namesOf(callers)} ${callers.length > 1 && !isPartial ? 'were' : 'was'} compiled with the header of ${header}, but ${library.name} is ${product}`,
    symptom:
      unresolved.length > 0
        ? `ld.so stops with "undefined symbol: ${unresolved[0]}".`
        : 'A segmentation fault or "Invalid communicator" in the first MPI call that takes a handle.',
    evidence: [
      ...firstLines(found.map(({ caller, sign }) => `${caller.name} ${sign}`)),
      `its MPI calls go to ${library.path}`,
    ],
    fix: `Compile ${namesOf(callers)} again with the mpicc or mpifort of this ${product}, with no -I or CPATH that leads to another mpi.h or mpi.mod. Or link and run it with ${header}${kin}.`,
    commands: [],
    ...(isPartial && { fix: PARTIAL_FIX }),
    ...blacs?.advice,
    symbols: [...unresolved, ...namesIn(calls.filter(({ to }) => to))],
    objects: pathsOf([...callers, library, ...(blacs?.linkers ?? [])]),
    explains: ({ rule, symbols }) =>
      rule === 'unresolved-symbol' &&
      symbols.every((name) => isOpenMpiName(name) || isCMpiName(name)),
    fixes: () => [
      ...(blacs?.fixes ?? []),
      {
        fix: `Take ${library.name} out of LD_PRELOAD.`,
        environment: withoutPreload(process, library),
      },
    ],
  };
}

export const mpiHeaderMismatch = {
  id: 'mpi-header-mismatch',
  side: 'host',
  subject: 'symbols',
  key: ({ callers }) => callers.slice(0, 1).map((file) => ({ file })),
  explainedBy: BINDING_CHANGES,
  lens: contestedLens,
  probes: [marks.mpichHandle],
  check(input) {
    const byLibrary = groupBy(mismatchesOf(input.process), ({ library }) => library);
    return [...byLibrary].map(([library, found]) => {
      // What ld.so itself refuses is reported, whoever published the files.
      const isRefused = found.some(({ calls }) => calls.some(({ to }) => !to));
      return weighed(input, describe(input.process, library, found), isRefused ? null : undefined);
    });
  },
} as const satisfies Rule<MpiHeaderMismatchCause>;
