// The window on the glibc of RHEL 8. conda-forge builds GTK for such systems, so its copy stands in
// for the distribution's, and a copy of Electron is pointed at that and at the old loader.
import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { condaPackage } from '../setup/conda.js';
import { panesOf } from '../support/panes.js';
import { textOf } from '../support/seeing.js';
import { electronFolder, launchWindow } from '../support/window.js';
import { build, output, scratch } from '../support/workbench.js';

const DESKTOP = 'gtk3 nss libcups dbus at-spi2-atk alsa-lib libxkbcommon libudev1 libgbm';

function electronOnGlibc228() {
  const glibc = join(condaPackage('sysroot_linux-64=2.28'), 'x86_64-conda-linux-gnu/sysroot/lib64');
  const desktop = join(condaPackage(...DESKTOP.split(' ')), 'lib');
  const folder = join(scratch(), 'electron');
  output('cp', '-r', fs.realpathSync(electronFolder()), folder);
  const program = join(folder, 'electron');
  output('patchelf', '--set-interpreter', join(glibc, 'ld-linux-x86-64.so.2'), program);
  return { folder, glibc, libraryPath: `${glibc}:${desktop}` };
}

const librariesOf = (pid) => fs.readFileSync(`/proc/${pid}/maps`, 'utf8').match(/\/\S+\.so\S*/g);

test('on glibc 2.28 the window opens, indexes a folder and finds a name in it', async () => {
  const dir = build(`defs one answer | so libanswer.so
    calls main answer | exe app libanswer.so $RUNPATH'$ORIGIN'`);
  const { folder, glibc, libraryPath } = electronOnGlibc228();
  vi.stubEnv('ELECTRON_OVERRIDE_DIST_PATH', folder);
  const window = await launchWindow([dir], { env: { LD_LIBRARY_PATH: libraryPath } });
  onTestFinished(() => window.close());
  const ui = panesOf(window.page);
  await ui.scanned();
  await ui.openProgram('app');
  // The window answers for its own library path, with which the system's ld.so cannot start `app`.
  expect(spawnSync(join(dir, 'app'), { env: { LD_LIBRARY_PATH: libraryPath } }).status).not.toBe(0);
  await textOf(ui.banner).toMatch(/libc\.so\.6 comes from another glibc/);

  const request = { pattern: 'answer', offset: 0, limit: 1 };
  const found = await window.page.evaluate(
    (request) => window.linkscope.call('index.search', request),
    request,
  );
  expect(found.value.rows).toMatchObject([{ path: join(dir, 'libanswer.so'), defined: true }]);

  const pids = await window.app.evaluate(({ app }) => app.getAppMetrics().map(({ pid }) => pid));
  const libraries = new Set(pids.flatMap(librariesOf));
  expect(libraries).toContain(fs.realpathSync(join(glibc, 'libc.so.6')));
  expect([...libraries].filter((path) => /^(\/usr)?\/lib/.test(path))).toEqual([]);
  expect(window.errors).toEqual([]);
});
