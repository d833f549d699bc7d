// Takes the pictures of docs/images: `node test/setup/run.js test/support/guide-images.js`.
import { join } from 'node:path';
import { panesOf } from './panes.js';
import { launchWindow } from './window.js';

const IMAGES = join(import.meta.dirname, '../../docs/images');
const SETTLE_MS = 500;

const window = await launchWindow();
const { page } = window;
const ui = panesOf(page);

/** The window from its top down to `height`. */
async function take(name, height = 800) {
  await page.mouse.move(0, 0);
  await page.waitForTimeout(SETTLE_MS);
  const clip = { x: 0, y: 0, width: 1280, height };
  await page.screenshot({ path: join(IMAGES, `${name}.png`), clip });
}

try {
  await page.emulateMedia({ colorScheme: 'light' });
  await ui.button('Open example').click();
  await ui.graph.waitFor();
  await ui.scanned();
  await take('window');

  await ui.button('Try this fix').click();
  await ui.region('What if').getByText('fixed').waitFor();
  await take('what-if', 440);

  await ui.openProgram('shapes-broken');
  await ui.pickFile('Compare with another build', 'shapes-fixed');
  await ui.view.getByText('What explains the findings').waitFor();
  await take('compare', 440);

  await ui.openProgram('heat-broken');
  await ui.tab('Device code').click();
  await ui.button(/^Target/).click();
  await ui.button(/^A100/).click();
  await ui.button(/libsolver\.so/, ui.view).click();
  await ui.options('Kernels').first().waitFor();
  await take('device', 440);
} finally {
  await window.close();
}
