import { checkTarget, imagesOf, kernelsOf, summaryOf } from '../../analysis/device/summary.ts';
import type { DeviceReplies } from '../protocol/device-requests.ts';
import type { Handlers } from './handler.ts';
import type { OpenedFiles } from './opened-files.ts';

export function binaryAt({ session: { machine }, opened }: OpenedFiles, path: string) {
  opened.confinement?.check(machine, path);
  return machine.open(machine.require(path).path);
}

export const DEVICE_HANDLERS: Handlers<keyof DeviceReplies> = {
  'device.file': ({ path, target }, { files }) => {
    checkTarget(target);
    const binary = binaryAt(files, path);
    return { ...summaryOf(binary, target), images: imagesOf(binary) };
  },
  'device.kernels': ({ path, image }, { files }) => kernelsOf(binaryAt(files, path), image),
  'device.holders': ({ kernel }, { files }) =>
    files.opened.site.index().holders(kernel, files.indexed),
};
