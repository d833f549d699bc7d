// What a real run says about a process, beyond what its files do.
import type { Environment } from './environment.ts';

export const RECORDING_FORMAT = 'linkscope-recording';

/** One of the distinct processes of a recording. Ranks that loaded the same files are one. */
export interface RunChoice {
  /** The value for `--process`, and for `RunSource.process`. */
  id: string;
  program: string;
  pids: number[];
  libraries: number;
}

/** A difference between the model of ld.so and the real loader. */
export interface Disagreement {
  /** A library's name, or a symbol's. */
  name: string;
  /** Real paths; null is "none". */
  predicted: string | null;
  observed: string | null;
  sentence: string;
}

export interface RunEvidence {
  /** One line: which process of which run. */
  title: string;
  /** The environment is no longer the run's own, so the whole answer is a prediction. */
  isWhatIf: boolean;
  /** Sentences: which facts were seen, and which are worked out. */
  basis: string;
  /** The run's own, whatever what-if is shown. */
  environment: Environment;
  /** The symlink by which the program was started. That of a venv tells which packages it sees. */
  symlink?: string;
  /** How this very process ended; null if that is not known. */
  ending: { code: number | null; signal: string | null } | null;
  disagreements: Disagreement[];
  /** The dlopens that failed, other than one that the run is known to have died of. `callers` are real paths. */
  failedProbes: { name: string; error: string; callers: string[] }[];
  /** Real paths of the libraries that the program closed again. */
  closed: string[];
  /** Every distinct process of the recording; `chosen` is the id of this one. */
  choices: RunChoice[];
  chosen: string;
}
