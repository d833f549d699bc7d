// How NVHPC's runtime differs from CUDA's in choosing an image.
import { CUDA_FORTRAN_PREFIX, LINK_MARKS } from '../../../facts/nvhpc-calls.ts';
import { ACC_CALL_PREFIX } from '../../../facts/nvhpc.ts';
import type { Binary } from '../../../formats/binary.ts';
import type { Container } from '../../../formats/device/container.ts';
import { registeredContainersOf } from '../../../formats/device/inventory.ts';
import { unmangledImportsOf } from '../../../formats/elf/imports.ts';
import { smOf } from './route.ts';

const importsIn = (binary: Binary) =>
  binary.format === 'elf' ? unmangledImportsOf(binary.elf) : [];

/** Plain CUDA Fortran hands its code to CUDA's own runtime, and not to the OpenACC one. */
export function isPlainCudaFortran(binary: Binary): boolean {
  const imports = importsIn(binary);
  return (
    imports.some((name) => name.startsWith(CUDA_FORTRAN_PREFIX)) &&
    !imports.some((name) => name.startsWith(ACC_CALL_PREFIX))
  );
}

/** Built with -acc=gpu,host or -acc=gpu,multicore: each region has a CPU version to fall back on. */
export function hasCpuVersion(binary: Binary): boolean {
  const { host, multicore } = LINK_MARKS;
  return importsIn(binary).some((name) => name === host.call || name === multicore.call);
}

/** __PGI_CUDA_CAP has been seen to hold ten numbers in a file that was built for twelve GPUs. */
const MOST_LISTED = 10;

/** The GPUs that the link line named; undefined if the list is absent, or full and so may lack some. */
export const linkedCapabilities = ({ capabilities }: Container) =>
  capabilities?.length === MOST_LISTED ? undefined : capabilities;

/** The `-gpu=ccNN` numbers of a file that NVHPC or PGI built. Null if it has none of their code. */
export function gpuListOf(binary: Binary): { capabilities: number[]; evidence: string } | null {
  const own = registeredContainersOf(binary).filter(({ toolchain }) => toolchain === 'nvhpc');
  const link = own.find(({ role }) => role === 'device-link');
  const stated = own.map(linkedCapabilities).find(Boolean);
  const built = (link ? [link] : own).flatMap(({ images }) =>
    images.flatMap((image) => smOf(image)?.sm ?? []),
  );
  const capabilities = [...new Set(stated ?? built)].sort((a, b) => a - b);
  if (capabilities.length === 0) return null;
  const place = link ? 'its device link has' : 'it has';
  return {
    capabilities,
    evidence: stated ? '__PGI_CUDA_CAP lists them' : `${place} images for them`,
  };
}
