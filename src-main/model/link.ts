// A link that has not been made: what each input is, what the linker would take from it, and what
// would stop it. Like a process, it is plain data with handles to the files that it was read from.
import type { Incompleteness, Unseen } from '../base/unseen.ts';
import type { Section } from '../formats/elf/sections.ts';
import type { GlobalSymbol } from '../formats/linkable/global-symbol.ts';
import type { ObjectFile } from '../formats/linkable/object-file.ts';
import type { Listing } from '../formats/linkable/scripts.ts';
import type { SharedLibrary } from '../formats/linkable/shared-library.ts';
import type { StaticLibrary } from '../formats/linkable/static-library.ts';
import type { Machine } from '../machine/machine.ts';
import type { DeviceLink } from './link-device.ts';
import type { LinkCommand } from './link-command.ts';

export const LINKER_NAMES = { bfd: 'GNU ld', gold: 'gold', lld: 'lld', mold: 'mold' };
export type Linker = keyof typeof LINKER_NAMES;

/** The linker that a driver picks, with the defaults that it was built with. */
export interface LinkerProgram {
  kind: Linker;
  /** Where the driver finds it. */
  path: string;
  sysroot: string;
  /** DT_RUNPATH, and not DT_RPATH. Null if that is not known. */
  writesRunpath: boolean | null;
  lldRelease: number | null;
}

/** The words of a command that belong together, such as `-o app` or `-lm`. */
export interface Piece {
  words: string[];
  /** What the linker gets for it, in this place of the line. Empty for most driver options. */
  linkerWords: string[];
  /** What the driver acts on itself: each option, and its value if it has one. */
  options: string[][];
}

/**
 * Linker options, such as --as-needed, that apply to all later inputs until they are switched back.
 */
export interface InputMode {
  asNeeded: boolean;
  wholeArchive: boolean;
  staticOnly: boolean;
}

export interface LinkSettings {
  linker: Linker;
  linkerProgram: LinkerProgram;
  /** An absolute path. */
  output: string;
  /** Of `-Map` and `--dependency-file`, as the line spells them. */
  mapFile: string | null;
  dependencyFile: string | null;
  /** Of `-m`: the kind of machine that the linker is told to link for. */
  emulation: string | null;
  kind: 'program' | 'pie' | 'shared' | 'relocatable';
  isStatic: boolean;
  /** Those of `-L`, in order, and whether the user gave each. */
  folders: { path: string; isUsers: boolean }[];
  sysroot: string;
  runPath: string[];
  runPathForLink: string[];
  usesRunpathTag: boolean;
  soname: string | null;
  interpreter: string | null;
  entry: string | null;
  /** Of `-u` and `--require-defined`. */
  forced: { name: string; isRequired: boolean }[];
  wrapped: Set<string>;
  /** Of `--defsym`: each name, with the symbol that it stands for if it is not a number. */
  aliases: Map<string, string | null>;
  collectsSections: boolean;
  exportsAll: boolean;
  exportPatterns: string[];
  versionScripts: string[];
  dynamicLists: string[];
  excludedArchives: string[];
  symbolic: 'all' | 'functions' | null;
  bindsNow: boolean;
  /** Null where the line leaves it to the linker's default. */
  allowsUndefined: boolean | null;
  allowsUndefinedInLibraries: boolean | null;
  allowsTextRelocations: boolean | null;
  allowsDuplicates: boolean;
  /** Whether a version script may name a symbol that nothing defines. */
  allowsUndefinedVersions: boolean;
  /** lld 14 or older. */
  isOldLld: boolean;
  /** Whether a COMMON block pulls in the archive member that gives it values. */
  pullsForCommon: boolean;
}

export type InputContent =
  | ObjectFile
  | StaticLibrary
  | SharedLibrary
  /** The link may well use it, but what it defines and needs is not known. */
  | { kind: 'unknown'; reason: string }
  | { kind: 'missing' }
  /**
   * `reason` follows the file's name. All that is wrong may be that ranlib was not run (`lacksIndex`),
   * or that it starts with a byte order mark (`isMarked`).
   */
  | { kind: 'unusable'; reason: string; lacksIndex?: boolean; isMarked?: boolean };

export interface PassedOver {
  path: string;
  reason: 'comes later' | 'the shared library is preferred' | '-Bstatic is on' | 'other machine';
}

export interface LinkInput {
  /** `-lNAME` or a path, as the line or a script spells it. */
  spelling: string;
  /** Its place in `Link.pieces`; null if the driver adds it. */
  piece: number | null;
  /** The script that names it, such as libc.so. */
  script: string | null;
  /** Absolute, with its own name kept if it is a symlink. */
  foundAt: string;
  /** The real path. */
  path: string;
  passedOver: PassedOver[];
  mode: InputMode;
  content: InputContent;
}

/** A nested list is a group, which GNU ld and gold search again and again. */
export type InputTree = (LinkInput | InputTree)[];

