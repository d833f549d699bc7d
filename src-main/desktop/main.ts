import { join } from 'node:path';
import { app, Menu, session } from 'electron';
import { STARTUP_VARIABLE, WINDOW_OPEN } from '../app/handover.ts';
import { WorkspaceProxy } from '../app/thread/workspace-proxy.ts';
import { cacheFolder } from '../base/user-folders.ts';
import { CHANNELS } from './channels.ts';
import { answerPage } from './ipc.ts';
import { applicationMenu } from './menu.ts';
import { confineToPage, PAGE_URL, registerScheme } from './origin.ts';
import { desktopStartup } from './startup.ts';
import { createWindow } from './window.ts';

async function openWindow(): Promise<void> {
  confineToPage(session.defaultSession);
  const window = createWindow();
  const send = (channel: string, value: unknown) => {
    if (!window.isDestroyed()) window.webContents.send(channel, value);
  };

  const workspace = new WorkspaceProxy(desktopStartup(), (event) => send(CHANNELS.event, event));
  answerPage(window, workspace);
  Menu.setApplicationMenu(applicationMenu((command) => send(CHANNELS.menu, command)));
  app.once('will-quit', (event) => {
    event.preventDefault();
    void workspace.close().then(() => app.exit());
  });

  await window.loadURL(PAGE_URL);
  if (process.env[STARTUP_VARIABLE]) process.stdout.write(WINDOW_OPEN);
}

function fail(error: unknown): void {
  console.error(error);
  app.exit(1);
}

// Chromium's profile would otherwise fill the folder that holds our settings.
app.setPath('userData', join(cacheFolder(), 'window'));
// The page is text and lines, and displays here are often remote or without a working GL driver.
app.disableHardwareAcceleration();
registerScheme();

// Not awaited: Electron becomes ready only after this module has finished loading.
app.whenReady().then(openWindow).catch(fail);
