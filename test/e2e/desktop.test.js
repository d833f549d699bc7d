import { once } from 'node:events';
import fs from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { afterAll, expect, test } from 'vitest';
import { launchWindow } from '../support/window.js';
import { REPOSITORY, scratch } from '../support/workbench.js';

const folder = scratch();
const { app, page, answerOpen, answerSave, close } = await launchWindow([folder]);

let visits = 0;
const site = createServer((_, response) => response.end(`visit ${++visits}`));
await once(site.listen(0, '127.0.0.1'), 'listening');
const siteUrl = `http://127.0.0.1:${site.address().port}/`;

afterAll(async () => {
  site.close();
  await close();
});

test('the page has the bridge, and no Node', async () => {
  expect(await page.evaluate(() => [typeof require, typeof process])).toEqual([
    'undefined',
    'undefined',
  ]);
  const view = await page.evaluate(() => window.linkscope.call('workspace.get', {}));
  expect(view.value.roots).toEqual([folder]);
  const preferences = await app.evaluate(({ BrowserWindow }) =>
    BrowserWindow.getAllWindows()[0].webContents.getLastWebPreferences(),
  );
  expect(preferences).toMatchObject({ sandbox: true, contextIsolation: true });
});

test('a malformed request is a failure, not a crash', async () => {
  const outcome = await page.evaluate(() => window.linkscope.call('workspace.open', { paths: 7 }));
  expect(outcome).toMatchObject({ ok: false, failure: { kind: 'refused' } });
});

test('inline script does not run', async () => {
  const ran = await page.evaluate(() => {
    const script = Object.assign(document.createElement('script'), { text: 'window.ran = true' });
    document.head.append(script);
    return window.ran;
  });
  expect(ran).toBeUndefined();
});

test('permissions are denied, and the spell checker is off', async () => {
  expect(await page.evaluate(() => Notification.requestPermission())).toBe('denied');
  const spelling = await app.evaluate(({ session: { defaultSession } }) => [
    defaultSession.isSpellCheckerEnabled(),
    defaultSession.getSpellCheckerLanguages(),
  ]);
  expect(spelling).toEqual([false, []]);
});

test('neither the page nor its session reaches a server', async () => {
  await expect(page.evaluate((url) => fetch(url), siteUrl)).rejects.toThrow('Failed to fetch');
  const fromMain = app.evaluate(({ net }, url) => net.fetch(url), siteUrl);
  await expect(fromMain).rejects.toThrow('ERR_BLOCKED_BY_CLIENT');
  expect(visits).toBe(0);
});

test('the dialogs give their answer, a cancel, or why the file was not written', async () => {
  await answerOpen(folder);
  expect(await page.evaluate(() => window.linkscope.desktop.choose('folder'))).toEqual([folder]);

  const save = () => page.evaluate(() => window.linkscope.saveSvg('app.svg', '<svg/>'));
  const file = join(scratch(), 'saved.svg');
  await answerSave(file);
  expect(await save()).toEqual({ ok: true, value: file });
  expect(fs.readFileSync(file, 'utf8')).toBe('<svg/>');
  await answerSave();
  expect(await save()).toEqual({ ok: true, value: null });
  await answerSave(join(file, 'below.svg'));
  expect((await save()).failure.message).toBe(`${file}/below.svg: not a directory`);
});

test('another window is not answered, even with our page and preload', async () => {
  const preload = join(REPOSITORY, 'out/preload/preload.cjs');
  const answer = app.evaluate(async ({ BrowserWindow }, preload) => {
    const other = new BrowserWindow({ show: false, webPreferences: { preload } });
    await other.loadURL('linkscope://app/');
    const ask = 'window.linkscope.call("workspace.get", {}).catch(String)';
    return other.webContents.executeJavaScript(ask).finally(() => other.destroy());
  }, preload);
  expect(await answer).toContain('Refused');
});

test('the page cannot open a window or navigate', async () => {
  expect(await page.evaluate((url) => window.open(url), siteUrl)).toBeNull();
  const prevented = await app.evaluate(({ BrowserWindow }, url) => {
    const { webContents } = BrowserWindow.getAllWindows()[0];
    return new Promise((resolve) => {
      webContents.once('will-frame-navigate', (event) => resolve(event.defaultPrevented));
      webContents.executeJavaScript(`location.href = ${JSON.stringify(url)}`);
    });
  }, siteUrl);
  expect(prevented).toBe(true);
  expect(page.url()).toMatch(/^linkscope:\/\/app\//);
  expect(visits).toBe(0);
});
