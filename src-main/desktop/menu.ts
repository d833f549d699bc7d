import { Menu, type MenuItemConstructorOptions } from 'electron';
import type { MenuCommand } from '../app/protocol/bridge.ts';

const separator = { type: 'separator' } as const;

/** The menu only names commands; the page carries them out, as it does in a browser. */
export function applicationMenu(send: (command: MenuCommand) => void): Menu {
  const item = (label: string, id: MenuCommand, accelerator?: string) =>
    ({ label, id, accelerator, click: () => send(id) }) satisfies MenuItemConstructorOptions;

  return Menu.buildFromTemplate([
    {
      label: '&File',
      submenu: [
        item('Open Folder…', 'open-folder', 'CmdOrCtrl+O'),
        item('Open Program or Snapshot…', 'open-file', 'CmdOrCtrl+Shift+O'),
        item('Add Folder…', 'add-folder'),
        item('Open Example', 'open-example'),
        separator,
        item('Compare…', 'compare'),
        item('Export SVG…', 'export-svg', 'CmdOrCtrl+E'),
        separator,
        { role: 'quit' },
      ],
    },
    {
      label: '&Edit',
      submenu: [
        { role: 'cut' },
        { role: 'copy' },
        { role: 'paste' },
        { role: 'selectAll' },
        separator,
        item('Search', 'search', 'CmdOrCtrl+K'),
        item('Copy Report', 'copy-report'),
      ],
    },
    {
      label: '&View',
      submenu: [
        item('Refresh', 'refresh', 'F5'),
        { role: 'reload', label: 'Reload Window' },
        separator,
        { role: 'zoomIn', label: 'Larger Text' },
        { role: 'zoomOut', label: 'Smaller Text' },
        { role: 'resetZoom', label: 'Normal Text' },
        separator,
        { role: 'togglefullscreen' },
      ],
    },
    { label: '&Help', submenu: [item('Keyboard Shortcuts', 'help', 'F1')] },
  ]);
}
