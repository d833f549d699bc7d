import * as v from 'valibot';
import type { BuiltWith, InstalledSdk } from '../../model/toolchain.ts';
import { text } from './fields.ts';

export const TOOLCHAIN_REQUESTS = {
  'toolchain.file': v.object({ path: text }),
  /** The releases of the NVIDIA HPC SDK, or of PGI, in the folders that are open. */
  'index.sdks': v.object({}),
};

export interface ToolchainReplies {
  'toolchain.file': BuiltWith;
  'index.sdks': InstalledSdk[];
}
