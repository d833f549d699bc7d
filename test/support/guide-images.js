// Takes the pictures of docs/images: `node test/setup/run.js test/support/guide-images.js`.
import { join } from 'node:path';
import { panesOf } from './panes.js';
import { launchWindow } from './window.js';

const IMAGES = join(import.meta.dirname, '../../docs/images');
const SETTLE_MS = 500;

const window = await launchWindow();
const { page } = window;
const ui = panesOf(page);

async function take(name) {
  await page.evaluate(() => document.activeElement.blur());
  await page.mouse.move(0, 0);
  await page.waitForTimeout(SETTLE_MS);

  await page.screenshot({ path: join(IMAGES, `${name}.png`) });
}

try {
  await page.emulateMedia({ colorScheme: 'light' });
  await ui.button('Open example').click();
  await ui.graph.waitFor();
  await ui.scanned();
  await take('window');

  await ui.button('Fold the drawer').click();
  await page.setViewportSize({ width: 1280, height: 520 });

  await ui.button('Try this fix').click();
  await ui.region('Trial').getByText('fixed').waitFor();
  await take('what-if');

  await ui.openProgram('shapes-broken');
  await ui.pickFile('Compare with another build', 'shapes-fixed');
  await ui.view.getByText('What explains the findings').waitFor();
  await take('compare');

  await ui.openProgram('heat-broken');
  await ui.tab('Device code').click();
  await ui.button(/^Target/).click();
  await ui.button(/^A100/).click();
  await ui.button(/libsolver\.so/, ui.view).click();
  await ui.options('Kernels').first().waitFor();
  await ui.button('Explain').click();
  await take('device');
} finally {
  await window.close();
}
