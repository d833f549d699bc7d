// The few relocation types that say how code reaches a symbol.
import { EM } from '../../formats/elf/constants.ts';
import type { ElfHeader } from '../../formats/elf/header.ts';

export const SHF_WRITE = 1;

export interface RelocationTypes {
  /** An address in fewer than 64 bits, which cannot be moved at load time. */
  narrow: Record<number, string>;
  /** A distance from the code, which cannot reach another file. */
  relative: Record<number, string>;
  /** A whole address, which ld.so can patch if the section is writable. */
  pointer: Record<number, string>;
  /** A thread-local variable at a fixed place, which only a program has. */
  programTls: Record<number, string>;
  calls: number[];
  /** Those that the output hands to ld.so. */
  dynamic: { call: number; address: number; copy: number; own: number };
}

const X86_64: RelocationTypes = {
  narrow: { 10: 'R_X86_64_32', 11: 'R_X86_64_32S', 12: 'R_X86_64_16', 14: 'R_X86_64_8' },
  relative: { 2: 'R_X86_64_PC32' },
  pointer: { 1: 'R_X86_64_64' },
  programTls: { 23: 'R_X86_64_TPOFF32' },
  calls: [4, 31],
  dynamic: { call: 7, address: 6, copy: 5, own: 8 },
};

const AARCH64: RelocationTypes = {
  narrow: { 258: 'R_AARCH64_ABS32', 264: 'R_AARCH64_MOVW_UABS_G0_NC' },
  relative: { 274: 'R_AARCH64_ADR_PREL_LO21', 275: 'R_AARCH64_ADR_PREL_PG_HI21' },
  pointer: { 257: 'R_AARCH64_ABS64' },
  programTls: { 549: 'R_AARCH64_TLSLE_ADD_TPREL_HI12' },
  calls: [282, 283],
  dynamic: { call: 1026, address: 1025, copy: 1024, own: 1027 },
};

/** Null where they are not modelled. */
export function relocationTypesOf(header: ElfHeader | undefined): RelocationTypes | null {
  if (!header?.is64 || !header.littleEndian) return null;
  if (header.machine === EM.X86_64) return X86_64;
  return header.machine === EM.AARCH64 ? AARCH64 : null;
}
