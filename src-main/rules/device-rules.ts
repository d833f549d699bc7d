import type { Rule } from './rule.ts';
import { deviceLinkMissing } from './device-link-missing/rule.ts';
import { deviceRegistrationInterposed } from './device-registration-interposed/rule.ts';
import { kernelMissing } from './kernel-missing/rule.ts';
import { noDeviceImage } from './no-device-image/rule.ts';

export const DEVICE_RULES: Rule[] = [
  noDeviceImage,
  kernelMissing,
  deviceLinkMissing,
  deviceRegistrationInterposed,
];
