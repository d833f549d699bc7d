import { cached } from '../../base/collections.ts';
import { SHN, SLIM_LTO_MARK, STB, STT } from '../../formats/elf/constants.ts';
import type { ElfFile } from '../../formats/elf/elf-file.ts';
import type { SymbolTable } from '../../formats/elf/symbols.ts';
import { SymbolVersions } from '../../formats/elf/versions.ts';
import { BINDING, ChunkPacker, HIDDEN, TYPE, type Chunk, type NameOrigin } from '../store/chunk.ts';
import { ltoSymbols } from './lto-symbols.ts';

const BINDINGS: Record<number, number> = {
  [STB.LOCAL]: BINDING.LOCAL,
  [STB.WEAK]: BINDING.WEAK,
  [STB.GNU_UNIQUE]: BINDING.UNIQUE,
};
const TYPES: Record<number, number> = {
  [STT.OBJECT]: TYPE.OBJECT,
  [STT.FUNC]: TYPE.FUNCTION,
  [STT.COMMON]: TYPE.COMMON,
  [STT.TLS]: TYPE.TLS,
  [STT.GNU_IFUNC]: TYPE.IFUNC,
};

function attributesOf(table: SymbolTable, index: number): number {
  const type = table.section(index) === SHN.COMMON ? TYPE.COMMON : TYPES[table.type(index)];
  const binding = BINDINGS[table.binding(index)] ?? BINDING.GLOBAL;
  return (type ?? TYPE.NONE) | binding | (table.isHidden(index) ? HIDDEN : 0);
}

/** Like nm, this leaves out the symbols that stand for a section or a source file. */
function forEachSymbol(table: SymbolTable, visit: (name: string, index: number) => void): void {
  table.strings.decodeWhole();
  for (let index = 1; index < table.count; index++) {
    const type = table.type(index);
    if (type === STT.SECTION || type === STT.FILE) continue;
    const name = table.strings.at(table.nameOffset(index));
    if (name !== '') visit(name, index);
  }
}

function originOf(versions: SymbolVersions | null, index: number, member?: string): NameOrigin {
  const version = versions?.of(index);
  if (!versions || !version) return { member };
  const isDefault = !versions.isHidden(index) && version.file === null;
  return { member, version: version.name, isDefault };
}

const packers = (source: 'dynsym' | 'symtab') => ({
  defined: new ChunkPacker(source, true),
  needed: new ChunkPacker(source, false),
});

/** Gathers the symbols of one file, or of all the members of one archive. */
export class SymbolCollector {
  count = 0;
  readonly #dynsym = packers('dynsym');
  readonly #symtab = packers('symtab');

  addDynsym(elf: ElfFile, member?: string): void {
    const table = elf.dynsym;
    if (!table) return;
    const versions = elf.dynamic && new SymbolVersions(elf, elf.dynamic, table.count);
    const origins: NameOrigin[] = [];
    forEachSymbol(table, (name, index) => {
      const key = versions ? versions.indexOf(index) * 2 + Number(versions.isHidden(index)) : 0;
      const origin = (origins[key] ??= originOf(versions, index, member));
      const packer = table.isDefined(index) ? this.#dynsym.defined : this.#dynsym.needed;
      packer.add(name, origin, attributesOf(table, index));
      this.count++;
    });
  }

  addSymtab(elf: ElfFile, member?: string): void {
    const table = elf.symtab;
    if (!table) return;
    const plain = { member };
    const origins = new Map<string, NameOrigin>();
    const versioned = (suffix: string) =>
      cached(origins, suffix, () => {
        const isDefault = suffix.startsWith('@@');
        return { member, version: suffix.slice(isDefault ? 2 : 1), isDefault };
      });
    let isSlimLto = false;
    forEachSymbol(table, (name, index) => {
      isSlimLto ||= name === SLIM_LTO_MARK;
      // Here a version is part of the name: puts@GLIBC_2.2.5.
      const at = name.indexOf('@', 1);
      const origin = at < 0 ? plain : versioned(name.slice(at));
      const packer = table.isDefined(index) ? this.#symtab.defined : this.#symtab.needed;
      packer.add(at < 0 ? name : name.slice(0, at), origin, attributesOf(table, index));
      this.count++;
    });
    // A fat LTO object has these in its ELF table as well.
    if (!isSlimLto) return;
    for (const { name, defined, attributes } of ltoSymbols(elf)) {
      (defined ? this.#symtab.defined : this.#symtab.needed).add(name, plain, attributes);
      this.count++;
    }
  }

  finish(): Chunk[] {
    const all = [this.#dynsym, this.#symtab].flatMap(({ defined, needed }) => [defined, needed]);
    return all.flatMap((packer) => packer.finish());
  }
}
