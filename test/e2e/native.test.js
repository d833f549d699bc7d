// The first run, with the toolkit's own dialogs and the X clipboard. It has a display to itself,
// since another test's window would take the keyboard.
import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { panesOf } from '../support/panes.js';
import { startProgram } from '../support/running.js';
import { accessibilityFaults, eventually, textOf } from '../support/seeing.js';
import { launchWindow } from '../support/window.js';
import { build } from '../support/workbench.js';

let window, env;

beforeAll(async () => {
  const server = startProgram('Xvfb', ['-displayfd', '1', '-screen', '0', '1400x900x24']);
  env = { ...process.env, DISPLAY: `:${await server.prints(/^\d+(?=\n)/m)}`, GTK_USE_PORTAL: '0' };
  window = await launchWindow([], { env });
});
afterAll(() => window?.close());

const run = (command, ...args) =>
  execFileSync(command, args, { env, encoding: 'utf8', timeout: 60_000 });

/** Types a path into the dialog of this title, again until the dialog has taken it. */
async function answer(title, path, isDone) {
  const dialog = run('xdotool', 'search', '--sync', '--onlyvisible', '--name', title).split(
    '\n',
  )[0];
  const type = async () => {
    if (await isDone()) return true;
    const keys = `windowfocus ${dialog} key ctrl+l key ctrl+a type --delay 5 ${path}`;
    const accept = `mousemove --window ${dialog} $((WIDTH - 50)) $((HEIGHT - 24)) click 1`;
    const size = `eval $(xdotool getwindowgeometry --shell ${dialog})`;
    run('sh', '-c', `${size}; xdotool ${keys} && sleep 0.5 && xdotool ${accept} && sleep 1; true`);
    return isDone();
  };
  await eventually(type).toBe(true);
}

test('the welcome screen, then real dialogs open a program and save its graph, and the clipboard gets its report', async () => {
  const { page } = window;
  const ui = panesOf(page);
  const dir = build("echo 'int main(void) { return 0; }' | exe app");
  await page
    .getByLabel('Error message or job log')
    .fill('ImportError: libfoo.so.1: cannot open shared object file');
  await textOf(ui.region('Explanation')).toContain('missing-library');
  expect(await accessibilityFaults(page)).toEqual([]);

  await ui.button('Open program').click();
  await answer('Open File', join(dir, 'app'), () => ui.graph.isVisible());

  const picture = join(dir, 'picture.svg');
  await ui.button('Export SVG').click();
  await answer('Export SVG', picture, () => fs.existsSync(picture));
  expect(fs.readFileSync(picture, 'utf8')).toContain('libc.so.6');

  await ui.button('Copy report').click();
  await textOf(page.getByRole('status')).toContain('Copied');
  expect(run('xclip', '-o', '-selection', 'clipboard')).toMatch(/^#.*app/);
});
