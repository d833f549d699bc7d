import type { Method, Reply } from '../../src-main/app/protocol/requests.ts';
import type { Failure, WorkspaceView } from '../../src-main/app/protocol/workspace.ts';
import type { DiffReport } from '../../src-main/model/change.ts';
import {
  AS_LINKED,
  NO_TARGET,
  type Environment,
  type ProcessSpec,
  type Target,
} from '../../src-main/model/environment.ts';
import { bridge, call, same } from './api.ts';
import { layout } from './layout.svelte.ts';
import { messages } from './messages.svelte.ts';
import { place, START } from './place.svelte.ts';
import { search } from './search.svelte.ts';

const LIST_UPDATE_MS = 1000;

/** The open folders, their scan, and what is remembered for them. */
class Workspace {
  view = $state.raw<WorkspaceView | null>(null);
  /** What is being opened, while it is. */
  opening = $state<string | null>(null);
  /** The environment that the folder opened with: what a what-if is measured against. */
  baseline = $state.raw<Environment>(AS_LINKED);
  /** The baseline with the edits made since, but not the fixes merely tried. */
  remembered = AS_LINKED;
  target = $state.raw<Target>(NO_TARGET);
  /** Libraries lined up by the user, in a folder with no program. */
  handMadeOrder = $state.raw<string[]>([]);
  stale = $state.raw<string[]>([]);
  refreshed = $state.raw<DiffReport | null>(null);
  readonly roots = $derived(this.view?.roots ?? []);
  readonly scanning = $derived(this.view?.scan.state === 'scanning');

  #filesRevision = $state(0);
  #indexRevision = $state(0);
  #indexReadAt = 0;

  /** Reading this in an effect makes it run again when the method's answer may have changed. */
  revisionFor(method: Method): number {
    return this.#filesRevision + (method.startsWith('index.') ? this.#indexRevision : 0);
  }

  async connect(): Promise<void> {
    bridge.onEvent((event) => {
      if (event.type === 'stale') this.stale = event.paths;
      else if (this.opening === null) this.#accept(event.workspace);
    });
    await this.retry();
  }

  async retry(): Promise<void> {
    messages.failure = null;
    await this.#update(call('workspace.get', {}));
    this.#filesRevision++;
  }

  async open(paths: string[], add = false): Promise<boolean> {
    if (paths.length === 0) return false;
    const reply = call('workspace.open', { paths, add });
    return this.#open(paths.join(', '), reply, add && this.roots.length > 0);
  }

  openExample(): Promise<boolean> {
    return this.#open('the example', call('workspace.openExample', {}), false);
  }

  cancelScan(): Promise<void> {
    return this.#update(call('workspace.cancelScan', {}));
  }

  async rebuildIndex(): Promise<void> {
    messages.failure = null;
    await this.#update(call('workspace.rebuildIndex', {}));
    this.#filesRevision++;
  }

  async checkFiles(): Promise<void> {
    const outcome = await call('workspace.checkFiles', {});
    if (outcome.ok) this.stale = outcome.value.stale;
    else messages.escalate(outcome.failure);
  }

  async refresh(spec: ProcessSpec | null): Promise<void> {
    this.refreshed = messages.unwrap(await call('workspace.refresh', { spec })) ?? null;
    this.stale = [];
    this.#filesRevision++;
  }

  /** A link order belongs to one program, so it is not kept for the folder. */
  async rememberEnvironment(edited: Environment): Promise<void> {
    const environment = { ...edited, linkOrder: [] };
    if (same(environment, this.remembered)) return;
    this.remembered = environment;
    messages.unwrap(await call('workspace.remember', { environment, target: this.target }));
  }

  /** Null once it is in force; otherwise why it is no GPU or driver. */
  async setTarget(target: Target): Promise<Failure | null> {
    const outcome = await call('workspace.remember', { environment: this.remembered, target });
    if (!outcome.ok) return outcome.failure;
    this.target = target;
    return null;
  }

  async #open(what: string, reply: Promise<Reply<WorkspaceView>>, add: boolean) {
    this.opening = what;
    messages.failure = null;
    const view = messages.unwrap(await reply);
    this.opening = null;
    if (!view) return false;
    if (!add) this.#begin(view);
    this.view = view;
    this.#filesRevision++;
    // The scan may have ended while the reply was on its way.
    await this.#update(call('workspace.get', {}));
    return true;
  }

  async #update(reply: Promise<Reply<WorkspaceView>>): Promise<void> {
    const view = messages.unwrap(await reply);
    if (view) this.#accept(view);
  }

  #accept(view: WorkspaceView): void {
    const before = this.view;
    if (!before || before.roots[0] !== view.roots[0]) this.#begin(view);
    this.view = view;
    if (view.problem && !same(view.problem, before?.problem)) messages.failure = view.problem;
    if (view.scan.state === 'scanning') this.#showScanSoFar();
    else if (before?.scan.state === 'scanning') this.#filesRevision++;
  }

  #showScanSoFar(): void {
    if (performance.now() - this.#indexReadAt < LIST_UPDATE_MS) return;
    this.#indexReadAt = performance.now();
    this.#indexRevision++;
  }

  #begin(view: WorkspaceView): void {
    this.baseline = this.remembered = { ...view.environment, linkOrder: [] };
    this.target = view.target;
    this.handMadeOrder = [];
    this.stale = [];
    this.refreshed = null;
    search.clear();
    layout.editingEnvironment = false;
    const isReload = this.view === null && place.restored;
    if (isReload) return;
    const environment = view.environment.linkOrder.length > 0 ? view.environment : null;
    place.go({ ...START, program: view.program, environment }, 'replace');
  }
}

export const workspace = new Workspace();
