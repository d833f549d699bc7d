import { basename } from 'node:path';
import type { Dependency } from '../../formats/elf/dynamic.ts';

/** `libnvc.so.1` answers to that, to `libnvc.so` and to a path that ends in it. */
function needNamed(needs: Dependency[], name: string): Dependency | undefined {
  const exact = needs.find((need) => [need.name, basename(need.name)].includes(name));
  return exact ?? needs.find((need) => name.endsWith('.so') && need.name.startsWith(`${name}.`));
}

/** The program's needs with `first` in front. A name that it does not need yet is added. */
export function reorderNeeds(needs: Dependency[], first: string[]) {
  const added: Dependency[] = [];
  const front = [...new Set(first)].map((name) => {
    const existing = needNamed(needs, name);
    const need: Dependency = existing ?? { kind: 'needed', name };
    if (!existing) added.push(need);
    return need;
  });
  return { needs: [...new Set([...front, ...needs])], added };
}
