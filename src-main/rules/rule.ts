import type { Probe } from '../formats/binary.ts';
import type { Catalog } from '../model/catalog.ts';
import type { ChangeKind } from '../model/change.ts';
import type { Target } from '../model/environment.ts';
import type { Finding } from '../model/finding.ts';
import type { Process } from '../model/process.ts';

export interface RuleInput {
  process: Process;
  target: Target;
  catalog: Catalog;
}

/** A finding as its rule writes it. The rest is filled in from the rule's declaration. */
export type Draft = Omit<Finding, 'rule' | 'subject' | 'lens'>;

/** One kind of failure, with all that the rest of linkscope needs to know about it. */
export interface Rule {
  /** Released: users name it in `--ignore`. */
  id: string;
  /** A `device` rule also runs on a program whose loading is not modelled, such as a static one. */
  side: 'host' | 'device';
  /** What the `symbols` of its findings are. */
  subject: Finding['subject'];
  /** The kinds of change between two builds that can bring it about, from cause to effect. */
  explainedBy: ChangeKind[];
  /** The lens that shows a finding about this symbol. */
  lens(symbol: string): string | null;
  /**
   * What tells its causes apart when many programs are checked at once: findings with equal keys
   * are shown as one. Without it, the file to blame decides.
   */
  mergeKey?(finding: Finding): string[];
  /**
   * The messages that a user sees when it strikes, each within one line of a log. The groups
   * `symbol` and `library` catch the names in them.
   */
  errorTexts?: RegExp[];
  /** The facts that it works out from a file's code. A snapshot stores them. */
  probes?: Probe<unknown>[];
  check(input: RuleInput): Draft[];
}
