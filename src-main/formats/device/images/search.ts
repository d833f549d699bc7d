// Finding containers: in a section that holds nothing else, or anywhere in data.
import { InputError } from '../../../base/errors.ts';
import { undecodedImage, type FoundImage } from '../container.ts';
import { ELF_MAGIC } from './code-object.ts';
import { PTX_HEAD_BYTES, readPtx } from './ptx.ts';
import { FORMATS, LONGEST_MAGIC, readAny } from './recognise.ts';
import { partOf, tryParse, type Parsed, type Region } from './region.ts';

const PADDING_READ = 512;
const CHUNK = 2 ** 18;
const PTX_MARK = Buffer.from('target sm_');

export interface Located {
  /** From the start of the searched region. */
  at: number;
  images: FoundImage[];
}

function skipPadding(region: Region, from: number): number {
  for (let at = from; at < region.size; at += PADDING_READ) {
    const chunk = region.read(at, Math.min(PADDING_READ, region.size - at));
    const filled = chunk.findIndex((byte) => byte !== 0);
    if (filled >= 0) return at + filled;
  }
  return region.size;
}

/** Containers back to back. Damage is listed as an undecoded image, and the search goes on. */
export function walkContainers(region: Region): Located[] {
  const found: Located[] = [];
  for (let at = skipPadding(region, 0); at < region.size;) {
    const parsed = tryParse(() => readAny(partOf(region, at)));
    if (parsed instanceof InputError) {
      const rest = sweep(region, at + 1).filter(({ isContainer }) => isContainer);
      const size = (rest[0]?.at ?? region.size) - at;
      return [...found, { at, images: [undecodedImage(size, parsed.reason)] }, ...rest];
    }
    found.push({ at, images: parsed.images });
    at = skipPadding(region, at + parsed.size);
  }
  return found;
}

interface Mark {
  magic: Buffer;
  /** Where the thing starts, given where its mark is and the end of the last thing found. */
  start(region: Region, at: number, floor: number): number;
  read(region: Region): Parsed;
}

function startOfText(region: Region, at: number, floor: number): number {
  let start = at;
  const from = Math.max(floor, at - PTX_HEAD_BYTES + 64);
  const isText = (byte = 0) => byte >= 9 && byte < 127;
  const before = region.read(from, at - from);
  while (start > from && isText(before[start - from - 1])) start--;
  // What precedes it in the section may happen to be text too.
  const opening = /\/\/|\.version/.exec(before.toString('latin1', start - from));
  return start + (opening?.index ?? 0);
}

const MARKS: Mark[] = [
  ...FORMATS.map((format) => ({ ...format, start: (_: Region, at: number) => at })),
  { magic: PTX_MARK, start: startOfText, read: readPtx },
];

function marksIn(chunk: Buffer): [at: number, mark: Mark][] {
  const hits: [number, Mark][] = [];
  for (const mark of MARKS) {
    let at = chunk.indexOf(mark.magic);
    for (; at >= 0 && at < CHUNK; at = chunk.indexOf(mark.magic, at + 1)) hits.push([at, mark]);
  }
  return hits.sort(([a], [b]) => a - b);
}

/** Everything in the region that starts with a known mark and then parses. */
export function sweep(region: Region, from = 0): (Located & { isContainer: boolean })[] {
  const found = [];
  let end = from;
  for (let base = from; base < region.size; base = Math.max(base + CHUNK, end)) {
    const chunk = region.read(base, Math.min(CHUNK + LONGEST_MAGIC, region.size - base));
    for (const [offset, mark] of marksIn(chunk)) {
      // Marks show through inside what has been parsed, even in LZ4 data.
      if (base + offset < end) continue;
      const at = mark.start(region, base + offset, end);
      const parsed = tryParse(() => mark.read(partOf(region, at)));
      if (parsed instanceof InputError) continue;
      const isContainer = mark.read !== readPtx && mark.magic !== ELF_MAGIC;
      if (parsed.images.length > 0) found.push({ at, images: parsed.images, isContainer });
      end = at + parsed.size;
    }
  }
  return found;
}
