import * as v from 'valibot';
import type { DeviceImage, DeviceSummary, KernelHolder, KernelList } from '../../model/device.ts';
import { TargetSchema } from '../../model/environment.ts';
import { text } from './fields.ts';

export const DEVICE_REQUESTS = {
  'device.file': v.object({ path: text, target: TargetSchema }),
  'device.kernels': v.object({ path: text, image: text }),
  /** Indexed files that hold this kernel. */
  'device.holders': v.object({ kernel: text }),
};

export interface DeviceReplies {
  'device.file': DeviceSummary & { images: DeviceImage[] };
  'device.kernels': KernelList;
  'device.holders': KernelHolder[];
}
