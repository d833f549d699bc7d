import type { Finding } from '../../src-main/model/finding.ts';

/** The same before and after a refresh or a what-if, for as long as the cause stands. */
export function findingId(finding: Finding): string {
  return [finding.rule, finding.objects[0], finding.symbols[0] ?? finding.message].join(' ');
}

export function isAboutKernels(finding: Finding): boolean {
  return finding.subject === 'kernels';
}

/** The symbol whose lookup shows the cause. Kernels are not looked up by the loader. */
export function symbolOf(finding: Finding | null): string | null {
  return finding && !isAboutKernels(finding) ? (finding.symbols[0] ?? null) : null;
}
