import { availableParallelism } from 'node:os';
import { svelte } from '@sveltejs/vite-plugin-svelte';
import { defineConfig } from 'vitest/config';

export default defineConfig({
  plugins: [svelte()],
  test: {
    include: ['test/**/*.test.js'],
    testTimeout: 120_000,
    hookTimeout: 300_000,
    // vitest spares a core for itself, but here it only waits on compilers.
    maxWorkers: Math.min(availableParallelism(), 8),
  },
});
