import js from '@eslint/js';
import svelte from 'eslint-plugin-svelte';
import globals from 'globals';
import ts from 'typescript-eslint';

const forbid = (...patterns) => ({
  '@typescript-eslint/no-restricted-imports': ['error', { patterns }],
});
const electron = { group: ['electron'], message: 'Only desktop/ may use Electron.' };
const sqlite = { group: ['better-sqlite3'], message: 'Only store/ may use SQLite.' };
const downstream = {
  regex: '/(store|scan|cli|desktop|server|workspace|views)/',
  message: 'Data goes one way: bytes, facts, index, process, findings, view.',
};

export default ts.config(
  { ignores: ['out', 'dist'] },
  js.configs.recommended,
  ts.configs.strict,
  svelte.configs.recommended,
  { languageOptions: { globals: { ...globals.node, ...globals.browser } } },
  {
    files: ['**/*.svelte', '**/*.svelte.ts'],
    languageOptions: { parserOptions: { parser: ts.parser } },
  },
  { files: ['src-main/**'], rules: forbid(electron, sqlite) },
  { files: ['src-main/desktop/**'], rules: forbid(sqlite) },
  { files: ['src-main/store/**'], rules: forbid(electron) },
  {
    files: ['src-main/{base,elf,device,names,machine,loader,findings}/**'],
    rules: { ...forbid(electron, sqlite, downstream), 'no-console': 'error' },
  },
  {
    files: ['src-renderer/**'],
    rules: forbid(electron, sqlite, {
      regex: '^node:|src-main/(?!api/|base/(text|collections))',
      message: 'The renderer imports only api/ and the pure helpers of base/.',
    }),
  },
);
