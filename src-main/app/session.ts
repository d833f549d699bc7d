import type { CheckReport } from '../model/finding.ts';
import type { ProcessSpec } from '../model/environment.ts';
import { cached } from '../base/collections.ts';
import { checkTarget } from '../analysis/device/summary.ts';
import { checkProcess } from '../rules/check.ts';
import type { Catalog } from '../rules/rule.ts';
import { loadProcess } from '../sources/ld-so/load-process.ts';
import type { Process } from '../model/process.ts';
import type { Machine } from '../machine/machine.ts';
import type { Confinement } from './workspace/confinement.ts';
import { RelinkWatcher } from './workspace/watcher.ts';

const PROCESSES_KEPT = 6;

export interface Analysis {
  process: Process;
  report: CheckReport;
}

/** The processes lately shown, all read from the files as they were at one time. */
export class Analyses {
  readonly machine: Machine;
  readonly watcher: RelinkWatcher;
  readonly catalog: Catalog;
  readonly #confinement: Confinement | null;
  readonly #processes = new Map<string, Process>();
  #reports = new WeakMap<Process, Map<string, CheckReport>>();

  constructor(
    machine: Machine,
    catalog: Catalog,
    confinement: Confinement | null,
    onStale: (paths: string[]) => void,
  ) {
    this.machine = machine;
    this.catalog = catalog;
    this.#confinement = confinement;
    this.watcher = new RelinkWatcher(onStale);
  }

  process(spec: ProcessSpec): Process {
    const key = JSON.stringify([spec.program, spec.environment]);
    const process = this.#processes.get(key) ?? this.#load(spec);
    // Entered again, so that the first key is always the one least lately used.
    this.#processes.delete(key);
    this.#processes.set(key, process);
    const [oldest] = this.#processes.keys();
    if (oldest && this.#processes.size > PROCESSES_KEPT) this.#processes.delete(oldest);
    return process;
  }

  of(spec: ProcessSpec): Analysis {
    const { target } = spec;
    checkTarget(target);
    const process = this.process(spec);
    const reports = cached(this.#reports, process, () => new Map<string, CheckReport>());
    const check = () => checkProcess({ process, target, catalog: this.catalog });
    return { process, report: cached(reports, JSON.stringify(target), check) };
  }

  /** Findings quote the index, so they are made again when it has grown. */
  forgetReports(): void {
    this.#reports = new WeakMap();
  }

  #load(spec: ProcessSpec): Process {
    this.#confinement?.checkSpec(this.machine, spec);
    const process = loadProcess(this.machine, spec.program, spec.environment);
    this.#confinement?.admit(process);
    this.watcher.follow(process);
    return process;
  }
}
