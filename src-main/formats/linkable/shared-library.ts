// A shared library as a linker sees it: what it offers, and what it wants from others.
import { cached, lazy } from '../../base/collections.ts';
import { STB } from '../elf/constants.ts';
import type { ElfFile } from '../elf/elf-file.ts';
import { hashedName } from '../elf/hash.ts';
import type { SymbolTable } from '../elf/symbols.ts';
import { globalSymbol, type GlobalSymbol } from './global-symbol.ts';

const FIRST_VERSION = 2;

export class SharedLibrary {
  readonly kind = 'shared';
  readonly elf: ElfFile;
  readonly soname: string | null;
  readonly needs: string[];
  readonly references = lazy(() => this.#readReferences());
  readonly #definitions = new Map<string, GlobalSymbol | null>();

  constructor(elf: ElfFile) {
    this.elf = elf;
    const { soname = null, dependencies = [] } = elf.dynamic ?? {};
    this.soname = soname;
    this.needs = dependencies.filter(({ kind }) => kind === 'needed').map(({ name }) => name);
  }

  get table(): SymbolTable | null {
    return this.elf.dynamicSymbols?.table ?? null;
  }

  /** A bare name finds the default version only: older ones are kept for programs already linked. */
  definition(name: string): GlobalSymbol | null {
    return cached(this.#definitions, name, () => {
      const symbols = this.elf.dynamicSymbols;
      if (!symbols) return null;
      const { table, versions } = symbols;
      const [bare = '', version] = name.split('@');
      const fits = (index: number) =>
        version ? versions.of(index)?.name === version : !versions.isHidden(index);
      const index = symbols
        .named(hashedName(bare))
        .find((each) => table.isDefined(each) && table.binding(each) !== STB.LOCAL && fits(each));
      return index === undefined ? null : globalSymbol(table, index, name);
    });
  }

  hasOldestVersion(name: string): boolean {
    const symbols = this.elf.dynamicSymbols;
    const isOldest = (index: number) => symbols?.versions.indexOf(index) === FIRST_VERSION;
    return symbols?.named(hashedName(name)).some(isOldest) ?? false;
  }

  versionOf({ index }: GlobalSymbol): string | null {
    return this.elf.dynamicSymbols?.versions.of(index)?.name ?? null;
  }

  #readReferences(): GlobalSymbol[] {
    const symbols = this.elf.dynamicSymbols;
    const references: GlobalSymbol[] = [];
    for (let index = 1; symbols && index < symbols.table.count; index++) {
      const { table, versions } = symbols;
      if (table.isDefined(index) || table.binding(index) === STB.LOCAL) continue;
      const version = versions.of(index);
      const name = table.name(index) + (version ? `@${version.name}` : '');
      references.push(globalSymbol(table, index, name));
    }
    return references;
  }
}
