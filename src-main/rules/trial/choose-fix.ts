// Chooses a finding's advice among its rule's candidates, by trying each. A trial can change only
// the advice, even if it throws: never the finding itself.
import { distinct } from '../../base/collections.ts';
import { reasonOf } from '../../base/errors.ts';
import { uncapitalised } from '../../base/text.ts';
import { worstFirst, type Finding } from '../../model/finding.ts';
import type { Fix, FixTrial } from '../../model/fix.ts';
import { effectOf } from './effect-of-fix.ts';
import type { Folded } from './fold-effects.ts';

const MOST_CANDIDATES = 12;

/** Tries fixes on one process, or on one link. */
export interface Trials {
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

const isModelled = ({ rebuilds = [] }: Fix) => rebuilds.every(({ flags }) => !flags?.length);

/** What came of one candidate. `skipped`: the trials of this check are used up. */
type Result =
  | { outcome: 'worked'; warning: Finding | undefined }
  | { outcome: 'failed'; reason: string }
  | { outcome: 'impossible' | 'skipped' };

const failed = (reason: string): Result => ({ outcome: 'failed', reason });

function tryOne(trials: Trials, { parts }: Folded, fix: Fix): Result {
  try {
    const objection = trials.objectionTo(fix);
    if (objection) return failed(objection);
    if (!isModelled(fix)) return { outcome: 'impossible' };
    const after = trials.findingsUnder(fix);
    if (!after) return { outcome: 'skipped' };
    const { stays, brought } = effectOf(trials.findings, parts, after);
    if (stays) return failed('the finding stays');
    const [worst] = brought.toSorted(worstFirst);
    if (worst?.severity === 'error') return failed(`then ${worst.message}`);
    return { outcome: 'worked', warning: worst };
  } catch (error) {
    return failed(`it could not be tried (${error instanceof Error ? error.message : error})`);
  }
}

interface Choice {
  fix: Fix;
  label: string;
  result: Result;
}

/**
 * The first candidate that works and brings no warning; failing that, the first that works. One
 * that cannot be tried ends the search, since its rule prefers it to those that follow.
 */
function bestOf(trials: Trials, folded: Folded, candidates: Iterable<Fix>) {
  const rejected: FixTrial['rejected'] = [];
  const seen = new Set<string>();
  let best: Choice | undefined;
  for (const fix of candidates) {
    const label = trials.labelOf(fix);
    if (!label || seen.has(label)) continue;
    if (seen.add(label).size > MOST_CANDIDATES) break;
    const result = tryOne(trials, folded, fix);
    if (result.outcome === 'failed') {
      rejected.push({ label, reason: result.reason });
      continue;
    }
    if (result.outcome === 'worked' && !result.warning)
      return { best: { fix, label, result }, rejected };
    best ??= { fix, label, result };
    if (result.outcome !== 'worked') break;
  }
  return { best, rejected };
}

const needsNoRebuild = ({ fix }: Choice) => !fix.rebuilds?.length && !fix.target;

function sentencesOf({ fix, result }: Choice, isSecond: boolean): string[] {
  const warning = result.outcome === 'worked' && result.warning;
  const opening = result.outcome === 'worked' ? 'Or' : 'Or, not tried:';
  return [
    isSecond ? `${opening} ${uncapitalised(fix.fix)}` : fix.fix,
    ...(warning ? [`A warning then remains: ${warning.message}.`] : []),
  ];
}

/** The finding with the chosen fix, and the second way if there is one, as its advice. */
function advised(trials: Trials, finding: Finding, choices: Choice[], trial: FixTrial): Finding {
  const fixes = choices.map(({ fix }) => fix);
  const untried = fixes.flatMap((fix) => fix.untried ?? []);
  const worked = choices.filter(({ result }) => result.outcome === 'worked');
  // The window can try a change of environment by itself, so `label` names that one.
  const forWindow = worked.find(needsNoRebuild);
  const [first, second] = distinct([...(forWindow ? [forWindow] : []), ...worked]);
  // Two sets of variables would undo each other when pasted together.
  const made = fixes.map((fix) => trials.commandsOf(fix));
  const exported = made.findIndex((commands) => commands.length > 0);
  const linkLine = fixes[0]?.linkLine;
  return {
    ...finding,
    evidence: distinct([...finding.evidence, ...fixes.flatMap((fix) => fix.evidence ?? [])]),
    fix: [
      ...choices.flatMap((choice, index) => sentencesOf(choice, index > 0)),
      ...untried.map(({ fix }) => `Not tried: ${fix}`),
    ].join(' '),
    commands: distinct([
      ...fixes.flatMap((fix, at) => [
        ...((at === exported && made[at]) || []),
        ...(fix.commands ?? []),
      ]),
      ...untried.flatMap(({ commands }) => commands),
    ]),
    tryFix: forWindow?.fix.environment ?? null,
    trial: {
      ...trial,
      label: first?.label ?? null,
      ...(second && { also: second.label }),
      ...(untried.length > 0 && { hasUntriedPart: true }),
    },
    ...(linkLine && { correctedLine: linkLine }),
  };
}

function choose(trials: Trials, folded: Folded, candidates: Iterable<Fix>): Finding {
  const { best, rejected } = bestOf(trials, folded, candidates);
  const outcome = best?.result.outcome ?? (rejected.length > 0 ? 'failed' : 'impossible');
  const trial = { outcome, label: null, rejected };
  if (!best || outcome === 'skipped') return { ...folded.finding, trial };
  const second =
    outcome === 'worked' ? bestOf(trials, folded, best.fix.also ?? []).best : undefined;
  return advised(trials, folded.finding, second ? [best, second] : [best], trial);
}

/**
 * The finding with the best candidate that removes it and causes no new error. With none, the
 * rule's suggestion stands. A note is left as it is: it reports no failure for a trial to cure.
 */
export function withChosenFix(trials: Trials, folded: Folded): Finding {
  const { finding, draft } = folded;
  if (finding.severity === 'note') return finding;
  try {
    return choose(trials, folded, draft.fixes?.() ?? []);
  } catch (error) {
    const rejected = [{ label: 'The search for a fix', reason: reasonOf(error) }];
    return { ...finding, trial: { outcome: 'failed', label: null, rejected } };
  }
}
