import { availableParallelism } from 'node:os';
import { join } from 'node:path';
import { svelte } from '@sveltejs/vite-plugin-svelte';
import { defineConfig } from 'vitest/config';

const MINUTE = 60_000;

const EVERYDAY = {
  include: ['test/**/*.test.js'],
  exclude: ['test/field/**'],
  testTimeout: 2 * MINUTE,
  hookTimeout: 5 * MINUTE,
  // One more than there are cores, since a window test spends much of its time waiting.
  maxWorkers: Math.min(availableParallelism() + 1, 8),
  maxConcurrency: 2,
  // The tests start the built command thousands of times, and Node would compile it for each.
  env: { NODE_COMPILE_CACHE: join(import.meta.dirname, 'node_modules/.cache/compiled') },
};

const UNIT = { ...EVERYDAY, include: ['test/unit/**/*.test.js'] };

/** Real software that is too large for CI. One file at a time, since some of them measure. */
const FIELD = {
  include: ['test/field/**/*.test.js'],
  testTimeout: 20 * MINUTE,
  hookTimeout: 60 * MINUTE,
  maxWorkers: 1,
};

export default defineConfig(({ mode }) => ({
  plugins: [svelte()],
  test: { field: FIELD, unit: UNIT }[mode] ?? EVERYDAY,
}));
