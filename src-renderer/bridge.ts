import type { Bridge } from '../src-main/app/protocol/bridge.ts';
import type { Method, Reply, Replies, Request } from '../src-main/app/protocol/requests.ts';
import type { WorkspaceEvent } from '../src-main/app/protocol/workspace.ts';

declare global {
  interface Window {
    /** Put there by Electron's preload. */
    linkscope?: Bridge;
  }
}

/** The way to the workspace: Electron's IPC in the desktop window, HTTP in a browser. */
export function connect(): Bridge {
  const { linkscope } = window;
  if (!linkscope) return { call, onEvent, saveSvg, copy, desktop: null };
  // Svelte's state is made of proxies, which IPC cannot clone.
  return {
    ...linkscope,
    call: (method, request) => linkscope.call(method, JSON.parse(JSON.stringify(request))),
  };
}

// Addresses are relative, so each request carries the token that the page's own path begins with.

async function call<M extends Method>(method: M, request: Request<M>): Promise<Reply<Replies[M]>> {
  try {
    const response = await fetch(`api/${method}`, {
      method: 'POST',
      headers: { 'Content-Type': 'application/json' },
      body: JSON.stringify(request),
    });
    return await response.json();
  } catch {
    const message = 'linkscope serve does not answer. Is it still running, and the SSH forward up?';
    return { ok: false, failure: { kind: 'disconnected', message } };
  }
}

function onEvent(listener: (event: WorkspaceEvent) => void): void {
  const events = new EventSource('events');
  events.addEventListener('message', ({ data }) => listener(JSON.parse(data)));
  events.addEventListener('open', () => listener({ type: 'connection' }));
  events.addEventListener('error', () => listener({ type: 'connection' }));
}

async function saveSvg(name: string, svg: string): Promise<Reply<string>> {
  const link = document.createElement('a');
  link.href = URL.createObjectURL(new Blob([svg], { type: 'image/svg+xml' }));
  link.download = name;
  link.click();
  URL.revokeObjectURL(link.href);
  return { ok: true, value: name };
}

async function copy(text: string): Promise<void> {
  return navigator.clipboard.writeText(text);
}
