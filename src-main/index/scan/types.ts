import type { Unseen } from '../../base/unseen.ts';
import type { Machine } from '../../machine/machine.ts';
import type { Skipped } from '../../machine/walk.ts';
import type { ScanProgress } from '../../model/index-rows.ts';
import type { Packed } from '../../model/shipped.ts';
import type { InstalledSdk } from '../../model/toolchain.ts';

export interface ScanRequest {
  /** Folders or files. */
  roots: string[];
  /** The roots are real paths that were there a moment ago. One that is gone is only skipped. */
  rootsMayVanish?: boolean;
  indexPath: string;
  /** Real paths of files to index before the others. */
  first?: string[];
  /** Absolute symlinks inside this folder stay inside it. */
  sysroot?: string | null;
  /** The roots lie in this image, or these packages. Its index must be one of its own. */
  packed?: Packed;
  /** Do not follow links to files outside the roots and `served`. */
  confined?: boolean;
  /** Real paths of further folders that a confined scan may follow links into. */
  served?: string[];
  /** Keep a table of symbols for SQL queries, from now on. */
  sqlIndex?: boolean;
}

export interface ScanControls {
  /** The opened image or packages. */
  packed?: Machine;
  signal?: AbortSignal;
  onProgress?: (progress: ScanProgress) => void;
}

export interface ScanResult {
  /** Real paths, without those that lie inside another. */
  roots: string[];
  /** The ELF files and archives now indexed under the roots, each counted once. */
  files: number;
  symbols: number;
  /** How many of `files` were not read again. */
  unchanged: number;
  skipped: Skipped[];
  /** Those of `skipped` that could not be read. */
  unseen: Unseen[];
  /** The releases of the NVIDIA HPC SDK that lie in the roots. */
  sdks: InstalledSdk[];
  /** What was read until then is kept. */
  cancelled: boolean;
  /** The index was damaged, and was made anew. */
  rebuilt: boolean;
}
