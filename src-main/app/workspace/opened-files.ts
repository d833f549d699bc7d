import { randomUUID } from 'node:crypto';
import type { TargetChoice } from '../../analysis/device/launch/default-target.ts';
import { platformOf } from '../../analysis/device/launch/target.ts';
import { distinct } from '../../base/collections.ts';
import { InputError, attempt } from '../../base/errors.ts';
import { KNOWN_GPUS } from '../../facts/gpu-names.ts';
import { leftoverAt } from '../../facts/leftovers.ts';
import type { Binary } from '../../formats/binary.ts';
import { discardIndex } from '../../index/store/index.ts';
import type { Machine } from '../../machine/machine.ts';
import type { AboutTarget, RunSource, Target } from '../../model/environment.ts';
import { EMPTY_CATALOG, bothCatalogs, catalogOn, type Catalog } from '../../model/catalog.ts';
import { siteModules } from '../../sources/modules/site-modules.ts';
import type { OpenedPaths } from '../protocol/opened.ts';
import type { WorkspaceEvent, WorkspaceView } from '../protocol/workspace.ts';
import type { Cluster } from '../session.ts';
import type { Site } from '../site.ts';
import { targetAmong, type Startup } from '../startup.ts';
import { BackgroundScan } from './background-scan.ts';
import type { Confinement } from './confinement.ts';
import { failureOf } from './failure.ts';
import { FirstLook } from './first-look.ts';
import { archivesOf } from './packed-site.ts';
import { RelinkWatcher } from './relink-watcher.ts';
import { currentSettings } from './settings.ts';
import { TreeWatcher } from './tree-watcher.ts';
import { WindowSession } from './window-session.ts';
import type { YourSettings } from './your-settings.ts';

const NOTHING_INDEXED = { files: 0, symbols: 0, skipped: 0 };

export interface Opened {
  site: Site;
  /** Real paths of folders and files. */
  roots: string[];
  program: string | null;
  /** The roots that hold link commands: build folders, link.txt files and logs. */
  builds: string[];
  jobs: string[];
  source?: RunSource;
  isExample: boolean;
  /** Null in Electron, and for a snapshot, an image or a package, all of which may be shown. */
  confinement: Confinement | null;
  settings: YourSettings;
}

/**
 * The open files, their scan, and the processes made of them. The index is updated whenever the
 * disk changes. Processes stay as they were read until `refresh`, so that builds can be compared.
 */
export class OpenedFiles {
  readonly opened: Opened;
  session: WindowSession;
  /** The roots, and the libraries of those that are programs. */
  indexed: string[];
  /** Whether a scan has stored every file, so that the index can stand for the folders. */
  isIndexed: boolean;
  /** Whether this reading has an answer about all the files, which any new binary outdates. */
  isInstallRead = false;
  readonly #startup: Startup;
  readonly #emit: (event: WorkspaceEvent) => void;
  readonly #scan = new BackgroundScan(() => this.#onScanChange());
  readonly #tree = new TreeWatcher(() => this.#onTreeChange());
  readonly #revisions = { index: 0, findings: 0 };
  #watcher: RelinkWatcher;
  #reading = randomUUID();
  #runTarget: TargetChoice | undefined;
  #firstLook: FirstLook | null = null;
  #findingsQuoteIndex = false;
  #wantsAnotherScan = false;
  #filesScanned = 0;
  #binariesBeforeScan: Set<string> | null = null;
  #isClosed = false;

  constructor(opened: Opened, startup: Startup, emit: (event: WorkspaceEvent) => void) {
    this.opened = opened;
    this.indexed = opened.roots;
    this.isIndexed = opened.site.snapshot !== null;
    this.#startup = startup;
    this.#emit = emit;
    this.#watcher = this.#newWatcher();
    this.session = this.#newSession();
    this.#startScan();
  }

  get paths(): OpenedPaths {
    const { roots, site, source } = this.opened;
    const image = site.packed && 'image' in site.packed ? site.packed.image : undefined;
    return { roots, snapshot: site.snapshot, source, image };
  }

