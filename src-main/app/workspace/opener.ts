import { homedir } from 'node:os';
import { NO_GPU } from '../../analysis/device/launch/default-target.ts';
import { cached, distinct } from '../../base/collections.ts';
import { InputError, attempt } from '../../base/errors.ts';
import { isSnapshot } from '../../index/store/snapshot-file.ts';
import { liveMachine, type Machine } from '../../machine/machine.ts';
import { packedAmong } from '../../machine/packed/recognise.ts';
import { NO_TARGET, type RunSource } from '../../model/environment.ts';
import type { Packed } from '../../model/shipped.ts';
import { openSnapshot } from '../../snapshot/open.ts';
import { isJobScript } from '../../sources/job/is-job.ts';
import { holdsLinks } from '../../sources/link/builds/is-build.ts';
import { isRecording } from '../../sources/run/recognise.ts';
import { programOfRun } from '../../sources/run/run.ts';
import { buildExample } from '../build-example.ts';
import type { OpenedPaths } from '../protocol/opened.ts';
import { liveSite, snapshotSite, type Site } from '../site.ts';
import type { Startup } from '../startup.ts';
import { Confinement } from './confinement.ts';
import { stampAt } from './folder-watches.ts';
import type { Opened } from './opened-files.ts';
import { packedSite } from './packed-site.ts';
import { settingsKeyOf } from './settings.ts';
import { YourSettings } from './your-settings.ts';

export const NOTHING: OpenedPaths = { roots: [], snapshot: null };

/** Expands `~`, since no shell has done so for a path typed into the page. */
export const withHome = (path: string) => path.replace(/^~(?=\/|$)/, () => homedir());

function confinementOf(startup: Startup): Confinement {
  const { paths, snapshot, sysroot, environment, inherited, source } = startup;
  const file = snapshot ?? startup.container?.image;
  const given = file ? [file] : paths.length > 0 || source ? paths : [sysroot ?? '.'];
  const machine = attempt(() => liveMachine(sysroot));
  // Opening the starting paths reports a bad sysroot.
  const disk = machine instanceof InputError ? liveMachine() : machine;
  const confinement = new Confinement(disk, [environment, inherited], source);
  for (const path of given) confinement.serve(disk, path);
  return confinement;
}

/** Works out what a page means to open, and whether it may. */
export class Opener {
  readonly confinement: Confinement | null;
  readonly #startup: Startup;
  readonly #settings = new Map<string, YourSettings>();
  #example: { root: string; program: string } | null = null;

  constructor(startup: Startup) {
    this.#startup = startup;
    this.confinement = startup.confined ? confinementOf(startup) : null;
  }

  /** What the command line named. */
  startingPaths(): OpenedPaths {
    const { snapshot, paths, source, container } = this.#startup;
    if (container) return { roots: paths, snapshot: null, image: container.image };
    if (source) {
      const run = this.runPaths(source, snapshot);
      const machine = this.#machineOf(snapshot);
      const others = paths.map((path) => machine.require(path).path);
      return { ...run, roots: distinct([...run.roots, ...others]) };
    }
    return snapshot ? { roots: paths, snapshot } : this.typedPaths(paths, NOTHING);
  }

