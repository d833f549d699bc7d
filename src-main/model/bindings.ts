// The references of one loaded file, and the definition that each reaches. A large process has
// millions, so they are kept in columns. A `Binding` is a view of one row, made when it is asked
// for: two views of one row are not the same object.
import type { HashedName } from '../formats/elf/hash.ts';
import {
  Reference,
  dataRowsOf,
  hashesOfRows,
  type ReferenceColumns,
} from '../formats/elf/reference.ts';
import type { Version } from '../formats/elf/versions.ts';
import type { LoadedObject } from './process.ts';

export interface BindingColumns extends ReferenceColumns {
  from: LoadedObject;
  /** Each file that some row has been bound to, after null. */
  reached: (LoadedObject | null)[];
  /** Into `reached`. */
  definers: Uint16Array;
  definitions: Uint32Array;
  /** The rows that would ask for another version, were the file linked again. */
  relinked: Map<number, Version | null> | null;
}

/** What stands for a file in the column of definers. */
export function codeFor({ reached }: BindingColumns, definer: LoadedObject | null): number {
  // Bindings are made one definer at a time.
  if (reached[reached.length - 1] === definer) return reached.length - 1;
  const known = reached.indexOf(definer);
  return known >= 0 ? known : reached.push(definer) - 1;
}

/** A reference, and the definition that it reaches. */
export class Binding extends Reference<BindingColumns> {
  get from(): LoadedObject {
    return this.columns.from;
  }

  get to(): LoadedObject | null {
    return this.columns.reached[this.columns.definers[this.row] ?? 0] ?? null;
  }

  /** In `to`'s `.dynsym`; 0 when unresolved. */
  get definition(): number {
    return this.columns.definitions[this.row] ?? 0;
  }

  get reference(): Reference {
    return this;
  }

  /** Read from the definer's table, so that all references to a symbol share one string. */
  override get name(): string {
    return this.to?.symbols?.table.name(this.definition) ?? super.name;
  }

  override get version(): Version | null {
    const relinked = this.columns.relinked?.get(this.row);
    return relinked === undefined ? this.columns.symbols.versions.of(this.index) : relinked;
  }

  bindTo(definer: LoadedObject | null, definition: number): void {
    this.columns.definers[this.row] = codeFor(this.columns, definer);
    this.columns.definitions[this.row] = definition;
  }
}

/** All the bindings of one file. Its methods mean what an array's do. */
export class Bindings implements Iterable<Binding> {
  static readonly NONE = new Bindings(null);

  readonly columns: BindingColumns | null;
  readonly length: number;

  constructor(columns: BindingColumns | null) {
    this.columns = columns;
    this.length = columns?.indexes.length ?? 0;
  }

  /** A file's references, with none of them bound yet. */
  static unbound(from: LoadedObject, { symbols, indexes, classes }: ReferenceColumns): Bindings {
    const definers = new Uint16Array(indexes.length);
    const definitions = new Uint32Array(indexes.length);
    const reached = [null];
    return new Bindings({
      symbols,
      indexes,
      classes,
      from,
      reached,
      definers,
      definitions,
      relinked: null,
    });
  }

  at(row: number): Binding | undefined {
    return this.columns && row < this.length ? new Binding(this.columns, row) : undefined;
  }

  find(test: (binding: Binding) => unknown): Binding | undefined {
    const { columns, length } = this;
    for (let row = 0; columns && row < length; row++) {
      const binding = new Binding(columns, row);
      if (test(binding)) return binding;
    }
    return undefined;
  }

  some(test: (binding: Binding) => unknown): boolean {
    return this.find(test) !== undefined;
  }

  forEach(visit: (binding: Binding) => void): void {
    const { columns, length } = this;
    for (let row = 0; columns && row < length; row++) visit(new Binding(columns, row));
  }

  filter(test: (binding: Binding) => unknown): Binding[] {
    const kept: Binding[] = [];
    this.forEach((binding) => test(binding) && kept.push(binding));
    return kept;
  }

  flatMap<T>(make: (binding: Binding) => T | T[]): T[] {
    const made: T[] = [];
    this.forEach((binding) => {
      const each = make(binding);
      if (Array.isArray(each)) made.push(...each);
      else made.push(each);
    });
    return made;
  }

  /** Those that reach one file, or with null those that reach none. Quicker than `filter`. */
  reaching(definer: LoadedObject | null): Binding[] {
    const { columns } = this;
    const found: Binding[] = [];
    const code = columns?.reached.indexOf(definer) ?? -1;
    if (!columns || code < 0) return found;
    let row = -1;
    while ((row = columns.definers.indexOf(code, row + 1)) >= 0) {
      found.push(new Binding(columns, row));
    }
    return found;
  }

  /** Visits those that reach another file than their own. Most of a large library's do not. */
  forEachOutward(visit: (binding: Binding, definer: LoadedObject) => void): void {
    const { columns, length } = this;
    for (let row = 0; columns && row < length; row++) {
      const definer = columns.reached[columns.definers[row] ?? 0];
      if (definer && definer !== columns.from) visit(new Binding(columns, row), definer);
    }
  }

  /** The rows for variables whose name has a GNU hash that passes the test. No name is read. */
  toVariables(test: (hash: number) => boolean): Binding[] {
    const { columns } = this;
    const found: Binding[] = [];
    if (!columns) return found;
    const hashes = hashesOfRows(columns);
    for (const row of dataRowsOf(columns)) {
      if (test(hashes[row] ?? 0)) found.push(new Binding(columns, row));
    }
    return found;
  }

  /** Those of one name. Quicker than `filter`. */
  named({ name, hash }: HashedName): Binding[] {
    const { columns } = this;
    const found: Binding[] = [];
    if (!columns) return found;
    // Bytes that are not UTF-8 are lost in the text, and with them the name's hash.
    if (name.includes('\ufffd')) return this.filter((binding) => binding.name === name);
    const hashes = hashesOfRows(columns);
    for (let row = -1; (row = hashes.indexOf(hash, row + 1)) >= 0;)
      found.push(new Binding(columns, row));
    return found.filter((binding) => binding.name === name);
  }

  reaches(definer: LoadedObject | null): boolean {
    return this.columns?.definers.includes(this.columns.reached.indexOf(definer)) ?? false;
  }

  *[Symbol.iterator](): Iterator<Binding> {
    const { columns, length } = this;
    for (let row = 0; columns && row < length; row++) yield new Binding(columns, row);
  }
}
