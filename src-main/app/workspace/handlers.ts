import type { Method, Request } from '../protocol/requests.ts';
import { DEVICE_HANDLERS } from './device-handlers.ts';
import type { Handlers, WorkspaceControls } from './handler.ts';
import type { OpenedFiles } from './opened-files.ts';
import { PROCESS_HANDLERS } from './process-handlers.ts';
import { WORKSPACE_HANDLERS } from './workspace-handlers.ts';

const indexOf = ({ opened }: OpenedFiles) => opened.site.index();

const HANDLERS: Handlers = {
  'index.files': (request, { files }) => indexOf(files).files(request, files.indexed),
  'index.skipped': (request, { files }) => indexOf(files).skipped(request, files.indexed),
  'index.search': (request, { files }) => indexOf(files).search(request, files.indexed),
  'index.sharedNames': (request, { files }) => indexOf(files).sharedNames(request, files.indexed),

  ...WORKSPACE_HANDLERS,
  ...PROCESS_HANDLERS,
  ...DEVICE_HANDLERS,
};

export function dispatch<M extends Method>(
  workspace: WorkspaceControls,
  method: M,
  request: Request<M>,
) {
  return HANDLERS[method](request, workspace);
}
