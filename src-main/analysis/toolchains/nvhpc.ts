// What a file's symbols and needs say of NVHPC and PGI. These survive `strip`, and every snapshot
// has them.
import { perObject } from '../../base/collections.ts';
import {
  LINK_MARKS,
  NVHPC_RUNTIME_CALL,
  NVHPC_START_UP,
  REGION_CALLS,
  type LinkMark,
} from '../../facts/nvhpc-calls.ts';
import { ACC_CALL_PREFIX, NVHPC_LIBRARY, PGI_LIBRARY, isSdkLibrary } from '../../facts/nvhpc.ts';
import { isBuiltByNvhpc } from '../../formats/device/signs.ts';
import { unmangledImportsOf } from '../../formats/elf/imports.ts';
import type { ElfFile } from '../../formats/elf/elf-file.ts';
import type { AccTarget, SdkPlace } from '../../model/toolchain.ts';

export const ACC_TARGETS: AccTarget[] = ['gpu', 'host', 'multicore'];

export const neededNames = (elf: ElfFile) =>
  elf.dynamic?.dependencies.filter(({ kind }) => kind === 'needed').map(({ name }) => name) ?? [];

/** `product` is null where the sign is common to both. */
export function signOfNvhpc(
  elf: ElfFile,
): { product: SdkPlace['product'] | null; evidence: string } | null {
  // The runtime's libraries call each other, and most are built by GCC.
  if (isSdkLibrary(elf.dynamic?.soname ?? '')) return null;
  for (const name of neededNames(elf)) {
    if (NVHPC_LIBRARY.test(name)) return { product: 'NVHPC', evidence: `it needs ${name}` };
    if (PGI_LIBRARY.test(name)) return { product: 'PGI', evidence: `it needs ${name}` };
  }
  const call = unmangledImportsOf(elf).find((name) => NVHPC_RUNTIME_CALL.test(name));
  if (call) return { product: null, evidence: `it calls ${call}` };
  return isBuiltByNvhpc(elf) ? { product: null, evidence: 'it has a device link of NVHPC' } : null;
}

/** The names that a file imports from the OpenACC runtime on the compiler's behalf. */
export const runtimeCalls = perObject((elf: ElfFile) =>
  unmangledImportsOf(elf).filter((name) => name.startsWith(ACC_CALL_PREFIX)),
);

/**
 * What the link line asked for, each with its evidence. With a static runtime nothing is imported,
 * but each of the added objects leaves its name in `.comment`.
 */
export function linkMarksOf(elf: ElfFile, comments: string[]): Map<LinkMark, string> {
  const marks = new Map<LinkMark, string>();
  for (const mark of Object.keys(LINK_MARKS) as LinkMark[]) {
    const { call, comment } = LINK_MARKS[mark];
    if (runtimeCalls(elf).includes(call)) marks.set(mark, `it calls ${call}`);
    else if (comments.includes(comment)) marks.set(mark, `.comment says "${comment}"`);
  }
  return marks;
}

/** The call that shows a region compiled for this target, if there is one. */
export function regionCall(elf: ElfFile, target: keyof typeof REGION_CALLS): string | undefined {
  return runtimeCalls(elf).find((name) => REGION_CALLS[target].test(name));
}

/** Whether NVHPC's own driver linked the file. gcc, nvcc and ld add none of its start-up code. */
export function isLinkedByNvhpc(elf: ElfFile): boolean {
  return linkMarksOf(elf, []).size > 0 || unmangledImportsOf(elf).includes(NVHPC_START_UP);
}
