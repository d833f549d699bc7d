// The answers that take the rules. They stand apart from `Session`, so that `resolve`, which needs
// no rule, does not load their code.
import { checkTarget } from '../analysis/device/launch/target.ts';
import { cached, perObject } from '../base/collections.ts';
import type { Catalog } from '../model/catalog.ts';
import type { ProcessSpec } from '../model/environment.ts';
import type { CheckReport, CheckedProcess } from '../model/finding.ts';
import type { Process } from '../model/process.ts';
import { checkProcess } from '../rules/check.ts';
import type { Session } from './session.ts';

/** Findings quote the index, so each catalog has reports of its own. */
const reportsWith = perObject<Catalog, (process: Process) => Map<string, CheckReport>>(() =>
  perObject(() => new Map()),
);

const UNKNOWABLE_OF_RUN =
  'A run shows only the libraries that it opened this time, and not what it looked up with dlsym. Nor does a stripped file show its hidden variables.';

function inLightOfRun(process: Process, report: CheckReport): CheckReport {
  return process.run ? { ...report, unknowable: UNKNOWABLE_OF_RUN } : report;
}

/** A process and its findings. `ignore` holds `RULE[:GLOB]` entries. */
export function checked(
  session: Session,
  spec: ProcessSpec,
  ignore: string[] = [],
): CheckedProcess {
  const { target } = spec;
  const { catalog } = session;
  checkTarget(target);
  const process = session.process(spec);
  const report = cached(reportsWith(catalog)(process), JSON.stringify([target, ignore]), () =>
    inLightOfRun(process, checkProcess({ process, target, catalog }, ignore)),
  );
  return { process, report };
}
