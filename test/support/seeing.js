import axe from 'axe-core';
import { expect } from 'vitest';

const PATIENCE = { timeout: 30_000, interval: 25 };
const tidy = (text) => text.replace(/\s+/g, ' ').trim();

/** `expect` for a value that the window is still working on. */
export const eventually = (read) => expect.poll(read, PATIENCE);

/** The texts of everything a locator finds, each on one line. */
export const textsOf = (locator) =>
  eventually(async () => (await locator.allTextContents()).map(tidy));

export const textOf = (locator) =>
  eventually(async () => tidy((await locator.allTextContents()).join(' ')));

/** What axe-core finds serious or critical in the page as it stands, in both themes. */
export async function accessibilityFaults(page) {
  if (!(await page.evaluate(() => 'axe' in window))) await page.evaluate(axe.source);
  const faults = [];
  for (const colorScheme of ['dark', 'light']) {
    await page.emulateMedia({ colorScheme });
    const { violations } = await page.evaluate(() =>
      window.axe.run({ resultTypes: ['violations'], preload: false }),
    );
    for (const { id, impact, nodes } of violations) {
      if (impact !== 'serious' && impact !== 'critical') continue;
      faults.push(...nodes.map(({ html }) => `${colorScheme}: ${id}: ${html}`));
    }
  }
  return faults;
}
