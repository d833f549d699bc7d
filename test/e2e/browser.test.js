import { once } from 'node:events';
import fs from 'node:fs';
import { connect, createServer } from 'node:net';
import { join } from 'node:path';
import { pipeline } from 'node:stream';
import { afterAll, expect, test } from 'vitest';
import { launchBrowser } from '../support/browser.js';
import { panesOf } from '../support/panes.js';
import { startProgram } from '../support/running.js';
import { textOf } from '../support/seeing.js';
import { serve } from '../support/served.js';
import { pageErrors } from '../support/window.js';
import { build, CLI, isolatedEnv } from '../support/workbench.js';

const dir = build(`
  mkdir tree && cd tree
  echo 'int acc_init(void) { return 1; }' > stub.c
  echo 'int acc_init(void) { return 2; }' > real.c
  echo 'int acc_init(void); int main(void) { return acc_init(); }' > app.c
  gcc -shared -fPIC stub.c -o libstub.so && gcc -shared -fPIC real.c -o libreal.so
  gcc app.c -L. -Wl,--no-as-needed -lstub -lreal -Wl,-rpath,'$ORIGIN' -o app
  ./app || test $? = 1`);

const server = startProgram(process.execPath, [CLI, 'serve'], { cwd: dir, env: isolatedEnv() });
const served = new URL(await server.address());

// What `ssh -L` does: the browser sees another port than the server's.
const forward = createServer((near) =>
  pipeline(near, connect(Number(served.port), served.hostname), near, () => {}),
);
await once(forward.listen(0, '127.0.0.1'), 'listening');

const browser = await launchBrowser();
const page = await browser.newPage({ viewport: { width: 1280, height: 800 } });
const errors = pageErrors(page);
const ui = panesOf(page);

afterAll(async () => {
  await browser.close();
  forward.close();
});

test('through a port forward: pick a folder, trace a symbol and download the SVG', async () => {
  await page.goto(`http://127.0.0.1:${forward.address().port}${served.pathname}`);
  await page.getByLabel('Path').fill('/etc');
  await page.keyboard.press('Enter');
  await textOf(ui.region('Problem')).toContain('/etc: outside the folders being served');
  // The browser logs the refusal's status.
  errors.length = 0;
  await ui.button('Browse').click();
  const entries = ui.options('Folders and files');
  await entries.filter({ hasText: dir }).click();
  await entries.filter({ hasText: /^\s*tree\s*$/ }).click();
  await ui.button('Open', page.getByRole('dialog')).click();
  await ui.scanned();

  await ui.openProgram(join(dir, 'tree/app'));
  await ui.trace('acc_init');
  await textOf(ui.nodes('wins')).toContain('libstub.so');
  await textOf(ui.nodes('shadowed')).toContain('libreal.so');

  const [download] = await Promise.all([
    page.waitForEvent('download'),
    ui.button('Export SVG').click(),
  ]);
  expect(download.suggestedFilename()).toMatch(/^app.*\.svg$/);
  const svg = fs.readFileSync(await download.path(), 'utf8');
  const winner = await page.evaluate((text) => {
    const picture = new DOMParser().parseFromString(text, 'image/svg+xml');
    return picture.querySelector('[data-look=wins]').textContent;
  }, svg);
  expect(winner).toContain('libstub.so');
  expect(errors).toEqual([]);
});

test('when the server goes, the page says so and keeps its picture', async () => {
  const tab = await serve([join(dir, 'tree/app')]);
  await tab.graph.waitFor();
  await tab.stop();
  await tab.search.fill('main');
  await tab.page.getByText('does not answer').first().waitFor();
  expect(await tab.graph.isVisible()).toBe(true);
});
