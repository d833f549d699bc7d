import * as v from 'valibot';
import { distinct } from '../../base/collections.ts';
import { InputError, attempt } from '../../base/errors.ts';
import { isSnapshot } from '../../index/store/snapshot-file.ts';
import { liveMachine } from '../../machine/machine.ts';
import { buildExample } from '../build-example.ts';
import { REQUESTS, type Method, type Reply } from '../protocol/requests.ts';
import type { Failure, WorkspaceEvent, WorkspaceView } from '../protocol/workspace.ts';
import { liveSite, snapshotSite, type Site } from '../site.ts';
import type { Startup } from '../startup.ts';
import { Confinement } from './confinement.ts';
import { failureOf } from './failure.ts';
import type { WorkspaceControls } from './handler.ts';
import { dispatch } from './handlers.ts';
import { OpenedFiles, type Opened } from './opened-files.ts';
import { noteRecent } from './settings.ts';

const isMethod = (name: string): name is Method => Object.hasOwn(REQUESTS, name);

/**
 * The state of one window: what is open, and what it may open. It checks each request of the page
 * against its schema and hands it to a handler. It knows nothing of Electron or HTTP.
 */
export class Workspace implements WorkspaceControls {
  files: OpenedFiles;
  readonly confinement: Confinement | null;
  readonly #startup: Startup;
  readonly #emit: (event: WorkspaceEvent) => void;
  #startupProblem: Failure | null = null;

  constructor(startup: Startup, emit: (event: WorkspaceEvent) => void) {
    this.#startup = startup;
    this.#emit = emit;
    this.confinement = startup.confined ? confinementOf(startup) : null;
    this.files = this.#filesOn(liveSite(null), []);
    const { snapshot, paths, sysroot } = startup;
    const opened = attempt(() => {
      if (snapshot) this.#replace(this.#snapshotFiles(snapshot, paths));
      else if (paths.length > 0) this.open(paths, false);
      else if (sysroot) this.#replace(this.#filesOn(liveSite(sysroot), []));
    });
    if (opened instanceof InputError) this.#startupProblem = failureOf(opened);
  }

  async handle(method: string, request: unknown): Promise<Reply<unknown>> {
    const refuse = (message: string) =>
      ({ ok: false, failure: { kind: 'refused', message } }) as const;
    if (!isMethod(method)) return refuse(`${method}: no such request`);
    const parsed = v.safeParse(REQUESTS[method], request);
    if (!parsed.success) return refuse(`${method}: ${v.summarize(parsed.issues)}`);
    try {
      return { ok: true, value: await dispatch(this, method, parsed.output) };
    } catch (error) {
      return { ok: false, failure: failureOf(error) };
    }
  }

  view(): WorkspaceView {
    const view = this.files.view();
    return { ...view, problem: this.#startupProblem ?? view.problem };
  }

  /** Folders and programs, or one snapshot. If any cannot be opened, what was open stays. */
  open(paths: string[], add: boolean): void {
    const site = liveSite(this.#startup.sysroot);
    const machine = site.newMachine();
    for (const path of paths) this.confinement?.check(machine, path);
    const found = paths.map((path) => machine.require(path));
    const snapshot = found.find(({ kind, path }) => kind === 'file' && isSnapshot(path));
    const { opened } = this.files;
    const kept = add ? opened.roots : [];
    const mixed = snapshot?.path ?? (add ? opened.site.snapshot : null);
    if (mixed && kept.length + found.length > 1) {
      throw new InputError(mixed, 'a snapshot is opened alone, without other folders');
    }
    const roots = distinct([...kept, ...found.map(({ path }) => path)]);
    const overrides = add ? { program: opened.program, isExample: opened.isExample } : {};
    this.#replace(
      snapshot ? this.#snapshotFiles(snapshot.path, []) : this.#filesOn(site, roots, overrides),
    );
    for (const { path } of found.toReversed()) noteRecent(path);
  }

  async openExample(): Promise<void> {
    const { root, program } = await buildExample();
    this.confinement?.roots.push(root);
    this.#replace(this.#filesOn(liveSite(null), [root], { program, isExample: true }));
  }

  close(): Promise<void> {
    return this.files.close();
  }

  #snapshotFiles(path: string, inside: string[]): OpenedFiles {
    const site = snapshotSite(path);
    const chosen = inside.map((each) => site.newMachine().require(each).path);
    return this.#filesOn(site, chosen.length > 0 ? chosen : site.roots, { confinement: null });
  }

  #filesOn(site: Site, roots: string[], overrides: Partial<Opened> = {}): OpenedFiles {
    const machine = site.newMachine();
    const program = roots.find((root) => machine.locate(root).kind === 'file') ?? null;
    const { confinement } = this;
    const opened = { site, roots, program, isExample: false, confinement, ...overrides };
    return new OpenedFiles(opened, this.#startup, this.#emit);
  }

  #replace(files: OpenedFiles): void {
    void this.files.close();
    this.files = files;
    this.#startupProblem = null;
  }
}

function confinementOf({ paths, snapshot, sysroot, environment, inherited }: Startup): Confinement {
  const given = snapshot ? [snapshot] : paths.length > 0 ? paths : [sysroot ?? '.'];
  // A path that leads nowhere serves nothing; opening it is what reports why.
  const roots = given.flatMap((path) => {
    const found = attempt(() => liveMachine(sysroot).require(path));
    return found instanceof InputError ? [] : found.path;
  });
  return new Confinement(roots, [environment, inherited]);
}
