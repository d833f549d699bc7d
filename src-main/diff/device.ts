import { UNDECODED_LABEL, labelOf, labelsOf } from '../analysis/device/image-groups.ts';
import { imagesOf, kernelNamesOf, readableKernel } from '../analysis/device/summary.ts';
import { cached } from '../base/collections.ts';
import { InputError, UnseenError, attempt, unseenOf } from '../base/errors.ts';
import { counted, listed } from '../base/text.ts';
import { unseenAt } from '../base/unseen.ts';
import type { LoadedObject } from '../model/process.ts';
import { symbolsText, type Differences, type Difference } from './change.ts';
import { compareRegions } from './device-regions.ts';
import type { Matched } from './pairs.ts';

/** Vendor libraries expand to gigabytes, and the window compares on every edit. */
const MOST_BYTES_TO_DECODE = 32 << 20;

/** An image that could not be decoded may be of any architecture, so it settles nothing. */
function onlyIn(here: string[], there: string[]): string[] {
  if (there.includes(UNDECODED_LABEL)) return [];
  return here.filter((label) => label !== UNDECODED_LABEL && !there.includes(label));
}

function imageDifferences(pair: Matched, before: string[], after: string[]): Difference[] {
  const [lost, gained] = [onlyIn(before, after), onlyIn(after, before)];
  const clauses = [
    ...(lost.length > 0 ? [`lost ${listed(lost)}`] : []),
    ...(gained.length > 0 ? [`gained ${listed(gained)}`] : []),
  ];
  if (clauses.length === 0) return [];
  const text = (labels: string[]) => labels.join(', ') || 'no device code';
  const summary = `The device code of ${pair.name} ${clauses.join(' and ')}`;
  const common = { subjects: [pair], others: [], symbols: [] };
  return [{ ...common, kind: 'image', summary, before: text(before), after: text(after) }];
}

interface Kernels {
  labels: string[];
  /** The labels of the images that hold each kernel. */
  holders: Map<string, Set<string>>;
}

/** Throws an InputError unless every kernel is known, since one unread image could hold any. */
function kernelsIn({ binary, path }: LoadedObject): Kernels {
  const images = imagesOf(binary);
  if (images.reduce((sum, image) => sum + image.size, 0) > MOST_BYTES_TO_DECODE) {
    const reason = `over ${MOST_BYTES_TO_DECODE >> 20} MB of device code`;
    const remedy = 'Compare what `linkscope devices --kernels` prints for each.';
    throw new UnseenError(unseenAt('not-understood', path, reason, remedy));
  }
  const holders: Kernels['holders'] = new Map();
  for (const image of images) {
    const { names, undecoded } = kernelNamesOf(binary, image.id);
    if (!names) throw new InputError(path, `an image could not be decoded: ${undecoded}`);
    for (const name of names) cached(holders, name, () => new Set()).add(labelOf(image));
  }
  return { labels: labelsOf(images), holders };
}

/** Kernels that `there` lacks altogether, or lacks in an architecture that it has. */
function kernelDifferences(pair: Matched, here: Kernels, there: Kernels, verb: 'lost' | 'gained') {
  const groups = Map.groupBy(here.holders.keys(), (name) => {
    const kept = there.holders.get(name);
    const labels = [...(here.holders.get(name) ?? [])];
    return labels
      .filter((label) => !kept || (there.labels.includes(label) && !kept.has(label)))
      .join(', ');
  });
  groups.delete('');
  return [...groups].map(([labels, symbols]): Difference => {
    const names = symbolsText(symbols, readableKernel);
    const summary = `${pair.name} ${verb} ${counted(symbols.length, 'kernel')} in ${labels}: ${names}`;
    const [before, after] = verb === 'lost' ? [labels, null] : [null, labels];
    return { kind: 'kernel', summary, before, after, subjects: [pair], others: [], symbols };
  });
}

/** Device images by architecture, and the regions and other kernels in them. */
export function compareDeviceCode(pair: Matched): Differences {
  const differences: Difference[] = [];
  if (pair.a.binary === pair.b.binary) return { differences, unseen: [] };
  let part = 'device code was';
  const failure = attempt(() => {
    const labels = (object: LoadedObject) => labelsOf(imagesOf(object.binary));
    differences.push(...imageDifferences(pair, labels(pair.a), labels(pair.b)));
    part = 'kernels were';
    const [before, after] = [kernelsIn(pair.a), kernelsIn(pair.b)];
    const regions = compareRegions(pair);
    differences.push(...regions.differences);
    for (const kernel of regions.explained) {
      before.holders.delete(kernel);
      after.holders.delete(kernel);
    }
    differences.push(...kernelDifferences(pair, before, after, 'lost'));
    differences.push(...kernelDifferences(pair, after, before, 'gained'));
  });
  if (!failure) return { differences, unseen: [] };
  const reason = `${failure.reason}, so its ${part} not compared`;
  return { differences, unseen: [{ ...unseenOf(failure), reason }] };
}
