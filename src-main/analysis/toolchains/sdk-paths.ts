// Recognises the NVIDIA HPC SDK, and PGI before it, in a path. Sites install it anywhere, but the
// installer names the last folders, and the compilers write them into every run path:
//
//   .../Linux_x86_64/24.1/compilers/lib    .../Linux_x86_64/24.1/cuda/12.3/lib64
//   .../linux86-64-llvm/19.10/lib          .../linux86-64-llvm/2019/cuda/10.1/lib64
import { posix } from 'node:path';
import type { ElfFile } from '../../formats/elf/elf-file.ts';
import type { SdkPlace } from '../../model/toolchain.ts';

/** The year and the month. */
const RELEASE = String.raw`(?<release>\d\d\.(?:1[0-2]|[1-9]))`;

const LAYOUTS = [
  { product: 'NVHPC', root: `/Linux_(?<processor>x86_64|aarch64|ppc64le)/${RELEASE}(?=/|$)` },
  { product: 'PGI', root: `/linux(?<processor>86-64|power)(?:-(?:no)?llvm)?/${RELEASE}(?=/|$)` },
  // A site may keep the release's folder alone, as nvhpc/24.1 or nvhpc-24.1.
  { product: 'NVHPC', root: `(?<![\\d.])${RELEASE}(?=/(?:REDIST/)?compilers/lib(?:/|$))` },
] as const;
const PATTERNS = LAYOUTS.map(({ product, root }) => ({ product, pattern: new RegExp(root) }));

const PGI_PROCESSORS: Record<string, string> = { '86-64': 'x86_64', power: 'ppc64le' };
const CUDA_FOLDER = /\/(?:cuda|math_libs|comm_libs)\/(\d+\.\d+)(?:\/|$)/;
const RUNTIME_FOLDER = { NVHPC: /^(\/REDIST)?\/compilers\/lib$/, PGI: /^\/(lib|libso|REDIST)$/ };

/** The release that a file or folder lies in. Nothing is read: the path need not exist. */
export function sdkAt(path: string): SdkPlace | null {
  const normal = posix.normalize(path);
  for (const { product, pattern } of PATTERNS) {
    const match = pattern.exec(normal);
    if (!match?.groups?.release) continue;
    const { release, processor } = match.groups;
    const root = normal.slice(0, match.index + match[0].length);
    return {
      product,
      release,
      root,
      processor: processor ? (PGI_PROCESSORS[processor] ?? processor) : null,
      cuda: CUDA_FOLDER.exec(normal.slice(root.length))?.[1] ?? null,
    };
  }
  return null;
}

/** The release, if this is the folder of its own runtime (libnvc, libacchost) and not of CUDA or MPI. */
export function sdkOfRuntimeFolder(folder: string): SdkPlace | null {
  const sdk = sdkAt(folder);
  const inside = posix.normalize(folder).slice(sdk?.root.length).replace(/\/$/, '');
  return sdk && RUNTIME_FOLDER[sdk.product].test(inside) ? sdk : null;
}

/**
 * The SDK whose runtime a file was linked against, with the folder of its run path that says so.
 * Of several, it is the first, unless one has the `preferred` release.
 */
export function sdkOfRunPath(
  elf: ElfFile,
  preferred?: string | null,
): (SdkPlace & { folder: string }) | null {
  const folders = (elf.dynamic?.runpath ?? elf.dynamic?.rpath)?.split(':') ?? [];
  const sdks = folders.flatMap((folder) => {
    const sdk = sdkOfRuntimeFolder(folder);
    return sdk ? { ...sdk, folder } : [];
  });
  const sdk = sdks.find(({ release }) => release === preferred) ?? sdks[0];
  if (!sdk) return null;
  // NVHPC keeps CUDA in the release's folder, and PGI beside it, in a folder named for the year.
  const top = sdk.product === 'PGI' ? posix.dirname(sdk.root) : sdk.root;
  const cuda = folders
    .map(posix.normalize)
    .filter((folder) => folder.startsWith(`${top}/`))
    .map((folder) => CUDA_FOLDER.exec(folder.slice(top.length))?.[1]);
  return { ...sdk, cuda: cuda.find(Boolean) ?? null };
}
