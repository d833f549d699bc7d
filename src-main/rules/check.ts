import { distinct } from '../base/collections.ts';
import { InputError, attempt } from '../base/errors.ts';
import { counted } from '../base/text.ts';
import type { CheckReport, Finding, Severity } from '../model/finding.ts';
import { uncapturedNames, type Process } from '../model/process.ts';
import { silencer } from './ignore.ts';
import { RULES, RULE_IDS } from './registry.ts';
import type { Draft, Rule, RuleInput } from './rule.ts';

export const UNKNOWABLE =
  'Files cannot show what a program looks up with dlsym, or opens with dlopen as it runs; name such libraries with --dlopen. Nor does a stripped file show its hidden variables.';

const SEVERITY_ORDER: Severity[] = ['error', 'warning', 'note'];

export function worstFirst(a: Finding, b: Finding): number {
  return SEVERITY_ORDER.indexOf(a.severity) - SEVERITY_ORDER.indexOf(b.severity);
}

function whatWasChecked({ modelled, objects }: Process): string {
  if (!modelled) {
    return 'Checked device code only: how this program is loaded is not modelled, so no host rule was run.';
  }
  const bindings = objects.reduce((sum, object) => sum + object.bindings.length, 0);
  return `Checked ${counted(objects.length, 'object')} and ${counted(bindings, 'reference')} against ${counted(RULE_IDS.length, 'rule')}.`;
}

function findingOf({ id, subject, lens }: Rule, draft: Draft): Finding {
  const [symbol] = draft.symbols;
  return { rule: id, ...draft, subject, lens: symbol === undefined ? null : lens(symbol) };
}

/** A rule that meets a damaged file is left out, with the reason, and the others still run. */
export function runRules(input: RuleInput): Pick<CheckReport, 'findings' | 'incomplete'> {
  const { process } = input;
  const findings: Finding[] = [];
  const incomplete = uncapturedNames(process).map(
    (name) => `${name} is not in this snapshot, so nothing is known of it.`,
  );
  for (const rule of RULES.filter(({ side }) => process.modelled || side === 'device')) {
    const drafts = attempt(() => rule.check(input));
    if (drafts instanceof InputError) {
      incomplete.push(`${rule.id} could not be checked: ${drafts.message}`);
    } else {
      findings.push(...drafts.map((draft) => findingOf(rule, draft)));
    }
  }
  return { findings: findings.sort(worstFirst), incomplete: distinct(incomplete) };
}

/** `ignore` holds `RULE[:GLOB]` entries; an unknown rule is an InputError. */
export function checkProcess(input: RuleInput, ignore: string[] = []): CheckReport {
  const isSilenced = silencer(ignore, RULE_IDS);
  const { findings: all, incomplete } = runRules(input);
  const findings = all.filter((finding) => !isSilenced(finding));
  return {
    findings,
    silenced: all.length - findings.length,
    checked: whatWasChecked(input.process),
    unknowable: UNKNOWABLE,
    incomplete,
  };
}