/** Why a file is in the link: for this symbol, which `by` wants; `by` is null for `-u`. */
export interface LinkReason {
  symbol: string;
  by: LinkedFile | null;
}

export interface LinkedObject {
  kind: 'object';
  /** `main.o`, or `libx.a(x.o)`. */
  name: string;
  input: LinkInput;
  member: string | null;
  file: ObjectFile;
  demand: LinkReason | null;
  /** Sections of COMDAT groups that an earlier file has too. */
  discarded: Set<number>;
}

export interface LinkedLibrary {
  kind: 'library';
  /** What the output would ask ld.so for. */
  name: string;
  /** Null if it is only needed by another library. */
  input: LinkInput | null;
  foundAt: string;
  file: SharedLibrary;
  demand: LinkReason | null;
}

export type LinkedFile = LinkedObject | LinkedLibrary;

export interface Mention {
  file: LinkedFile;
  entry: GlobalSymbol;
}

export interface LinkSymbol {
  name: string;
  definition: Mention | null;
  references: Mention[];
  /** Named by `-u` or its like, which pulls a member in as a reference does. */
  isForced: boolean;
  /** Set by the linker, by `--defsym`, or by an archive member that is bitcode. */
  isProvided: boolean;
  /** The strictest that any object file gives it: 0 default, 1 and 2 hidden, 3 protected. */
  visibility: number;
}

/** A library that a linked library needs, as GNU ld looks for it. */
export interface IndirectNeed {
  name: string;
  neededBy: LinkedLibrary;
  library: LinkedLibrary | null;
  /** The places where the search met something that could not be used, or not be seen. */
  obstacles: { path: string; kind: 'unusable' | 'unknown'; reason: string }[];
}

export interface Unresolved {
  symbol: LinkSymbol;
  users: LinkedFile[];
  /** False if the linker lets it pass, as it does in a shared library. */
  isFatal: boolean;
}

export interface DuplicateSymbol {
  name: string;
  first: LinkedObject;
  second: LinkedObject;
}

/** An address in the code that the output cannot have fixed at link time. */
export interface FixedAddress {
  object: LinkedObject;
  section: Section;
  relocation: string;
  target: string;
  /** False where lld 14 or older links it all the same, and leaves the address wrong. */
  isFatal: boolean;
}

/** How the output treats one of its own global symbols. */
export interface Exposure extends Pick<Listing, 'version'> {
  isExported: boolean;
  /** Another file may win it at run time, so even the output's own code must look it up. */
  isInterposable: boolean;
}

/** A file that the link would fail to write. */
export interface UnwritableOutput {
  role: 'output' | 'map' | 'dependency file';
  spelling: string;
  obstacle: 'no-folder' | 'is-folder' | 'is-input';
}

/** What could overturn a prediction. Each list holds the next. */
export interface Doubts {
  /** Whether a symbol is defined, and whether an input is used. */
  symbols: Unseen[];
  /** Whether a library is found, by the linker or by ld.so. */
  search: Unseen[];
  /** Any failure at all. */
  everything: Unseen[];
}

export interface Link extends Incompleteness {
  machine: Machine;
  command: LinkCommand;
  /** LD_LIBRARY_PATH, where GNU ld also looks for the needs of libraries. */
  libraryPath: string[];
  /** The command with its response files spelled out. The first is the driver. */
  pieces: Piece[];
  settings: LinkSettings;
  /** Where `-l` looks, in order. */
  searchFolders: string[];
  inputs: LinkInput[];
  objects: LinkedObject[];
  /** The output's DT_NEEDED, in order. */
  needs: LinkedLibrary[];
  indirectNeeds: IndirectNeed[];
  symbols: Map<string, LinkSymbol>;
  /** For each symbol, the objects whose kept code uses it and the relocation types that they do. */
  uses: Map<LinkSymbol, { objects: Set<LinkedObject>; types: Set<number> }>;
  exposureOf(symbol: LinkSymbol): Exposure;
  unresolved: Unresolved[];
  duplicates: DuplicateSymbol[];
  fixedAddresses: FixedAddress[];
  /** Names that a version script exports and nothing defines, where the linker stops at that. */
  undefinedExports: string[];
  unwritable: UnwritableOutput[];
  /** What nvlink does, for a line of nvcc's. */
  device: DeviceLink | null;
  doubts: Doubts;
  /** Some input may define or need symbols that are not known. */
  hasUnknownSymbols: boolean;
  /** `unknown` if nothing certain stops it, but something is not modelled. */
  outcome: 'succeeds' | 'fails' | 'unknown';
  /** Sentences: what was assumed. */
  notices: string[];
}

/** The program that makes the output. */
export const linkerName = ({ settings, device }: Link) =>
  device?.isWholeLink ? 'nvlink' : LINKER_NAMES[settings.linker];

export const wordsOf = (pieces: Piece[]) => pieces.flatMap(({ words }) => words);

export const pathOf = ({ file, input }: LinkedFile) => input?.path ?? file.elf.source.name;
