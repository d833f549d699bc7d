import type { MemberKind } from '../install.ts';

/** A package as conda's or pip's record has it. */
export interface RecordedPackage {
  installer: 'conda' | 'pip';
  name: string;
  version: string;
  /** The prefix or the site-packages folder that it was installed into. */
  home: string;
  /** The file that says so. */
  record: string;
}

/** The program, extension or library that fails. */
export interface Victim {
  user: string;
  kind: MemberKind;
  /** For an extension: its module, and the first import that fails, which may be its package's. */
  python?: { module: string; failingImport: string };
}

/** A library that is absent, and what cannot load without it. */
export interface UnmetNeed extends Victim {
  library: string;
  neededBy: string;
  /** The symlink of that name, if it is still there and leads nowhere. */
  link?: string;
  /** Another copy that the search found in its place, and the symbols that are then undefined. */
  substitute?: { path: string; lacks: string[] };
}

/** A library that an install has, but not on the search path of the file that needs it. */
export interface OffPathLibrary {
  library: string;
  neededBy: string;
  path: string;
}

/** What an environment's records, or its other files, tell of why libraries are absent. */
export type PackageCause = { needs: UnmetNeed[] } & (
  | { kind: 'package-files-lost'; package: RecordedPackage; files: string[] }
  /** The package's symlinks lead to `file`, which no installed package has. */
  | { kind: 'link-target-lost'; package: RecordedPackage; file: string }
  | { kind: 'dependency-not-installed'; package: RecordedPackage; dependency: string }
  /** A dependency of the package has `file` in the place of `library`. */
  | { kind: 'dependency-of-other-version'; package: RecordedPackage; library: string; file: string }
  /** No record lists the libraries, and the rest of the package `user` works without them. */
  | { kind: 'optional-libraries'; user: string }
);

export type MissingLibraryCause =
  /** `libraries` are missing for one reason. ld.so stops at the first. */
  | { kind: 'library-not-found'; libraries: string[] }
  | PackageCause
  /** `name` is what the file is asked for by. For a dangling symlink, `file` is its absent target. */
  | { kind: 'file-damaged'; name: string; file: string }
  /** `file` is for another processor. All such files of the package with this `record` are one cause. */
  | { kind: 'file-foreign'; name: string; file: string; record: string | null }
  | { kind: 'python-lost'; prefix: string }
  /** The venv `prefix` is no longer at `madeAt`, where its scripts look for its Python. */
  | { kind: 'venv-away'; prefix: string; madeAt: string }
  | { kind: 'libraries-off-path'; libraries: OffPathLibrary[] }
  | { kind: 'library-found-by-reuse'; library: string; user: string }
  | { kind: 'dlopen-barred'; library: string };
