import type { Binary } from '../../formats/binary.ts';
import { builtWith } from '../toolchains/built-with.ts';

/** The flag that adds a GPU, as the file's own compiler spells it. PGI has no `-gpu`. */
export function nvhpcGpuFlag(binary: Binary, sm: number): string {
  return builtWith(binary).compiler === 'PGI' ? `-ta=tesla:cc${sm}` : `-gpu=cc${sm}`;
}
