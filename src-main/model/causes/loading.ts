// The causes of the rules about which files are loaded.
import type { Refusal } from '../process.ts';

export type LoadRefusedCause =
  /** `names` are what the refused files were asked for by, and `file` is the first of them. */
  | { kind: 'refused'; refusal: Refusal['kind']; file: string; names: string[] }
  | { kind: 'not-executable' | 'loader-not-executable'; file: string };

export type MissingVersionCause =
  /** `name` is what the library was asked for by. */
  | { kind: 'version-lacking'; library: string; name: string; versions: string[]; users: string[] }
  | { kind: 'other-glibc'; library: string }
  | { kind: 'glibc-too-old'; library: string; versions: string[]; users: string[] };

export type MissingInitializerCause = {
  kind: 'initializer-undefined';
  file: string;
  sources: string[];
};

export type StubLibraryCause = { kind: 'stub-loaded' | 'stub-folder-searched'; folder: string };

export type SdkReleaseMismatchCause = {
  kind: 'other-sdk-release';
  /** The release that the process should run with, and those that it does. */
  wanted: string;
  loaded: string[];
  /** The folders that the runtime comes from. */
  folders: string[];
};

export type UnsafeRunPathCause = {
  file: string;
  /** As the file spells them. */
  entries: string[];
  /** Whether they decide, or could decide, which library is loaded today. */
  isInUse: boolean;
} & ({ kind: 'into-build-tree'; trees: string[] } | { kind: 'into-working-directory' });

export type UnusedNeedCause = { kind: 'need-unused'; file: string; needs: string[] };

/** `needed` and `offered` are levels of x86-64. */
export type NewerProcessorCause = {
  kind: 'compiled-for-newer-processor';
  file: string;
  needed: string;
  offered: string;
};

/** `compiled` are the releases whose headers `users` were compiled with, and `loaded` is the library's. */
export type HeaderVersionMismatchCause = {
  kind: 'compiled-for-other-release';
  product: 'HDF5' | 'cuDNN';
  library: string;
  users: string[];
  compiled: string[];
  loaded: string;
};
