// Reads a loaded ELF file out of a process's memory, for when the file itself is gone. All that
// ld.so used is still there, and nearly as it was on disk. The section headers were never loaded.
import { InputError } from '../../../base/errors.ts';
import { Bytes } from '../../../formats/bytes.ts';
import { DT, PT } from '../../../formats/elf/constants.ts';
import { readHeader } from '../../../formats/elf/header.ts';
import { readSegments } from '../../../formats/elf/segments.ts';
import { bufferSource, type ByteSource } from '../../../formats/source.ts';
import { readMemory, type Mapping } from './proc.ts';

const HEADERS_BYTES = 4096;
const MOST_LIBRARIES = 10_000;

/** `first` maps the start of the file. */
function layoutOf(pid: number, first: Mapping) {
  const headers = readMemory(pid, first.start, HEADERS_BYTES);
  const source = bufferSource(first.path, headers);
  const header = readHeader(source);
  const segments = readSegments(source, header);
  const loaded = segments.filter(({ type }) => type === PT.LOAD);
  const dynamic = segments.find(({ type }) => type === PT.DYNAMIC);
  if (!loaded[0] || !dynamic) throw new InputError(first.path, 'not loaded by ld.so');

  const wordBytes = header.is64 ? 8 : 4;
  const wordsAt = (address: number, count: number) => {
    const buffer = readMemory(pid, address, count * wordBytes);
    const place = { file: first.path, what: 'its memory', offset: 0 };
    const bytes = new Bytes(buffer, place, header.littleEndian);
    return { buffer, at: (index: number) => bytes.word(index * wordBytes, header.is64) };
  };
  /** How far from its linked address the file was loaded. */
  const shift = first.start - (loaded[0].address - loaded[0].offset);
  const length = Math.floor(Math.min(dynamic.fileSize, 1 << 20) / wordBytes);
  const table = { ...wordsAt(dynamic.address + shift, length), length };
  return { headers, header, loaded, dynamic, table, shift, wordBytes, wordsAt };
}

export function memoryImage(pid: number, first: Mapping): ByteSource {
  const { headers, header, loaded, dynamic, table, shift, wordBytes } = layoutOf(pid, first);
  const { is64, littleEndian } = header;
  const [sectionTable, sectionCounts] = is64 ? [40, 60] : [32, 48];
  headers.fill(0, sectionTable, sectionTable + wordBytes).fill(0, sectionCounts, sectionCounts + 4);

  // ld.so adds the load address to the pointers of the dynamic section. Take it off again.
  const view = new DataView(table.buffer.buffer, table.buffer.byteOffset);
  for (let index = 1; index < table.length; index += 2) {
    const linked = table.at(index) - shift;
    if (shift === 0 || linked < 0 || table.at(index - 1) === DT.DEBUG) continue;
    if (is64) view.setBigUint64(index * wordBytes, BigInt(linked), littleEndian);
    else view.setUint32(index * wordBytes, linked, littleEndian);
  }

  const mended = [
    { offset: 0, bytes: headers.subarray(0, sectionCounts + 4) },
    { offset: dynamic.offset, bytes: table.buffer },
  ];
  function read(start: number, length: number): Buffer {
    const buffer = Buffer.alloc(length);
    const overlap = (offset: number, size: number) =>
      [Math.max(start, offset), Math.min(start + length, offset + size)] as const;
    for (const { offset, fileSize, address } of loaded) {
      const [from, to] = overlap(offset, fileSize);
      if (from >= to) continue;
      readMemory(pid, shift + address + from - offset, to - from).copy(buffer, from - start);
    }
    for (const { offset, bytes } of mended) {
      const [from, to] = overlap(offset, bytes.length);
      if (from < to) bytes.copy(buffer, from - start, from - offset, to - offset);
    }
    return buffer;
  }
  const size = Math.max(...loaded.map(({ offset, fileSize }) => offset + fileSize));
  return { name: first.path, size, read };
}

/**
 * An address inside each loaded file, in load order. ld.so keeps this list for debuggers: the
 * program's DT_DEBUG entry leads to `struct r_debug`, and that to a chain of `struct link_map`.
 */
export function addressesInLoadOrder(pid: number, program: Mapping): number[] {
  const { table, wordsAt } = layoutOf(pid, program);
  const tags = Array.from({ length: table.length >> 1 }, (_, index) => table.at(2 * index));
  const entry = tags.indexOf(DT.DEBUG);
  const debug = entry < 0 ? 0 : table.at(2 * entry + 1);
  if (debug === 0) throw new InputError(program.path, 'ld.so keeps no list for it');
  const addresses: number[] = [];
  for (let link = wordsAt(debug, 2).at(1); link !== 0 && addresses.length < MOST_LIBRARIES;) {
    const { at } = wordsAt(link, 4);
    const [dynamicSection, next] = [at(2), at(3)];
    addresses.push(dynamicSection);
    link = next;
  }
  return addresses;
}
