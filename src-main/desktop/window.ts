import { join } from 'node:path';
import { BrowserWindow, nativeTheme, screen } from 'electron';

const PREFERRED = { width: 1440, height: 900 };

export function createWindow(): BrowserWindow {
  const available = screen.getPrimaryDisplay().workAreaSize;
  const window = new BrowserWindow({
    title: 'linkscope',
    icon: join(import.meta.dirname, '../../resources/icon.png'),
    width: Math.min(PREFERRED.width, available.width),
    height: Math.min(PREFERRED.height, available.height),
    minWidth: 720,
    minHeight: 480,
    backgroundColor: nativeTheme.shouldUseDarkColors ? '#16181d' : '#ffffff',
    webPreferences: {
      preload: join(import.meta.dirname, '../preload/preload.cjs'),
      sandbox: true,
      contextIsolation: true,
      nodeIntegration: false,
      spellcheck: false,
    },
  });

  const contents = window.webContents;
  contents.on('will-frame-navigate', (event) => event.preventDefault());
  contents.setWindowOpenHandler(() => ({ action: 'deny' }));
  return window;
}
