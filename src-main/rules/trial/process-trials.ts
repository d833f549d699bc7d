// Tries a fix on a process: loads it again with the change, and runs every rule on the result.
import { cached } from '../../base/collections.ts';
import { unseenSentence, type Unseen } from '../../base/unseen.ts';
import { EMPTY_CATALOG } from '../../model/catalog.ts';
import type { CheckReport, Finding } from '../../model/finding.ts';
import type { FixChange } from '../../model/fix.ts';
import { moduleLine } from '../../model/modules.ts';
import { loadProcess } from '../../sources/ld-so/load-process.ts';
import type { RuleInput } from '../rule.ts';
import { environmentCommands } from './commands.ts';
import type { Trials } from './choose-fix.ts';
import { objectionTo } from './guards.ts';
import { labelOf } from './labels.ts';

// A trial costs about what the check did, so a large process gets fewer: PyTorch gets a dozen.
const MOST_TRIALS = 64;
const MOST_BINDINGS_TRIED = 1_500_000;

type Outcome = Pick<CheckReport, 'findings' | 'unseen'>;

/** Fails a trial whose fix makes something unseen, since the finding may then only seem to be gone. */
export function requireNoNewUnseen(before: Unseen[], after: Unseen[]): void {
  const isNew = ({ cause, what }: Unseen) =>
    !before.some((each) => each.cause === cause && each.what === what);
  const gap = after.find(isNew);
  if (gap) throw new Error(unseenSentence(gap));
}

export function processTrials(
  input: RuleInput,
  before: Outcome,
  run: (input: RuleInput) => Outcome,
): Trials {
  const { process } = input;
  const bindings = process.objects.reduce((sum, object) => sum + object.bindings.length, 1);
  const allowed = Math.min(MOST_TRIALS, Math.ceil(MOST_BINDINGS_TRIED / bindings));
  const tried = new Map<string, Outcome>();

  /** Only plain data is kept: a draft would hold on to the whole changed process. */
  function outcomeOf({ environment, rebuilds = [], target }: FixChange): Outcome {
    const { machine, program } = process;
    const isReloaded = environment !== undefined || rebuilds.length > 0;
    const { findings, unseen } = run({
      ...input,
      process: isReloaded
        ? loadProcess(machine, program.path, environment ?? process.environment, rebuilds)
        : process,
      target: target ?? input.target,
      catalog: EMPTY_CATALOG,
      isTrial: true,
    });
    return { findings, unseen };
  }

  function findingsUnder(change: FixChange): Finding[] | null {
    const key = JSON.stringify([change.environment, change.rebuilds, change.target]);
    if (!tried.has(key) && tried.size >= allowed) return null;
    const { findings, unseen } = cached(tried, key, () => outcomeOf(change));
    requireNoNewUnseen(before.unseen, unseen);
    return findings;
  }

  return {
    findings: before.findings,
    labelOf: (fix) => fix.label ?? labelOf(process, fix),
    commandsOf: ({ environment, moduleCommands }) =>
      moduleCommands?.map(moduleLine) ??
      (environment ? environmentCommands(process, environment) : []),
    objectionTo: (fix) => objectionTo(process, fix),
    findingsUnder,
  };
}
