// Libraries such as cuBLAS hold kernels for each kind of GPU, and choose among them as they run.
// On any one GPU, some of their containers then have no image, and are never launched. An object
// that was left over from a build for another GPU looks the same, and does fail. The files do not
// say which it is, so this goes by the pattern of architectures.
import { generationOf } from '../../../facts/gpu-generations.ts';
import { smOf } from './route.ts';
import { imagesOfUnit, type Unit } from './units.ts';

/** Code for this many GPU generations is taken to be a vendor's release, not a local build. */
const GENERATIONS_OF_A_RELEASE = 5;

const targetsOf = (unit: Unit) => imagesOfUnit(unit).flatMap((image) => smOf(image) ?? []);
const generationsOf = (unit: Unit) => new Set(targetsOf(unit).map(({ sm }) => generationOf(sm)));
const signatureOf = (unit: Unit) => [...new Set(targetsOf(unit).map(({ sm }) => sm))].sort().join();

/**
 * Whether the units that do not fit are meant for other GPUs. Some code that does fit must be
 * general, built for several generations. Then any one of these signs will do:
 * 1. Each unit that does not fit uses the special features of its GPU, as sm_90a code does.
 * 2. Beside the general code there are two or more narrower sets of architectures.
 * 3. The general code covers as many generations as a vendor's release does.
 */
export function choosesByGpu(fitting: Unit[], unfit: Unit[]): boolean {
  const widest = fitting.reduce((most, unit) => Math.max(most, generationsOf(unit).size), 0);
  if (widest < 2) return false;
  if (widest >= GENERATIONS_OF_A_RELEASE) return true;
  const narrower = [...fitting, ...unfit].filter((unit) => generationsOf(unit).size < widest);
  return (
    unfit.every((unit) => targetsOf(unit).every(({ suffix }) => suffix !== '')) ||
    new Set(narrower.map(signatureOf)).size >= 2
  );
}