  view(): WorkspaceView {
    const { site, program, isExample, confinement, settings } = this.opened;
    const { machine } = this.session;
    const { libraryPath = [], preload = [] } = this.#startup.inherited;
    const totals = this.#totals();
    const platform = attempt(() => platformOf(settings.current().target));
    const isElsewhere =
      site.snapshot !== null || site.packed !== undefined || this.opened.source !== undefined;
    const takesShell = !isElsewhere && !isExample && !machine.root;
    return {
      ...this.paths,
      program,
      builds: this.opened.builds,
      jobs: this.opened.jobs,
      opensOnLinks: this.opened.builds.some(
        (path) =>
          machine.locate(path).kind === 'file' || this.session.links.failingAt(path).length > 0,
      ),
      sysroot: machine.root || null,
      isExample,
      ...settings.current(),
      captured: isElsewhere ? settings.defaultEnvironment : null,
      targetArch: platform instanceof InputError ? null : (platform?.gpu.arch ?? null),
      isTargetHere: settings.isTargetHere,
      aboutTarget: this.aboutTarget(settings.current().target),
      unsaved: settings.unsaved,
      madeAt: performance.timeOrigin + performance.now(),
      reading: this.#reading,
      revisions: { ...this.#revisions },
      stale: this.#watcher.stale,
      inherited: takesShell ? { libraryPath, preload } : { libraryPath: [], preload: [] },
      recent: currentSettings().recent.filter((path) => confinement?.allows(machine, path) ?? true),
      gpus: KNOWN_GPUS,
      scan: this.#scan.state,
      totals: totals instanceof InputError ? NOTHING_INDEXED : totals,
      problem: totals instanceof InputError ? failureOf(totals) : this.#scan.failure,
    };
  }

  /** Nothing is uncertain about a GPU that the user chose in place of the one that was found. */
  aboutTarget({ gpu }: Target): AboutTarget {
    const { detected, aboutDetected } = this.#startup;
    const here = this.opened.settings.isHere ? { target: detected, ...aboutDetected } : {};
    const { target, notices = [], unseen = [] }: Partial<TargetChoice> = this.#runTarget ?? here;
    return target?.gpu === gpu ? { notices, unseen } : { notices: [], unseen: [] };
  }

  get firstLook(): FirstLook {
    const { site, roots } = this.opened;
    return (this.#firstLook ??= new FirstLook(this.session.machine, site.snapshot ? [] : roots));
  }

  /** A file that a page names, if it may be shown. */
  binaryAt(path: string): Binary {
    const { machine } = this.session;
    this.opened.confinement?.check(machine, path);
    return machine.open(machine.require(path).path);
  }

  /** Sends the current view to every page that has these files open. */
  announce(): void {
    if (!this.#isClosed) this.#emit({ type: 'workspace', workspace: this.view() });
  }

  /** The files that have changed since they were read. */
  checkFiles(): string[] {
    this.#tree.look();
    // Another window or a command may have rebuilt the index, which then lacks these folders.
    const isAtRest = this.#scan.state.state === 'idle';
    if (isAtRest && this.#countIndexed() < this.#filesScanned) this.#startScan();
    return this.#watcher.look();
  }

  /** Starts a new session, which reads every file again. */
  refresh(): void {
    this.#watcher.close();
    this.#watcher = this.#newWatcher();
    this.#reading = randomUUID();
    this.#firstLook = null;
    this.isInstallRead = false;
    this.#binariesBeforeScan = null;
    this.session = this.#newSession();
    this.#startScan();
    this.announce();
  }

  cancelScan(): Promise<void> {
    return this.#scan.stop();
  }

  async rebuildIndex(): Promise<void> {
    const { snapshot, indexPath } = this.opened.site;
    if (indexPath === null)
      throw new InputError(snapshot ?? '', 'a snapshot cannot be rebuilt; take it again');
    await this.#scan.stop();
    discardIndex(indexPath);
    this.refresh();
  }

  async close(): Promise<void> {
    this.#isClosed = true;
    this.#watcher.close();
    this.#tree.close();
    await this.#scan.stop();
    this.opened.site.close();
  }

  #totals() {
    const { site, roots } = this.opened;
    return roots.length > 0 ? attempt(() => site.index().totals(this.indexed)) : NOTHING_INDEXED;
  }

  /** NaN if the index cannot be read just now. */
  #countIndexed(): number {
    const totals = this.#totals();
    return totals instanceof InputError ? NaN : totals.files;
  }

  #newWatcher(): RelinkWatcher {
    return new RelinkWatcher(this.opened.roots, () => {
      this.#emit({ type: 'stale', paths: this.#watcher.stale });
      this.announce();
    });
  }

  #newCatalog(machine: Machine): Catalog {
    this.#findingsQuoteIndex = false;
    const { site } = this.opened;
    const own = catalogOn(machine, () => {
      this.#findingsQuoteIndex = true;
      return site.index().catalog(this.indexed);
    });
    const { sharedIndex } = site;
    return sharedIndex
      ? bothCatalogs(
          own,
          catalogOn(machine, () => sharedIndex().catalog(null)),
        )
      : own;
  }

