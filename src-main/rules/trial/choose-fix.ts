// Chooses a finding's advice among its rule's candidates, by trying each. Whatever a trial does,
// and even if it throws, all that can come of it is other advice on the same finding.
import { distinct } from '../../base/collections.ts';
import { reasonOf } from '../../base/errors.ts';
import type { Finding } from '../../model/finding.ts';
import type { Fix, Trial } from '../../model/fix.ts';
import type { Cause } from './causes.ts';
import { isCoveredBy, isRemainderOf } from './identity.ts';

const MOST_CANDIDATES = 12;

/** What fixes are tried on: a process, or a link. */
export interface Bench {
  /** Every finding as things stand, the silenced ones too. */
  findings: Finding[];
  labelOf(fix: Fix): string;
  /** The commands that make the fix's change, as far as they follow from it. */
  commandsOf(fix: Fix): string[];
  /** Why this must never be advised; null if it may. */
  objectionTo(fix: Fix): string | null;
  /** The findings of all rules under the fix; null once enough trials were made. It may throw. */
  findingsUnder(fix: Fix): Finding[] | null;
}

const isLoud = ({ severity }: Finding) => severity !== 'note';
const isModelled = ({ rebuilds = [] }: Fix) => rebuilds.every(({ flags }) => !flags?.length);

/** What a fix leaves of a cause, and what it brings that was not there. */
function effectOf(before: Finding[], parts: Finding[], after: Finding[]) {
  const isPart = (finding: Finding) => parts.some(({ id }) => id === finding.id);
  const others = before.filter((finding) => !isPart(finding));
  const isAmong = (finding: Finding, known: Finding[]) =>
    known.some(
      (old) => isCoveredBy(finding, old) && [finding.severity, 'error'].includes(old.severity),
    );
  const notOthers = after.filter((finding) => isLoud(finding) && !isAmong(finding, others));
  return {
    stays: notOthers.some((finding) => parts.some((part) => isRemainderOf(finding, part))),
    brought: notOthers.filter((finding) => !isAmong(finding, before)),
  };
}

type Verdict = { rejection: string } | { warnings: Finding[] } | 'untried' | 'exhausted';

function judge(bench: Bench, { parts }: Cause, fix: Fix): Verdict {
  try {
    const objection = bench.objectionTo(fix);
    if (objection) return { rejection: objection };
    if (!isModelled(fix)) return 'untried';
    const after = bench.findingsUnder(fix);
    if (!after) return 'exhausted';
    const { stays, brought } = effectOf(bench.findings, parts, after);
    if (stays) return { rejection: 'the finding stays' };
    const error = brought.find(({ severity }) => severity === 'error');
    return error ? { rejection: `then ${error.message}` } : { warnings: brought };
  } catch (error) {
    return {
      rejection: `it could not be tried (${error instanceof Error ? error.message : error})`,
    };
  }
}

function advised(bench: Bench, finding: Finding, fix: Fix, trial: Trial): Finding {
  const { untried, environment, rebuilds = [], target } = fix;
  const isEnvironmentAlone = trial.outcome === 'worked' && rebuilds.length === 0 && !target;
  return {
    ...finding,
    evidence: distinct([...finding.evidence, ...(fix.evidence ?? [])]),
    fix: untried ? `${fix.fix} Not tried: ${untried.fix}` : fix.fix,
    commands: distinct([
      ...bench.commandsOf(fix),
      ...(fix.commands ?? []),
      ...(untried?.commands ?? []),
    ]),
    tryFix: (isEnvironmentAlone && environment) || null,
    trial,
    ...(fix.linkLine && { correctedLine: fix.linkLine }),
  };
}

function choose(bench: Bench, cause: Cause, candidates: Iterable<Fix>): Finding {
  const { finding } = cause;
  const rejected: Trial['rejected'] = [];
  const seen = new Set<string>();
  let secondBest: Finding | undefined;
  for (const fix of candidates) {
    const label = bench.labelOf(fix);
    if (!label || seen.has(label)) continue;
    if (seen.add(label).size > MOST_CANDIDATES) break;
    const verdict = judge(bench, cause, fix);
    if (verdict === 'exhausted') {
      return secondBest ?? { ...finding, trial: { outcome: 'skipped', label: null, rejected } };
    }
    if (verdict === 'untried') {
      return (
        secondBest ?? advised(bench, finding, fix, { outcome: 'impossible', label: null, rejected })
      );
    }
    if ('rejection' in verdict) {
      rejected.push({ label, reason: verdict.rejection });
      continue;
    }
    const offer = advised(bench, finding, fix, { outcome: 'worked', label, rejected });
    const [warning] = verdict.warnings;
    if (!warning) return offer;
    secondBest ??= { ...offer, fix: `${offer.fix} A warning then remains: ${warning.message}.` };
  }
  const outcome = rejected.length > 0 ? 'failed' : 'impossible';
  return secondBest ?? { ...finding, trial: { outcome, label: null, rejected } };
}

/**
 * The finding with the first candidate under which it goes and no error comes. One that brings a
 * warning is taken only if no other works. With none, the rule's suggestion stands.
 */
export function withChosenFix(bench: Bench, cause: Cause): Finding {
  const { finding, draft } = cause;
  if (!isLoud(finding)) return finding;
  const { tryFix, fix, commands } = draft;
  try {
    return choose(
      bench,
      cause,
      draft.fixes?.() ?? (tryFix ? [{ fix, commands, environment: tryFix }] : []),
    );
  } catch (error) {
    const rejected = [{ label: 'The search for a fix', reason: reasonOf(error) }];
    return { ...finding, trial: { outcome: 'failed', label: null, rejected } };
  }
}
