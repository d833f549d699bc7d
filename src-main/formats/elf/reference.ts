import { STB, STT, STV } from './constants.ts';
import type { DynamicSymbols } from './dynamic-symbols.ts';
import type { HashedName } from './hash.ts';
import type { Version } from './versions.ts';

/** `plt`: a call, or a thread-local variable. `copy`: a variable that the program holds a copy of. */
export type RelocationClass = 'plt' | 'copy' | 'plain';

/**
 * A symbol that a file's relocations of one class ask ld.so for. Most are bound and never
 * shown, so the name and the rest are read from the file's table only when asked for.
 */
export class Reference implements HashedName {
  readonly symbols: DynamicSymbols;
  /** In the referrer's `.dynsym`. */
  readonly index: number;
  readonly relocationClass: RelocationClass;

  constructor(symbols: DynamicSymbols, index: number, relocationClass: RelocationClass) {
    this.symbols = symbols;
    this.index = index;
    this.relocationClass = relocationClass;
  }

  get name(): string {
    return this.symbols.table.name(this.index);
  }

  get hash(): number {
    return this.symbols.table.hash(this.index);
  }

  get version(): Version | null {
    return this.symbols.versions.of(this.index);
  }

  get weak(): boolean {
    return this.symbols.table.binding(this.index) === STB.WEAK;
  }

  get protected(): boolean {
    return this.symbols.table.visibility(this.index) === STV.PROTECTED;
  }

  get isThreadLocal(): boolean {
    return this.symbols.table.type(this.index) === STT.TLS;
  }
}
