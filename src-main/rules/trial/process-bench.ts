// Tries a fix on a process: loads it again with the change, and runs every rule on the result.
import { cached } from '../../base/collections.ts';
import { EMPTY_CATALOG } from '../../model/catalog.ts';
import type { CheckReport, Finding } from '../../model/finding.ts';
import type { Change } from '../../model/fix.ts';
import { loadProcess } from '../../sources/ld-so/load-process.ts';
import type { RuleInput } from '../rule.ts';
import { exportCommands } from '../shared/wording.ts';
import type { Bench } from './choose-fix.ts';
import { objectionTo } from './guards.ts';
import { labelOf } from './labels.ts';

// A trial costs about what the check did, so a large process gets fewer: PyTorch gets a dozen.
const MOST_TRIALS = 64;
const MOST_BINDINGS_TRIED = 1_500_000;

type Outcome = Pick<CheckReport, 'findings' | 'incomplete'>;

export function processBench(
  { process, target, except }: RuleInput,
  before: Outcome,
  run: (input: RuleInput) => Outcome,
): Bench {
  const bindings = process.objects.reduce((sum, object) => sum + object.bindings.length, 1);
  const allowed = Math.min(MOST_TRIALS, Math.ceil(MOST_BINDINGS_TRIED / bindings));
  const tried = new Map<string, Outcome>();

  function findingsUnder(change: Change): Finding[] | null {
    const { environment = process.environment, rebuilds = [] } = change;
    const key = JSON.stringify([environment, rebuilds, change.target]);
    if (!tried.has(key) && tried.size >= allowed) return null;
    const { findings, incomplete } = cached(tried, key, () =>
      run({
        process: loadProcess(process.machine, process.program.path, environment, rebuilds),
        target: change.target ?? target,
        catalog: EMPTY_CATALOG,
        isTrial: true,
        except,
      }),
    );
    // A rule that could not run has not seen the finding go.
    const gap = incomplete.find((reason) => !before.incomplete.includes(reason));
    if (gap) throw new Error(gap);
    return findings;
  }

  return {
    findings: before.findings,
    labelOf: (fix) => fix.label ?? labelOf(process, fix),
    commandsOf: ({ environment }) => (environment ? exportCommands(process, environment) : []),
    objectionTo: (fix) => objectionTo(process, fix),
    findingsUnder,
  };
}
