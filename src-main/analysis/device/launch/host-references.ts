// nvlink drops the kernels that no host code launches. It learns which from patterns in the objects.
import * as v from 'valibot';
import type { Binary, Probe } from '../../../formats/binary.ts';
import { sectionsOf } from '../../../formats/device/signs.ts';

const PATTERN_SECTIONS = ['.nvHRKE', '.nvHRKI'];

export const LAUNCHED_KERNELS: Probe<string[]> = {
  id: 'device.launched',
  schema: v.array(v.string()),
  run(binary) {
    const sections = binary.format === 'elf' ? sectionsOf(binary.elf) : [];
    return PATTERN_SECTIONS.flatMap((wanted) => {
      const section = sections.find(({ name }) => name === wanted);
      if (!section) return [];
      const patterns = binary.elf.read(section.offset, section.size, 'kernel name patterns');
      return patterns.text(0, section.size).match(/[^\0]+/g) ?? [];
    });
  },
};

function matches(pattern: string, name: string): boolean {
  const [first = '', ...rest] = pattern.split('*');
  if (rest.length === 0 || !name.startsWith(first)) return name === pattern;
  let at = first.length;
  return rest.every((part) => {
    const found = name.indexOf(part, at);
    at = found + part.length;
    return found >= 0;
  });
}

export function isLaunchedByHost(binary: Binary, kernel: string): boolean {
  return binary.probe(LAUNCHED_KERNELS).some((pattern) => matches(pattern, kernel));
}
