import { InputError, attempt } from '../../base/errors.ts';
import type { Machine } from '../../machine/machine.ts';

/** The names of the libraries that a file needs; none if it cannot be read. */
export function needsOf(machine: Machine, path: string): string[] {
  const needs = attempt(() => machine.open(path).elf.dynamic?.dependencies ?? []);
  return needs instanceof InputError ? [] : needs.map(({ name }) => name);
}
