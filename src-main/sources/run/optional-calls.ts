// Programs try libraries that they can do without: Open MPI opens every component that it has, and
// Python catches an ImportError. What stops such a dlopen is worth knowing, but it stops nothing else.
import { groupBy } from '../../base/collections.ts';
import { worstFirst, type Finding } from '../../model/finding.ts';
import { isUnloaded, type Process } from '../../model/process.ts';

/** Lowers the findings that concern only a dlopen that the real run went on without. */
export function allowingForOptionalCalls(
  { objects, run }: Process,
  findings: Finding[],
): Finding[] {
  const byPath = groupBy(objects, ({ path }) => path);
  return findings
    .map((finding): Finding => {
      const blamed = byPath.get(finding.objects[0] ?? '') ?? [];
      const isOptional = blamed.every((each) => isUnloaded(each) && each.dlopen?.request.optional);
      const name = blamed[0]?.dlopen?.request.name;
      if (!name || !isOptional || finding.severity === 'note') return finding;
      return {
        ...finding,
        severity: run?.succeeded ? 'note' : 'warning',
        evidence: [...finding.evidence, `In the run, the program went on without ${name}.`],
      };
    })
    .sort(worstFirst);
}
