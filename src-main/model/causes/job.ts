// The causes of the rules about a job: its script, and how its programs are started.

/** Why a line of a job script fails. `name` is as the script has it. */
export type JobFault =
  | { kind: 'program-missing'; name: string; searched: string[] }
  | { kind: 'program-unusable'; name: string; reason: string }
  | {
      kind:
        | 'program-not-executable'
        | 'sourced-file-missing'
        | 'folder-missing'
        | 'variable-unset'
        | 'dos-line-ends';
      name: string;
    }
  /** `launcher` starts the script, and cannot without a `#!` in its first two bytes. */
  | { kind: 'byte-order-mark'; name: string; launcher?: string }
  | { kind: 'no-interpreter-line'; name: string; launcher: string }
  /** The `activate` of `venv` sets up the folder `activated`. `isCopy`: that one is still there. */
  | { kind: 'venv-moved'; name: string; venv: string; activated: string; isCopy: boolean }
  /** `said` is the module command's message. */
  | { kind: 'module-refused'; name: string; said: string }
  | { kind: 'python-module-missing'; name: string; importer: string; python: string };

export type JobLineCause = JobFault & { script: string; line: number };

export type MpiLauncherMismatchCause = {
  kind: 'other-mpi-launcher';
  launcher: string;
  library: string;
};
