import { InputError } from '../../base/errors.ts';
import type { Machine } from '../../machine/machine.ts';
import type { Catalog } from '../../model/catalog.ts';
import type { Environment, ProcessSpec, RunSource } from '../../model/environment.ts';
import type { CheckedProcess } from '../../model/finding.ts';
import type { LinkChoice, LinkCommand } from '../../model/link-command.ts';
import type { Process } from '../../model/process.ts';
import type { CheckedLink } from '../../rules/link/check-link.ts';
import { observe, openRun, runOf, type Run } from '../../sources/run/run.ts';
import { checked } from '../answers.ts';
import { Session } from '../session.ts';
import type { Confinement } from './confinement.ts';
import type { RelinkWatcher } from './relink-watcher.ts';
import { servedMachine } from './served-tree.ts';
import { SessionLinks } from './session-links.ts';

interface Guards {
  confinement: Confinement | null;
  /** Null for a snapshot. */
  watcher: RelinkWatcher | null;
}

function guardedRun(disk: Machine, readable: Machine, source: RunSource, guards: Guards): Run {
  const { confinement, watcher } = guards;
  confinement?.checkSource(disk, source);
  if (source.kind === 'recording') watcher?.followFile(source.path);
  if (!confinement) return openRun(readable, source);
  const { machine, recording } = observe(disk, source);
  confinement.grants.addRecording(machine, recording);
  // A live process has its own file tree, which needs the same limits.
  const served = machine === disk ? readable : servedMachine(machine, confinement.grants);
  return runOf(served, source, recording);
}

/** A session that watches the files it reads, and under `serve` reads only what it may. */
export class WindowSession extends Session {
  readonly links = new SessionLinks(this, (command) => this.#grantInputs(command));
  /** The site's `RULE[:GLOB]` entries. */
  ignore: string[] = [];
  readonly #disk: Machine;
  readonly #confinement: Confinement | null;
  readonly #watcher: RelinkWatcher | null;
  readonly #grantedLinks = new WeakSet<object>();
  readonly #grantedJobs = new Set<string>();
  readonly #checked = new WeakSet<Process>();

  constructor(disk: Machine, catalog: Catalog, guards: Guards) {
    const { confinement, watcher } = guards;
    const readable = confinement ? servedMachine(disk, confinement.grants) : disk;
    const machine = watcher?.watching(readable) ?? readable;
    const open = (source: RunSource) => guardedRun(disk, machine, source, guards);
    super(machine, catalog, open, {
      beforeLoad(spec) {
        confinement?.checkSpec(disk, spec);
        watcher?.followProgram(machine, spec.program);
      },
      afterLoad(process) {
        confinement?.admit(process);
        watcher?.followSearch(process);
      },
    });
    this.#disk = disk;
    this.#confinement = confinement;
    this.#watcher = watcher;
  }

  link(choice: LinkChoice, environment: Environment): CheckedLink {
    this.#confinement?.check(this.#disk, choice.path);
    const command = this.links.commandsAt(choice.path)[choice.index];
    if (command) this.#grantInputs(command);
    const checked = this.links.checked(choice, environment);
    if (checked.process) this.#confinement?.admit(checked.process);
    return checked;
  }

  /** The programs and libraries that a served job script leads to are read wherever they lie. */
  grantJob(script: string, follow: (machine: Machine) => unknown): void {
    this.#watcher?.followFile(script);
    if (!this.#grantedJobs.has(script)) this.#confinement?.grants.addReadsOf(this.#disk, follow);
    this.#grantedJobs.add(script);
  }

  #grantInputs(command: LinkCommand): void {
    if (this.#grantedLinks.has(command)) return;
    this.#confinement?.grantInputs(this.#disk, command);
    this.#grantedLinks.add(command);
  }

  override linkOutput({ link: choice, environment }: ProcessSpec): CheckedProcess | null {
    if (!choice) return null;
    const { link, process, report } = this.link(choice, environment);
    if (process) return { process, report };
    throw new InputError(link.settings.output, 'this link makes nothing that could be loaded');
  }

  override process(spec: ProcessSpec): Process {
    return this.linkOutput(spec)?.process ?? super.process(spec);
  }

  checked(spec: ProcessSpec): CheckedProcess {
    const result = checked(this, spec, this.ignore);
    this.#checked.add(result.process);
    return result;
  }

  hasChecked(process: Process): boolean {
    return this.#checked.has(process);
  }
}
