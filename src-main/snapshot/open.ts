import { basename, dirname } from 'node:path';
import { inflateRawSync } from 'node:zlib';
import * as v from 'valibot';
import { cached } from '../base/collections.ts';
import { InputError, NotCapturedError, UnseenError } from '../base/errors.ts';
import { LIMITS } from '../base/limits.ts';
import { unseenAt } from '../base/unseen.ts';
import { Binary, type Probe } from '../formats/binary.ts';
import type { Format } from '../formats/elf/header.ts';
import type { ByteSource } from '../formats/source.ts';
import { SnapshotReader } from '../index/store/snapshot-file.ts';
import type { PathEntry, FileTree } from '../machine/file-tree.ts';
import { Machine } from '../machine/machine.ts';
import type { RunSource } from '../model/environment.ts';
import type { TreeWithRecording } from '../sources/run/run.ts';
import { LISTING_FAILURE } from './capture.ts';
import * as format from './format.ts';
import { predatedBy, upgradedFact, upgradedFailure } from './upgrade.ts';

function checked<T>(
  reader: SnapshotReader,
  schema: v.GenericSchema<unknown, T>,
  value: unknown,
): T {
  const result = v.safeParse(schema, value);
  if (result.success) return result.output;
  throw reader.damaged();
}

const parsed = <T>(reader: SnapshotReader, schema: v.GenericSchema<unknown, T>, json: unknown): T =>
  checked(reader, v.pipe(v.string(), v.parseJson(), schema), json);

interface Stored {
  reader: SnapshotReader;
  revision: number;
}

function storedFact<T>(
  { reader, revision }: Stored,
  path: string,
  id: string,
  schema: v.GenericSchema<T>,
): T {
  const stored = upgradedFact(revision, id, (storedId) => {
    const json = reader.fact(path, storedId);
    return json === undefined ? undefined : parsed(reader, v.unknown(), json);
  });
  if (stored === undefined) throw new NotCapturedError(path);
  const fact = checked(reader, format.factSchema(schema), stored);
  if (!('failure' in fact)) return fact.value as T;
  const unseen = fact.unseen ?? upgradedFailure(path, fact.failure);
  throw unseen ? new UnseenError(unseen) : new InputError(path, fact.failure);
}

function inflate(reader: SnapshotReader, deflated: Buffer): Buffer {
  try {
    return inflateRawSync(deflated, { maxOutputLength: LIMITS.tableBytes });
  } catch {
    throw reader.damaged();
  }
}

/** A file of which only the tables were kept. They go through the same parser as a real one. */
function sparseSource(reader: SnapshotReader, name: string, size: number): ByteSource {
  const extents: { start: number; bytes: Buffer }[] = [];
  const held = (offset: number, length: number) => {
    const extent = extents.find(
      ({ start, bytes }) => start <= offset && offset + length <= start + bytes.length,
    );
    return extent?.bytes.subarray(offset - extent.start, offset - extent.start + length);
  };
  const fetch = (offset: number, length: number) => {
    const stored = v.safeParse(format.ExtentSchema, reader.extentAt(name, offset));
    if (stored.success && !extents.some(({ start }) => start === stored.output.start)) {
      extents.push({ start: stored.output.start, bytes: inflate(reader, stored.output.deflated) });
    }
    const bytes = held(offset, length);
    if (!bytes) throw new NotCapturedError(name);
    return bytes;
  };
  const read = (offset: number, length: number) =>
    length === 0 ? Buffer.alloc(0) : (held(offset, length) ?? fetch(offset, length));
  return { name, size, read };
}

class StoredBinary extends Binary {
  readonly #stored: Stored;
  readonly #format: Format;

  constructor(stored: Stored, path: string) {
    const file = storedFact(stored, path, format.FILE_FACT, format.FileSchema);
    super(sparseSource(stored.reader, path, file.size));
    this.#stored = stored;
    this.#format = file.format;
  }

  override get format(): Format {
    return this.#format;
  }

  protected override compute<T>({ id, schema }: Probe<T>): T {
    return storedFact(this.#stored, this.path, id, schema);
  }
}

function storedTree(reader: SnapshotReader, revision: number): FileTree {
  const listings = new Map<string, Set<string> | null>();
  const listing = (path: string) =>
    cached(listings, path, () => {
      const json = reader.listing(path);
      return json === undefined ? null : new Set(parsed(reader, format.ListingSchema, json));
    });
  return {
    predates: predatedBy(revision),
    entry(path): PathEntry {
      const json = reader.entry(path);
      if (json !== undefined) return parsed(reader, format.EntrySchema, json);
      // Only a whole listing of its folder can show that a file was not there.
      const isAbsent = listing(dirname(path))?.has(basename(path)) === false;
      if (isAbsent) return { kind: 'absent' };
      return { kind: 'unseen', unseen: unseenAt('not-in-snapshot', path) };
    },
    list(path) {
      const names = listing(path);
      if (names) return [...names];
      // This throws the stored failure, or else that the folder is not in the snapshot.
      return storedFact({ reader, revision }, path, LISTING_FAILURE, v.never());
    },
    open: (path) => new StoredBinary({ reader, revision }, path),
  };
}

export function openSnapshot(path: string) {
  const reader = new SnapshotReader(path);
  const header = parsed(reader, format.HeaderSchema, reader.setting());
  const { revision, sysroot, cwd, cpu, kernel, recording, ...setting } = header;
  const tree: TreeWithRecording = {
    ...storedTree(reader, revision),
    snapshot: path,
    kernel,
    recording,
  };
  const machine = new Machine(tree, sysroot, cwd, () => cpu);
  const source: RunSource | undefined = recording && { kind: 'recording', path };
  return { ...setting, source, machine, index: reader.index };
}
