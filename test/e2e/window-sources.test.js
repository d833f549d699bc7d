// The window on what users start from: a message, a recording, an install, a build log, NVHPC's output.
import { spawn, spawnSync } from 'node:child_process';
import fs from 'node:fs';
import { dirname, join } from 'node:path';
import { describe, expect, onTestFinished, test } from 'vitest';
import { imagesByCuobjdump } from '../support/cuobjdump.js';
import { LOADS_MODULES, builtCuda, embedding } from '../support/device-samples.js';
import { nvhpcTwin } from '../support/nvhpc-twins.js';
import { accessibilityFaults, textOf, textsOf } from '../support/seeing.js';
import { serve } from '../support/served.js';
import { build, linkscope } from '../support/workbench.js';

const dir = build(`
  defs gone gone | so libgone.so.1
  calls main gone | exe install/bin/lonely libgone.so.1; rm libgone.so.1
  # A folder with only one failing program would open on it.
  cp install/bin/lonely install/bin/second
  defs one pick | so install/lib/libone.so
  calls main pick | exe install/bin/picker install/lib/libone.so $RUNPATH'$ORIGIN/../lib'
  { defs two pick; calls plugin_main pick; } | so libtwo.so
  host host < /dev/null

  calls main high | gcc -x c -c - -o main.o
  relay high low | gcc -x c -c - -o high.o; ar rcs libhigh.a high.o
  defs ok low | gcc -x c -c - -o low.o; ar rcs liblow.a low.o
  echo 'gcc main.o -L. -llow -lhigh -o sim' > build.log
  for target in first second; do mkdir -p made/CMakeFiles/$target.dir; done; touch made/CMakeCache.txt
  echo 'gcc ../main.o -L.. -lhigh -llow -o first' > made/CMakeFiles/first.dir/link.txt
  echo 'gcc -llow -lhigh ../main.o -L.. -o second' > made/CMakeFiles/second.dir/link.txt
`);

test('a pasted message leads to its finding', async () => {
  const tab = await serve([dir]);
  await tab.page.getByTitle('Open and add folders').click();
  await tab.button('Explain an error message').click();
  const { stderr } = spawnSync(join(dir, 'install/bin/lonely'), { encoding: 'utf8' });
  await tab.page.getByLabel('Error message or job log').fill(` 3: ${stderr}`);
  await textOf(tab.region('Explanation')).toMatch(/missing-library.*libgone\.so\.1/);
  await tab.button('Show in the graph').click();
  await textOf(tab.nodes('missing')).toContain('libgone.so.1');
  await tab.page.reload();
  await textOf(tab.region('Your message')).toMatch(/explained by.*libgone/);
});

test('a log is explained from its path, and from a paste of megabytes', async () => {
  const { stderr } = spawnSync(join(dir, 'install/bin/lonely'), { encoding: 'utf8' });
  const log = `${'step 1, residual 0.5\n'.repeat(250_000)}${stderr}`;
  fs.writeFileSync(join(dir, 'slurm-1.out'), log);
  const tab = await serve([dir]);
  await tab.page.getByTitle('Open and add folders').click();
  await tab.button(/^Open folder/).click();
  await tab.page.getByLabel('Path').fill(join(dir, 'slurm-1.out'));
  await tab.page.keyboard.press('Enter');
  await textOf(tab.region('Explanation')).toMatch(/missing-library.*libgone\.so\.1/);
  const paste = (box, text) => {
    box.value = text;
    box.dispatchEvent(new Event('input', { bubbles: true }));
  };
  const oneLine = `${'residual 0.5 '.repeat(400_000)}libgomp: TODO`;
  await tab.page.getByLabel('Error message or job log').evaluate(paste, oneLine);
  await textOf(tab.region('Explanation')).toContain('GNU libgomp');
});

