// What the text and the Markdown form of a check have in common.
import { counted, listed } from '../../base/text.ts';
import type { Skipped } from '../../machine/walk.ts';
import type { CheckReport, Finding } from '../../model/finding.ts';

/** A check of one program, or of a folder. */
export interface Checked extends CheckReport {
  findings: (Finding & { programs?: string[] })[];
  notices: string[];
  skipped?: Skipped[];
}

/** "1 error and 2 warnings; 1 silenced by --ignore." */
export function tally({ findings, silenced, incomplete, skipped }: Checked): string {
  const counts = ['error', 'warning', 'note'].flatMap((severity) => {
    const { length } = findings.filter((finding) => finding.severity === severity);
    return length > 0 ? counted(length, severity) : [];
  });
  const isPartial = incomplete.length > 0 || (skipped ?? []).length > 0;
  const found = listed(counts) || (isPartial ? 'No findings in what could be read' : 'No findings');
  return silenced > 0 ? `${found}; ${silenced} silenced by --ignore.` : `${found}.`;
}

export function whereFound(programs: string[]): string {
  return programs.length > 1
    ? `${counted(programs.length, 'program')}: ${listed(programs)}`
    : programs.join('');
}

/** What limits the answer, one sentence each. */
export function caveats({ notices, incomplete, skipped = [] }: Checked): string[] {
  return [
    ...notices.map((notice) => `Note: ${notice}`),
    ...incomplete.map((reason) => `Incomplete: ${reason}`),
    ...skipped.map(({ path, reason }) => `Not checked: ${path}: ${reason}`),
  ];
}
