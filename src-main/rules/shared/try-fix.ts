// A fix is offered for trying only after the process has been loaded with it and seen to be cured.
import { attempt } from '../../base/errors.ts';
import type { Environment } from '../../model/environment.ts';
import type { Process } from '../../model/process.ts';
import { loadProcess } from '../../sources/ld-so/load-process.ts';

const MOST_TRIALS = 6;

const missingNames = (process: Process) => process.missing.map(({ name }) => name);

/** A cure must not lose a library that was found, or a version that was there. */
function breaksNothing(before: Process, after: Process): boolean {
  const loaded = new Set(before.objects.map(({ name }) => name));
  const alreadyMissing = new Set(missingNames(before));
  const versions = (process: Process) =>
    process.missingVersions.filter(({ effect }) => effect !== 'complaint').length;
  const named = new Set([...after.environment.linkOrder, ...after.environment.preload]);
  return (
    versions(after) <= versions(before) &&
    missingNames(after).every(
      (name) => alreadyMissing.has(name) || !(loaded.has(name) || named.has(name)),
    )
  );
}

/** The first of these environments under which `isCured` holds. */
export function workingFix(
  process: Process,
  candidates: Environment[],
  isCured: (changed: Process) => boolean,
): Environment | null {
  const works = (environment: Environment) => {
    const changed = loadProcess(process.machine, process.program.path, environment);
    return breaksNothing(process, changed) && isCured(changed);
  };
  const unchanged = JSON.stringify(process.environment);
  const changes = candidates.filter((candidate) => JSON.stringify(candidate) !== unchanged);
  return changes.slice(0, MOST_TRIALS).find((each) => attempt(() => works(each)) === true) ?? null;
}

export * from './changes.ts';
