import { LIMITS } from '../../base/limits.ts';
import type { AddressSpace } from './address-space.ts';
import { DF, DF_1, DT } from './constants.ts';
import type { Segment } from './segments.ts';
import { StringTable } from './strings.ts';

export interface Dependency {
  kind: 'needed' | 'filter' | 'auxiliary';
  name: string;
}

const DEPENDENCY_KINDS = new Map<number, Dependency['kind']>([
  [DT.NEEDED, 'needed'],
  [DT.FILTER, 'filter'],
  [DT.AUXILIARY, 'auxiliary'],
]);

/** The dynamic segment, reached as ld.so reaches it: through program headers alone. */
export class DynamicSection {
  readonly strings: StringTable;
  readonly dependencies: Dependency[];
  readonly soname: string | null;
  readonly rpath: string | null;
  readonly runpath: string | null;
  readonly #values = new Map<number, number>();

  constructor(elf: AddressSpace, segment: Segment) {
    const { is64 } = elf.header;
    const entrySize = is64 ? 16 : 8;
    const length = Math.min(segment.fileSize, LIMITS.dynamicEntries * entrySize);
    const table = elf.readAt(segment.address, length, 'dynamic section');
    const dependencies: [Dependency['kind'], number][] = [];
    for (let at = 0; table.word(at, is64) !== DT.NULL; at += entrySize) {
      const tag = table.word(at, is64);
      const value = table.word(at + entrySize / 2, is64);
      const kind = DEPENDENCY_KINDS.get(tag);
      if (kind) dependencies.push([kind, value]);
      this.#values.set(tag, value);
    }

    const address = this.value(DT.STRTAB) ?? table.fail('it has no string table');
    const size = this.value(DT.STRSZ) ?? 0;
    this.strings = new StringTable(elf.readAt(address, size, 'dynamic string table'));
    this.dependencies = dependencies.map(([kind, at]) => ({ kind, name: this.strings.at(at) }));
    this.soname = this.#string(DT.SONAME);
    this.rpath = this.#string(DT.RPATH);
    this.runpath = this.#string(DT.RUNPATH);
  }

  value(tag: number): number | undefined {
    return this.#values.get(tag);
  }

  hasFlag1(flag: number): boolean {
    return ((this.value(DT.FLAGS_1) ?? 0) & flag) !== 0;
  }

  get isSymbolic(): boolean {
    return this.#values.has(DT.SYMBOLIC) || this.#hasFlag(DF.SYMBOLIC);
  }

  /** False when functions are bound at their first call, not at load. */
  get bindsNow(): boolean {
    return this.#values.has(DT.BIND_NOW) || this.#hasFlag(DF.BIND_NOW) || this.hasFlag1(DF_1.NOW);
  }

  #hasFlag(flag: number): boolean {
    return ((this.value(DT.FLAGS) ?? 0) & flag) !== 0;
  }

  #string(tag: number): string | null {
    const at = this.value(tag);
    return at === undefined ? null : this.strings.at(at);
  }
}
