import { untrack } from 'svelte';
import type { Method, Replies, Request } from '../../src-main/app/protocol/requests.ts';
import type { Failure } from '../../src-main/app/protocol/workspace.ts';
import { send } from './api.ts';
import { messages } from './messages.svelte.ts';
import { workspace } from './workspace.svelte.ts';

interface Answer<M extends Method> {
  json: string;
  request: Request<M>;
  value: Replies[M];
}

/** Object numbers mean something only in their own process, so its answers must not outlive it. */
function subjectOf(method: Method, request: object): string {
  if (method === 'process.load' || !('spec' in request)) return '';
  return JSON.stringify(request.spec);
}

/**
 * The reply to a request that follows reactive state. The last answer stays until the next one
 * arrives, so nothing flickers. One request is in flight at a time and only the newest waits, so
 * fast typing builds no queue. Construct it inside a component or an effect root.
 */
export class Query<M extends Method> {
  readonly #method: M;
  readonly #request: () => Request<M> | null;
  readonly #json = $derived.by(() => JSON.stringify(this.#request()));
  #answer = $state.raw<Answer<M> | null>(null);
  #failed = $state.raw<{ json: string; failure: Failure } | null>(null);
  #inFlight = false;
  #waiting: string | null = null;

  readonly answer = $derived.by(() => {
    const [request, answer] = [this.#request(), this.#answer];
    if (!request || !answer) return null;
    const subject = subjectOf(this.#method, request);
    return subject === subjectOf(this.#method, answer.request) ? answer : null;
  });

  constructor(method: M, request: () => Request<M> | null) {
    this.#method = method;
    this.#request = request;
    $effect(() => {
      workspace.revisionFor(method);
      this.#waiting = this.#json === 'null' ? null : this.#json;
      untrack(() => void this.#drain());
    });
  }

  get value(): Replies[M] | null {
    return this.answer?.value ?? null;
  }

  /** The value, but never that of an earlier request. */
  get fresh(): Replies[M] | null {
    return this.answer?.json === this.#json ? this.answer.value : null;
  }

  get failure(): Failure | null {
    return this.#failed?.json === this.#json ? this.#failed.failure : null;
  }

  get pending(): boolean {
    return this.#json !== 'null' && this.answer?.json !== this.#json && !this.failure;
  }

  async #drain(): Promise<void> {
    if (this.#inFlight) return;
    this.#inFlight = true;
    while (this.#waiting !== null) {
      const json = this.#waiting;
      this.#waiting = null;
      const outcome = await send(this.#method, json);
      this.#failed = outcome.ok ? null : { json, failure: outcome.failure };
      if (outcome.ok) this.#answer = { json, request: JSON.parse(json), value: outcome.value };
      else messages.escalate(outcome.failure);
    }
    this.#inFlight = false;
  }
}
