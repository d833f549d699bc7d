import fs from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { _electron } from 'playwright-core';
import { condaElectron, electronFlags } from '../../resources/runtimes/electron.js';
import { AS_LINKED, NO_TARGET } from '../../src-main/model/environment.ts';

// The benchmark uses this too, so nothing here depends on the test runner.
const REPOSITORY = resolve(import.meta.dirname, '../..');

/** The user's Electron if one is named, and otherwise the one that every machine can fetch. */
export const electronFolder = () => process.env.ELECTRON_OVERRIDE_DIST_PATH ?? condaElectron();

/**
 * Opens the built application in real Electron. It needs a display: `npm test` provides one.
 * Options: `env`; `size` of the page; `home`, a folder for cache and settings that outlives the
 * window.
 */
export async function launchWindow(paths = [], options = {}) {
  const home = options.home ?? fs.mkdtempSync(join(tmpdir(), 'linkscope-window-'));
  // Given an executable's path, Playwright lets the page load while it attaches, and now and then
  // hangs. Left to find Electron through this variable, it holds the application back until then.
  process.env.ELECTRON_OVERRIDE_DIST_PATH = electronFolder();
  const app = await _electron.launch({
    args: [...electronFlags(), REPOSITORY, ...paths],
    env: {
      ...process.env,
      XDG_CACHE_HOME: join(home, 'cache'),
      XDG_CONFIG_HOME: join(home, 'config'),
      ...options.env,
    },
  });
  const page = await app.firstWindow();
  const errors = pageErrors(page);
  await page.waitForURL('linkscope://**');
  const size = options.size ?? { width: 1280, height: 800 };
  await page.setViewportSize(size);

  return {
    app,
    page,
    /** Uncaught exceptions and console errors of the page so far. */
    errors,
    /** What the native Open dialog answers from now on; no paths is Cancel. */
    answerOpen: (...filePaths) =>
      answerDialog(app, 'showOpenDialog', { canceled: filePaths.length === 0, filePaths }),
    /** What the native Save dialog answers from now on; no path is Cancel. */
    answerSave: (filePath = '') =>
      answerDialog(app, 'showSaveDialog', { canceled: !filePath, filePath }),
    /** Clicks the item of the application menu that sends this MenuCommand. */
    menu: (command) =>
      app.evaluate(
        ({ Menu }, id) => Menu.getApplicationMenu().getMenuItemById(id).click(),
        command,
      ),
    /** Loads an address afresh, with nothing left of the environment and target of its folder. */
    async restartAt(url) {
      const { opened } = JSON.parse(new URLSearchParams(new URL(url).hash.slice(1)).get('at'));
      const reset = { sender: { page: 'test', opened }, environment: AS_LINKED, target: NO_TARGET };
      await page.evaluate((request) => window.linkscope.call('workspace.remember', request), reset);
      await page.setViewportSize(size);
      await page.evaluate((address) => {
        // A pan that is not saved yet would write the old place over this address.
        dispatchEvent(new Event('beforeunload'));
        history.pushState(null, '', address);
      }, url);
      await page.reload();
    },
    clipboard: () => app.evaluate(({ clipboard }) => clipboard.readText()),
    async close() {
      await app.close();
      if (!options.home) fs.rmSync(home, { recursive: true, force: true, maxRetries: 3 });
    },
  };
}

export function pageErrors(page) {
  const errors = [];
  page.on('pageerror', (error) => errors.push(error.message));
  page.on('console', (message) => message.type() === 'error' && errors.push(message.text()));
  return errors;
}

function answerDialog(app, name, answer) {
  return app.evaluate(
    ({ dialog }, [name, answer]) => void (dialog[name] = async () => answer),
    [name, answer],
  );
}

/** Drags a file onto the window, as a file manager would. */
export async function drop(page, path) {
  const devtools = await page.context().newCDPSession(page);
  const data = { items: [], files: [path], dragOperationsMask: 1 };
  for (const type of ['dragEnter', 'dragOver', 'drop']) {
    await devtools.send('Input.dispatchDragEvent', { type, x: 600, y: 300, data });
  }
}
