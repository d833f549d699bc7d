import type { Finding, Severity } from '../../src-main/model/finding.ts';
import type { InstallFinding, InstallReport } from '../../src-main/model/install.ts';
import type { Selection } from './place.ts';

/** A finding of any subject. One of an install also says where it showed. */
export type ShownFinding = Finding & Partial<InstallFinding>;

/** How a finding is shown: by its severity, unless something unseen could overturn it. */
export type Standing = Severity | 'not-known';

export function standingOf({ severity, unsettledBy }: Finding): Standing {
  return unsettledBy?.length ? 'not-known' : severity;
}

/** The worst error or warning, or else the first finding that is not known. Never a mere note. */
export function worstOf<F extends Finding>(findings: F[]): F | null {
  const worst = findings.find(({ severity }) => severity !== 'note');
  return worst ?? findings.find((finding) => standingOf(finding) === 'not-known') ?? null;
}

/** Whether this program's own check would leave out no error, warning or unseen thing of its install. */
export function isAllAbout({ findings, unseen }: InstallReport, program: string): boolean {
  const faults = findings.filter((finding) => standingOf(finding) !== 'note');
  return unseen.length === 0 && faults.every(({ programs }) => programs.includes(program));
}

export function selectedAmong<F extends Finding>(
  findings: F[],
  selection: Selection | null,
): F | null {
  if (selection?.kind === 'opening') return worstOf(findings);
  if (selection?.kind !== 'finding') return null;
  return findings.find(({ id }) => id === selection.id) ?? null;
}

export function isAboutKernels(finding: Finding): boolean {
  return finding.subject === 'kernels';
}

/** The symbol whose lookup shows the cause. Kernels are not looked up by the loader. */
export function symbolOf(finding: Finding | null): string | null {
  return finding && !isAboutKernels(finding) ? (finding.symbols[0] ?? null) : null;
}
