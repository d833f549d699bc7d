// LLVM's offload binary: images, each with a table of strings that says what it is for.
// Version 1 holds one image. Version 2 holds several, and states the length of each string's value.
import type { Bytes } from '../../bytes.ts';
import { readBytes } from '../../source.ts';
import type { ContentReader } from './bundle.ts';
import { leadingBytes, partOf, type Parsed, type Span } from './span.ts';

export const OFFLOAD_MAGIC = Buffer.from('10ff10ad', 'hex');

const HEADER_SIZE = 32;
const ENTRY_SIZE = 40;
/** By version. */
const PAIR_SIZES = new Map([
  [1, 16],
  [2, 24],
]);
/** An entry with this flag holds strings only. */
const METADATA = 1;
const MOST_ENTRIES = 1024;
const MOST_STRINGS = 256;
const LONGEST_STRING = 256;

function stringAt(record: Span, at: number): string {
  return leadingBytes(partOf(record, at), LONGEST_STRING).toString().split('\0', 1)[0] ?? '';
}

function archOf(record: Span, entry: Bytes, pairSize: number): string {
  const count = entry.u64(16);
  if (count > MOST_STRINGS) entry.fail(`${count} strings`);
  const table = readBytes(record, entry.u64(8), count * pairSize, 'offload string table');
  for (let at = 0; at < table.length; at += pairSize) {
    if (stringAt(record, table.u64(at)) === 'arch') return stringAt(record, table.u64(at + 8));
  }
  return '';
}

export function readOffloadRecord(span: Span, readContent: ContentReader): Parsed {
  const header = readBytes(span, 0, HEADER_SIZE, 'LLVM offload record');
  const version = header.u32(4);
  const pairSize = PAIR_SIZES.get(version) ?? header.fail(`unknown version ${version}`);
  const record = partOf(span, 0, header.u64(8));
  const count = version === 1 ? 1 : header.u64(24);
  if (count > MOST_ENTRIES) header.fail(`${count} entries`);
  const images = Array.from({ length: count }, (_, index) => {
    const at = header.u64(16) + index * ENTRY_SIZE;
    const entry = readBytes(record, at, ENTRY_SIZE, 'LLVM offload entry');
    if (version > 1 && entry.u32(4) & METADATA && entry.u64(32) === 0) return [];
    const content = partOf(record, entry.u64(24), entry.u64(32));
    return readContent(content, archOf(record, entry, pairSize));
  });
  return { images: images.flat(), size: record.size };
}
