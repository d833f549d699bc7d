// Finds what x86-64 code refers to without decoding it: every byte is tried as the start of an
// operand. Bytes that only look like one seldom yield an address that the caller cares about.
import type { Chunk } from './chunks.ts';

export const R_X86_64 = { RELATIVE: 8, DTPMOD64: 16, TPOFF64: 18, TLSDESC: 36 } as const;

const CALL = 0xe8;
const JUMP = 0xe9;
const WITH_IMMEDIATE_32 = new Set([0x69, 0x81, 0xc7]);
const WITH_IMMEDIATE_8 = new Set([0x6b, 0x80, 0x83, 0xc0, 0xc1, 0xc6]);
const TWO_BYTE_WITH_IMMEDIATE_8 = new Set([0x70, 0xba, 0xc2, 0xc4, 0xc6]);

/** A displacement counts from the end of its instruction, which an immediate operand moves. */
function immediateSize(code: Buffer, modrmAt: number): number {
  const opcode = code[modrmAt - 1] ?? 0;
  const before = code[modrmAt - 2];
  if (before === 0x0f) return TWO_BYTE_WITH_IMMEDIATE_8.has(opcode) ? 1 : 0;
  if (before === 0x3a && code[modrmAt - 3] === 0x0f) return 1;
  const isTest = code[modrmAt] === 0x05;
  if (WITH_IMMEDIATE_8.has(opcode) || (isTest && opcode === 0xf6)) return 1;
  if (WITH_IMMEDIATE_32.has(opcode) || (isTest && opcode === 0xf7)) return before === 0x66 ? 2 : 4;
  return 0;
}

export type ReferenceVisitor = (target: number, kind: 'operand' | 'branch', from: number) => void;

/** Visits each RIP-relative operand, direct call and long jump, in the order of the code. */
export function forEachReference({ address, buffer }: Chunk, visit: ReferenceVisitor): void {
  for (let at = 0; at + 5 <= buffer.length; at++) {
    const byte = buffer[at] ?? 0;
    const isOperand = (byte & 0xc7) === 0x05;
    if (!isOperand && byte !== CALL && byte !== JUMP) continue;
    const target = address + at + 5 + buffer.readInt32LE(at + 1);
    if (isOperand) visit(target + immediateSize(buffer, at), 'operand', address + at);
    else visit(target, 'branch', address + at);
  }
}
