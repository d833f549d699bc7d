import * as v from 'valibot';
import { REQUESTS, type Method, type Outcome } from '../protocol/requests.ts';
import type { Failure, WorkspaceEvent, WorkspaceView } from '../protocol/workspace.ts';
import { distinct } from '../../base/collections.ts';
import { InputError, attempt } from '../../base/errors.ts';
import { buildExample } from '../build-example.ts';
import { liveMachine } from '../../machine/machine.ts';
import { isSnapshot } from '../../index/store/snapshot-file.ts';
import { Confinement } from './confinement.ts';
import { failureOf } from './failure.ts';
import { dispatch } from './handlers.ts';
import { Session, type Opened } from './opened-files.ts';
import { noteRecent } from './settings.ts';
import { liveSite, snapshotSite, type Site } from '../site.ts';
import type { Startup } from '../startup.ts';

const isMethod = (name: string): name is Method => Object.hasOwn(REQUESTS, name);

/** All that stands behind one window. It knows nothing of Electron or HTTP. */
export class Workspace {
  session: Session;
  readonly confinement: Confinement | null;
  readonly #startup: Startup;
  readonly #emit: (event: WorkspaceEvent) => void;
  #startupProblem: Failure | null = null;

  constructor(startup: Startup, emit: (event: WorkspaceEvent) => void) {
    this.#startup = startup;
    this.#emit = emit;
    this.confinement = startup.confined ? confinementOf(startup) : null;
    this.session = this.#sessionOn(liveSite(null), []);
    const { snapshot, paths, sysroot } = startup;
    const opened = attempt(() => {
      if (snapshot) this.#replace(this.#snapshotSession(snapshot, paths));
      else if (paths.length > 0) this.open(paths, false);
      else if (sysroot) this.#replace(this.#sessionOn(liveSite(sysroot), []));
    });
    if (opened instanceof InputError) this.#startupProblem = failureOf(opened);
  }

  async handle(method: string, request: unknown): Promise<Outcome<unknown>> {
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
    const view = this.session.view();
    return { ...view, problem: this.#startupProblem ?? view.problem };
  }

  /** Folders and programs, or one snapshot. If any cannot be opened, what was open stays. */
  open(paths: string[], add: boolean): void {
    const site = liveSite(this.#startup.sysroot);
    const machine = site.newMachine();
    for (const path of paths) this.confinement?.check(machine, path);
    const found = paths.map((path) => machine.require(path));
    const snapshot = found.find(({ kind, path }) => kind === 'file' && isSnapshot(path));
    const { opened } = this.session;
    const kept = add ? opened.roots : [];
    const mixed = snapshot?.path ?? (add ? opened.site.snapshot : null);
    if (mixed && kept.length + found.length > 1) {
      throw new InputError(mixed, 'a snapshot is opened alone, without other folders');
    }
    const roots = distinct([...kept, ...found.map(({ path }) => path)]);
    const overrides = add ? { program: opened.program, isExample: opened.isExample } : {};
    this.#replace(
      snapshot ? this.#snapshotSession(snapshot.path, []) : this.#sessionOn(site, roots, overrides),
    );
    for (const { path } of found.toReversed()) noteRecent(path);
  }

  async openExample(): Promise<void> {
    const { root, program } = await buildExample();
    this.confinement?.roots.push(root);
    this.#replace(this.#sessionOn(liveSite(null), [root], { program, isExample: true }));
  }

  close(): Promise<void> {
    return this.session.close();
  }

  #snapshotSession(path: string, inside: string[]): Session {
    const site = snapshotSite(path);
    const chosen = inside.map((each) => site.newMachine().require(each).path);
    return this.#sessionOn(site, chosen.length > 0 ? chosen : site.roots, { confinement: null });
  }

  #sessionOn(site: Site, roots: string[], overrides: Partial<Opened> = {}): Session {
    const machine = site.newMachine();
    const program = roots.find((root) => machine.locate(root).kind === 'file') ?? null;
    const { confinement } = this;
    const opened = { site, roots, program, isExample: false, confinement, ...overrides };
    return new Session(opened, this.#startup, this.#emit);
  }

  #replace(session: Session): void {
    void this.session.close();
    this.session = session;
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
