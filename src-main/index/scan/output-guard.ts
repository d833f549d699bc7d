import { InputError } from '../../base/errors.ts';
import { isWithin } from '../../machine/machine.ts';

/** `realPlace` is the real path of `output`, or of its folder. */
export function refuseInsideRoots(output: string, realPlace: string, roots: string[]): void {
  const holder = roots.find((root) => isWithin(root, realPlace));
  if (!holder) return;
  throw new InputError(
    output,
    `lies inside ${holder}, and nothing is written into a scanned folder`,
  );
}
