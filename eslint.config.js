import { readdirSync } from 'node:fs';
import js from '@eslint/js';
import svelte from 'eslint-plugin-svelte';
import globals from 'globals';
import ts from 'typescript-eslint';

const GROUND = ['base', 'facts', 'formats', 'machine', 'model'];
const ENGINE = [...GROUND, 'sources', 'analysis', 'rules'];
const ANSWERS = [...ENGINE, 'index', 'snapshot', 'diff', 'report'];

/** Each folder of src-main, and the only other folders that it may import. */
const MAY_IMPORT = {
  base: [],
  facts: ['base'],
  formats: ['base', 'facts'],
  machine: ['base', 'facts', 'formats'],
  model: ['base', 'facts', 'formats', 'machine'],
  sources: GROUND,
  analysis: [...GROUND, 'sources'],
  rules: [...GROUND, 'sources', 'analysis'],
  index: [...GROUND, 'sources', 'analysis'],
  snapshot: [...ENGINE, 'index'],
  diff: ENGINE,
  report: [...ENGINE, 'diff'],
  app: ANSWERS,
  server: [...GROUND, 'app'],
  desktop: [...GROUND, 'app'],
  cli: [...ANSWERS, 'app', 'server'],
};

const unlisted = readdirSync(new URL('src-main', import.meta.url)).filter(
  (folder) => !(folder in MAY_IMPORT),
);
if (unlisted.length > 0) throw new Error(`Give src-main/${unlisted[0]} its place in MAY_IMPORT.`);

const forbid = (...patterns) => ({
  '@typescript-eslint/no-restricted-imports': ['error', { patterns }],
});
const electron = { group: ['electron'], message: 'Only desktop/ may use Electron.' };
const sqlite = { group: ['better-sqlite3'], message: 'Only index/ may use SQLite.' };
const page = { regex: '/src-renderer/', message: 'The page imports src-main, never the reverse.' };

/** The parts of src-main that also run in the page, and so may not need Node. */
const SHARED_WITH_PAGE =
  'facts/|model/|report/data/|report/svg/(graph|stack|map)/|app/protocol/|base/(text|collections|paths|versions|unseen)';

function layer([folder, allowed]) {
  const barred = Object.keys(MAY_IMPORT).filter((other) => ![folder, ...allowed].includes(other));
  const upward = {
    regex: `^(\\.\\./)+(${barred.join('|')})/`,
    message: `${folder}/ may import only: ${allowed.join(', ') || 'itself'}.`,
  };
  const packages = [
    ...(folder === 'desktop' ? [] : [electron]),
    ...(folder === 'index' ? [] : [sqlite]),
  ];
  return {
    files: [`src-main/${folder}/**`],
    rules: {
      ...forbid(upward, page, ...packages),
      'no-console': folder === 'desktop' ? 'off' : 'error',
    },
  };
}

const KNOWN_PREFIXES =
  '_Z[A-Z]|__(cxa|gxx|pgi|nv|cuda|hip|kmpc)|_gfortran|GOMP_|GOACC_|ompi_|P?MPI_[A-Z][a-z]|GLIBC(XX)?_\\d|CXXABI';
const LIBRARY_FILE = String.raw`lib[\w+-]+\.(so|a)[.\d]*`;
const factsOnly = (selector) => ({
  selector,
  message: 'The name of a library or a symbol belongs in src-main/facts.',
});

export default ts.config(
  { ignores: ['out', 'dist', 'electron.vite.config.ts.*.mjs'] },
  js.configs.recommended,
  ts.configs.strict,
  svelte.configs.recommended,
  { languageOptions: { globals: { ...globals.node, ...globals.browser } } },
  {
    files: ['**/*.svelte', '**/*.svelte.ts'],
    languageOptions: { parserOptions: { parser: ts.parser } },
  },
  {
    files: ['resources/launcher/*.js'],
    languageOptions: { sourceType: 'commonjs' },
    rules: { '@typescript-eslint/no-require-imports': 'off' },
  },
  Object.entries(MAY_IMPORT).map(layer),
  {
    files: ['src-main/**', 'src-renderer/**'],
    // A parser spells out its own format, and `explain` matches other programs' words.
    ignores: ['src-main/{facts,formats}/**', 'src-main/rules/explain/**'],
    rules: {
      'no-restricted-syntax': [
        'error',
        factsOnly(`Literal[value=/^(${LIBRARY_FILE}|(${KNOWN_PREFIXES})\\w*)$/]`),
        factsOnly(`Literal[regex.pattern=/\\blib[a-z]+\\\\\\.so|${KNOWN_PREFIXES}/]`),
      ],
    },
  },
  {
    files: ['src-renderer/**'],
    rules: forbid(electron, sqlite, {
      regex: `^node:|src-main/(?!${SHARED_WITH_PAGE})`,
      message:
        'The page imports only the model, view data, the drawing, the protocol and pure helpers.',
    }),
  },
  {
    files: ['src-main/report/svg/*/**'],
    rules: forbid(electron, sqlite, page, {
      regex: `^node:|^\\.\\./(?!(graph|stack|map)/|\\.\\./data/|\\.\\./\\.\\./(${SHARED_WITH_PAGE}))`,
      message:
        'The drawing also runs in the page: import only the model, view data and pure helpers.',
    }),
  },
);