  /** Folders and programs, which join those of `kept`; or packages; or one snapshot, image or recording. */
  typedPaths(typed: string[], kept: OpenedPaths): OpenedPaths {
    const machine = liveMachine(this.#startup.sysroot);
    const found = typed.map(withHome).map((path) => {
      this.confinement?.check(machine, path);
      return machine.require(path);
    });
    if (kept.image)
      throw new InputError(kept.image, 'an image is opened alone, without other folders');
    const packed = packedAmong(machine, [...kept.roots, ...found.map(({ path }) => path)]);
    if (packed && 'image' in packed) return { roots: [], snapshot: null, image: packed.image };
    const recording = found.find(({ kind, path }) => kind === 'file' && isRecording(path))?.path;
    if (recording) {
      const run = this.runPaths({ kind: 'recording', path: recording }, null);
      const others = [...kept.roots, ...found.map(({ path }) => path)];
      return {
        ...run,
        roots: distinct([...run.roots, ...others.filter((path) => path !== recording)]),
      };
    }
    const snapshot = found.find(({ kind, path }) => kind === 'file' && isSnapshot(path))?.path;
    const mixed = snapshot ?? kept.snapshot;
    if (mixed && kept.roots.length + found.length > 1) {
      throw new InputError(mixed, 'a snapshot is opened alone, without other folders');
    }
    if (snapshot) return { roots: [], snapshot };
    return { ...kept, roots: distinct([...kept.roots, ...found.map(({ path }) => path)]) };
  }

  /** A run's program is its first root. `snapshot` holds its files, if the disks do not. */
  runPaths(source: RunSource, snapshot: string | null): OpenedPaths {
    if (source.kind === 'pid' && (snapshot ?? this.#startup.sysroot)) {
      throw new InputError(
        `process ${source.pid}`,
        'its files are those of this machine, and not of a snapshot or sysroot',
      );
    }
    this.confinement?.checkSource(this.#machineOf(null), source);
    return { roots: [programOfRun(this.#machineOf(snapshot), source)], snapshot, source };
  }

  #machineOf(snapshot: string | null): Machine {
    return snapshot ? openSnapshot(snapshot).machine : liveMachine(this.#startup.sysroot);
  }

  async examplePaths(): Promise<OpenedPaths> {
    this.#example = await buildExample();
    this.confinement?.serve(liveMachine(), this.#example.root);
    return { roots: [this.#example.root], snapshot: null };
  }

  /** `paths` may come from a page's address, so they are checked like any that are typed. */
  open(paths: OpenedPaths): Opened {
    const { snapshot } = paths;
    const packed = this.#packedAt(paths);
    if (packed) return this.#openPacked(packed, paths.roots);
    const example = this.#example?.root === paths.roots[0] ? this.#example : null;
    const sysroot = example ? null : this.#startup.sysroot;
    const disks = liveMachine(snapshot ? null : sysroot);
    if (snapshot) this.confinement?.check(disks, snapshot);
    // A run names its own program, which need not exist: a live process may have lost its file.
    const [ran] = paths.source ? this.runPaths(paths.source, snapshot).roots : [];
    const others = paths.roots.filter((path) => path !== ran);
    // A served run may name a program anywhere, but not a folder to be scanned.
    const folders = ran && disks.locate(ran).kind === 'directory' ? [ran] : [];
    for (const path of snapshot ? [] : [...folders, ...others])
      this.confinement?.check(disks, path);

    const site = snapshot
      ? snapshotSite(snapshot)
      : liveSite(sysroot, example ? undefined : this.#startup.site?.index);
    const machine = site.newMachine();
    const named = [ran ?? [], others.map((path) => machine.require(path).path)].flat();
    const roots = named.length > 0 ? named : site.roots;
    const own = snapshot || ran ? [] : roots;
    const builds = own.filter((root) => holdsLinks(machine, root));
    const jobs = own.filter(
      (root) => machine.locate(root).kind === 'file' && isJobScript(machine, root),
    );
    const isProgram = (root: string) =>
      machine.locate(root).kind === 'file' && !builds.includes(root) && !jobs.includes(root);
    const firstFile = ran ?? roots.find(isProgram);
    const source = paths.source ?? (firstFile === site.roots[0] ? site.source : undefined);
    return {
      site,
      roots,
      source,
      program: example?.program ?? firstFile ?? null,
      builds,
      jobs,
      isExample: example !== null,
      confinement: snapshot ? null : this.confinement,
      settings: this.#settingsFor(
        site,
        { roots, snapshot, source },
        !(snapshot ?? source ?? sysroot ?? example),
      ),
    };
  }

  /** Only the command line may set an image's binds, and never a page. */
  #packedAt({ roots, snapshot, source, image }: OpenedPaths): Packed | null {
    if (snapshot ?? source) return null;
    const disks = liveMachine();
    if (image === undefined) {
      const allowed = roots.filter((path) => this.confinement?.allows(disks, path) ?? true);
      const found = packedAmong(disks, allowed);
      return found && 'packages' in found ? found : null;
    }
    this.confinement?.check(disks, image);
    const { container, confined } = this.#startup;
    if (container?.image !== image) return { image, binds: [], nv: false, hostFolders: [] };
    return confined ? { ...container, hostFolders: [] } : container;
  }

  #openPacked(packed: Packed, typed: string[]): Opened {
    const site = packedSite(packed);
    const machine = site.newMachine();
    const roots = typed.length > 0 ? typed.map((path) => machine.require(path).path) : site.roots;
    // An image brings its own environment, as a snapshot does.
    const snapshot = 'image' in packed ? packed.image : null;
    return {
      site,
      roots,
      program: roots.find((root) => machine.locate(root).kind === 'file') ?? null,
      builds: [],
      jobs: [],
      isExample: false,
      confinement: null,
      settings: this.#settingsFor(site, { roots, snapshot }, false),
    };
  }

  /** `isHere` if the files would be run from this shell, on this machine. */
  #settingsFor(
    site: Site,
    { roots, snapshot, source }: OpenedPaths,
    isHere: boolean,
  ): YourSettings {
    // A run brings its own environment, which must not replace the one saved for the folder.
    const key = source ? null : (snapshot ?? settingsKeyOf(roots));
    const stamp = (snapshot && stampAt(snapshot)) ?? undefined;
    const defaults = { environment: site.environment, target: site.target, snapshot: stamp };
    const { environment, target, inherited, detected } = this.#startup;
    const { gpu, driver } = target;
    const named = gpu?.toLowerCase() === NO_GPU ? NO_TARGET : gpu ? { gpu } : {};
    const given = { environment, target: { ...named, ...(driver && { driver }) } };
    const here = isHere ? { environment: inherited, target: detected ?? {} } : undefined;
    const name = JSON.stringify([key, stamp, source]);
    const settings = cached(
      this.#settings,
      name,
      () => new YourSettings(key, defaults, given, here),
    );
    if (!snapshot) settings.openedWith.push(...roots.filter((root) => root !== key));
    return settings;
  }
}
