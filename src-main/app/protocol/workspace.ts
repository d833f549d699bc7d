import type { KnownGpu } from '../../model/device.ts';
import type { Environment, Target } from '../../model/environment.ts';
import type { ScanProgress } from '../../model/index-rows.ts';

export interface WorkspaceView {
  /** Real paths of the open folders and files; empty on first run. */
  roots: string[];
  /** The program to show first: the file that was opened, or the example's first failure. */
  program: string | null;
  snapshot: string | null;
  sysroot: string | null;
  isExample: boolean;
  /** Remembered for this folder, or given on the command line. */
  environment: Environment;
  target: Target;
  /** LD_* values of linkscope's own environment, which are offered but not applied. */
  inherited: Pick<Environment, 'libraryPath' | 'preload'>;
  recent: string[];
  gpus: KnownGpu[];
  scan: { state: 'idle' | 'cancelled' } | ({ state: 'scanning' } & ScanProgress);
  totals: { files: number; symbols: number; skipped: number };
  /** Why the paths on the command line, or the index, could not be opened. */
  problem: Failure | null;
}

export interface FolderListing {
  /** '' for the list of places that may be browsed. */
  path: string;
  parent: string | null;
  entries: { name: string; path: string; isFolder: boolean }[];
}

export interface Failure {
  /** `input`: a file or value cannot be used. `index`: it is locked or damaged; offer Rebuild. */
  kind: 'input' | 'index' | 'refused' | 'disconnected' | 'internal';
  message: string;
}

export type WorkspaceEvent =
  /** Sent on opening, during a scan and at its end. */
  | { type: 'workspace'; workspace: WorkspaceView }
  /** Files of a shown process were rebuilt. `workspace.refresh` reads them again. */
  | { type: 'stale'; paths: string[] };
