import type { Finding } from '../model/finding.ts';
import type { Target } from '../model/environment.ts';
import type { Process } from '../model/process.ts';

/** What is known of files outside the process: the index, or the folder being checked. */
export interface Catalog {
  /** Real paths of the shared libraries and archives that export this exact name. */
  definersOf(symbol: string): string[];
  /** Paths of the files and symlinks with this file name, or of files with it as their soname. */
  copiesOf(name: string): string[];
}

export const EMPTY_CATALOG: Catalog = { definersOf: () => [], copiesOf: () => [] };

export interface RuleInput {
  process: Process;
  target: Target;
  catalog: Catalog;
}

export type Draft = Omit<Finding, 'rule'>;

export interface Rule {
  id: string;
  check(input: RuleInput): Draft[];
}
