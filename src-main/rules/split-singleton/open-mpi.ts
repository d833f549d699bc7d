// Fortran's MPI_IN_PLACE and its like are COMMON blocks that MPI knows by their addresses. Under
// Python each Fortran module has a copy, and so has libmpi. Open MPI is often unharmed by that.
import { dependencyTree, exportsAny, hashedNames, importedNames } from '../../analysis/objects.ts';
import { implementationIn } from '../../analysis/runtimes/implementations.ts';
import type { DuplicateVariable } from '../../analysis/variables/copies.ts';
import { distinct } from '../../base/collections.ts';
import { OPEN_MPI_COMPONENT, STARTS_MPI } from '../../facts/mpi.ts';
import { PRODUCT } from '../../facts/runtimes.ts';
import type { LoadedObject, Process } from '../../model/process.ts';

const BUILT_IN_COMPONENT = hashedNames(OPEN_MPI_COMPONENT);

const isOpenMpi = ({ binary }: LoadedObject) =>
  implementationIn(binary.elf, 'MPI')?.name === PRODUCT.openMpi;

const startsMpi = ({ symbols }: LoadedObject) =>
  symbols !== null && importedNames(symbols).some((name) => STARTS_MPI.test(name));

function becomesGlobal({ run }: Process, mpi: LoadedObject): boolean {
  const root = mpi.dlopen?.root;
  // A recording already shows which libraries became global.
  if (run || !root || exportsAny(mpi.symbols, BUILT_IN_COMPONENT)) return false;
  return [...dependencyTree(root)].some(startsMpi);
}

/** Why dlopen's split of one of Open MPI's variables is harmless; null if it may not be. */
export function harmlessInOpenMpi(process: Process, { uses }: DuplicateVariable): string | null {
  const mpi = uses.find(({ user, owner }) => user === owner && isOpenMpi(user))?.user;
  if (!mpi || uses.some(({ user }) => user.dlopen?.request.deepbind)) return null;
  const others = uses.filter(({ user }) => user !== mpi);
  const isOpenedLater = others.every(({ user }) => user.dlopen !== mpi.dlopen);
  if (!isOpenedLater) return null;
  if (distinct(others.map(({ owner }) => owner)).length === 1) {
    return "None, unless C code is handed Fortran's MPI_STATUS_IGNORE: Open MPI tests these in its Fortran library, which shares its caller's copy.";
  }
  return becomesGlobal(process, mpi)
    ? `None if MPI_Init is called before the Fortran code is opened, since that makes ${mpi.name} global.`
    : null;
}
