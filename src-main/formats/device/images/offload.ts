// LLVM's offload binary: one image, with a table of strings that says what it is for.
import { readBytes } from '../../source.ts';
import type { ContentReader } from './bundle.ts';
import { leadingBytes, partOf, type Parsed, type Region } from './region.ts';

export const OFFLOAD_MAGIC = Buffer.from('10ff10ad', 'hex');

const HEADER_SIZE = 32;
const ENTRY_SIZE = 40;
const PAIR_SIZE = 16;
const MOST_STRINGS = 256;
const LONGEST_STRING = 256;

function stringAt(record: Region, at: number): string {
  return leadingBytes(partOf(record, at), LONGEST_STRING).toString().split('\0', 1)[0] ?? '';
}

function valueOf(record: Region, key: string, tableAt: number, count: number): string {
  const table = readBytes(record, tableAt, count * PAIR_SIZE, 'offload string table');
  for (let at = 0; at < table.length; at += PAIR_SIZE) {
    if (stringAt(record, table.u64(at)) === key) return stringAt(record, table.u64(at + 8));
  }
  return '';
}

export function readOffloadRecord(region: Region, readContent: ContentReader): Parsed {
  const header = readBytes(region, 0, HEADER_SIZE, 'LLVM offload record');
  if (header.u32(4) !== 1) header.fail(`unknown version ${header.u32(4)}`);
  const record = partOf(region, 0, header.u64(8));
  const entry = readBytes(record, header.u64(16), ENTRY_SIZE, 'LLVM offload entry');
  const strings = entry.u64(16);
  if (strings > MOST_STRINGS) entry.fail(`${strings} strings`);
  const target = valueOf(record, 'arch', entry.u64(8), strings);
  const content = partOf(record, entry.u64(24), entry.u64(32));
  return { images: readContent(content, target), size: record.size };
}
