// Whether a GPU can use one architecture's code. It needs only what the index keeps, and so serves a
// whole install at once. Whether every kernel launches is for `verdictOf` to say.
import { UNKNOWN } from '../../../formats/device/container.ts';
import type { GroupFit, ImageGroup } from '../../../model/device.ts';
import { fits } from './route.ts';
import type { Gpu } from './target.ts';

export function groupFit({ kind, arch, style }: ImageGroup, gpu: Gpu): GroupFit {
  if (style === 'undecoded' || arch === UNKNOWN) return 'unknown';
  if (!fits({ kind, arch, features: [] }, gpu)) return kind === 'spirv' ? 'unknown' : 'other';
  if (style === 'machine') return 'fits';
  return kind === 'ptx' ? 'jit' : 'unknown';
}
