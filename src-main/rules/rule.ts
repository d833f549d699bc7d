import type { InstalledPackage } from '../analysis/install/records.ts';
import type { Survey } from '../analysis/install/survey.ts';
import type { Unseen } from '../base/unseen.ts';
import type { Probe } from '../formats/binary.ts';
import type { Machine } from '../machine/machine.ts';
import type { Catalog } from '../model/catalog.ts';
import type { Cause } from '../model/cause.ts';
import type { ChangeKind } from '../model/change.ts';
import type { Target } from '../model/environment.ts';
import type { Finding } from '../model/finding.ts';
import type { Fix } from '../model/fix.ts';
import type { Process } from '../model/process.ts';
import type { SiteModules } from '../sources/modules/site-modules.ts';
import type { InstallContext } from './install/context.ts';
import type { KeyPart } from './key.ts';

export interface RuleInput {
  process: Process;
  /** Its driver is the one in effect, which may be that of a cuda-compat package. */
  target: Target;
  /** As it was given, with the machine's own driver. `draftAll` sets it. */
  machineTarget?: Target;
  catalog: Catalog;
  /** Set when a fix is being tried. Only what is found matters then: spend nothing on hints. */
  isTrial?: boolean;
  /** Ids of rules that are not run, here or in trials. */
  except?: string[];
  /** Set if the process is one of an install's. */
  install?: InstallContext;
  /** Set for a job's program. Whether it can be started was settled as the script was followed. */
  isJobStep?: boolean;
  /** Set where there is a module command, which is then asked for fixes. */
  modules?: SiteModules;
  /** What could overturn every finding of a rule, such as the `if` around a job's line. */
  doubtsFor?(rule: string): Unseen[];
  /** Packages that the process runs among, though none of its files shows it: a message may. */
  packages?: InstalledPackage[];
  /** For a link's output: its undefined names, which the link's own rules explain. */
  undefinedInLink?: ReadonlySet<string>;
}

/**
 * A finding as its rule writes it. Its `fix` and `commands` are the suggestion that is shown,
 * marked as not tried, unless one of `fixes` is chosen.
 */
export interface Draft<C extends Cause = Cause> extends Omit<
  Finding,
  'id' | 'key' | 'rule' | 'subject' | 'lens' | 'tryFix' | 'trial'
> {
  cause: C;
  /**
   * Candidates, the best first. The engine tries each against all rules, and offers the first that
   * works. It calls this only when it will try them, so a search for hints belongs in here.
   */
  fixes?(): Iterable<Fix>;
  /** Whether another finding, of any rule, is only an effect of this one and is folded into it. */
  explains?(other: Finding): boolean;
  /** As `explains`, but declared by the finding that is the effect. */
  followsFrom?(other: Finding): boolean;
  /**
   * The same finding about fewer of its symbols, or of its `libraries`. Give it where each is a
   * failure of its own: `--ignore` of one then leaves the others.
   */
  narrowedTo?(names: string[]): Draft<C>;
}

/** A finding whose fixes are not tried yet, with the draft that holds them. */
export interface Drafted {
  finding: Finding;
  draft: Draft;
}

/** One kind of failure, with all that the rest of linkscope needs to know about it. */
export interface Rule<C extends Cause = Cause> {
  /** Released: users name it in `--ignore`. */
  id: string;
  /**
   * A `device` rule also runs on a program whose loading is not modelled, such as a static one.
   * A `link` rule runs only on a link that is not made yet, and a `job` rule on a job script.
   */
  side: 'host' | 'device' | 'link' | 'job';
  /** What the `symbols` of its findings are. */
  subject: Finding['subject'];
  /** A `host` rule that reads no bindings, and so runs on a static program too. */
  needsNoLoader?: true;
  /** The kinds of change between two builds that can bring it about, from cause to effect. */
  explainedBy: ChangeKind[];
  /** The lens that shows a finding about this symbol. */
  lens(symbol: string): string | null;
  /** What tells one of its causes from the others. Released: ids are made of it. */
  key(cause: C): KeyPart[];
  /** The facts that it works out from a file's code. A snapshot stores them. */
  probes?: Probe<unknown>[];
  /**
   * Its drafts, and whatever it could not see that could hide one. A `link` rule has none: its
   * findings are drafted with the link, whose code is loaded later.
   */
  check?(input: RuleInput): (Draft<C> | Unseen)[];
  /** What is wrong with an install even if no process meets it, such as a lost file. */
  checkInstall?(survey: Survey): Draft<C>[];
  /**
   * One draft for the causes, all of one key, that several processes showed. Without it, the words
   * are those of the first process that shows the worst.
   */
  describeTogether?(causes: C[], machine: Machine): Draft<C> | undefined;
  /** The file that a cause blames, if other rules may blame it too. An install shows it once. */
  culprit?(cause: C): string | undefined;
  /** Its findings are about their files, and not about the programs that happen to load those. */
  isAboutFiles?: boolean;
}
