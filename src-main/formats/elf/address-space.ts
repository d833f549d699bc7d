import type { Bytes } from '../bytes.ts';
import type { ByteSource } from '../source.ts';
import type { ElfHeader } from './header.ts';

/**
 * An ELF file as ld.so sees it once it is mapped into memory. The dynamic tables point at each
 * other by address, not by offset in the file, so their readers need this and nothing more.
 */
export interface AddressSpace {
  readonly source: ByteSource;
  readonly header: ElfHeader;
  /** `what` names the structure in errors. */
  readAt(address: number, length: number, what: string): Bytes;
  /** How many bytes of the file follow this address in its segment. */
  bytesFrom(address: number): number;
}
