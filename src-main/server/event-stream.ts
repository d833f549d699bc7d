import type { ServerResponse } from 'node:http';
import type { WorkspaceEvent } from '../app/protocol/workspace.ts';

/** Server-sent events, to every open page. */
export class EventStream {
  private readonly pages = new Set<ServerResponse>();

  add(response: ServerResponse): void {
    response.writeHead(200, { 'Content-Type': 'text/event-stream' }).write('retry: 1000\n\n');
    this.pages.add(response);
    response.on('close', () => this.pages.delete(response));
  }

  send(event: WorkspaceEvent): void {
    for (const page of this.pages) page.write(`data: ${JSON.stringify(event)}\n\n`);
  }
}
