// The outcomes of all of a file's units, and what they add up to.
import { cached, perObject } from '../../../base/collections.ts';
import type { Binary } from '../../../formats/binary.ts';
import type { Image } from '../../../formats/device/container.ts';
import { choosesByGpu } from './dispatch.ts';
import { predict, type Launch } from './predict.ts';
import { vendorOf } from './route.ts';
import type { Platform, Vendor } from './target.ts';
import { dependsOnPeers, imagesOfUnit, kernelsOfUnit, unitsOf, type Unit } from './units.ts';

export type FailedLaunch = Extract<Launch, { state: 'fails' }>;
export type SuccessfulLaunch = Extract<Launch, { state: 'runs' | 'jit' }>;

export interface Forecast {
  /** Units with kernels and no usable image. */
  failures: FailedLaunch[];
  /** Units whose image loads. Those with `missing` kernels are also in `gaps`. */
  successes: SuccessfulLaunch[];
  gaps: SuccessfulLaunch[];
  /** Units with no usable image that are taken to be for other GPUs, and never launched on this. */
  forOtherGpus: FailedLaunch[];
  unknowns: string[];
  /** Images that the GPU would take, and that proved to be broken inside. */
  damaged: Image[];
  /** Something fails, and no other kernel of the file can launch either. */
  nothingLaunches: boolean;
}

export function isFor(vendor: Vendor, unit: Unit): boolean {
  return imagesOfUnit(unit).some((image) => (vendorOf(image) ?? vendor) === vendor);
}

/** This decompresses images, so call it only where the answer changes a finding. */
export function hasKernels({ unit }: Launch): boolean {
  return kernelsOfUnit(unit)?.length !== 0;
}

function launchesAny({ unit, missing }: SuccessfulLaunch): boolean {
  return (kernelsOfUnit(unit)?.length ?? Infinity) > missing.length;
}

/**
 * NVHPC's runtime ignores a GPU that its device link has no code for, whatever else the file has.
 */
const isNvhpcLink = ({ unit: { container } }: Launch) =>
  container.toolchain === 'nvhpc' && container.role === 'device-link';

function outcomesOf(binary: Binary, platform: Platform, peers: Binary[], readsAll: boolean) {
  const units = unitsOf(binary, peers, readsAll);
  // A file with a back end for each vendor is judged by the one that this GPU would use.
  const own = units.filter((unit) => isFor(platform.gpu.vendor, unit));
  return (own.length > 0 ? own : units).map((unit) => predict(unit, platform));
}

function summed(outcomes: Launch[]): Forecast {
  const usable = outcomes.filter((outcome) => 'missing' in outcome);
  const native = usable.filter(({ state }) => state === 'runs');
  const unusable = outcomes.filter((outcome) => outcome.state === 'fails').filter(hasKernels);
  const isChoice = (fitting: Launch[]) =>
    unusable.length > 0 &&
    !unusable.some(isNvhpcLink) &&
    choosesByGpu(
      fitting.map(({ unit }) => unit),
      unusable.map(({ unit }) => unit),
    );
  // If a library that chooses by GPU has machine code for this one, its PTX is meant for others.
  const successes = isChoice(native) ? native : usable;
  const [failures, forOtherGpus] = isChoice(successes) ? [[], unusable] : [unusable, []];

  const gaps = successes.filter(({ missing }) => missing.length > 0);
  const unknown = outcomes.filter((outcome) => 'reason' in outcome);
  const hasNothingElse = () => unknown.length === 0 && !successes.some(launchesAny);
  return {
    failures,
    successes,
    gaps,
    forOtherGpus,
    unknowns: unknown.map(({ reason }) => reason),
    damaged: unknown.flatMap(({ damaged }) => damaged ?? []),
    nothingLaunches:
      failures.some(isNvhpcLink) || (failures.length + gaps.length > 0 && hasNothingElse()),
  };
}

const forecastsOf = perObject<Binary, Map<string, Forecast>>(() => new Map());

/** `readsAll` looks inside the images of a large file too, which takes seconds. */
export function forecast(
  binary: Binary,
  platform: Platform,
  peers: Binary[] = [],
  readsAll = false,
): Forecast {
  const make = () => summed(outcomesOf(binary, platform, peers, readsAll));
  if (peers.length > 0 && dependsOnPeers(binary)) return make();
  return cached(forecastsOf(binary), JSON.stringify([platform, readsAll]), make);
}
