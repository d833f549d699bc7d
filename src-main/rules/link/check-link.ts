// Checks a link that is not made yet: first the link itself, and then, if it would succeed, the
// program that it would make.
import { perObject } from '../../base/collections.ts';
import { counted, listed } from '../../base/text.ts';
import { incompleteness, type Unseen } from '../../base/unseen.ts';
import type { Catalog } from '../../model/catalog.ts';
import { NO_TARGET, type Environment } from '../../model/environment.ts';
import type { CheckReport, Finding } from '../../model/finding.ts';
import type { Fix } from '../../model/fix.ts';
import { linkerName, type Link, type LinkInput } from '../../model/link.ts';
import type { Process } from '../../model/process.ts';
import { isBadInput } from '../../sources/link/doubts.ts';
import { isProductOf } from '../../sources/link/find-inputs.ts';
import { draftAll } from '../check.ts';
import { withDoubts } from '../not-known.ts';
import { RULES, RULE_IDS } from '../registry.ts';
import type { Draft, Drafted, RuleInput } from '../rule.ts';
import type { Trials } from '../trial/choose-fix.ts';
import { processTrials, requireNoNewUnseen } from '../trial/process-trials.ts';
import { drafted, verdictsOn } from '../trial/verdicts.ts';
import { LINK_RULES, type LinkRuleId } from './declarations.ts';
import { checkDeviceLink } from './device-link.ts';
import { checkDeviceSymbols } from './device-symbols.ts';
import { checkDuplicates } from './duplicate-symbol.ts';
import { withFurtherFixes } from './further-faults.ts';
import { checkInputs } from './input-missing.ts';
import { linkRuleInput, processOf, type LinkRuleInput } from './input.ts';
import { checkLeftOut } from './left-out.ts';
import { linkedHazards } from './linked-hazards.ts';
import { checkPositionIndependence } from './not-pic.ts';
import { checkOrder } from './order.ts';
import { checkOutputs } from './output-unwritable.ts';
import { withLineFixes } from './program-fixes.ts';
import { checkUndefined } from './undefined-symbol.ts';
import { outputName } from './wording.ts';

export interface CheckedLink {
  link: Link;
  /** What the output would start; null if the link fails or no loader would load it. */
  process: Process | null;
  report: CheckReport;
}

const CHECKS: Record<LinkRuleId, (input: LinkRuleInput) => Draft[]> = {
  'link-input-missing': checkInputs,
  'link-output-unwritable': checkOutputs,
  'link-order': checkOrder,
  'link-undefined-symbol': checkUndefined,
  'link-device-link-missing': checkDeviceLink,
  'link-device-symbol': checkDeviceSymbols,
  'link-duplicate-symbol': checkDuplicates,
  'link-not-pic': checkPositionIndependence,
  'link-left-out': checkLeftOut,
};

const ABOUT_FILES: LinkRuleId[] = ['link-input-missing', 'link-output-unwritable'];

const UNKNOWABLE =
  "The output's own code and device code exist only once it is linked: run `linkscope check` on it then.";

const findingsOf = (all: Drafted[]) => all.map(({ finding }) => finding);

/** What is not modelled, and could overturn a finding of this rule. */
function doubtsFor({ doubts }: Link, rule: string): Unseen[] {
  if (rule === 'link-undefined-symbol') return doubts.symbols;
  return rule === 'missing-library' ? doubts.search : doubts.everything;
}

/** A missing input may define anything, and the linker stops at it before it looks at symbols. */
const linkDrafts = perObject((input: LinkRuleInput): Drafted[] => {
  const { link } = input;
  if (link.command.unread) return [];
  const isStopped = link.inputs.some(isBadInput);
  const rules = LINK_RULES.filter(({ id }) => !isStopped || ABOUT_FILES.includes(id));
  const own = rules.map((rule) => ({ rule, drafts: CHECKS[rule.id](input) }));
  return [...own, ...(isStopped ? [] : linkedHazards(link))].flatMap(({ rule, drafts }) =>
    drafted(
      rule,
      drafts.map((draft) => withDoubts(draft, doubtsFor(link, rule.id))),
    ),
  );
});