test('a message is explained once the environment that it asks for is given', async () => {
  const old = build('defs old other | so libone.so');
  const env = { LD_LIBRARY_PATH: old };
  const { stderr } = spawnSync(join(dir, 'install/bin/picker'), { encoding: 'utf8', env });
  const tab = await serve([join(dir, 'install'), old]);
  await tab.page.getByTitle('Open and add folders').click();
  await tab.button('Explain an error message').click();
  await tab.page.getByLabel('Error message or job log').fill(stderr);
  await textOf(tab.region('Explanation')).toContain('Give the environment');
  await tab.page.keyboard.press('Escape');
  await tab.paste(`LD_LIBRARY_PATH=${old}`);
  await textOf(tab.region('Your message')).toMatch(/explained by.*pick/);
});

test('an install shows its findings, what it requires, and who needs a library', async () => {
  const tab = await serve([join(dir, 'install')]);
  await textOf(tab.banner).toMatch(/^Error .*libgone\.so\.1/);
  await tab.tab('Requires').click();
  await textOf(tab.view).toMatch(/glibc ?2\.34/);
  await tab.tab('Who needs').click();
  await tab.view.getByRole('textbox').fill('libone');
  await tab.page.keyboard.press('Enter');
  await textOf(tab.view).toContain('bin/picker');
  expect(await accessibilityFaults(tab.page)).toEqual([]);
});

test('a recording shows what the run opened, and takes another import order', async () => {
  const recording = join(dir, 'run.rec');
  const opened = [`${dir}/install/lib/libone.so,global`, `${dir}/libtwo.so`];
  linkscope(['record', '-o', recording, '--', join(dir, 'host'), ...opened]);
  const tab = await serve([recording]);
  await textOf(tab.region('Real run')).toContain('as recorded in run.rec');
  await tab.trace('pick');
  await textOf(tab.nodes('wins')).toContain('libone.so');
  await tab.button('Details', tab.region('Real run')).click();
  await tab.button(/^Move .*libtwo.* up/).click();
  await textOf(tab.nodes('wins')).toContain('libtwo.so');
  await textOf(tab.region('Real run')).toContain('what is shown is a prediction');
});

test('a running process is shown', async () => {
  const sleeper = spawn('sleep', ['60']);
  onTestFinished(() => sleeper.kill());
  const tab = await serve(['--pid', String(sleeper.pid)]);
  await textOf(tab.region('Real run')).toContain(`process ${sleeper.pid}, as it runs`);
  await textOf(tab.loadOrder).toContain('libc.so.6');
});

describe('a link line', () => {
  const piecesOf = ({ page }) => page.getByRole('list', { name: 'Link line' }).getByRole('button');

  test('is a row that traces a symbol, and can be reordered by drag or keys', async () => {
    const tab = await serve([join(dir, 'build.log')]);
    await textOf(tab.banner).toMatch(/^Error GNU ld will fail to link sim/);
    await textsOf(piecesOf(tab)).toEqual([
      'main.o',
      '-L.',
      '-llow passed over',
      '-lhigh needs it',
      '-o sim',
    ]);
    expect(await accessibilityFaults(tab.page)).toEqual([]);

    await piecesOf(tab).nth(3).dragTo(piecesOf(tab).nth(2));
    await textOf(tab.banner).toContain('GNU ld will link sim');
    await tab.button(/^low$/, tab.view).click();
    await textOf(piecesOf(tab).nth(3)).toBe('-llow wins');
    await piecesOf(tab).nth(3).press('Shift+ArrowLeft');
    await textOf(tab.inspector).toContain('It stays undefined');
  });

  test('of a build folder is the one that fails, until it is really fixed', async () => {
    const tab = await serve([join(dir, 'made')]);
    await textOf(tab.banner).toMatch(/^Error GNU ld will fail to link second/);
    await textOf(tab.page.getByLabel('Link', { exact: true })).toContain('second (will fail)');

    await piecesOf(tab).first().focus();
    await Promise.all([1, 2].map(() => tab.page.keyboard.press('Shift+ArrowRight')));
    await textOf(tab.region('Trial')).toContain('2 changes');
    await tab.button('Reset').click();

    await tab.button('Try this fix').click();
    await textOf(tab.region('Trial')).toContain('1 change');
    build(
      "echo 'gcc ../main.o -L.. -lhigh -llow -o second' > made/CMakeFiles/second.dir/link.txt",
      dir,
    );
    await tab.button('Refresh').click();
    await textOf(tab.banner).toMatch(/^No findings GNU ld will link second/);
    expect(await tab.region('Trial').count()).toBe(0);
  });

  test('takes its corrected line, and shows the program that it would make', async () => {
    const tab = await serve([join(dir, 'build.log')]);
    await tab.button('Try this fix').click();
    await tab.button('Show what it would load').click();
    await textOf(tab.loadOrder).toMatch(/^0 sim 1 libc\.so\.6/);
    await tab.button('Show the link line').click();
    await tab.button('Reset').click();
    await textOf(tab.banner).toMatch(/^Error/);
  });
});

