import type { Method, Replies, Request } from '../protocol/requests.ts';
import type { WorkspaceView } from '../protocol/workspace.ts';
import type { Confinement } from './confinement.ts';
import type { OpenedFiles } from './opened-files.ts';

/** What a handler may do with the workspace. */
export interface WorkspaceControls {
  readonly files: OpenedFiles;
  readonly confinement: Confinement | null;
  view(): WorkspaceView;
  open(paths: string[], add: boolean): void;
  openExample(): Promise<void>;
}

export type Handlers<Methods extends Method = Method> = {
  [M in Methods]: (
    request: Request<M>,
    workspace: WorkspaceControls,
  ) => Replies[M] | Promise<Replies[M]>;
};
