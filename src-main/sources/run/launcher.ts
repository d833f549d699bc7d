// Which mpirun started a process. A log does not name a process's parent, so this answers only where
// the recording leaves one possibility.
import { basename } from 'node:path';
import { distinct } from '../../base/collections.ts';
import { RANK_LAUNCHERS } from '../../facts/launcher-names.ts';
import { isSitesMpi } from '../../facts/vendor-libraries.ts';
import type { ObservedProcess, Recording } from '../../model/recording.ts';
import { isStep } from './failure.ts';

const usesMpi = ({ files }: ObservedProcess) =>
  files.some(({ name }) => isSitesMpi(basename(name)));

export function launcherOf({ processes }: Recording, process: ObservedProcess): string | undefined {
  if (process.launcher !== undefined || !usesMpi(process)) return process.launcher;
  const launchers = processes.filter(
    ({ invokedAs, end }) => RANK_LAUNCHERS.mpi.test(basename(invokedAs)) && end?.kind !== 'exec',
  );
  const [program, other] = distinct(launchers.map((launcher) => launcher.program));
  if (!program || other !== undefined || launchers.includes(process)) return undefined;
  // A script may also run an MPI program by itself.
  const isCommand = launchers.some(({ end }) => end?.kind === 'command');
  const ranks = processes.filter((each) => isStep(each) && usesMpi(each));
  const isOnlyUser =
    process.pids.length > 1 && ranks.every((each) => each.program === process.program);
  return isCommand || isOnlyUser ? program : undefined;
}