/** Null if there is no output to load. With inputs missing from it, the process would mislead. */
function programInput(input: LinkRuleInput): RuleInput | null {
  const { link, catalog } = input;
  const { command, inputs, needs } = link;
  const isUnread = ({ content }: LinkInput) => content.kind === 'unknown';
  const isDropped = ({ content, piece }: LinkInput) =>
    piece !== null && content.kind === 'shared' && !needs.some(({ file }) => file === content);
  const isWhole =
    link.outcome !== 'fails' &&
    !command.unread &&
    !inputs.some(
      (each) => isBadInput(each) || (isUnread(each) && isProductOf(command, each.foundAt)),
    ) &&
    // An input that is not read may need a library that --as-needed seems to drop.
    !(inputs.some(isUnread) && inputs.some(isDropped));
  const process = isWhole ? processOf(input) : null;
  const deviceRules = RULES.filter(({ side }) => side === 'device').map(({ id }) => id);
  const except = [...deviceRules, ...(link.hasUnknownSymbols ? ['unresolved-symbol'] : [])];
  if (!process) return null;
  return {
    process,
    target: NO_TARGET,
    catalog,
    except,
    doubtsFor: (rule) => doubtsFor(link, rule),
    undefinedInLink: new Set(link.unresolved.map(({ symbol }) => symbol.name)),
  };
}

function whatWasChecked(link: Link, process: Process | null): string {
  const linker = linkerName(link);
  const inputs = counted(new Set(link.inputs.map(({ path }) => path)).size, 'input');
  const loaded = process
    ? `, and the ${counted(process.objects.length, 'object')} that ${outputName(link)} would load`
    : '';
  return `Checked ${inputs} as ${linker} would link them${loaded}.`;
}

/** `ignore` holds `RULE[:GLOB]` entries. */
export function checkLink(
  link: Link,
  environment: Environment,
  catalog: Catalog,
  ignore: string[] = [],
): CheckedLink {
  const input = linkRuleInput(link, catalog, environment);
  const own = linkDrafts(input);
  const loaded = programInput(input);
  const program = loaded && draftAll(loaded);
  const ofProgram = loaded && program && processTrials(loaded, program, draftAll);

  function findingsUnder(words: string[], checksProgram: boolean): Finding[] {
    const changed = input.under(words);
    requireNoNewUnseen(link.unseen, changed.link.unseen);
    const next = checksProgram ? programInput(changed) : null;
    return [
      ...findingsOf(linkDrafts(changed)),
      ...(next ? draftAll({ ...next, isTrial: true }).findings : []),
    ];
  }

  const all = [
    ...own.map((each) => withFurtherFixes(input, linkDrafts, each)),
    ...(loaded && program
      ? program.all.map(({ finding, draft }) => ({
          finding,
          draft: withLineFixes(input, loaded.process, draft),
        }))
      : []),
  ];
  const trialsOf = (checksProgram: boolean): Trials => ({
    findings: findingsOf(all),
    labelOf: (fix: Fix) => fix.label ?? ofProgram?.labelOf(fix) ?? '',
    commandsOf: (fix) => ofProgram?.commandsOf(fix) ?? [],
    objectionTo: (fix) => ofProgram?.objectionTo(fix) ?? null,
    findingsUnder: (fix) =>
      fix.linkLine
        ? findingsUnder(fix.linkLine, checksProgram)
        : (ofProgram?.findingsUnder(fix) ?? null),
  });
  const [ofLink, ofOutput] = [
    verdictsOn(all, trialsOf(false), ignore, RULE_IDS),
    verdictsOn(all, trialsOf(true), ignore, RULE_IDS),
  ];
  /** A line that links is advised even if the program still has an error. The advice names it. */
  function withTrial(finding: Finding): Finding {
    const strict = ofOutput.withTrial(finding);
    if (!(finding.rule in CHECKS) || strict.trial.outcome !== 'failed') return strict;
    const lenient = ofLink.withTrial(finding);
    if (!lenient.correctedLine) return strict;
    const errors = findingsUnder(lenient.correctedLine, true).filter(
      ({ severity }) => severity === 'error',
    );
    const remaining = listed(errors.map(({ message }) => message));
    const fix = `${lenient.fix} That line links, but the program still has an error: ${remaining}.`;
    return { ...lenient, fix, trial: strict.trial };
  }

  const process = loaded?.process ?? null;
  return {
    link,
    process,
    report: {
      findings: ofLink.findings.map(withTrial),
      silenced: ofLink.silenced.length,
      checked: whatWasChecked(link, process),
      unknowable: UNKNOWABLE,
      ...incompleteness([...link.unseen, ...(program?.unseen ?? [])]),
    },
  };
}
