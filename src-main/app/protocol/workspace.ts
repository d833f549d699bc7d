import type { AboutTarget, Environment, Target } from '../../model/environment.ts';
import type { KnownGpu } from '../../model/device.ts';
import type { ScanProgress } from '../../model/index-rows.ts';
import type { OpenedPaths } from './opened.ts';

export interface WorkspaceView extends OpenedPaths {
  /** Real paths of the open folders and files; empty on first run. */
  roots: string[];
  /** The program to show first: the file that was opened, or the example's first failure. */
  program: string | null;
  /** The roots that hold link commands, and whether one is a log or has a link that will fail. */
  builds: string[];
  opensOnLinks: boolean;
  /** The roots that are job scripts. */
  jobs: string[];
  sysroot: string | null;
  isExample: boolean;
  /** Remembered for this folder, given on the command line, or that of the run in `source`. */
  environment: Environment;
  target: Target;
  /** The environment that a snapshot or a run came with, before any edit. Null for a folder. */
  captured: Environment | null;
  /** The target's architecture, such as sm_80 for an A100. */
  targetArch: string | null;
  /** The target is this machine's own GPU. */
  isTargetHere: boolean;
  /** What is uncertain about a target that was taken from this machine or from a run. */
  aboutTarget: AboutTarget;
  /** Why the last change to those two could not be saved. It is in force all the same. */
  unsaved: string | null;
  /** Replies and events use separate channels, so an older view may arrive after a newer one. */
  madeAt: number;
  /** An id that changes with each Refresh. Answers that were got under an earlier id are out of date. */
  reading: string;
  /** Grows when a scan has changed the index, and when that may change findings, which quote it. */
  revisions: { index: number; findings: number };
  /** Files that have changed since this reading. */
  stale: string[];
  /** LD_* values of the shell that started linkscope. They hold unless others are set. */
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
  /** The path of a job's log, which cannot be opened but can be explained. */
  log?: string;
  /** The change is in force, and only saving it failed. */
  isApplied?: true;
}

export type WorkspaceEvent =
  /** Made by the page itself, when its stream of events opens or breaks: some may have been lost. */
  | { type: 'connection' }
  /** Sent during a scan, and whenever the view has changed. It may be about another tab's folder. */
  | { type: 'workspace'; workspace: WorkspaceView }
  /** Files of a shown process were rebuilt. `workspace.refresh` reads them again. */
  | { type: 'stale'; paths: string[] };
