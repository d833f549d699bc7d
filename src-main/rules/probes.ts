import { attempt } from '../base/errors.ts';
import type { Binary, Probe } from '../formats/binary.ts';
import { constructedVariables } from './duplicate-state/constructed.ts';
import { emptyConstructors } from './missing-initializer/empty-constructors.ts';
import { ownUses } from '../analysis/variables/own-uses.ts';
import { namesDriver } from '../analysis/runtimes/openacc.ts';

const HOST_PROBES: Probe<unknown>[] = [
  namesDriver,
  ownUses,
  constructedVariables,
  emptyConstructors,
];

/**
 * Works out all that the host rules may ask of a file's code, for a snapshot to store. A fact that
 * a damaged file does not yield is left out, and a check that needs it says it is incomplete.
 */
export function probeHostFacts(binary: Binary): void {
  attempt(() => {
    if (binary.format !== 'elf' || !binary.elf.dynamic) return;
    for (const probe of HOST_PROBES) attempt(() => binary.probe(probe));
  });
}
