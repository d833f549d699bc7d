import type { DefinitionStanding } from '../../analysis/standings.ts';
import type { SymbolOutcome } from '../../analysis/symbol-outcomes.ts';
import type { DeviceSummary, KernelHolder } from '../../model/device.ts';
import type { ProcessSpec } from '../../model/environment.ts';
import type { CheckReport } from '../../model/finding.ts';
import type { Role, SearchRule } from '../../model/process.ts';
import type { RunEvidence } from '../../model/run.ts';
import type { RuntimeKind } from '../../model/runtime.ts';
import type { OriginView } from './origin.ts';

export type { DefinitionStanding };

/** A library's place in the load order: the same in every view. The program is 0. */
export type ObjectNumber = number;

export interface RuntimePart {
  kind: RuntimeKind;
  /** For a runtime of several libraries, what this one does: "CPU-only stubs". */
  role?: string;
}

export interface ObjectView {
  number: ObjectNumber;
  /** The name it was asked for by, without folders. */
  name: string;
  /** The name, with as much of its folder as tells it from another file of that name. */
  label: string;
  path: string;
  role: Role;
  /** Who loaded it first; null for the program and for the root of a dlopen. */
  parent: ObjectNumber | null;
  needs: ObjectNumber[];
  rule: SearchRule;
  /** Found by the ld.so cache or in a default folder. */
  system: boolean;
  /** Index into `dlopens` of the call that brought it in; null at start-up. */
  dlopen: number | null;
  /** Its dlopen failed, so the real loader drops it again. */
  unloaded: boolean;
  device: DeviceSummary | null;
  origin: OriginView;
  /** The other objects that its references reach, with the number of symbols that it gets from each. */
  uses: { object: ObjectNumber; count: number }[];
  /** What it is to the process, once that is checked: "MPI", "OpenACC: CPU-only stubs". */
  part: string | null;
  /** The two halves of `part`, for a box with little room. */
  runtime: RuntimePart | null;
}

export interface MissingView {
  name: string;
  neededBy: ObjectNumber;
  /** It would have been loaded just after this object. */
  after: ObjectNumber;
  /** `uncaptured`: a snapshot does not hold the places to look, so it is not known to be missing. */
  state: 'missing' | 'unusable' | 'uncaptured';
  /** What ld.so would say. */
  error: string;
  tried: PlaceTried[];
}

export interface DlopenView {
  name: string;
  global: boolean;
  deepbind: boolean;
  root: ObjectNumber | null;
  /** What dlerror() would return. */
  error: string | null;
  /** The error is only that a snapshot lacks a library, so the real call may well succeed. */
  unknown: boolean;
}

/** An entry of the environment that does not do what it seems to. */
export interface EntryMark {
  entry: string;
  /** `outside`: `serve` may not read it. `relative`: it depends on the folder that a job starts in. */
  state: 'outside' | 'absent' | 'relative';
}

export interface ProcessView {
  spec: ProcessSpec;
  objects: ObjectView[];
  missing: MissingView[];
  dlopens: DlopenView[];
  /** The program's DT_NEEDED names in the order in force: what a link order rearranges. */
  directNeeds: string[];
  /** Those that the file really has, in its own order. */
  linkedNeeds: string[];
  /** Plain statements of what is not modelled: a static program, musl, another architecture. */
  notices: string[];
  /** A link order was given by hand. */
  hypothetical: boolean;
  /** One line for a caption: "as linked", or the options in force. */
  environmentSummary: string;
  /** Set if the process comes from a real run. */
  run: RunEvidence | null;
  bindingCount: number;
  entryMarks: EntryMark[];
  /** The device code is still to come, and so are the findings unless `isChecked`. */
  isOutline: boolean;
  isChecked: boolean;
  report: CheckReport;
  /** What it does, leaving its findings aside. Empty until it is checked. */
  verdict: string;
  /** The lens to open on: `acc_*` where such names are defined, else ''. */
  suggestedLens: string;
}

export interface PlaceTried {
  path: string;
  rule: SearchRule;
  /** no such file, another architecture, not in this snapshot... */
  outcome: string;
}

export interface LibraryView {
  number: ObjectNumber;
  path: string;
  foundAt: string;
  soname: string | null;
  machine: string;
  size: number;
  rpath: string | null;
  runpath: string | null;
  /** A sentence: the rule that found it, and whose entry it was. */
  why: string;
  tried: PlaceTried[];
  otherCopies: string[];
  /** Objects that need it or bind to it, with the first of the symbols they get from it. */
  users: { object: ObjectNumber; needsIt: boolean; symbolCount: number; symbols: Name[] }[];
}

export interface Name {
  name: string;
  readable: string;
}

/** What a lens puts on each object. */
export interface LensView {
  lens: string;
  symbolCount: number;
  counts: { object: ObjectNumber; wins: number; shadowed: number }[];
}

export interface SymbolRow extends Name, Pick<SymbolOutcome, 'type' | 'binding' | 'state'> {
  /** Where references end up; with no reference, the definition that one would get. */
  winners: ObjectNumber[];
  shadowed: ObjectNumber[];
  referrers: number;
}

/** Names with the same definers and outcome. Split data comes first, harmless duplicates last. */
export interface ContestedGroup {
  id: string;
  kind: 'split' | 'contested' | 'harmless';
  count: number;
  /** The first few; page through the rest with `process.contestedNames`. */
  sample: Name[];
  winners: ObjectNumber[];
  shadowed: ObjectNumber[];
  /** They define the names too, but no lookup reaches them: they have another version, say. */
  apart: ObjectNumber[];
}

export interface TraceStep {
  object: ObjectNumber;
  /** `shadowed`: it has a definition, but the lookup never reaches it. */
  outcome: 'no-definition' | 'wrong-version' | 'hidden' | 'skipped' | 'wins' | 'shadowed';
  reason: string;
}

/** Referrers whose lookups meet the same definitions. The steps are those of the first. */
export interface TraceGroup {
  referrers: ObjectNumber[];
  version: string | null;
  winner: ObjectNumber | null;
  /** The linker bound the referrer to its own copy: there is no lookup, and so there are no steps. */
  selfBound: boolean;
  steps: TraceStep[];
  sentence: string;
}

export interface TraceView extends Name {
  definitions: {
    object: ObjectNumber;
    description: string;
    wins: boolean;
    standing: DefinitionStanding;
  }[];
  /** Where nothing refers to the name, one group with no referrers shows what dlsym would find. */
  groups: TraceGroup[];
  /** Files of the process with a kernel of this name. */
  kernels: KernelHolder[];
  conclusion: string;
  /** Whether `conclusion` is the sentences of `groups`, which then need not be shown again. */
  conclusionRepeatsGroups: boolean;
  fix: string | null;
  command: string;
  loaderCheck: string;
}
