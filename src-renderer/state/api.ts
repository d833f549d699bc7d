import { untrack } from 'svelte';
import type { Method, Reply, Replies, Request } from '../../src-main/app/protocol/requests.ts';
import { connect } from '../bridge.ts';
import { activity } from './activity.svelte.ts';
import { place } from './place.svelte.ts';

export const bridge = connect();

const page = crypto.randomUUID();

export type ReplyTo<M extends Method> = Reply<Replies[M]>;

export function call<M extends Method>(method: M, request: Request<M>): Promise<ReplyTo<M>> {
  const sender = { page, opened: untrack(() => place.now.opened) };
  return activity.track(method, bridge.call(method, { ...request, sender }));
}
