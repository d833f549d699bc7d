import { expand } from '../../formats/device/images/expand.ts';
import { SHT } from '../../formats/elf/constants.ts';
import type { ElfFile } from '../../formats/elf/elf-file.ts';
import type { Section } from '../../formats/elf/sections.ts';

/** Debug information runs to gigabytes. Its start names the compiler of the file's own sources. */
const MOST_BYTES = 16 << 20;
const MOST_STRINGS = 10_000;
const SHF_COMPRESSED = 0x800;
const ELFCOMPRESS_ZSTD = 2;

function contentsOf(elf: ElfFile, { name, type, flags, offset, size }: Section): Buffer {
  if (type === SHT.NOBITS) return Buffer.alloc(0);
  if (!(flags & SHF_COMPRESSED)) return elf.read(offset, Math.min(size, MOST_BYTES), name).buffer;
  const { is64 } = elf.header;
  const header = elf.read(offset, is64 ? 24 : 12, name);
  const expandedSize = header.word(is64 ? 8 : 4, is64);
  if (expandedSize > MOST_BYTES) return Buffer.alloc(0);
  return expand(elf.source, {
    compression: header.u32(0) === ELFCOMPRESS_ZSTD ? 'zstd' : 'zlib',
    offset: offset + header.length,
    size: size - header.length,
    expandedSize,
  }).bytes;
}

/** The runs of printable text in a section that hold one of these words. */
export function stringsHolding(elf: ElfFile, section: Section, words: string[]): string[] {
  const bytes = contentsOf(elf, section);
  const isText = (at: number) => (bytes[at] ?? 0) >= 0x20 && (bytes[at] ?? 0) < 0x7f;
  const strings: string[] = [];
  for (const word of words) {
    let at = bytes.indexOf(word);
    for (let found = 0; at >= 0 && at < bytes.length && found < MOST_STRINGS; found++) {
      let [start, end] = [at, at];
      while (isText(start - 1)) start--;
      while (isText(end)) end++;
      if (end > start) strings.push(bytes.toString('latin1', start, end));
      at = bytes.indexOf(word, end + 1);
    }
  }
  return strings;
}
