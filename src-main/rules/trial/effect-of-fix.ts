// Compares the findings before and after a fix, by their keys and the names that they are about.
import { namesAtIssue, shareName, worstFirst, type Finding } from '../../model/finding.ts';

/** Whether `later` says nothing that `earlier` did not. */
function isCoveredBy(later: Finding, earlier: Finding): boolean {
  // Libraries that are lost together are keyed by the first, which a fix may have brought back.
  const isSame = later.libraries ? later.rule === earlier.rule : later.key === earlier.key;
  const known = new Set(namesAtIssue(earlier));
  return isSame && namesAtIssue(later).every((name) => known.has(name));
}

/** Whether `later` is the same failure as `earlier`, perhaps with the blame moved to another file. */
function isRemainderOf(later: Finding, earlier: Finding): boolean {
  if (namesAtIssue(later).length === 0 || namesAtIssue(earlier).length === 0)
    return later.key === earlier.key;
  return later.rule === earlier.rule && shareName(later, earlier);
}

/** The findings of a cause that remain after a fix, and the new ones that the fix causes. */
export function effectOf(before: Finding[], parts: Finding[], after: Finding[]) {
  const others = before.filter((finding) => !parts.some(({ id }) => id === finding.id));
  const isAmong = (finding: Finding, known: Finding[]) =>
    known.some((old) => isCoveredBy(finding, old) && worstFirst(old, finding) <= 0);
  const notOthers = after.filter(
    (finding) => finding.severity !== 'note' && !isAmong(finding, others),
  );
  return {
    stays: notOthers.some((finding) => parts.some((part) => isRemainderOf(finding, part))),
    brought: notOthers.filter((finding) => !isAmong(finding, before)),
  };
}
