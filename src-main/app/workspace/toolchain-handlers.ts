import { builtWith } from '../../analysis/toolchains/built-with.ts';
import { installedSdks } from '../../analysis/toolchains/installed-sdks.ts';
import type { ToolchainReplies } from '../protocol/toolchain-requests.ts';
import type { Handlers } from './handler.ts';

export const TOOLCHAIN_HANDLERS: Handlers<keyof ToolchainReplies> = {
  'toolchain.file': ({ path }, { files }) => builtWith(files.binaryAt(path)),
  'index.sdks': (_, { files: { opened, indexed } }) =>
    installedSdks(opened.site.newMachine(), opened.site.index().catalog(indexed), opened.roots),
};
