import { attempt } from '../base/errors.ts';
import type { Binary } from '../formats/binary.ts';
import { RULES } from './registry.ts';

/**
 * Works out all that the rules may ask of a file's code, for a snapshot to store. A fact that a
 * damaged file does not yield is left out, and a check that needs it says it is incomplete.
 */
export function probeForRules(binary: Binary): void {
  attempt(() => {
    if (binary.format !== 'elf' || !binary.elf.dynamic) return;
    for (const probe of RULES.flatMap(({ probes = [] }) => probes))
      attempt(() => binary.probe(probe));
  });
}
