import type { GenericSchema } from 'valibot';
import { lazy } from '../base/collections.ts';
import { ElfFile } from './elf/elf-file.ts';
import { formatOf, type Format } from './elf/header.ts';
import type { ByteSource } from './source.ts';

/**
 * A fact that takes a file's code or data to work out. A snapshot holds neither, so it stores the
 * result as JSON under `id` and checks it against `schema` on the way back. Both are therefore
 * part of the snapshot format.
 */
export interface Probe<T> {
  id: string;
  schema: GenericSchema<T>;
  run(binary: Binary): T;
}

/** A file of any format. Outside a probe, only its ELF tables may be read. */
export class Binary {
  readonly source: ByteSource;
  protected readonly results = new Map<string, unknown>();
  readonly #format = lazy(() => formatOf(this.source));
  readonly #elf = lazy(() => new ElfFile(this.source));

  constructor(source: ByteSource) {
    this.source = source;
  }

  get path(): string {
    return this.source.name;
  }

  get format(): Format {
    return this.#format();
  }

  /** Throws an InputError unless `format` is `elf`. */
  get elf(): ElfFile {
    return this.#elf();
  }

  probe<T>(probe: Probe<T>): T {
    if (!this.results.has(probe.id)) this.results.set(probe.id, this.compute(probe));
    return this.results.get(probe.id) as T;
  }

  protected compute<T>(probe: Probe<T>): T {
    return probe.run(this);
  }
}
