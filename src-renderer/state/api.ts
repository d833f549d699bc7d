import type { Method, Reply, Replies, Request } from '../../src-main/app/protocol/requests.ts';
import { connect } from '../bridge.ts';

export const bridge = connect();

export type ReplyTo<M extends Method> = Reply<Replies[M]>;

/** Reactive proxies cannot cross the process boundary; JSON is also what tells requests apart. */
export function send<M extends Method>(method: M, json: string): Promise<ReplyTo<M>> {
  return bridge.call(method, JSON.parse(json) as Request<M>);
}

export function call<M extends Method>(method: M, request: Request<M>): Promise<ReplyTo<M>> {
  return send(method, JSON.stringify(request));
}

export function same(a: unknown, b: unknown): boolean {
  return JSON.stringify(a) === JSON.stringify(b);
}
