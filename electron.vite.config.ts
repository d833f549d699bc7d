import { existsSync } from 'node:fs';
import { svelte } from '@sveltejs/vite-plugin-svelte';
import { defineConfig } from 'electron-vite';

const entries = {
  cli: 'src-main/cli/main.ts',
  desktop: 'src-main/desktop/main.ts',
};
const preload = 'src-main/desktop/preload.ts';
const page = 'src-renderer/index.html';

export default defineConfig({
  main: {
    plugins: [svelte()],
    build: {
      rollupOptions: {
        input: Object.fromEntries(Object.entries(entries).filter(([, path]) => existsSync(path))),
      },
    },
  },
  ...(existsSync(preload) && {
    preload: {
      build: { rollupOptions: { input: { preload }, output: { format: 'cjs' } } },
    },
  }),
  ...(existsSync(page) && {
    renderer: {
      root: 'src-renderer',
      plugins: [svelte()],
      build: { rollupOptions: { input: page } },
    },
  }),
});
