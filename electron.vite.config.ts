import { readFile } from 'node:fs/promises';
import { createRequire } from 'node:module';
import { basename, dirname, join } from 'node:path';
import { svelte } from '@sveltejs/vite-plugin-svelte';
import { defineConfig } from 'electron-vite';
import type { Plugin } from 'vite';

/** Bundles the file behind each `import.meta.resolve('...')`: a worker's source, or an asset. */
const bundleResolvedFiles: Plugin = {
  name: 'bundle-resolved-files',
  async transform(code, importer) {
    const calls = [...code.matchAll(/import\.meta\.resolve\(["']([^"']+)["']\)/g)];
    if (calls.length === 0) return null;
    for (const [call, specifier = ''] of calls) {
      const id = specifier.startsWith('.')
        ? join(dirname(importer), specifier)
        : createRequire(importer).resolve(specifier);
      const reference = id.endsWith('.ts')
        ? this.emitFile({ type: 'chunk', id })
        : this.emitFile({ type: 'asset', name: basename(id), source: await readFile(id) });
      code = code.replace(call, `import.meta.ROLLUP_FILE_URL_${reference}`);
    }
    return code;
  },
  // Vite would make it a path on a web server.
  resolveFileUrl: {
    order: 'pre',
    handler: ({ relativePath }) => `new URL(${JSON.stringify(relativePath)}, import.meta.url).href`,
  },
};

const REQUIRE = `globalThis.process.getBuiltinModule('node:module').createRequire(import.meta.url)`;

/**
 * Importing a module of Node's loads all that it exports lazily, and importing a CommonJS package
 * starts a parser for its exports: a quarter of a short command's time. Requiring them does neither.
 */
const requireExternals: Plugin = {
  name: 'require-externals',
  renderChunk: (code) =>
    code.replace(
      /^import (\{.*\}|[\w$]+) from ("node:[\w/]+"|"better-sqlite3");$/gm,
      (_, names: string, id: string) =>
        `const ${names.replaceAll(' as ', ': ')} = ${REQUIRE}(${id});`,
    ),
};

/** commander imports this for subcommands that are programs, which we lack. It loads 20 modules. */
const commanderWithoutSpawn: Plugin = {
  name: 'commander-without-spawn',
  transform: (code, id) =>
    id.endsWith('/commander/lib/command.js')
      ? code.replace(/import childProcess from .*/, 'const childProcess = null;')
      : null,
};

export default defineConfig({
  main: {
    plugins: [bundleResolvedFiles, requireExternals, commanderWithoutSpawn, svelte()],
    build: {
      target: 'node20',
      rollupOptions: {
        input: { cli: 'src-main/cli/main.ts', desktop: 'src-main/desktop/main.ts' },
        // One flat folder, so that `import.meta.dirname` means the same in every module.
        output: { chunkFileNames: '[name]-[hash].js' },
      },
    },
  },
  preload: {
    build: {
      // A sandboxed renderer loads only CommonJS.
      rollupOptions: { input: 'src-main/desktop/preload.ts', output: { format: 'cjs' } },
    },
  },
  renderer: {
    root: 'src-renderer',
    plugins: [svelte()],
    build: {
      rollupOptions: { input: 'src-renderer/index.html', checks: { bundlerTimings: false } },
    },
  },
});
