import { cached } from '../base/collections.ts';
import { InputError, UnseenError, attempt } from '../base/errors.ts';
import type { Unseen } from '../base/unseen.ts';
import { Binary, type Probe } from '../formats/binary.ts';
import { ElfFile } from '../formats/elf/elf-file.ts';
import type { ByteSource } from '../formats/source.ts';
import type { PathEntry, FileTree } from '../machine/file-tree.ts';
import { FILE_FACT } from './format.ts';

/** The id of the fact that says why a folder has no listing. */
export const LISTING_FAILURE = 'listing';

type Facts = Map<string, { value: unknown } | { failure: string; unseen?: Unseen }>;

function failureOf(error: InputError) {
  return { failure: error.reason, unseen: error instanceof UnseenError ? error.unseen : undefined };
}

export class CapturingBinary extends Binary {
  readonly #facts: Facts;

  constructor(source: ByteSource, facts: Facts) {
    super(source);
    this.#facts = facts;
  }

  protected override compute<T>(probe: Probe<T>): T {
    const known = this.#facts.get(probe.id);
    if (known && 'value' in known) return known.value as T;
    const value = attempt(() => super.compute(probe));
    this.#facts.set(probe.id, value instanceof InputError ? failureOf(value) : { value });
    if (value instanceof InputError) throw value;
    return value;
  }
}

/** Wraps a tree, and records every entry, listing and probe result that is read through it. */
export class CapturingTree implements FileTree {
  readonly entries = new Map<string, PathEntry>();
  readonly listings = new Map<string, string[]>();
  /** The folders that could not be listed, and why. */
  readonly unlisted = new Map<string, ReturnType<typeof failureOf>>();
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
    const names = attempt(() => cached(this.listings, path, () => this.#tree.list(path)));
    if (!(names instanceof InputError)) return names;
    this.unlisted.set(path, failureOf(names));
    throw names;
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
    file.facts.set(FILE_FACT, failureOf(opened));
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
  // The bytes read from a damaged table are kept too, so that it fails in the same way later.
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
