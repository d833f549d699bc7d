import type { Environment } from './environment.ts';
import type { Process } from './process.ts';

export type Severity = 'error' | 'warning' | 'note';

/** One cause. Plain text throughout: names from files are escaped by whoever shows it. */
export interface Finding {
  rule: string;
  severity: Severity;
  certainty: 'certain' | 'likely';
  /** The claim, in one line. */
  message: string;
  /** What the user sees when the program runs. */
  symptom: string;
  evidence: string[];
  fix: string;
  /** Flags or commands to copy, quoted for a shell. */
  commands: string[];
  /** Mangled names, the one most worth tracing first. */
  symbols: string[];
  /** Real paths of every party, the one to blame first. */
  objects: string[];
  /** The whole environment under which the fix can be tried, where it can be modelled. */
  tryFix: Environment | null;
  /** What `symbols` names: a kernel is launched by the GPU driver, and ld.so never looks it up. */
  subject: 'symbols' | 'kernels';
  /** The lens that shows its symbols best; null if it is about none. */
  lens: string | null;
}

/** What to do about a finding, in words and in commands. */
export type Advice = Pick<Finding, 'fix' | 'commands'>;

export interface CheckReport {
  /** Worst first. */
  findings: Finding[];
  silenced: number;
  /** Sentences: what was checked, and what files cannot tell. */
  checked: string;
  unknowable: string;
  /** Why conclusions may be incomplete, such as a library that could not be read. */
  incomplete: string[];
}

export interface CheckedProcess {
  process: Process;
  report: CheckReport;
}