  /** Electron is started without the shell's loader variables, so they are put back. */
  #clusterOn(machine: Machine): Cluster {
    const { inherited, modulePaths, site = {} } = this.#startup;
    const variables = {
      ...process.env,
      LD_LIBRARY_PATH: inherited.libraryPath?.join(':') || undefined,
      LD_PRELOAD: inherited.preload?.join(':') || undefined,
    };
    const modules = siteModules(machine, variables, { modulePaths, seconds: site.moduleSeconds });
    return { variables, modules, site };
  }

  #newSession(): WindowSession {
    const { site, source, confinement, settings, isExample } = this.opened;
    const watcher = site.snapshot || site.packed ? null : this.#watcher;
    for (const path of site.packed ? archivesOf(site.packed) : []) this.#watcher.followFile(path);
    const disk = site.newMachine();
    const session = new WindowSession(disk, EMPTY_CATALOG, { confinement, watcher });
    session.catalog = this.#newCatalog(session.machine);
    if (!site.snapshot && !isExample) session.ignore = this.#startup.site?.ignore ?? [];
    if (!site.snapshot && !disk.root) session.cluster = this.#clusterOn(disk);
    const run = source && attempt(() => session.run(source));
    if (run && !(run instanceof InputError)) {
      // A snapshot stores the GPU that it was taken for.
      this.#runTarget = site.snapshot ? undefined : targetAmong(run.recording.gpus);
      settings.rebase(run.environment, this.#runTarget?.target);
    }
    return session;
  }

  #startScan(): void {
    const { site, roots, builds, confinement } = this.opened;
    if (site.snapshot) this.indexed = ['/'];
    const { indexPath, packed } = site;
    if (indexPath === null || roots.length === 0) return;
    const machine = site.newMachine();
    const present = roots.filter((root) => machine.locate(root).kind !== 'absent');
    const programs = present.filter((root) => machine.locate(root).kind === 'file');
    const first = programs
      .filter((root) => !builds.includes(root))
      .flatMap((program) => this.#filesLoadedBy(program));
    this.indexed = distinct([...present, ...first]);
    this.#wantsAnotherScan = false;
    const folders = roots.filter((root) => !programs.includes(root));
    if (!packed) void this.#tree.follow(machine, folders, confinement !== null);
    this.#scan.start({
      roots: this.indexed,
      first,
      indexPath,
      packed,
      sysroot: machine.root || null,
      confined: confinement !== null,
      served: confinement?.roots,
    });
  }

  /** Uses the session, so that `serve`'s limits apply and the process is cached for the page. */
  #filesLoadedBy(program: string): string[] {
    const { settings, source } = this.opened;
    const own = program === this.opened.program ? source : undefined;
    const process = attempt(() =>
      this.session.process({ program, ...settings.current(), source: own }),
    );
    return process instanceof InputError ? [] : process.objects.map(({ path }) => path);
  }

  /** The programs and libraries in the index, and the files that are too damaged to tell. */
  #indexedBinaries(): string[] | null {
    const paths = attempt(() => {
      const index = this.opened.site.index();
      const loadable = index.sizedFiles(this.indexed).filter(({ kind }) => kind !== 'object');
      const damaged = index.unseen(this.indexed);
      return [...loadable.map(({ path }) => path), ...damaged.map(({ what }) => what)];
    });
    return paths instanceof InputError ? null : paths.filter((path) => !leftoverAt(path));
  }

  #scanChanges(): void {
    const before = this.isInstallRead ? this.#indexedBinaries() : null;
    this.#binariesBeforeScan = before && new Set(before);
    this.#startScan();
  }

  #noteAddedBinaries(): void {
    const before = this.#binariesBeforeScan;
    this.#binariesBeforeScan = null;
    const added = before && this.#indexedBinaries()?.filter((path) => !before.has(path));
    this.#watcher.noteAdded(added ?? []);
  }

  /** A scan that the user cancelled stays cancelled. */
  #onTreeChange(): void {
    this.#wantsAnotherScan = true;
    if (this.#scan.state.state !== 'idle') return;
    this.#scanChanges();
    this.announce();
  }

  #onScanChange(): void {
    if (this.#isClosed) return;
    const { state } = this.#scan.state;
    const hasStoredAll = state === 'idle' || 'readsKernels' in this.#scan.state;
    this.isIndexed ||= hasStoredAll && !this.#scan.failure;
    if (state !== 'scanning') this.#revisions.index++;
    if (state === 'idle') this.#filesScanned = this.#countIndexed();
    if (state !== 'scanning' && this.#findingsQuoteIndex) {
      this.session.catalog = this.#newCatalog(this.session.machine);
      this.#revisions.findings++;
    }
    if (state === 'idle') this.#noteAddedBinaries();
    if (state === 'idle' && this.#wantsAnotherScan) this.#scanChanges();
    this.announce();
  }
}
