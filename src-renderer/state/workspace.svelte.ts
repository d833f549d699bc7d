import { isSameOpened } from '../../src-main/app/protocol/opened.ts';
import type { Method, Reply, Request } from '../../src-main/app/protocol/requests.ts';
import type { Failure, WorkspaceView } from '../../src-main/app/protocol/workspace.ts';
import {
  AS_LINKED,
  NO_TARGET,
  type Environment,
  type Target,
} from '../../src-main/model/environment.ts';
import { bridge, call } from './api.ts';
import { messages } from './messages.svelte.ts';
import { place } from './place.svelte.ts';
import { NOWHERE, type HistoryStep } from './place.ts';
import { same } from './same.ts';
import { INSTALL, jobSubject, processSubject, linkSubject, type Subject } from './subject.ts';
import { linkOrderTrial, withoutLinkOrder } from './trial.ts';

const LIST_UPDATE_MS = 1000;
/** A quicker one is not announced: its strip would only push the panes down and up again. */
const SLOW_OPENING_MS = 400;

const UNREAD = {
  idle: null,
  scanning: 'The scan is still going on.',
  cancelled: 'The scan was cancelled, so some files were not read.',
  failed: 'The scan failed, so some files were not read.',
};

/** The open folders, their scan, and what is remembered for them. Other tabs may change these too. */
class Workspace {
  #latest = $state.raw<WorkspaceView | null>(null);
  /** Null while the page's address names other folders than the last view did. */
  readonly view = $derived(isSameOpened(this.#latest, place.now.opened) ? this.#latest : null);
  /** What is being opened, while it is. */
  opening = $state<string | null>(null);

  readonly roots = $derived(this.view?.roots ?? []);
  readonly scanning = $derived(this.view?.scan.state === 'scanning');
  /** Why the index may lack files, so that finding nothing in it proves nothing. Null if it is whole. */
  readonly unread = $derived(
    UNREAD[this.view?.problem ? 'failed' : (this.view?.scan.state ?? 'idle')],
  );
  readonly stale = $derived(this.view?.stale ?? []);
  readonly reading = $derived(this.view?.reading ?? '');
  readonly target = $derived(this.view?.target ?? NO_TARGET);
  /** Your environment. See trial.ts. */
  readonly environment = $derived(withoutLinkOrder(this.view?.environment ?? AS_LINKED));
  /** What your environment was before its last change, and the subject that was shown then. */
  lastEdit = $state.raw<{ before: Environment; subject: Subject; reading: string } | null>(null);

  #retries = $state(0);
  #scanTicks = $state(0);
  #tickedAt = 0;

  /** Changes when the answer to this method may have, though the files were not read anew. */
  revisionFor(method: Method): string {
    const { index, findings } = this.view?.revisions ?? {};
    if (method.startsWith('index.')) return `${this.#retries} ${index} ${this.#scanTicks}`;
    return `${this.#retries} ${method.startsWith('device.') ? index : findings}`;
  }

  listen(): void {
    bridge.onEvent((event) => {
      if (event.type === 'connection') void this.catchUp();
      else if (event.type === 'workspace' && this.view) this.#accept(event.workspace);
    });
  }

  /** Fetches the current view of the folders in the address, and looks for changed files. */
  async catchUp(): Promise<void> {
    const { opened } = place.now;
    if (opened) await call('workspace.checkFiles', {});
    const reply = await call('workspace.get', {});
    if (!isSameOpened(opened, place.now.opened)) return;
    if (reply.ok && messages.failure?.kind === 'disconnected') {
      messages.failure = null;
      this.#retries++;
    }
    const view = messages.unwrap(reply);
    const isFirstView = !this.view;
    if (view && !opened) this.#begin(view, 'replace');
    if (view) this.#accept(view);
    else if (opened && !this.view && messages.failure?.kind !== 'disconnected') {
      place.go(NOWHERE, 'replace');
    }
    // Events count only once there is a view, and the scan may have ended just before.
    if (isFirstView && this.scanning) await this.catchUp();
  }

  async retry(): Promise<void> {
    messages.failure = null;
    await this.catchUp();
    // A scan that failed starts again only when its folders are opened again.
    if (this.view?.problem) await this.open(this.roots, true);
    this.#retries++;
  }

  /** Null once they are open; otherwise why they are not. */
  async tryToOpen(paths: string[], add = false): Promise<Failure | null> {
    const reply = call('workspace.open', { paths, add });
    return this.enter(paths.join(', '), reply, add && this.roots.length > 0);
  }

  async open(paths: string[], add = false): Promise<void> {
    if (paths.length > 0) messages.failure = await this.tryToOpen(paths, add);
  }

  async openExample(): Promise<void> {
    messages.failure = await this.enter('the example', call('workspace.openExample', {}));
  }

  /** Goes to the folders that a request opens. `stay` keeps the place in them. */
  async enter(what: string, reply: Promise<Reply<WorkspaceView>>, stay = false) {
    const timer = setTimeout(() => (this.opening = what), SLOW_OPENING_MS);
    messages.failure = null;
    const outcome = await reply;
    clearTimeout(timer);
    this.opening = null;
    if (!outcome.ok) return outcome.failure;
    const { roots, snapshot, source, image } = outcome.value;
    if (stay) place.go({ opened: { roots, snapshot, source, image } });
    else this.#begin(outcome.value, 'push');
    this.#accept(outcome.value);
    // The scan may have ended while the reply was on its way.
    await this.catchUp();
    return messages.failure;
  }

  cancelScan(): Promise<void> {
    return this.#update(call('workspace.cancelScan', {}));
  }

  async rebuildIndex(): Promise<void> {
    messages.failure = null;
    await this.#update(call('workspace.rebuildIndex', {}));
  }

  /** Null once the change is in force, saved or not; otherwise why it is refused. */
  async remember(edits: Partial<Request<'workspace.remember'>>): Promise<Failure | null> {
    const outcome = await call('workspace.remember', { environment: {}, target: {}, ...edits });
    if (outcome.ok) this.#accept(outcome.value);
    else await this.catchUp();
    return outcome.ok || outcome.failure.isApplied ? null : outcome.failure;
  }

  setTarget(target: Partial<Target>): Promise<Failure | null> {
    return this.remember({ target });
  }

  async #update(reply: Promise<Reply<WorkspaceView>>): Promise<void> {
    const view = messages.unwrap(await reply);
    if (view) this.#accept(view);
  }

  #accept(view: WorkspaceView): void {
    const before = this.view;
    if (!isSameOpened(view, place.now.opened) || (before && view.madeAt < before.madeAt)) return;
    if (before && !same(before.environment, view.environment)) {
      this.lastEdit = { before: this.environment, subject: place.subject, reading: view.reading };
    }
    this.#latest = view;
    if (view.problem && !same(view.problem, before?.problem)) messages.failure = view.problem;
    if (view.scan.state === 'scanning' && performance.now() - this.#tickedAt > LIST_UPDATE_MS) {
      this.#tickedAt = performance.now();
      this.#scanTicks++;
    }
  }

  #begin(view: WorkspaceView, step: HistoryStep): void {
    const { roots, snapshot, source, image, program, environment } = view;
    const trial = linkOrderTrial('The link order that was given', environment.linkOrder);
    const [script] = view.jobs;
    const withoutJob = view.opensOnLinks ? linkSubject() : INSTALL;
    const withoutProgram = script === undefined ? withoutJob : jobSubject(script);
    const subject = program === null ? withoutProgram : processSubject(program, { trial });
    const opened = { roots, snapshot, source, image };
    place.go(
      { ...NOWHERE, opened, subject, ticket: place.now.ticket, isNew: subject === INSTALL },
      step,
    );
  }
}

export const workspace = new Workspace();
