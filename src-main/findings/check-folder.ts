import type { CheckReport, Finding } from '../api/findings.ts';
import type { Environment, Target } from '../api/spec.ts';
import { cached, distinct } from '../base/collections.ts';
import { InputError, attempt } from '../base/errors.ts';
import { counted } from '../base/text.ts';
import { loadProcess } from '../loader/load-process.ts';
import type { Machine } from '../machine/machine.ts';
import { RULE_IDS, UNKNOWABLE, runRules, worstFirst } from './check.ts';
import { silencer } from './ignore.ts';
import type { Unreached } from '../machine/walk.ts';
import { programsUnder } from './programs.ts';
import type { Catalog } from './rule.ts';

/** The text is that of the first program in which the cause showed. */
export interface SharedFinding extends Finding {
  programs: string[];
}

export interface FolderReport extends CheckReport {
  findings: SharedFinding[];
  programs: string[];
  /** Static programs and those of another loader: only their device code was checked. */
  unmodelled: string[];
  skipped: Unreached[];
  notices: string[];
}

export interface FolderInput {
  machine: Machine;
  environment: Environment;
  target: Target;
  catalog: Catalog;
}

/** Equal for one cause in any program. A library's absence is one cause whoever needs it. */
function causeOf({ rule, severity, message, symptom, symbols, objects }: Finding, program: string) {
  const libraries = objects.filter((path) => path !== program);
  if (rule === 'missing-library' && severity !== 'note') return [rule, severity, symptom];
  if (objects[0] === program) return [rule, severity, message, ...objects];
  const blamed = rule === 'mixed-runtimes' ? [message] : [];
  return [
    rule,
    severity,
    libraries[0],
    ...blamed,
    ...(rule === 'split-singleton' ? [symbols[0]] : []),
  ];
}

function merge(into: SharedFinding, finding: Finding, program: string): void {
  into.symbols = distinct([...into.symbols, ...finding.symbols]);
  into.objects = distinct([...into.objects, ...finding.objects]);
  if (into.programs.at(-1) !== program) into.programs.push(program);
}

function whatWasChecked(programs: string[], unmodelled: string[]): string {
  if (programs.length === 0)
    return 'There is no program in this folder; name a library to check it.';
  const all = `Checked ${counted(programs.length, 'program')} against ${counted(RULE_IDS.length, 'rule')}.`;
  if (unmodelled.length === 0) return all;
  return `${all} No host rule was run on ${unmodelled.length} of them, whose loading is not modelled (static, or not glibc).`;
}

/** Checks every program of a tree. They share one machine, so each library is read once. */
export function checkFolder(input: FolderInput, folder: string, ignore: string[]): FolderReport {
  const { machine, environment, target, catalog } = input;
  const isSilenced = silencer(ignore, RULE_IDS);
  const { programs: found, skipped } = programsUnder(machine, folder);
  const shown = new Map<string, SharedFinding>();
  const silenced = new Set<string>();
  const [programs, unmodelled, incomplete, notices]: [string[], string[], string[], string[]] = [
    [],
    [],
    [],
    [],
  ];
  for (const program of found) {
    const process = attempt(() => loadProcess(machine, program, environment));
    if (process instanceof InputError) {
      skipped.push({
        path: program,
        reason: process.path === program ? process.reason : process.message,
      });
      continue;
    }
    programs.push(program);
    if (process.modelled) notices.push(...process.notices);
    else unmodelled.push(program);
    const outcome = runRules({ process, target, catalog });
    incomplete.push(...outcome.incomplete);
    const keys = new Set<string>();
    for (const finding of outcome.findings) {
      // Two findings of one program are two causes, however alike they look.
      let key = JSON.stringify(causeOf(finding, program));
      if (keys.has(key)) key += finding.message;
      keys.add(key);
      if (isSilenced(finding)) silenced.add(key);
      else
        merge(
          cached(shown, key, () => ({ ...finding, programs: [] })),
          finding,
          program,
        );
    }
  }
  return {
    findings: [...shown.values()].sort(worstFirst),
    silenced: silenced.size,
    checked: whatWasChecked(programs, unmodelled),
    unknowable: UNKNOWABLE,
    incomplete: distinct(incomplete),
    programs,
    unmodelled,
    skipped,
    notices: distinct(notices),
  };
}
