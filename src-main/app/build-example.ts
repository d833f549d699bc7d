import { execFile } from 'node:child_process';
import { createHash } from 'node:crypto';
import fs from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { promisify } from 'node:util';
import { InputError, atPath, errorCode, reasonOf } from '../base/errors.ts';
import { cacheFolder } from '../base/user-folders.ts';

// Bundled as text, so they are there however linkscope was installed or packaged.
const SOURCES = Object.entries(
  import.meta.glob<string>('../../resources/example/*', {
    query: '?raw',
    import: 'default',
    eager: true,
  }),
).map(([path, text]) => ({ name: basename(path), text }));

const FIRST_FAILURE = 'openacc/broken/saxpy-broken';
const BUILD_TIMEOUT_MS = 120_000;

const run = promisify(execFile);

/** Home folders are often shared by machines of different kinds, so the processor counts too. */
function versionOfSources(): string {
  const hash = createHash('sha256').update(JSON.stringify([process.arch, SOURCES]));
  return hash.digest('hex').slice(0, 8);
}

async function requireCompiler(name: string): Promise<void> {
  await run(name, ['--version']).catch((error: unknown) => {
    const cause = errorCode(error) === 'ENOENT' ? 'not found on PATH' : reasonOf(error);
    throw new InputError(name, `${cause}; the example is built from source and needs gcc and g++`);
  });
}

function writeSources(folder: string): void {
  fs.mkdirSync(join(folder, 'src'));
  for (const { name, text } of SOURCES) {
    fs.writeFileSync(join(folder, name === 'README.txt' ? '' : 'src', name), text);
  }
}

async function compile(folder: string, root: string): Promise<void> {
  try {
    await run('/bin/sh', [join(folder, 'src/build.sh')], { timeout: BUILD_TIMEOUT_MS });
  } catch (error) {
    const said = error instanceof Error && 'stderr' in error ? String(error.stderr).trim() : '';
    const cause = said.split('\n').slice(0, 3).join(' ') || 'the compiler did not finish';
    throw new InputError(root, `the example could not be built: ${cause}`);
  }
}

const isBuilt = (root: string) => fs.existsSync(join(root, FIRST_FAILURE));

function publish(folder: string, root: string): void {
  try {
    if (!isBuilt(root)) fs.rmSync(root, { recursive: true, force: true });
    fs.renameSync(folder, root);
  } catch (error) {
    // Another window may have finished the same build first.
    if (!isBuilt(root)) throw error;
  }
}

/** Builds beside `root` and renames, so that half an example is never seen. */
async function build(root: string): Promise<void> {
  await requireCompiler('gcc');
  await requireCompiler('g++');
  const folder = atPath(root, () => {
    fs.mkdirSync(dirname(root), { recursive: true });
    return fs.mkdtempSync(`${root}.building-`);
  });
  try {
    atPath(root, () => writeSources(folder));
    await compile(folder, root);
    atPath(root, () => publish(folder, root));
  } finally {
    fs.rmSync(folder, { recursive: true, force: true });
  }
}

/** The example's folder, built on first use, and the program to open it on. Both are real paths. */
export async function buildExample(): Promise<{ root: string; program: string }> {
  const place = join(cacheFolder(), `example-${versionOfSources()}`);
  if (!isBuilt(place)) await build(place);
  const root = fs.realpathSync(place);
  return { root, program: join(root, FIRST_FAILURE) };
}
