import type { Method, Reply, Replies, Request } from './requests.ts';
import type { WorkspaceEvent } from './workspace.ts';

export type MenuCommand =
  | 'open-folder'
  | 'open-file'
  | 'add-folder'
  | 'open-example'
  | 'compare'
  | 'export-svg'
  | 'copy-report'
  | 'refresh'
  | 'search'
  | 'help';

/** What the page talks to: `window.linkscope` under Electron, HTTP in a browser. */
export interface Bridge {
  call<M extends Method>(method: M, request: Request<M>): Promise<Reply<Replies[M]>>;
  onEvent(listener: (event: WorkspaceEvent) => void): void;
  /** Asks where to save, or downloads. The value is the name saved under; null if cancelled. */
  saveSvg(suggestedName: string, svg: string): Promise<Reply<string | null>>;
  copy(text: string): Promise<void>;
  /** Null in a browser, which picks paths through `workspace.browse`. */
  desktop: DesktopBridge | null;
}

export interface DesktopBridge {
  /** The native dialog; empty if cancelled. */
  choose(what: 'folder' | 'file'): Promise<string[]>;
  pathOfDropped(file: File): string;
  onMenu(listener: (command: MenuCommand) => void): void;
}
