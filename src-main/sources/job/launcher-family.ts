// Which family of MPIs an `mpirun` belongs to.
import * as v from 'valibot';
import { LAUNCHER_MARKS } from '../../facts/mpi.ts';
import type { Probe } from '../../formats/binary.ts';
import { readBytes } from '../../formats/source.ts';
import type { Machine } from '../../machine/machine.ts';

const MOST_BYTES = 16 << 20;

const FamilySchema = v.nullable(v.picklist(['Open MPI', 'MPICH']));
export type Family = v.InferOutput<typeof FamilySchema>;

/** By the names inside it, since Intel's is a script. A site's wrapper that has both is left alone. */
const launcherFamily: Probe<Family> = {
  id: 'mpi-launcher-family',
  schema: FamilySchema,
  run({ source }) {
    const { buffer } = readBytes(source, 0, Math.min(source.size, MOST_BYTES), 'the launcher');
    const has = (marks: string[]) => marks.some((mark) => buffer.includes(mark));
    const isHydra = has(LAUNCHER_MARKS.MPICH);
    const isOpenMpi = has(LAUNCHER_MARKS['Open MPI']);
    if (isHydra === isOpenMpi) return null;
    return isHydra ? 'MPICH' : 'Open MPI';
  },
};

export function familyAt(machine: Machine, path: string): Family {
  const found = machine.locateTyped(path);
  return found.kind === 'file' ? machine.open(found.path).probe(launcherFamily) : null;
}
