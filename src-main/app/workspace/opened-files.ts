import { KNOWN_GPUS } from '../../analysis/device/summary.ts';
import { distinct } from '../../base/collections.ts';
import { InputError, attempt } from '../../base/errors.ts';
import { defaultIndexPath, discardIndex } from '../../index/store/index.ts';
import type { Machine } from '../../machine/machine.ts';
import { catalogOn, type Catalog } from '../../model/catalog.ts';
import type { WorkspaceEvent, WorkspaceView } from '../protocol/workspace.ts';
import { Session } from '../session.ts';
import { filesLoadedBy, type Site } from '../site.ts';
import type { Startup } from '../startup.ts';
import { BackgroundScan } from './background-scan.ts';
import type { Confinement } from './confinement.ts';
import { failureOf } from './failure.ts';
import { currentSettings, remember, type Remembered } from './settings.ts';
import { RelinkWatcher } from './watcher.ts';

const NOTHING_INDEXED = { files: 0, symbols: 0, skipped: 0 };

export interface Opened {
  site: Site;
  /** Real paths of folders and files. */
  roots: string[];
  program: string | null;
  isExample: boolean;
  /** Null for a snapshot, which holds nothing but what it may show. */
  confinement: Confinement | null;
}

/** What one Open gave: its files, their scan, and the processes made of them. */
export class OpenedFiles {
  readonly opened: Opened;
  session: Session;
  watcher: RelinkWatcher;
  /** The roots, and the libraries of those that are programs. */
  indexed: string[];
  readonly #startup: Startup;
  readonly #emit: (event: WorkspaceEvent) => void;
  readonly #scan = new BackgroundScan(() => this.#onScanChange());
  #remembered: Remembered;
  #isClosed = false;

  constructor(opened: Opened, startup: Startup, emit: (event: WorkspaceEvent) => void) {
    this.opened = opened;
    this.indexed = opened.roots;
    this.#startup = startup;
    this.#emit = emit;
    const { environment, target } = currentSettings().folders[this.#settingsKey] ?? opened.site;
    this.#remembered = {
      environment: { ...environment, ...startup.environment },
      target: {
        gpu: startup.target.gpu ?? target.gpu,
        driver: startup.target.driver ?? target.driver,
      },
    };
    this.watcher = this.#newWatcher();
    this.session = this.#newSession();
    this.#startScan();
  }

  view(): WorkspaceView {
    const { site, roots, program, isExample, confinement } = this.opened;
    const { machine } = this.session;
    const { libraryPath = [], preload = [] } = this.#startup.inherited;
    const totals =
      roots.length > 0 ? attempt(() => site.index().totals(this.indexed)) : NOTHING_INDEXED;
    return {
      roots,
      program,
      snapshot: site.snapshot,
      sysroot: machine.root || null,
      isExample,
      ...this.#remembered,
      inherited: site.snapshot ? { libraryPath: [], preload: [] } : { libraryPath, preload },
      recent: currentSettings().recent.filter((path) => confinement?.allows(machine, path) ?? true),
      gpus: KNOWN_GPUS,
      scan: this.#scan.state,
      totals: totals instanceof InputError ? NOTHING_INDEXED : totals,
      problem: totals instanceof InputError ? failureOf(totals) : this.#scan.failure,
    };
  }

  remember(remembered: Remembered): void {
    this.#remembered = remembered;
    if (this.#settingsKey) remember(this.#settingsKey, remembered);
  }

  /** From now on, files are read as they are now. */
  refresh(): void {
    this.watcher.close();
    this.watcher = this.#newWatcher();
    this.session = this.#newSession();
    this.#startScan();
  }

  cancelScan(): Promise<void> {
    return this.#scan.stop();
  }

  async rebuildIndex(): Promise<void> {
    const { snapshot } = this.opened.site;
    if (snapshot) throw new InputError(snapshot, 'a snapshot cannot be rebuilt; take it again');
    await this.#scan.stop();
    discardIndex(defaultIndexPath());
    this.refresh();
  }

  async close(): Promise<void> {
    this.#isClosed = true;
    this.watcher.close();
    await this.#scan.stop();
    this.opened.site.close();
  }

  get #settingsKey(): string {
    return this.opened.site.snapshot ?? this.opened.roots[0] ?? '';
  }

  #newWatcher(): RelinkWatcher {
    return new RelinkWatcher((paths) => this.#emit({ type: 'stale', paths }));
  }

  #newCatalog(machine: Machine): Catalog {
    return catalogOn(machine, () => this.opened.site.index().catalog(this.indexed));
  }

  #newSession(): Session {
    const { site, confinement } = this.opened;
    const machine = site.newMachine();
    return new Session(machine, this.#newCatalog(machine), {
      beforeLoad: (spec) => confinement?.checkSpec(machine, spec),
      afterLoad: (process) => {
        confinement?.admit(process);
        this.watcher.follow(process);
      },
    });
  }

  #startScan(): void {
    const { site, roots, confinement } = this.opened;
    const { machine } = this.session;
    if (site.snapshot) this.indexed = ['/'];
    if (site.snapshot || roots.length === 0) return;
    const present = roots.filter((root) => machine.locate(root).kind !== 'absent');
    const programs = present.filter((root) => machine.locate(root).kind === 'file');
    // What is remembered may have come from the page, so it must not widen what is served.
    const environment = confinement
      ? { ...site.environment, ...this.#startup.environment }
      : this.#remembered.environment;
    const first = filesLoadedBy(machine, programs, environment);
    this.indexed = distinct([...present, ...first]);
    this.#scan.start({
      roots: this.indexed,
      first,
      indexPath: defaultIndexPath(),
      sysroot: machine.root || null,
      confined: confinement !== null,
    });
  }

  #onScanChange(): void {
    if (this.#isClosed) return;
    if (this.#scan.state.state !== 'scanning')
      this.session.catalog = this.#newCatalog(this.session.machine);
    this.#emit({ type: 'workspace', workspace: this.view() });
  }
}