test('an NVHPC file says what built it, and its regions can be searched', async () => {
  const twin = nvhpcTwin({
    sources: { 'solver.f90': ['solve_12_gpu'], 'halo.f90': ['swap_7_gpu'] },
  });
  const tab = await serve([twin, dirname(twin)]);
  await tab.graph.waitFor();
  await tab.tab('Device code').click();
  await tab.page.keyboard.press('o');
  await textOf(tab.inspector).toMatch(/Compiler NVHPC.*Built for -acc=gpu/);
  await textOf(tab.options('Kernels')).toMatch(
    /^halo\.f90:7 swap swap_7_gpu .*solver\.f90:12 solve/,
  );
  await tab.page.getByLabel('Filter kernels').fill('solver.f90');
  await textOf(tab.view).toContain('1 of 2 kernels');

  // As at 200% zoom: one pane at a time.
  await tab.page.setViewportSize({ width: 640, height: 400 });
  await tab.tab('View').click();
  const row = tab.view.getByRole('rowheader').getByRole('button');
  await row.click();
  await row.click();
  await tab.options('Kernels').click();
  await textOf(tab.inspector).toMatch(/^Kernel/);
  await tab.page.reload();
  await textOf(tab.inspector).toMatch(/^Kernel/);
  await tab.page.goBack();
  await textOf(tab.view).toContain('1 of 2 kernels');
});

test("a library built by nvcc opens on its kernels, and its counts are cuobjdump's", async () => {
  const library = join(builtCuda(), 'libsuffixes.so');
  const images = imagesByCuobjdump(library);
  const kernels = new Set(images.flatMap((image) => image.kernels));
  const tab = await serve([library]);
  await tab.graph.waitFor();
  await tab.tab('Device code').click();
  await textOf(tab.view).toContain(`${images.length} images (1 empty, from the link step)`);
  await textOf(tab.view).toContain(`${kernels.size} kernels`);
});

test('images in data are counted apart, since cuobjdump does not see them', async () => {
  const files = ['kinds.cubin', 'kinds.ptx'].map((name) => join(builtCuda(), name));
  const tab = await serve([embedding(files, LOADS_MODULES)]);
  await tab.graph.waitFor();
  await tab.tab('Device code').click();
  await textOf(tab.view).toContain('0 images, and 2 in its data, where cuobjdump does not look');
});

test('a search of the index says that a damaged file may hold the name', async () => {
  const folder = build(`
    defs ok sound | so libsound.so
    cp libsound.so libother.so
    defs ok hidden | so whole; head -c 3000 whole > libcut.so; rm whole
  `);
  const ui = await serve([folder]);
  await ui.search.fill('sound');
  await textOf(ui.drawer).toMatch(/in the index 1 path not searched in full/);
  await ui.search.fill('hidden');
  await textOf(ui.drawer).toMatch(/It may be in \S+libcut\.so: truncated/);
  await ui.button('1 path not searched in full').click();
  await textOf(ui.page.getByRole('dialog')).toContain('libcut.so');
});
