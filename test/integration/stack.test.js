import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import { beforeAll, describe, expect, test } from 'vitest';
import { deviceRanges } from '../../src-main/report/data/device-range.ts';
import { imageGroupsOf } from '../../src-main/analysis/device/image-groups.ts';
import { layOutMap } from '../../src-main/report/svg/map/layout.ts';
import { emphasisOf } from '../../src-main/report/svg/stack/emphasis.ts';
import { placeStack } from '../../src-main/report/svg/stack/place.ts';
import { contentOf, planStack } from '../../src-main/report/svg/stack/plan.ts';
import { sceneOf } from '../support/scenes.js';

/** The graph's pane in a window of 1440 by 900. */
const PANE = { width: 800, height: 510 };

const stackOf = (scene, room = PANE) =>
  placeStack(planStack(scene.process, scene.lens, room), scene);

const overlap = (a, b) =>
  a.x < b.x + b.width && b.x < a.x + a.width && a.y < b.y + b.height && b.y < a.y + a.height;

describe.each(['/usr/bin/gdb', '/usr/lib/chromium/chromium'])('the stack of %s', (program) => {
  let scene;
  beforeAll(() => void (scene = sceneOf(program, { trace: 'malloc' })));

  test('fits the pane, with every library once and no box over another', () => {
    const { width, height, boxes } = stackOf({ ...scene, trace: null });
    expect(width).toBeLessThanOrEqual(PANE.width);
    expect(height).toBeLessThanOrEqual(PANE.height);
    const numbers = boxes.flatMap(({ tiles }) => tiles.map(({ number }) => Number(number)));
    expect(numbers.sort((a, b) => a - b)).toEqual([...scene.process.objects.keys()]);
    expect(boxes.filter((a) => boxes.some((b) => a !== b && overlap(a, b)))).toEqual([]);
  });

  test('has no edge or traced line that runs through a box', () => {
    const stack = stackOf(scene);
    const { lines } = emphasisOf(stack, scene);
    expect(lines.map(({ kind }) => kind)).toContain('binds');
    const uprights = [...stack.edges, ...lines].flatMap(({ route }) =>
      route.slice(1).flatMap((to, at) => {
        const { x, y } = route[at];
        return x === to.x ? { x, y: Math.min(y, to.y), width: 0, height: Math.abs(y - to.y) } : [];
      }),
    );
    expect(uprights.filter((line) => stack.boxes.some((box) => overlap(line, box)))).toEqual([]);
  });
});

test('a process that is read again needs no new plan, and one under a lens does', () => {
  const content = (options) => {
    const { process, lens } = sceneOf('/usr/bin/curl', options);
    return contentOf(process, lens);
  };
  expect(content({})).toBe(content({ trace: 'malloc' }));
  expect(content({ lens: 'curl_*' })).not.toBe(content({}));
});

test('an edge counts the symbols that ld.so binds between its two boxes', () => {
  const program = '/usr/bin/curl';
  const env = { LD_DEBUG: 'bindings', LD_BIND_NOW: '1' };
  const { stderr } = spawnSync(program, ['--version'], {
    env,
    encoding: 'utf8',
    maxBuffer: 1 << 28,
  });
  const lines = new Set(stderr.match(/binding file \/.* to \/.*/g));
  const bindings = [...lines].map((line) =>
    /file (\S+) .* to (\S+) /
      .exec(line)
      .slice(1)
      .map((path) => fs.realpathSync(path)),
  );
  const holds = ({ members }, path) => members.some((member) => member.path === path);
  const { edges } = stackOf(sceneOf(program), { width: 1240, height: 720 });
  expect(edges.length).toBeGreaterThan(8);
  for (const { upper, lower, down } of edges) {
    const seen = bindings.filter(([from, to]) => holds(upper, from) && holds(lower, to));
    expect(down, `${upper.title} to ${lower.title}`).toBe(seen.length);
  }
});

test.each([
  ['50 52 60 70 75 80 86 90 90a 100 120a', ['sm_50–sm_120']],
  ['70 90', ['sm_70', 'sm_90']],
  ['60 70 90 100', ['sm_60–sm_70', 'sm_90–sm_100']],
  ['90a', ['sm_90a']],
])('machine code for %s reads as %j', (archs, labels) => {
  const images = archs
    .split(' ')
    .map((sm) => ({ kind: 'cubin', arch: `sm_${sm}`, undecoded: null, size: 1 }));
  expect(deviceRanges(imageGroupsOf(images)).map(({ label }) => label)).toEqual(labels);
});

test('on the map every file is in one cell, and enlarging small ones reaches each in the end', () => {
  const origins = Array.from({ length: 60 }, (_, at) => ({
    id: `${at}`,
    name: `${at}`,
    version: '',
  }));
  const files = Array.from({ length: 2000 }, (_, at) => ({
    path: `/lib${at}.so`,
    size: Math.ceil(1e9 / (at + 1) ** 1.5),
    origin: Math.floor(Math.sqrt(at)),
    chips: [],
  }));
  const cellsOf = (focus) =>
    layOutMap({ origins, files }, focus, PANE).regions.flatMap(({ cells }) => cells);
  expect(cellsOf({}).flatMap((cell) => cell.files)).toHaveLength(files.length);
  const cellOfLast = (focus) => cellsOf(focus).find((cell) => cell.files.includes(files.at(-1)));
  let cell = cellOfLast({});
  for (let clicks = 0; cell.focus && clicks < 6; clicks++) cell = cellOfLast(cell.focus);
  expect(cell.name).toBe('lib1999.so');
});
