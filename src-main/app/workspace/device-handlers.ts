import { checkTarget, kernelsOf, listingOf } from '../../analysis/device/summary.ts';
import { kernelTotals, regionPage } from '../../report/views/region-view.ts';
import type { DeviceReplies } from '../protocol/device-requests.ts';
import type { Handlers } from './handler.ts';

export const DEVICE_HANDLERS: Handlers<keyof DeviceReplies> = {
  'device.file': ({ path, target }, { files }) => {
    checkTarget(target);
    return listingOf(files.binaryAt(path), target);
  },
  'device.kernels': ({ path, image }, { files }) => kernelsOf(files.binaryAt(path), image),
  'device.totals': ({ path }, { files }) => kernelTotals(files.binaryAt(path)),
  'device.regions': ({ path, pattern, label, ...range }, { files }) =>
    regionPage(files.binaryAt(path), pattern, label, range),
  'device.holders': ({ kernel }, { files }) =>
    files.opened.site.index().holders(kernel, files.indexed),
};
