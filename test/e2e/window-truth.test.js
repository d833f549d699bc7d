// The page never shows an answer as current when it is stale, partial or of a trial.
import fs from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { eventually, textOf, textsOf } from '../support/seeing.js';
import { openTab, serve } from '../support/served.js';
import { build, linkscope, scratch } from '../support/workbench.js';

const TREE = build(`
  defs old solve | so old/libsolve.so
  defs new solve tune | so lib/libsolve.so
  calls main solve tune | exe app lib/libsolve.so $RUNPATH'$ORIGIN/lib'
  defs one pick | so plug/libone.so
  { defs two pick; calls plugin_main pick; } | so plug/libtwo.so
  mkdir empty
`);
const copyOfTree = () => build(`cp -r '${TREE}'/* .`);

async function onApp(dir = TREE, options = {}) {
  const tab = await serve([dir], options);
  await tab.scanned();
  await tab.openProgram('app');
  return tab;
}

describe("a job's environment", () => {
  test('entries that may not be read are marked, and the answer is incomplete, after a restart too', async () => {
    const home = scratch();
    const first = await onApp(TREE, { home });
    const unserved = scratch();
    await first.paste(`LD_LIBRARY_PATH=${unserved}:${TREE}/absent:`);
    const entries = first.page.getByRole('list', { name: 'LD_LIBRARY_PATH' }).getByRole('listitem');
    await textsOf(entries).toEqual(
      [/not read$/, /absent$/, /^the current folder/].map((each) => expect.stringMatching(each)),
    );
    await textOf(first.banner).toMatch(
      `Incomplete Nothing is wrong in what could be seen. ${unserved}`,
    );
    await first.button(/^\d+ unseen$/).click();
    await textOf(first.drawer).toMatch(/Could not be seen .*linkscope serve/);

    await first.add('A level such as', 'x86-64-v9');
    await textOf(first.inspector.getByRole('alert')).toContain('x86-64-v9');
    await first.stop();
    await textOf((await onApp(TREE, { home })).banner).toMatch(/^Incomplete/);
  });

  test('a trial is never saved or reported as the build, and Reset brings the environment back', async () => {
    const tab = await onApp();
    await tab.paste(`LD_LIBRARY_PATH=${TREE}/old`);
    await tab.button('Try this fix', tab.banner).click();
    await textOf(tab.region('Trial')).toMatch(/1 finding fixed/);
    await tab.add('A plug-in', `${TREE}/plug/libone.so`);
    await textOf(tab.environment).toBe('Environment 1 path, 1 dlopen + trial');

    await tab.page.evaluate(
      () => (navigator.clipboard.writeText = () => Promise.reject(new Error('denied'))),
    );
    await tab.button('Copy report').click();
    const report = await tab.page.getByLabel('Text to copy').inputValue();
    expect(report).toMatch(/^#[^]*1 error[^]*unresolved-symbol[^]*of the real build/);
    await tab.page.keyboard.press('Escape');

    await tab.button('Reset').click();
    await textOf(tab.banner).toMatch(/^Error .*tune/);
    await textOf(tab.environment).toBe('Environment 1 path, 1 dlopen');
  });

  test('making a dlopen global lists the winner that it changes', async () => {
    const tab = await onApp();
    for (const name of ['one', 'two']) await tab.add('A plug-in', `${TREE}/plug/lib${name}.so`);
    await textOf(tab.loadOrder.last()).toContain('libtwo.so');
    await tab.page.getByLabel('global').first().check();
    await textOf(tab.region('Environment changed')).toMatch(/pick.*libone\.so/);
  });

  test('a library that was added to the link order can be taken out again', async () => {
    const tab = await onApp();
    await tab.add('A library to link first', `${TREE}/plug/libone.so`);
    await textOf(tab.loadOrder.nth(1)).toContain('libone.so');
    await tab.button(/^Remove .*libone/).click();
    await textOf(tab.loadOrder.nth(1)).toContain('libsolve.so');
  });

  test('with settings that cannot be written, a target is still taken, and that is said', async () => {
    const tab = await onApp(TREE, { env: { XDG_CONFIG_HOME: join(TREE, 'app/config') } });
    await tab.button(/^Target/).click();
    await tab.button(/^A100/).click();
    await textOf(tab.button(/^Target/)).toContain('A100');
    await textOf(tab.region('Not saved')).toContain('until linkscope ends');
  });
});

test('a double click on Reset ends the trial and no more, and a second paste replaces the first', async () => {
  const tab = await onApp();
  await tab.paste(`LD_LIBRARY_PATH=${TREE}/old`);
  await tab.button('Try this fix', tab.banner).click();
  await tab.button('Reset').dblclick({ delay: 50 });
  await textOf(tab.banner).toMatch(/^Error .*tune/);
  await textOf(tab.environment).toBe('Environment 1 path');

  await tab.paste('module load gcc\nexport CC=gcc');
  await textOf(tab.banner).toMatch(/^Incomplete .*module/);
  await tab.paste('HOME=/home/user\nSHELL=/bin/bash');
  await textOf(tab.banner).toMatch(/^No findings/);
  await textOf(tab.environment).toBe('Environment as linked');
});

test('a second tab changes neither the environment nor the folder of the first', async () => {
  const first = await onApp();
  await first.paste(`LD_LIBRARY_PATH=${TREE}/old`);
  await textOf(first.banner).toMatch(/^Error/);
  const second = await openTab(first.address);
  await second.button(/^Target/).click();
  await second.button(/^A100/).click();
  await second.page.keyboard.press('Control+o');
  await second.page.getByLabel('Path').fill(`${TREE}/plg`);
  await second.page.keyboard.press('Enter');
  await textOf(second.page.getByRole('dialog').getByRole('alert')).toContain('no such file');
  await second.page.getByLabel('Path').fill(`${TREE}/plug/`);
  await textsOf(second.options('Folders and files')).toEqual(['libone.so', 'libtwo.so']);
  await second.page.keyboard.press('Enter');
  await textOf(second.map).toContain('libone.so');

  await first.page.reload();
  await textOf(first.banner).toMatch(/^Error/);
  await textOf(first.environment).toBe('Environment 1 path');
});

test('names that differ in a byte that is not UTF-8 are told apart', async () => {
  const tab = await serve([
    build(String.raw`for byte in 350 351; do cp '${TREE}/app' "$(printf "caf\\$byte")"; done`),
  ]);
  await tab.scanned();
  await textOf(tab.banner).toMatch(/^Error .*caf\\xe[89]/);
  await tab.pickFile('Choose a program or library', 'caf');
  await textOf(tab.page.getByTitle('Choose a program or library')).toMatch(/caf\\xe[89]/);
});

test('a reload keeps the search and an order made by hand', async () => {
  const tab = await serve([TREE]);
  await tab.scanned();
  await tab.pickFile('Add a library to the order', 'libtwo.so');
  await tab.search.fill('pick');
  await tab.page.reload();
  await textOf(tab.region('Load order')).toContain('libtwo.so');
  expect(await tab.search.inputValue()).toBe('pick');
});

test('a trace that is on its way does not pass the last one off as its own', async () => {
  const tab = await onApp();
  await tab.trace('solve');
  await tab.page.route('**/process.trace', () => {});
  await (await tab.findSymbol('tune')).click();
  await eventually(() => tab.inspector.locator('.pending, [role=status]').count()).toBeGreaterThan(
    0,
  );
});

test('a scan that ends while the page is starting is not shown as going on', async () => {
  const tab = await serve([TREE]);
  await tab.scanned();
  await tab.page.goto('about:blank');
  // The first reply is from before the end, and the event that tells of the end is missed.
  await tab.page.route('**/events', () => {});
  const earlier = async (route) => {
    const json = await (await route.fetch()).json();
    json.value.scan = { state: 'scanning', filesDone: 0, filesTotal: 5, symbols: 0, current: '' };
    await route.fulfill({ json });
  };
  await tab.page.route('**/workspace.get', earlier, { times: 1 });
  await tab.page.goto(tab.address);
  await textOf(tab.statusBar).toMatch(/symbols in 5 files/);
});

describe('files that change', () => {
  test('a library that appears on the search path is noticed, after a reload too', async () => {
    const dir = copyOfTree();
    const tab = await onApp(dir);
    await tab.paste(`LD_LIBRARY_PATH=${dir}/empty`);
    await textOf(tab.region('Environment changed')).toContain('No winner changes');
    fs.copyFileSync(join(dir, 'old/libsolve.so'), join(dir, 'empty/libsolve.so'));
    await textOf(tab.banner).toMatch(/^Out of date/);
    await tab.page.reload();
    await tab.button('Refresh').click();
    await textOf(tab.banner).toMatch(/^Error .*tune/);
  });

  test('a program that is removed and built again comes back', async () => {
    const dir = copyOfTree();
    const tab = await onApp(dir);
    fs.rmSync(join(dir, 'app'));
    await tab.button('Refresh').click();
    await textOf(tab.view).toContain('no such file');
    fs.copyFileSync(join(TREE, 'app'), join(dir, 'app'));
    await textOf(tab.banner).toMatch(/^No findings/);
  });

  test('a folder with no program chosen follows the disk', async () => {
    const dir = copyOfTree();
    const tab = await serve([dir]);
    await textOf(tab.map).toContain('libtwo.so');
    build('cp app newcomer; rm plug/libtwo.so', dir);
    await textOf(tab.map).toContain('newcomer');
    await textOf(tab.map).not.toContain('libtwo.so');
  });

  test("a snapshot that is taken again does not open with the old one's settings", async () => {
    const [home, file] = [scratch(), join(scratch(), 'app.linkscope')];
    linkscope(['snapshot', join(TREE, 'app'), '-o', file]);
    const first = await serve(['--snapshot', file], { home });
    await first.add('A folder, or A:B', '/elsewhere');
    await textOf(first.environment).toBe('Environment 1 path');
    await first.stop();
    fs.rmSync(file);
    linkscope(['snapshot', join(TREE, 'app'), '-o', file]);
    await textOf((await serve(['--snapshot', file], { home })).environment).toBe(
      'Environment as linked',
    );
  });
});

test('a large process shows its graph, then its findings, and claims nothing that is still to come', async () => {
  const dir = build(
    `cp -r '${TREE}'/* .; cp old/libsolve.so lib; truncate -s 101M lib/libsolve.so`,
  );
  const tab = await serve([dir]);
  const held = (method) => {
    const { promise, resolve } = Promise.withResolvers();
    const route = tab.page.route(`**/api/${method}`, (asked) =>
      promise.then(() => asked.continue()),
    );
    return route.then(() => resolve);
  };
  const [sendFindings, sendDeviceCode] = [await held('process.check'), await held('process.load')];
  await tab.scanned();
  await tab.openProgram('app');
  await textOf(tab.banner).toMatch(/^Checking/);

  sendFindings();
  await textOf(tab.banner).toMatch(/^Error .*tune/);
  await tab.tab('Device code').click();
  await textOf(tab.view).toMatch(/Reading the device code/);

  sendDeviceCode();
  await textOf(tab.view).toMatch(/No device code/);
});
