import { setImmediate as nextTurn } from 'node:timers/promises';
import { outcomesOf } from '../../analysis/symbol-outcomes.ts';
import { perObject } from '../../base/collections.ts';
import { readableName } from '../../formats/names/readable.ts';
import type { Process } from '../../model/process.ts';

const NAMES_PER_TURN = 500;

/**
 * A search looks at every readable name, so the first would wait for them all to be demangled.
 * This fills their cache beforehand, a little at a time so that requests get through.
 */
export const warmNames = perObject(async (process: Process): Promise<void> => {
  for (const [index, { name }] of outcomesOf(process).entries()) {
    if (index % NAMES_PER_TURN === 0) await nextTurn();
    readableName(name);
  }
});
