import type { Method, Request } from '../protocol/requests.ts';
import { DEVICE_HANDLERS } from './device-handlers.ts';
import type { Handlers, WorkspaceControls } from './handler.ts';
import { INDEX_HANDLERS } from './index-handlers.ts';
import { INSTALL_HANDLERS } from './install-handlers.ts';
import { LINK_HANDLERS } from './link-handlers.ts';
import { PROCESS_HANDLERS } from './process-handlers.ts';
import { RUN_HANDLERS } from './run-handlers.ts';
import { TOOLCHAIN_HANDLERS } from './toolchain-handlers.ts';
import { WORKSPACE_HANDLERS } from './workspace-handlers.ts';

const HANDLERS: Handlers = {
  ...INDEX_HANDLERS,
  ...WORKSPACE_HANDLERS,
  ...PROCESS_HANDLERS,
  ...DEVICE_HANDLERS,
  ...INSTALL_HANDLERS,
  ...LINK_HANDLERS,
  ...RUN_HANDLERS,
  ...TOOLCHAIN_HANDLERS,
};

export function dispatch<M extends Method>(
  workspace: WorkspaceControls,
  method: M,
  request: Request<M>,
) {
  return HANDLERS[method](request, workspace);
}
