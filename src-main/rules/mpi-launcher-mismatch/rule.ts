// `mpirun -n 4 ./app` prints "rank 0 of 1" four times.
//
// A launcher tells each process its rank through a protocol of its own: Open MPI's speaks PMIx, and
// the Hydra of MPICH, Intel MPI and MVAPICH speaks PMI. A library that gets no rank in a protocol
// that it knows runs as a job of one process, and each copy then does the whole work alone.
import { dirname } from 'node:path';
import { exportsAny, hashedNames, liveObjects } from '../../analysis/objects.ts';
import { mpiPartOf } from '../../analysis/runtimes/families.ts';
import { implementationIn } from '../../analysis/runtimes/implementations.ts';
import { shellWord } from '../../base/text.ts';
import { PMIX_ENTRY } from '../../facts/mpi.ts';
import { PRODUCT, abiOf } from '../../facts/runtimes.ts';
import type { MpiLauncherMismatchCause } from '../../model/causes/job.ts';
import type { LoadedObject, Process } from '../../model/process.ts';
import { familyAt, type Family } from '../../sources/job/launcher-family.ts';
import type { Draft, Rule } from '../rule.ts';
import { PRESENCE_CHANGES, noLens } from '../shared/declarations.ts';

const PMIX_CLIENT = hashedNames(PMIX_ENTRY);

/** Cray's MPICH has no launcher of its own: the scheduler starts it. */
function familyOfProduct(product: string | null | undefined): Family {
  const abi = abiOf(product);
  return product !== PRODUCT.crayMpich && (abi === 'Open MPI' || abi === 'MPICH') ? abi : null;
}

/** Beside the library's own folder, or under the name that Debian gives it. */
function ownLaunchers({ machine }: Process, library: LoadedObject, family: Family): string[] {
  const prefix = /^(.*?)\/lib(64)?\//.exec(library.path)?.[1] ?? dirname(library.path);
  const names = ['mpirun', 'mpiexec', family === 'MPICH' ? 'mpirun.mpich' : 'mpirun.openmpi'];
  return names
    .map((name) => `${prefix}/bin/${name}`)
    .filter((path) => familyAt(machine, path) === family);
}

function check(process: Process): Draft<MpiLauncherMismatchCause>[] {
  const { machine, environment, program } = process;
  const { launcher } = environment;
  if (launcher === undefined) return [];
  const objects = liveObjects(process);
  const [library, second] = objects.filter((object) => mpiPartOf(object) === 'library');
  const product = library && implementationIn(library.binary.elf, 'MPI')?.name;
  const family = familyOfProduct(product);
  // With two MPIs loaded, mixed-runtimes tells whose calls go where.
  if (!library || second || !family) return [];
  const other = familyAt(machine.tree.image?.host ?? machine, launcher);
  const speaksPmix =
    family === 'MPICH' && objects.some(({ symbols }) => exportsAny(symbols, PMIX_CLIENT));
  if (other === null || other === family || speaksPmix) return [];
  const owner = other === 'MPICH' ? "MPICH's Hydra" : "Open MPI's";
  return [
    {
      cause: { kind: 'other-mpi-launcher', launcher, library: library.path },
      severity: 'error',
      certainty: 'certain',
      message: `${program.name} uses ${product}, but ${launcher} is ${owner} launcher`,
      symptom:
        'Each process runs alone as rank 0 of 1 and does the whole work, or MPI_Init aborts.',
      evidence: [
        `its MPI is ${library.path}`,
        `the launcher is ${machine.locateTyped(launcher).path}`,
      ],
      fix: `Start it with the mpirun of that ${product}, or with srun.`,
      commands: [],
      symbols: [],
      objects: [library.path],
      fixes: () =>
        ownLaunchers(process, library, family).map((own) => ({
          fix: `Start it with ${own}.`,
          label: `Start it with ${own}`,
          commands: [`${shellWord(own)} ...`],
          environment: { ...environment, launcher: own },
        })),
    },
  ];
}

export const mpiLauncherMismatch = {
  id: 'mpi-launcher-mismatch',
  side: 'host',
  subject: 'symbols',
  key: ({ launcher, library }) => [{ file: library }, { group: launcher }],
  explainedBy: PRESENCE_CHANGES,
  lens: noLens,
  check: ({ process }) => check(process),
} as const satisfies Rule<MpiLauncherMismatchCause>;
