import * as v from 'valibot';
import type {
  DeviceListing,
  KernelHolder,
  KernelList,
  KernelTotals,
  RegionRow,
} from '../../model/device.ts';
import { TargetSchema } from '../../model/environment.ts';
import type { Page } from '../../model/page.ts';
import { page, text } from './fields.ts';

export const DEVICE_REQUESTS = {
  'device.file': v.object({ path: text, target: TargetSchema }),
  'device.kernels': v.object({ path: text, image: text }),
  /** These two expand every image of the file. `label` is that of one column, such as `PTX 80`. */
  'device.totals': v.object({ path: text }),
  'device.regions': v.object({ path: text, pattern: text, label: v.nullable(text), ...page }),
  /** Indexed files that hold this kernel. */
  'device.holders': v.object({ kernel: text }),
};

export interface DeviceReplies {
  'device.file': DeviceListing;
  'device.totals': KernelTotals;
  'device.regions': Page<RegionRow>;
  'device.kernels': KernelList;
  'device.holders': KernelHolder[];
}
