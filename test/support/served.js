// `linkscope serve`, with its page open in Chromium.
import { afterAll, onTestFinished } from 'vitest';
import { lazy } from '../../src-main/base/collections.ts';
import { launchBrowser } from './browser.js';
import { panesOf } from './panes.js';
import { startProgram } from './running.js';
import { CLI, isolatedEnv, scratch } from './workbench.js';

const browser = lazy(launchBrowser);
afterAll(async () => (await browser()).close());

/** One tab, which is closed when the test ends. */
export async function openTab(address) {
  const page = await (await browser()).newPage({ viewport: { width: 1280, height: 800 } });
  onTestFinished(() => page.close());
  await page.goto(address);
  const ui = panesOf(page);

  async function edit(field, text) {
    if (!(await page.getByLabel(field).isVisible())) await ui.button(/^Environment/).click();
    await page.getByLabel(field).fill(text);
  }

  return {
    page,
    ...ui,
    environment: ui.button(/^Environment/),
    async add(field, text) {
      await edit(field, text);
      await page.keyboard.press('Enter');
    },
    async paste(text) {
      const summary = page.getByText('Paste the output of');
      if (!(await summary.isVisible())) await ui.button(/^Environment/).click();
      if (!(await page.getByLabel('Output of env').isVisible())) await summary.click();
      await edit('Output of env', text);
      await ui.button('Apply').click();
    },
  };
}

/** `home` holds the cache and the settings, and may outlive the server. */
export async function serve(args, { home = scratch(), env } = {}) {
  const options = { env: { ...isolatedEnv(home), ...env } };
  const server = startProgram(process.execPath, [CLI, 'serve', ...args], options);
  onTestFinished(() => server.stop());
  const address = await server.address();
  return { ...(await openTab(address)), address, stop: server.stop };
}
