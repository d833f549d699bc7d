// A row for each symbol would make a scan several times slower, and the index several times larger.
// Names are stored some hundreds at a time, with one character each for what else is known of them.
import { cached } from '../../base/collections.ts';

export const CHUNK_CHARACTERS = 16_384;

/** The character that stands for code 0. */
export const FIRST_CODE = 48;

export const SOURCES = ['dynsym', 'symtab', 'kernel'] as const;
export type Source = (typeof SOURCES)[number];

/** The parts of an attribute code. The `symbols` view decodes the same numbers. */
export const BINDING = { LOCAL: 0, GLOBAL: 1, WEAK: 2, UNIQUE: 3, MASK: 3 } as const;
export const HIDDEN = 4;
export const TYPE = { NONE: 0, OBJECT: 8, FUNCTION: 16, COMMON: 24, TLS: 32, IFUNC: 40 } as const;

/** What many names of a chunk have in common. */
export interface NameOrigin {
  member?: string;
  version?: string;
  /** True for `name@@VERSION`. */
  isDefault?: boolean;
  /** Of a kernel: the labels of the images that hold it. */
  architectures?: string[];
}

export interface Chunk {
  source: Source;
  defined: boolean;
  /** A JSON array of strings. */
  names: string;
  /** A JSON array of origins, which `originCodes` index. */
  origins: string;
  originCodes: string;
  attributeCodes: string;
}

/** Packs names of one source, all defined or all not. */
export class ChunkPacker {
  readonly #chunks: Chunk[] = [];
  readonly #source: Source;
  readonly #defined: boolean;
  readonly #origins = new Map<NameOrigin, number>();
  readonly #nextOrigin = () => this.#origins.size;
  #names: string[] = [];
  #originCodes: number[] = [];
  #attributeCodes: number[] = [];
  #characters = 0;

  constructor(source: Source, defined: boolean) {
    this.#source = source;
    this.#defined = defined;
  }

  /** Origins are told apart by identity, so pass one object for all the names that share it. */
  add(name: string, origin: NameOrigin, attributes: number): void {
    this.#names.push(name);
    this.#originCodes.push(FIRST_CODE + cached(this.#origins, origin, this.#nextOrigin));
    this.#attributeCodes.push(FIRST_CODE + attributes);
    this.#characters += name.length + 3;
    if (this.#characters >= CHUNK_CHARACTERS) this.#close();
  }

  finish(): Chunk[] {
    if (this.#names.length > 0) this.#close();
    return this.#chunks;
  }

  #close(): void {
    this.#chunks.push({
      source: this.#source,
      defined: this.#defined,
      names: JSON.stringify(this.#names),
      origins: JSON.stringify([...this.#origins.keys()]),
      originCodes: String.fromCharCode(...this.#originCodes),
      attributeCodes: String.fromCharCode(...this.#attributeCodes),
    });
    this.#names = [];
    this.#originCodes = [];
    this.#attributeCodes = [];
    this.#origins.clear();
    this.#characters = 0;
  }
}
