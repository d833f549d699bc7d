// NVIDIA's own reading of a file, as the independent answer for ours.
import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import { condaPackage } from '../setup/conda.js';

export const cuobjdumpPath = () => join(condaPackage('cuda-cuobjdump=13'), 'bin/cuobjdump');

// A large library's PTX runs to gigabytes, so only the lines that matter reach this process.
const SCRIPT = `set -o pipefail
"$0" -all -symbols -ptx "$1" | { grep -aE '^Fatbin .* code:|^arch = |STO_ENTRY|\\.entry ' || true; }`;
const KINDS = { elf: 'cubin', ptx: 'ptx', nvvm: 'lto-ir' };

/** Each image as `{kind, arch, kernels}`. It does not look outside the named sections. */
export function imagesByCuobjdump(file) {
  const options = { encoding: 'utf8', maxBuffer: 1 << 29 };
  const images = [];
  for (const line of execFileSync('bash', ['-c', SCRIPT, cuobjdumpPath(), file], options).split(
    '\n',
  )) {
    const kind = /^Fatbin (\w+) code:/.exec(line)?.[1];
    const arch = /^arch = (\w+)/.exec(line)?.[1];
    const kernel = /STO_ENTRY +(?!U )(\S+)$/.exec(line)?.[1] ?? /\.entry ([\w$]+)/.exec(line)?.[1];
    if (kind) images.push({ kind: KINDS[kind] ?? kind, arch: null, kernels: [] });
    else if (arch) images.at(-1).arch = arch;
    else if (kernel) images.at(-1).kernels.push(kernel);
  }
  return images;
}

/** One line for each image, in an order that does not depend on who listed them. */
export function imageLines(images) {
  const line = ({ kind, arch, kernels }) => [kind, arch, ...[...new Set(kernels)].sort()].join(' ');
  return images.map(line).sort();
}
