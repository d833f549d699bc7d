// A baseline is an earlier `check --json`. What it knew is set aside, so that CI fails only on what
// is new, and a site can start checking before it has mended everything.
import * as v from 'valibot';
import { InputError } from '../base/errors.ts';
import { namesAtIssue, worstFirst, type Finding } from '../model/finding.ts';

const Known = v.object({
  id: v.string(),
  severity: v.picklist(['error', 'warning', 'note']),
  symbols: v.optional(v.array(v.string()), []),
  libraries: v.optional(v.array(v.string())),
});

/** A report that was itself made under a baseline hands on what that one knew. */
const EarlierReport = v.pipe(
  v.string(),
  v.parseJson(),
  v.object({
    findings: v.array(Known),
    baseline: v.optional(v.object({ known: v.array(Known) })),
  }),
);

export type Baseline = Map<string, v.InferOutput<typeof Known>>;

export interface BaselineOutcome<F extends Finding = Finding> {
  /** The findings that were set aside. */
  known: F[];
  /** The ids of the baseline's findings that are no more. */
  gone: string[];
}

export function parseBaseline(text: string, file: string): Baseline {
  const result = v.safeParse(EarlierReport, text);
  if (!result.success) {
    const lacksIds = v.getDotPath(result.issues[0])?.endsWith('.id');
    const reason = lacksIds ? 'its findings have no ids' : 'not the output of `check --json`';
    throw new InputError(file, `${reason}; make a baseline with \`linkscope check --json\``);
  }
  const { findings, baseline } = result.output;
  return new Map([...findings, ...(baseline?.known ?? [])].map((known) => [known.id, known]));
}

/** An id outlasts a finding's growth, but a worse severity, or an error's new name, is news. */
function isKnown(baseline: Baseline, finding: Finding): boolean {
  const known = baseline.get(finding.id);
  if (!known || worstFirst(finding, known) < 0) return false;
  const names = new Set(known.libraries ?? known.symbols);
  return finding.severity !== 'error' || namesAtIssue(finding).every((name) => names.has(name));
}

export function againstBaseline<F extends Finding>(baseline: Baseline, all: F[]) {
  const present = new Set(all.map(({ id }) => id));
  const outcome: BaselineOutcome<F> = {
    known: all.filter((finding) => isKnown(baseline, finding)),
    gone: [...baseline.keys()].filter((id) => !present.has(id)),
  };
  return { findings: all.filter((finding) => !isKnown(baseline, finding)), baseline: outcome };
}
