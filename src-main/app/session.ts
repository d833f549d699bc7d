import type { InstalledPackage } from '../analysis/install/records.ts';
import type { Partitions } from '../analysis/job/nodes.ts';
import { RecentMap, cached } from '../base/collections.ts';
import type { Machine } from '../machine/machine.ts';
import type { Catalog } from '../model/catalog.ts';
import type { ProcessSpec, RunSource } from '../model/environment.ts';
import type { CheckedProcess } from '../model/finding.ts';
import type { Process } from '../model/process.ts';
import { loadProcess } from '../sources/ld-so/load-process.ts';
import type { SiteModules } from '../sources/modules/site-modules.ts';
import type { Run } from '../sources/run/run.ts';

const PROCESSES_KEPT = 6;

export interface Cluster {
  variables: Record<string, string | undefined>;
  modules?: SiteModules;
  site: Partitions;
}

/** The code that reads runs is large, and most commands have none, so a session is given it. */
type RunOpener = (source: RunSource) => Run;

/** Lets the window refuse a load, and watch the files of one that was made. */
export interface LoadObserver {
  beforeLoad(spec: ProcessSpec): void;
  afterLoad(process: Process): void;
}

/**
 * The files of one machine as they were at one time, and the processes made of them. A command has
 * one session, and the window starts a new one at each Refresh. Both get their answers from it,
 * through `answers.ts`, so they cannot disagree.
 */
export class Session {
  readonly machine: Machine;
  /** Replaced when the index has grown. */
  catalog: Catalog;
  /** The shell that a job would be submitted from, and the site's modules and settings. */
  cluster: Cluster = { variables: {}, site: {} };
  /** The packages that its programs are known to run among. Set it before the first check. */
  packages: InstalledPackage[] = [];
  readonly #openRun: RunOpener;
  readonly #observer: LoadObserver | undefined;
  readonly #processes = new RecentMap<string, Process>(PROCESSES_KEPT);
  readonly #runs = new Map<string, Run>();

  constructor(machine: Machine, catalog: Catalog, openRun: RunOpener, observer?: LoadObserver) {
    this.machine = machine;
    this.catalog = catalog;
    this.#openRun = openRun;
    this.#observer = observer;
  }

  /** A recording or a live process, read once. It gives the program and environment for a spec. */
  run(source: RunSource): Run {
    return cached(this.#runs, JSON.stringify(source), () => this.#openRun(source));
  }

  process(spec: ProcessSpec): Process {
    const key = JSON.stringify([spec.program, spec.environment, spec.source]);
    return cached(this.#processes, key, () => this.#load(spec));
  }

  /** The program that the spec's link would make, with the link's findings. Only a window has one. */
  linkOutput?(spec: ProcessSpec): CheckedProcess | null;

  #load(spec: ProcessSpec): Process {
    this.#observer?.beforeLoad(spec);
    const { program, environment, source } = spec;
    const run = source && this.run(source);
    // A window that shows a run can still open any other file as a program of its own.
    const process =
      run?.program === program
        ? run.process(environment)
        : loadProcess(run?.machine ?? this.machine, program, environment);
    this.#observer?.afterLoad(process);
    return process;
  }
}
