import type { Rule } from './rule.ts';
import { deviceLinkMissing } from './rules/device-link-missing.ts';
import { deviceRegistrationInterposed } from './rules/device-registration-interposed.ts';
import { kernelMissing } from './rules/kernel-missing.ts';
import { noDeviceImage } from './rules/no-device-image.ts';

export const DEVICE_RULES: Rule[] = [
  noDeviceImage,
  kernelMissing,
  deviceLinkMissing,
  deviceRegistrationInterposed,
];
