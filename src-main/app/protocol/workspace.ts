import type { DeviceChip, KnownGpu } from '../../model/device.ts';
import type { Environment, Target } from '../../model/environment.ts';

export interface Page<T> {
  rows: T[];
  total: number;
  /** False when counting stopped early: there are at least `total`. */
  exact: boolean;
}

export interface ScanProgress {
  filesDone: number;
  filesTotal: number;
  symbols: number;
  current: string;
}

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

export interface FileRow {
  path: string;
  /** program, static-program, library, object, archive, debug, other */
  kind: string;
  machine: string;
  symbols: number;
  chips: DeviceChip[];
}

/** One indexed symbol or kernel. */
export interface SearchMatch {
  symbol: string;
  readable: string;
  path: string;
  defined: boolean;
  version: string | null;
  member: string | null;
  table: 'dynsym' | 'symtab' | 'kernel';
}

/** Names that the same libraries of a folder all export. With no process there is no winner. */
export interface SharedNames {
  definers: string[];
  count: number;
  sample: { name: string; readable: string }[];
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
