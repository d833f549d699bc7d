import type { Reply } from '../protocol/requests.ts';
import type { WorkspaceEvent } from '../protocol/workspace.ts';

export interface Call {
  method: string;
  request: unknown;
}

export type ToWorker = ({ type: 'call'; id: number } & Call) | { type: 'close' };

export type FromWorker =
  { type: 'reply'; id: number; outcome: Reply<unknown> } | { type: 'event'; event: WorkspaceEvent };
