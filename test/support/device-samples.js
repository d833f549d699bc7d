// Real compiler output for the device tests. nvcc is slow, so each build is kept until its inputs change.
import { execFileSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import fs from 'node:fs';
import { tmpdir } from 'node:os';
import { basename, dirname, join } from 'node:path';
import { imagesOf, kernelNamesOf } from '../../src-main/analysis/device/summary.ts';
import { Binary } from '../../src-main/formats/binary.ts';
import { FileSource } from '../../src-main/formats/file-source.ts';
import { bufferSource } from '../../src-main/formats/source.ts';
import { liveMachine } from '../../src-main/machine/machine.ts';
import { EMPTY_CATALOG } from '../../src-main/model/catalog.ts';
import { AS_LINKED } from '../../src-main/model/environment.ts';
import { checkProcess } from '../../src-main/rules/check.ts';
import { ruleOf } from '../../src-main/rules/registry.ts';
import { loadProcess } from '../../src-main/sources/ld-so/load-process.ts';
import { REPOSITORY, build, output } from './workbench.js';

export const CASES = join(REPOSITORY, 'test/device-cases');
export const SAMPLES = join(REPOSITORY, 'test/device-samples');

// Test files run side by side: the lock makes the second wait for the first one's build.
const BUILD_ONCE = '[ -d "$2" ] || { rm -rf "$2.part"; bash "$1" "$2.part" && mv "$2.part" "$2"; }';

function built(script, ...compilers) {
  const hash = createHash('sha256').update(fs.readFileSync(script));
  for (const folder of new Set([join(CASES, 'src'), join(dirname(script), 'src')])) {
    for (const name of fs.readdirSync(folder).sort())
      hash.update(fs.readFileSync(join(folder, name)));
  }
  for (const compiler of compilers) hash.update(output(compiler, '--version'));
  const cache = join(fs.realpathSync(tmpdir()), `linkscope-cases-${process.getuid()}`);
  const folder = join(
    cache,
    `device-${basename(script, '.sh')}-${hash.digest('hex').slice(0, 12)}`,
  );
  fs.mkdirSync(cache, { recursive: true });
  execFileSync('flock', [`${folder}.lock`, 'sh', '-c', BUILD_ONCE, 'sh', script, folder], {
    stdio: 'pipe',
  });
  return folder;
}

export const builtCases = () => built(join(CASES, 'build.sh'), 'nvcc', 'g++');
export const builtCuda = () => built(join(SAMPLES, 'cuda.sh'), 'nvcc', 'g++');
export const builtOffload = () => built(join(SAMPLES, 'offload.sh'), 'gcc', 'clang-19');

/** A library with these files in its read-only data, and the given C beside them. */
export function embedding(files, source) {
  const data = files.map((file) => `.ascii \\"x\\"; .incbin \\"${file}\\"; .byte 0`).join('; ');
  const folder = build(`cat >lib.c <<'EOF'
    __asm__(".section .rodata; ${data}; .text");
    ${source}
EOF
    gcc -shared -fPIC lib.c -o lib.so`);
  return join(folder, 'lib.so');
}
export const LOADS_MODULES =
  'int cuModuleLoadData(); int load(void) { return cuModuleLoadData(); }';

export const binaryAt = (...path) => new Binary(new FileSource(join(...path)));
export const binaryOf = (bytes) => new Binary(bufferSource('sample', bytes));

/** Each image with its kernel names, or null where they could not be read. */
export const listing = (binary) =>
  imagesOf(binary).map((image) => ({ ...image, kernels: kernelNamesOf(binary, image.id).names }));

export function sectionBytes(binary, name) {
  const { offset, size } = binary.elf.section(name);
  return binary.source.read(offset, size);
}

export function findingsOf(program, { gpu = null, driver = null } = {}) {
  const process = loadProcess(liveMachine(), program, AS_LINKED);
  return checkProcess({ process, target: { gpu, driver }, catalog: EMPTY_CATALOG }).findings;
}

export const deviceFindings = (...args) =>
  findingsOf(...args).filter((finding) => ruleOf(finding).side === 'device');
