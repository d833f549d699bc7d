import { dirname, join } from 'node:path';
import { svelte } from '@sveltejs/vite-plugin-svelte';
import { defineConfig } from 'electron-vite';
import type { Plugin } from 'vite';
import { buildForOldGlibc } from './resources/setup/old-glibc.ts';

/** Bundles the worker behind each `import.meta.resolve('./worker.ts')`. */
const bundleWorkers: Plugin = {
  name: 'bundle-workers',
  transform(code, importer) {
    const calls = [...code.matchAll(/import\.meta\.resolve\(["']([^"']+)["']\)/g)];
    if (calls.length === 0) return null;
    for (const [call, specifier = ''] of calls) {
      const reference = this.emitFile({ type: 'chunk', id: join(dirname(importer), specifier) });
      code = code.replace(call, `import.meta.ROLLUP_FILE_URL_${reference}`);
    }
    return code;
  },
  // Vite would make it a path on a web server.
  resolveFileUrl: {
    order: 'pre',
    handler: ({ relativePath }) =>
      `require('node:url').pathToFileURL(__dirname + ${JSON.stringify(`/${relativePath}`)}).href`,
  },
};

/**
 * The main process is built as CommonJS, which Node starts sooner than ES modules: importing one of
 * its own modules loads all that the module would otherwise load lazily.
 */
const markAsCommonJs: Plugin = {
  name: 'mark-as-commonjs',
  generateBundle() {
    this.emitFile({ type: 'asset', fileName: 'package.json', source: '{ "type": "commonjs" }\n' });
  },
};

const COSTLY_BUILTIN = /require\(("node:(?:child_process|crypto|fs|module|url|zlib)")\)/g;

/**
 * Node takes up to 25 ms to load each of these, a tenth of a short command, and most runs never call
 * them. So each is loaded when one of its members is first read. The proxy is a prototype, since
 * the bundler copies a module's own properties for every importer. That copy is why fs is here.
 */
const loadBuiltinsOnUse: Plugin = {
  name: 'load-builtins-on-use',
  renderChunk: (code) =>
    code.replace(
      COSTLY_BUILTIN,
      '((loaded) => Object.create(new Proxy({}, { get: (_, member) => (loaded ??= require($1))[member] })))()',
    ),
};

const sqliteForOldGlibc: Plugin = {
  name: 'sqlite-for-old-glibc',
  writeBundle({ dir = '' }) {
    const problem = buildForOldGlibc(process.cwd(), dir);
    if (problem) this.warn(`the index will need glibc 2.34 or later: ${problem}`);
  },
};

const anyOf = (...parts: string[]) => new RegExp(parts.join('|'));

/**
 * Each file costs a short command half a millisecond, and the bundler would make dozens of small
 * ones. A group also takes all that its modules import, unless an earlier group has it.
 */
const GROUPS = [
  {
    name: 'ground',
    test: anyOf(
      'src-main/base/(?!encodings|read-log|output-file)',
      'src-main/machine/(?!packed|read-ahead|programs|linked-parts)',
      'store/location.ts',
      'cli/(waiting|progress).ts',
      'text/(incomplete|columns).ts',
      'facts/nvhpc.ts',
      'valibot',
    ),
  },
  {
    name: 'loader',
    test: anyOf('app/(session|site-settings).ts', 'launch/default-target.ts', 'search-text.ts'),
  },
];

/** Vite collects the licence text of each package that it bundles. */
const license = { fileName: 'LICENSES.md' };

export default defineConfig({
  main: {
    plugins: [bundleWorkers, markAsCommonJs, loadBuiltinsOnUse, sqliteForOldGlibc, svelte()],
    build: {
      target: 'node20',
      license,
      rollupOptions: {
        input: { cli: 'src-main/cli/main.ts', desktop: 'src-main/desktop/main.ts' },
        // One flat folder, so that `import.meta.dirname` means the same in every module.
        output: {
          format: 'cjs',
          // Commander's alone are 40 kB, which every command would read.
          comments: { jsdoc: false },
          entryFileNames: '[name].js',
          chunkFileNames: '[name]-[hash].js',
          codeSplitting: { groups: GROUPS },
        },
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
      license,
      rollupOptions: { input: 'src-renderer/index.html', checks: { bundlerTimings: false } },
    },
  },
});
