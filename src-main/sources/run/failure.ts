// Which process of a run failed, and of what. Only the command's own exit status is known, so for
// the other processes this goes by the last thing in their logs.
import { basename } from 'node:path';
import { isSystemCommand } from '../../facts/folders.ts';
import { isRankLauncher, onlyStartsOthers } from '../../facts/launcher-names.ts';
import type { ObservedCall, ObservedProcess, Recording } from '../../model/recording.ts';

type Ending = Recording['ending'];

export const isLauncher = ({ program, invokedAs }: ObservedProcess) =>
  [program ?? '', invokedAs].some((path) => onlyStartsOthers(basename(path)));

export const startsRanks = ({ invokedAs }: ObservedProcess) => isRankLauncher(basename(invokedAs));

/** Scripts often end by tidying up with `rm` or `date`, which is not the work of the job. */
export function isStep(process: ObservedProcess): boolean {
  const isSystemTool = isSystemCommand(process.program ?? '') && !process.calls.length;
  return !isSystemTool && !isLauncher(process);
}

/**
 * The failed dlopens after which nothing more was loaded. Python's own modules do not count as
 * loaded, since it loads some to report an error.
 */
function lastFailures({ calls, end }: ObservedProcess): ObservedCall[] {
  if (end?.kind === 'exec') return [];
  const lastLoaded = calls.findLastIndex(
    ({ name, outcome }) => outcome === 'loaded' && !name.includes('/lib-dynload/'),
  );
  return calls.slice(lastLoaded + 1).filter(({ outcome }) => outcome !== 'loaded');
}

const lastBroken = (calls: ObservedCall[]) => calls.findLast(({ outcome }) => outcome === 'failed');

/** The failed dlopen that a process died of. Most failed dlopens are harmless probes. */
export function fatalCall(process: ObservedProcess, ending: Ending): ObservedCall | undefined {
  if (ending?.code === 0) return undefined;
  const failures = lastFailures(process);
  // Trying a library that is absent is normal. It is the cause only if this is the step that failed.
  const isFailedStep = ending !== null && (process.end?.isLastStep ?? true);
  return lastBroken(failures) ?? (isFailedStep ? failures.at(-1) : undefined);
}

/** The failed dlopen that a process may have died of, where its exit status is not known. */
export function doubtfulCall(process: ObservedProcess, ending: Ending): ObservedCall | undefined {
  if (process.end?.kind !== 'unknown' || fatalCall(process, ending)) return undefined;
  const failures = lastFailures(process);
  if (ending?.code !== 0) return failures.at(-1);
  // A library that is asked for by its path is expected to be there.
  return lastBroken(failures) ?? failures.findLast(({ name }) => name.includes('/'));
}

/** The failed dlopens that a process is known to have gone on from. */
export function survivedCalls(process: ObservedProcess, ending: Ending): ObservedCall[] {
  const endedWell = ending?.code === 0 && process.end?.kind === 'command';
  const last = endedWell ? [] : lastFailures(process);
  return process.calls.filter((call) => call.outcome !== 'loaded' && !last.includes(call));
}

/** `ldd` too leaves a log of a program that never started, but one that ends in no error. */
const failedToStart = ({ started, end }: ObservedProcess) =>
  !started && (end?.isLoaderError ?? true);

export function hasFailed(process: ObservedProcess, ending: Ending): boolean {
  return failedToStart(process) || (!isLauncher(process) && !!fatalCall(process, ending));
}

/** The higher, the surer it is that this is the step that failed; 0 if nothing points to it. */
export function failureRank(process: ObservedProcess, ending: Ending): number {
  const { end } = process;
  const isWork = !isLauncher(process);
  const fatal = isWork && fatalCall(process, ending);
  const hasCommandFailed = ending !== null && ending.code !== 0;
  const weakestFirst = [
    hasCommandFailed && end?.isLastStep,
    isWork && doubtfulCall(process, ending),
    end?.isLoaderError,
    fatal,
    failedToStart(process),
    hasCommandFailed && end?.isLastStep && (end.isLoaderError || fatal),
  ];
  return weakestFirst.findLastIndex(Boolean) + 1;
}
