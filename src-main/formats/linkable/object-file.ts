// An object file as a linker sees it: its global symbols, and what each section refers to.
import { lazy } from '../../base/collections.ts';
import { SHF, SHN, SHT, SLIM_LTO_MARK, STB, STT } from '../elf/constants.ts';
import type { ElfFile } from '../elf/elf-file.ts';
import type { Section } from '../elf/sections.ts';
import type { SymbolTable } from '../elf/symbols.ts';
import { globalSymbol, type GlobalSymbol } from './global-symbol.ts';

const SHT_GROUP = 17;
const SHT_SYMTAB_SHNDX = 18;
const GRP_COMDAT = 1;
const FIRST_RESERVED_SECTION = 0xff00;

/** Sections that are kept or dropped together. Of COMDAT groups with one name, the first is kept. */
export interface SectionGroup {
  name: string;
  isComdat: boolean;
  sections: number[];
}

/** A relocation: a place in a section that the linker fills with a symbol's address. */
export interface SymbolUse {
  symbol: number;
  type: number;
}

export class ObjectFile {
  readonly kind = 'object';
  readonly elf: ElfFile;
  readonly table: SymbolTable | null;
  readonly globals: GlobalSymbol[] = [];
  readonly groups: SectionGroup[];
  /** For each section that is loaded at run time. */
  readonly uses = lazy(() => this.#readUses());
  readonly #byIndex = new Map<number, GlobalSymbol>();
  readonly #byName = lazy(() => new Map(this.globals.map((each) => [each.name, each])));

  readonly #wideSections = lazy(() => {
    const section = this.elf.sections.find(({ type }) => type === SHT_SYMTAB_SHNDX);
    return section && this.#read(section, 'section numbers');
  });

  constructor(elf: ElfFile) {
    this.elf = elf;
    const table = (this.table = elf.symtab);
    table?.strings.decodeWhole();
    for (let index = 1; table && index < table.count; index++) {
      if (table.binding(index) === STB.LOCAL) continue;
      const [name = '', version] = table.name(index).split('@@');
      const symbol = globalSymbol(table, index, name);
      this.#byIndex.set(index, symbol);
      this.globals.push(symbol);
      if (version) this.globals.push({ ...symbol, name: `${name}@${version}` });
    }
    this.groups = elf.sections
      .filter(({ type }) => type === SHT_GROUP)
      .map((section) => this.#readGroup(section));
  }

  /** GCC's -flto without -ffat-lto-objects: the code is not compiled yet. */
  get isBytecode(): boolean {
    return this.globals.some(({ name }) => name === SLIM_LTO_MARK);
  }

  named(name: string): GlobalSymbol | undefined {
    return this.#byName().get(name);
  }

  /** Undefined for a local symbol. */
  globalAt(index: number): GlobalSymbol | undefined {
    return this.#byIndex.get(index);
  }

  /** Undefined for a symbol that is undefined, common or a plain number. */
  sectionOf(symbol: number): Section | undefined {
    const number = this.table?.section(symbol) ?? SHN.UNDEF;
    if (number === SHN.XINDEX)
      return this.elf.sections[this.#wideSections()?.u32(symbol * 4) ?? -1];
    if (number === SHN.UNDEF || number >= FIRST_RESERVED_SECTION) return undefined;
    return this.elf.sections[number];
  }

  /** A symbol that stands for a whole section has no name of its own. */
  nameOf(symbol: number): string {
    const isSection = this.table?.type(symbol) === STT.SECTION;
    return (isSection ? this.sectionOf(symbol)?.name : this.table?.name(symbol)) ?? '';
  }

  #read({ offset, size }: Section, what: string) {
    return this.elf.read(offset, size, what);
  }

  #readGroup(section: Section): SectionGroup {
    const bytes = this.#read(section, 'section group');
    const length = Math.floor(bytes.length / 4) - 1;
    return {
      name: this.nameOf(section.info),
      isComdat: (bytes.u32(0) & GRP_COMDAT) !== 0,
      sections: Array.from({ length }, (_, at) => bytes.u32(4 + at * 4)),
    };
  }

  #readUses(): Map<Section, SymbolUse[]> {
    const { sections, header } = this.elf;
    const { is64, littleEndian } = header;
    const [typeAt, symbolAt] = littleEndian ? [8, 12] : [12, 8];
    const all = new Map<Section, SymbolUse[]>();
    for (const section of sections) {
      if (section.type !== SHT.RELA && section.type !== SHT.REL) continue;
      const target = sections[section.info];
      if (!target || !(target.flags & SHF.ALLOC)) continue;
      const bytes = this.#read(section, 'relocations');
      const entrySize = (is64 ? 8 : 4) * (section.type === SHT.RELA ? 3 : 2);
      const seen = new Set<number>();
      // In a cubin, one section can have both a REL and a RELA table.
      const uses = all.get(target) ?? [];
      for (let at = 0; at + entrySize <= bytes.length; at += entrySize) {
        const symbol = is64 ? bytes.u32(at + symbolAt) : bytes.u32(at + 4) >>> 8;
        const type = is64 ? bytes.u32(at + typeAt) : bytes.u32(at + 4) & 0xff;
        const key = symbol * 2048 + type;
        // In the unwinding tables the sequence tells which function an entry belongs to.
        if (symbol === 0 || (seen.has(key) && target.name !== '.eh_frame')) continue;
        seen.add(key);
        uses.push({ symbol, type });
      }
      all.set(target, uses);
    }
    return all;
  }
}
