import { clipboard, ipcMain, type BrowserWindow } from 'electron';
import * as v from 'valibot';
import type { WorkspaceProxy } from '../app/thread/workspace-proxy.ts';
import { CHANNELS } from './channels.ts';
import { choose, saveSvg } from './dialogs.ts';
import { isOurs } from './origin.ts';

const text = (value: unknown) => v.parse(v.string(), value);
const Choosable = v.picklist(['folder', 'file']);

/** Answers the page's messages: those of this window's top frame, and no others. */
export function answerPage(window: BrowserWindow, workspace: WorkspaceProxy): void {
  function answer(channel: string, reply: (...args: unknown[]) => unknown): void {
    ipcMain.handle(channel, ({ senderFrame }, ...args) => {
      if (senderFrame !== window.webContents.mainFrame || !isOurs(senderFrame.url)) {
        throw new Error('Refused: the sender is not the linkscope page.');
      }
      return reply(...args);
    });
  }

  answer(CHANNELS.call, (method, request) => workspace.handle(text(method), request));
  answer(CHANNELS.choose, (what) => choose(window, v.parse(Choosable, what)));
  answer(CHANNELS.saveSvg, (name, svg) => saveSvg(window, text(name), text(svg)));
  answer(CHANNELS.copy, (copied) => clipboard.writeText(text(copied)));
}
