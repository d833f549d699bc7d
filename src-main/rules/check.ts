import { distinct } from '../base/collections.ts';
import { InputError, attempt } from '../base/errors.ts';
import { counted } from '../base/text.ts';
import type { CheckReport } from '../model/finding.ts';
import { uncapturedNames, type Process } from '../model/process.ts';
import { RULES, RULE_IDS } from './registry.ts';
import type { Drafted, Rule, RuleInput } from './rule.ts';
import { processBench } from './trial/process-bench.ts';
import { drafted, verdictsOn, type Verdicts } from './trial/verdicts.ts';

export { worstFirst } from '../model/finding.ts';

export const UNKNOWABLE =
  'Files cannot show what a program looks up with dlsym, or opens with dlopen as it runs; name such libraries with --dlopen. Nor does a stripped file show its hidden variables.';

function whatWasChecked({ modelled, objects }: Process): string {
  if (!modelled) {
    return 'Checked device code only: how this program is loaded is not modelled, so no host rule was run.';
  }
  const rules = RULES.filter(({ side }) => side !== 'link');
  const bindings = objects.reduce((sum, object) => sum + object.bindings.length, 0);
  return `Checked ${counted(objects.length, 'object')} and ${counted(bindings, 'reference')} against ${counted(rules.length, 'rule')}.`;
}

function rulesFor({ process, except = [] }: RuleInput): Rule[] {
  const applies = { host: process.modelled, device: true, link: false };
  return RULES.filter(({ id, side }) => applies[side] && !except.includes(id));
}

/** A rule that meets a damaged file is left out, with the reason, and the others still run. */
export function draftAll(input: RuleInput) {
  const { process } = input;
  const all: Drafted[] = [];
  const incomplete = uncapturedNames(process).map(
    (name) => `${name} is not in this snapshot, so nothing is known of it.`,
  );
  for (const rule of rulesFor(input)) {
    const drafts = attempt(() => rule.check?.(input) ?? []);
    if (drafts instanceof InputError) {
      incomplete.push(`${rule.id} could not be checked: ${drafts.message}`);
    } else {
      all.push(...drafted(rule, drafts));
    }
  }
  return { all, findings: all.map(({ finding }) => finding), incomplete: distinct(incomplete) };
}

/** Runs every rule, and leaves it to the caller whose fixes are tried. */
export function diagnose(
  input: RuleInput,
  ignore: string[] = [],
): Verdicts & { incomplete: string[] } {
  const outcome = draftAll(input);
  const bench = processBench(input, outcome, draftAll);
  return { ...verdictsOn(outcome.all, bench, ignore, RULE_IDS), incomplete: outcome.incomplete };
}

/** `ignore` holds `RULE[:GLOB]` entries; an unknown rule is an InputError. */
export function checkProcess(
  input: RuleInput,
  ignore: string[] = [],
  { trials = true } = {},
): CheckReport {
  const { findings, silenced, incomplete, withTrial } = diagnose(input, ignore);
  return {
    findings: trials ? findings.map(withTrial) : findings,
    silenced: silenced.length,
    checked: whatWasChecked(input.process),
    unknowable: UNKNOWABLE,
    incomplete,
  };
}
