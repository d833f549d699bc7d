// Reads a text of any size piece by piece, and refuses a file that is no text by what it is.
import fs from 'node:fs';
import { InputError, atPath } from './errors.ts';
import { encodings, inputName } from './read-text.ts';
import { byteSize } from './text.ts';

/** Larger strings would outlive the quick collections of garbage, and pile up. */
const PIECE_BYTES = 1 << 16;
/** For each character. Random bytes have 0.08. */
const MOST_CONTROLS = 0.02;
/** A pipe may never end. */
const MOST_BYTES = 16e9;
const ET_CORE = 4;

const COMPRESSIONS = [
  { start: '\x1f\x8b', name: 'gzip', reader: 'zcat' },
  { start: '\xfd7zXZ', name: 'xz', reader: 'xzcat' },
  { start: '\x28\xb5\x2f\xfd', name: 'zstd', reader: 'zstdcat' },
  { start: 'BZh9', name: 'bzip2', reader: 'bzcat' },
];

export const compressionOf = (bytes: Buffer) =>
  COMPRESSIONS.find(({ start }) => bytes.toString('latin1', 0, start.length) === start)?.name;

/** By their first bytes, read as Latin-1. */
const KINDS: [start: string, what: string][] = [
  ...COMPRESSIONS.map(({ start, name, reader }): [string, string] => [
    start,
    `is compressed with ${name}; pipe it in: ${reader} FILE | linkscope explain -`,
  ]),
  ['PK\x03\x04', 'is a zip archive or a wheel, and no text'],
  ['!<arch>\ndebian-binary', 'is a Debian package, and no text'],
  ['!<arch>\n', 'is a static archive, and no text'],
  ['\xed\xab\xee\xdb', 'is an RPM package, and no text'],
  ['%PDF-', 'is a PDF; give its text'],
  ['\x89PNG', 'is a picture; give its text'],
  ['\xff\xd8\xff', 'is a picture; give its text'],
  ['\x89HDF', 'is an HDF5 or netCDF file, and no text'],
  ['SQLite format 3', 'is an index, a snapshot or another database, and no text'],
];

/** A log has tabs, line ends, colours and the backspaces of progress bars, and few other controls. */
function isBinary(text: string): boolean {
  // A log that several nodes wrote to has runs of zeros, but not within its first line.
  const written = text.replace(/^\0+/, '');
  if (/^[^\n]*\0/.test(written) || (written === '' && text !== '')) return true;
  // eslint-disable-next-line no-control-regex
  const controls = written.match(/[\0-\x06\x10-\x1a\x1c-\x1f]+/g) ?? [];
  return controls.length > MOST_CONTROLS * written.length + 1;
}

function whatIsNoText(start: Buffer): string | undefined {
  const text = start.toString('latin1');
  if (text.startsWith('\x7fELF')) {
    return start[16] === ET_CORE || start[17] === ET_CORE
      ? "is a core dump, and no text; give the job's output, and its program with --in"
      : 'is an ELF program, library or object, and no text; give it with --in, after the message';
  }
  if (text.startsWith('ustar', 257)) return 'is a tar archive, and no text';
  const known = KINDS.find(([magic]) => text.startsWith(magic))?.[1];
  return known ?? (isBinary(text) ? 'is binary data, and no text' : undefined);
}

/** Fills the buffer, unless the file ends first. */
function fill(descriptor: number, buffer: Buffer): Buffer {
  let length = 0;
  while (length < buffer.length) {
    const count = fs.readSync(descriptor, buffer, length, buffer.length - length, null);
    if (count === 0) break;
    length += count;
  }
  return buffer.subarray(0, length);
}

/** A text file, a pipe or `-`, in UTF-8 or what a byte order mark says. */
export function* readLog(file: string): Generator<string> {
  const name = inputName(file);
  const descriptor = file === '-' ? 0 : atPath(name, () => fs.openSync(file, 'r'));
  try {
    const buffer = Buffer.allocUnsafe(PIECE_BYTES);
    const next = () => atPath(name, () => fill(descriptor, buffer));
    let bytes = next();
    const encoding = encodings().getBOMEncoding(bytes);
    const refusal = encoding ? undefined : whatIsNoText(bytes);
    if (refusal) throw new InputError(name, refusal);
    const decoder = new TextDecoder(encoding ?? 'utf-8');
    for (let total = 0; bytes.length > 0; bytes = next()) {
      total += bytes.length;
      if (total > MOST_BYTES) {
        throw new InputError(name, `larger than the limit of ${byteSize(MOST_BYTES)}`);
      }
      yield decoder.decode(bytes, { stream: true }).replace(/\0+/g, '');
    }
  } finally {
    if (file !== '-') fs.closeSync(descriptor);
  }
}
