import * as v from 'valibot';
import type { Unseen } from '../../base/unseen.ts';
import type { DiffReport } from '../../model/change.ts';
import {
  EnvironmentSchema,
  ProcessSpecSchema,
  TargetSchema,
  type Environment,
} from '../../model/environment.ts';
import type { FileRow, SearchMatch, SharedNames } from '../../model/index-rows.ts';
import type { Page } from '../../model/page.ts';
import type {
  ContestedGroup,
  LensView,
  LibraryView,
  Name,
  ObjectNumber,
  ProcessView,
  SymbolRow,
  TraceView,
} from '../../report/data/process.ts';
import type { InstallMap } from '../../report/data/map.ts';
import type { OverviewView } from '../../report/data/overview.ts';
import { ComparisonSchema } from './comparison.ts';
import { DEVICE_REQUESTS, type DeviceReplies } from './device-requests.ts';
import { INSTALL_REQUESTS, type InstallReplies } from './install-requests.ts';
import { count, page, text } from './fields.ts';
import { LINK_REQUESTS, type LinkReplies } from './link-requests.ts';
import { MapOptionsSchema, PictureOptionsSchema } from './picture.ts';
import { RUN_REQUESTS, type RunReplies } from './run-requests.ts';
import { TOOLCHAIN_REQUESTS, type ToolchainReplies } from './toolchain-requests.ts';
import type { Failure, FolderListing, WorkspaceView } from './workspace.ts';

const spec = ProcessSpecSchema;

/**
 * Every request of the window, over Electron IPC or HTTP. A lens is '' (all names), `weak`,
 * `unique`, `contested`, `unresolved`, or a pattern: substring or glob, mangled or readable.
 */
export const REQUESTS = {
  'workspace.get': v.object({}),
  /** Folders, programs or one snapshot. Replies at once; the scan runs in the background. */
  'workspace.open': v.object({ paths: v.array(text), add: v.boolean() }),
  'workspace.openExample': v.object({}),
  'workspace.cancelScan': v.object({}),
  /** Reads changed files again; replies with what that changed for `spec`, if one is given. */
  'workspace.refresh': v.object({ spec: v.nullable(spec) }),
  /** Looks for rebuilt files now, for NFS sends no notice. Call it when the window gains focus. */
  'workspace.checkFiles': v.object({}),
  'workspace.rebuildIndex': v.object({}),
  /** Changes the fields given, and leaves the rest as they are: another window may have set them. */
  'workspace.remember': v.object({
    environment: v.partial(EnvironmentSchema),
    target: v.partial(TargetSchema),
  }),
  'workspace.browse': v.object({ path: text }),
  /** The real path of a file that was typed in full, from ~, or as the page shows it. */
  'workspace.locate': v.object({ path: text }),
  /** The output of `env`, or `export` lines. Only the loader's variables come back. */
  'environment.parse': v.object({ text: v.pipe(v.string(), v.maxLength(1 << 22)) }),

  /** Programs first, then libraries, then the rest. `filter` is a substring of the path. */
  'index.files': v.object({
    filter: text,
    only: v.picklist(['all', 'loadable', 'device']),
    ...page,
  }),
  'index.map': v.object({ target: TargetSchema }),
  'index.definers': v.object({ pattern: text }),
  'index.svg': v.object({
    environment: EnvironmentSchema,
    target: TargetSchema,
    options: MapOptionsSchema,
  }),
  'index.skipped': v.object(page),
  'index.search': v.object({ pattern: text, ...page }),
  /** What may hold names that a search does not find. */
  'index.unseen': v.object({}),
  'index.sharedNames': v.object({ pattern: text, ...page }),
  /** All the names of one row of `index.sharedNames`. */
  'index.namesSharedBy': v.object({ pattern: text, definers: v.array(text), ...page }),
  /** These files, grouped by the architecture that they are for. The largest group comes first. */
  'index.byArchitecture': v.object({ paths: v.array(text) }),

  'process.load': v.object({ spec }),
  /** As `process.load`, but a large process comes at once, without its findings and device code. */
  'process.outline': v.object({ spec }),
  /** The outline with its findings. Listing the device code can take longer than the rules. */
  'process.check': v.object({ spec }),
  'process.overview': v.object({ spec }),
  /** The libraries whose names match, as numbers: that very name first. */
  'process.libraries': v.object({ spec, pattern: text }),
  /** The names that one object gets from another. */
  'process.taken': v.object({ spec, user: count, library: count, ...page }),
  'process.library': v.object({ spec, object: count }),
  'process.lens': v.object({ spec, lens: text }),
  'process.symbols': v.object({ spec, lens: text, pattern: text, ...page }),
  'process.contested': v.object({ spec, lens: text }),
  'process.contestedNames': v.object({ spec, lens: text, group: text, ...page }),
  'process.trace': v.object({ spec, symbol: text }),
  /** Two builds, or one build in two environments. */
  'process.diff': v.object({ a: spec, b: spec }),
  /** `spec` is the real build. A trial's effects and an open comparison follow its report. */
  'process.report': v.object({
    spec,
    trial: v.optional(v.object({ label: text, spec })),
    comparison: v.nullish(ComparisonSchema),
  }),
  /** `trial` is the label of the trial that `spec` includes. */
  'process.svg': v.object({ spec, options: PictureOptionsSchema, trial: v.optional(text) }),

  ...DEVICE_REQUESTS,
  ...INSTALL_REQUESTS,
  ...LINK_REQUESTS,
  ...RUN_REQUESTS,
  ...TOOLCHAIN_REQUESTS,
};

export interface Replies
  extends DeviceReplies, InstallReplies, LinkReplies, RunReplies, ToolchainReplies {
  'workspace.get': WorkspaceView;
  'workspace.open': WorkspaceView;
  'workspace.openExample': WorkspaceView;
  'workspace.cancelScan': WorkspaceView;
  'workspace.refresh': DiffReport | null;
  'workspace.checkFiles': { stale: string[] };
  'workspace.rebuildIndex': WorkspaceView;
  'workspace.remember': WorkspaceView;
  'workspace.browse': FolderListing;
  'workspace.locate': { path: string };
  'environment.parse': Pick<Environment, 'libraryPath' | 'preload' | 'unseen'> & {
    remarks: string[];
  };
  'index.files': Page<FileRow>;
  /** While it `isGrowing`, asking again gives more of it. */
  'index.map': InstallMap & { isGrowing: boolean };
  'index.definers': { paths: string[]; exact: boolean };
  'index.svg': { svg: string };
  'index.skipped': Page<{ path: string; reason: string }>;
  'index.search': Page<SearchMatch>;
  'index.unseen': Unseen[];
  'index.sharedNames': Page<SharedNames>;
  'index.namesSharedBy': Page<Name>;
  'index.byArchitecture': { architecture: string; paths: string[] }[];
  'process.load': ProcessView;
  'process.outline': ProcessView;
  'process.check': ProcessView;
  'process.overview': OverviewView;
  'process.libraries': ObjectNumber[];
  'process.taken': Page<Name>;
  'process.library': LibraryView;
  'process.lens': LensView;
  'process.symbols': Page<SymbolRow>;
  'process.contested': ContestedGroup[];
  'process.contestedNames': Page<Name>;
  'process.trace': TraceView;
  'process.diff': DiffReport;
  'process.report': { markdown: string };
  'process.svg': { svg: string };
}

export type Method = keyof typeof REQUESTS;
export type Request<M extends Method> = v.InferOutput<(typeof REQUESTS)[M]>;

/** Failures cross the process boundary as values. */
export type Reply<T> = { ok: true; value: T } | { ok: false; failure: Failure };
