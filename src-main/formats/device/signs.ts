// Whether a host file is worth searching for GPU code, from tables that are read anyway.
import { perObject } from '../../base/collections.ts';
import { InputError, attempt } from '../../base/errors.ts';
import {
  GCC_IMAGE_REGISTRATION,
  LOADING_CALL,
  NVHPC_DEVICE_CALL,
} from '../../facts/device-calls.ts';
import { DEVICE_LINK_ANCHORS } from '../../facts/nvhpc.ts';
import { SHT } from '../elf/constants.ts';
import type { ElfFile } from '../elf/elf-file.ts';
import { hashedName } from '../elf/hash.ts';
import { unmangledImportsOf } from '../elf/imports.ts';
import type { Section } from '../elf/sections.ts';

const DEVICE_SECTION =
  /^(\.nv_fatbin|__nv_|\.nvFatBin|\.hip_?[fF]at|\.llvm\.offloading|\.gnu\.offload_|__CLANG_OFFLOAD)/;

/** None if the headers are damaged: ld.so does without them, so the file may still be in use. */
export function sectionsOf(elf: ElfFile): Section[] {
  const sections = attempt(() => elf.sections);
  return sections instanceof InputError ? [] : sections;
}

/**
 * With a static runtime nothing is imported, so the exported device-link record is the only sign.
 */
function exportsAnchor(elf: ElfFile): boolean {
  // Search the string table first, so that most files' relocations need not be read.
  if (!elf.dynamic?.strings.bytes.buffer.includes('CUDA_LOC\0')) return false;
  return DEVICE_LINK_ANCHORS.some((name) => elf.dynamicSymbols?.named(hashedName(name)).length);
}

export const isBuiltByNvhpc = perObject(
  (elf: ElfFile) =>
    unmangledImportsOf(elf).some((name) => NVHPC_DEVICE_CALL.test(name)) || exportsAnchor(elf),
);

/** Whether it has GCC's start-up call that hands its offload images to libgomp. */
export function registersGccImages(elf: ElfFile): boolean {
  return unmangledImportsOf(elf).some((name) => name.startsWith(GCC_IMAGE_REGISTRATION));
}

export function showsSignOfGpuCode(elf: ElfFile): boolean {
  if (elf.kind === 'debug') return false;
  return (
    sectionsOf(elf).some(({ name, type }) => type !== SHT.NOBITS && DEVICE_SECTION.test(name)) ||
    unmangledImportsOf(elf).some((name) => LOADING_CALL.test(name)) ||
    isBuiltByNvhpc(elf)
  );
}
