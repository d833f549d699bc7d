import { cached } from '../base/collections.ts';
import { InputError, attempt } from '../base/errors.ts';
import { Binary, type Probe } from '../formats/binary.ts';
import { ElfFile } from '../formats/elf/elf-file.ts';
import type { ByteSource } from '../formats/source.ts';
import type { PathEntry, FileTree } from '../machine/file-tree.ts';
import { FILE_FACT } from './format.ts';

type Facts = Map<string, { value: unknown } | { failure: string }>;

export class CapturingBinary extends Binary {
  readonly #facts: Facts;

  constructor(source: ByteSource, facts: Facts) {
    super(source);
    this.#facts = facts;
  }

  protected override compute<T>(probe: Probe<T>): T {
    const value = attempt(() => super.compute(probe));
    this.#facts.set(probe.id, value instanceof InputError ? { failure: value.reason } : { value });
    if (value instanceof InputError) throw value;
    return value;
  }
}

/** Another tree, keeping every answer that it gives. */
export class CapturingTree implements FileTree {
  readonly entries = new Map<string, PathEntry>();
  readonly listings = new Map<string, string[]>();
  readonly files = new Map<string, { source: ByteSource | null; facts: Facts }>();

  readonly kernel: string | undefined;
  readonly #tree: FileTree;

  constructor(tree: FileTree) {
    this.#tree = tree;
    this.kernel = tree.kernel;
  }

  entry(path: string): PathEntry {
    return cached(this.entries, path, () => this.#tree.entry(path));
  }

  list(path: string): string[] {
    return cached(this.listings, path, () => this.#tree.list(path));
  }

  open(path: string): Binary {
    const file = cached(this.files, path, () => ({ source: null, facts: new Map() }));
    const opened = attempt(() => {
      const binary = new CapturingBinary(
        (file.source ??= this.#tree.open(path).source),
        file.facts,
      );
      file.facts.set(FILE_FACT, { value: { size: binary.source.size, format: binary.format } });
      return binary;
    });
    if (!(opened instanceof InputError)) return opened;
    file.facts.set(FILE_FACT, { failure: opened.reason });
    throw opened;
  }
}

/** The byte ranges of an ELF file that its tables take up: no code, and no data. */
export function tableExtents(source: ByteSource): { start: number; end: number }[] {
  const reads: { start: number; end: number }[] = [];
  const read = (start: number, length: number) => {
    if (length > 0) reads.push({ start, end: start + length });
    return source.read(start, length);
  };
  // What a damaged table let us read is kept too, so that it fails in the same way later.
  attempt(() => {
    const elf = new ElfFile({ name: source.name, size: source.size, read });
    const tables = [
      'kind',
      'segments',
      'sections',
      'interpreter',
      'dynamicSymbols',
      'symtab',
    ] as const;
    for (const table of tables) attempt(() => elf[table]);
  });
  const extents: typeof reads = [];
  for (const { start, end } of reads.sort((a, b) => a.start - b.start)) {
    const last = extents.at(-1);
    if (last && start <= last.end) last.end = Math.max(last.end, end);
    else extents.push({ start, end });
  }
  return extents;
}
