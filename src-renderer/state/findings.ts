import type { Finding } from '../../src-main/model/finding.ts';

const SHORTEST_PREFIX = 4;
const RULES_OF_UNBOUND_NAMES = ['unresolved-symbol', 'missing-initializer', 'device-link-missing'];
const RULES_OF_KERNELS = ['no-device-image', 'kernel-missing'];

/** The same before and after a refresh or a what-if, for as long as the cause stands. */
export function findingId(finding: Finding): string {
  return [finding.rule, finding.objects[0], finding.symbols[0] ?? finding.message].join(' ');
}

export function isAboutKernels(finding: Finding): boolean {
  return RULES_OF_KERNELS.includes(finding.rule);
}

/** The symbol whose lookup shows the cause. Kernels are not looked up by the loader. */
export function symbolOf(finding: Finding | null): string | null {
  return finding && !isAboutKernels(finding) ? (finding.symbols[0] ?? null) : null;
}

/** The lens that shows a finding's names best; null if it is about no symbol. */
export function lensOf(finding: Finding): string | null {
  const first = symbolOf(finding);
  if (first === null) return null;
  if (RULES_OF_UNBOUND_NAMES.includes(finding.rule)) return 'unresolved';
  const family = /^[a-z]+_/i.exec(first)?.[0] ?? '';
  if (family.length >= SHORTEST_PREFIX) return `${family}*`;
  return finding.rule === 'missing-version' ? first : 'contested';
}
