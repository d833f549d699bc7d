import { cached, distinct } from '../base/collections.ts';
import { InputError, attempt } from '../base/errors.ts';
import { counted } from '../base/text.ts';
import type { Machine } from '../machine/machine.ts';
import { programsUnder } from '../machine/programs.ts';
import type { Skipped } from '../machine/walk.ts';
import type { Catalog } from '../model/catalog.ts';
import type { Environment, Target } from '../model/environment.ts';
import type { CheckReport, Finding } from '../model/finding.ts';
import { loadProcess } from '../sources/ld-so/load-process.ts';
import { UNKNOWABLE, runRules, worstFirst } from './check.ts';
import { silencer } from './ignore.ts';
import { RULE_IDS, ruleOf } from './registry.ts';

/** The text is that of the first program in which the cause showed. */
export interface SharedFinding extends Finding {
  programs: string[];
}

export interface FolderReport extends CheckReport {
  findings: SharedFinding[];
  programs: string[];
  /** Static programs and those of another loader: only their device code was checked. */
  unmodelled: string[];
  skipped: Skipped[];
  notices: string[];
}

export interface FolderInput {
  machine: Machine;
  environment: Environment;
  target: Target;
  catalog: Catalog;
}

/** What a finding has in common with the same cause in another program. */
function causeOf(finding: Finding, program: string): string {
  const { rule, severity, message, objects } = finding;
  const [blamed] = objects;
  const byBlame = blamed === program ? [blamed, message] : [blamed];
  return JSON.stringify([rule, severity, ...(ruleOf(finding).mergeKey?.(finding) ?? byBlame)]);
}

/** Keys a program's findings by cause. Two of one program are two causes, however alike. */
function byCause(findings: Finding[], program: string): Map<string, Finding> {
  const keyed = new Map<string, Finding>();
  for (const finding of findings) {
    const cause = causeOf(finding, program);
    keyed.set(keyed.has(cause) ? `${cause}${keyed.size}` : cause, finding);
  }
  return keyed;
}

function merge(into: SharedFinding, finding: Finding, program: string): void {
  into.symbols = distinct([...into.symbols, ...finding.symbols]);
  into.objects = distinct([...into.objects, ...finding.objects]);
  into.programs.push(program);
}

/** The folder's own files are known without a scan, and are the likeliest to be meant. */
function withFiles(catalog: Catalog, files: Map<string, string[]>): Catalog {
  return {
    definersOf: (symbol) => catalog.definersOf(symbol),
    filesNamed: (name) => distinct([...(files.get(name) ?? []), ...catalog.filesNamed(name)]),
  };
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
  const { machine, environment, target } = input;
  const isSilenced = silencer(ignore, RULE_IDS);
  const { programs: found, files, skipped } = programsUnder(machine, folder);
  const catalog = withFiles(input.catalog, files);
  const shown = new Map<string, SharedFinding>();
  const silenced = new Set<string>();
  const programs: string[] = [];
  const unmodelled: string[] = [];
  const incomplete: string[] = [];
  const notices: string[] = [];
  let firstFailure: InputError | undefined;
  for (const program of found) {
    const process = attempt(() => loadProcess(machine, program, environment));
    if (process instanceof InputError) {
      const reason = process.path === program ? process.reason : process.message;
      skipped.push({ path: program, reason });
      firstFailure ??= process;
      continue;
    }
    programs.push(program);
    if (process.modelled) notices.push(...process.notices);
    else unmodelled.push(program);
    const outcome = runRules({ process, target, catalog });
    incomplete.push(...outcome.incomplete);
    for (const [cause, finding] of byCause(outcome.findings, program)) {
      if (isSilenced(finding)) {
        silenced.add(cause);
        continue;
      }
      const shared = cached(shown, cause, (): SharedFinding => ({ ...finding, programs: [] }));
      merge(shared, finding, program);
    }
  }
  // With nothing checked, "no findings" would pass a build that was never looked at.
  if (firstFailure && programs.length === 0) throw firstFailure;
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
