import type { Finding } from '../../src-main/model/finding.ts';

export function isAboutKernels(finding: Finding): boolean {
  return finding.subject === 'kernels';
}

/** The symbol whose lookup shows the cause. Kernels are not looked up by the loader. */
export function symbolOf(finding: Finding | null): string | null {
  return finding && !isAboutKernels(finding) ? (finding.symbols[0] ?? null) : null;
}
