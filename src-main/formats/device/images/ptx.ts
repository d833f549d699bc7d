// PTX is text that opens with `.version` and `.target`, and ends at a NUL where it is embedded.
import { InputError } from '../../../base/errors.ts';
import { readBytes, type ByteSource } from '../../source.ts';
import { foundImage } from '../container.ts';
import { leadingBytes, partOf, storedPlain, type Parsed, type Region } from './region.ts';

/** The comments that compilers put above `.version` are far shorter than this. */
export const PTX_HEAD_BYTES = 1024;

const HEAD =
  /^\.version[ \t]+(\d{1,2})\.(\d{1,2})\s+(?:\/\/.*\s+)?\.target[ \t]+(sm_\d{2,3}[af]?)\b/m;
const ENTRY = '.entry';
const ENTRY_NAME = /^\s+([\w$%]+)/;
const FIRST_READ = 4096;
const LARGEST_READ = 2 ** 20;

function headOf(source: ByteSource): RegExpExecArray | null {
  const [text = ''] = leadingBytes(source, PTX_HEAD_BYTES).toString('latin1').split('\0', 1);
  return HEAD.exec(text);
}

export function isPtx(source: ByteSource): boolean {
  return headOf(source) !== null;
}

function textLength(region: Region): number {
  for (let at = 0, step = FIRST_READ; at < region.size; step = Math.min(2 * step, LARGEST_READ)) {
    const chunk = region.read(at, Math.min(step, region.size - at));
    const end = chunk.indexOf(0);
    if (end >= 0) return at + end;
    at += chunk.length;
  }
  return region.size;
}

export function readPtx(region: Region): Parsed {
  const [, major, minor, arch] = headOf(region) ?? [];
  if (!arch) throw new InputError(region.name, 'PTX without .version and .target');
  const size = textLength(region);
  const isa = Number(major) * 100 + Number(minor);
  const content = storedPlain(partOf(region, 0, size));
  region.budget.addImage(size);
  return { images: [foundImage({ kind: 'ptx', arch, isa, size, content })], size };
}

/** Works on bytes: PTX can pass the longest string, and a slice of one would keep it all alive. */
export function ptxKernels(source: ByteSource): string[] {
  const ptx = readBytes(source, 0, source.size, 'PTX');
  const text = ptx.buffer;
  if (!text.includes('.target')) ptx.fail('it names no target');
  const names = new Set<string>();
  for (let at = text.indexOf(ENTRY); at >= 0;) {
    const next = text.indexOf(ENTRY, at + ENTRY.length);
    const rest = text.subarray(at + ENTRY.length, next < 0 ? text.length : next);
    const before = text.toString('latin1', Math.max(0, at - 16), at);
    const parameters = rest.indexOf('(');
    const name = ENTRY_NAME.exec(rest.toString('latin1', 0, parameters < 0 ? 4096 : parameters));
    if (name?.[1] && !/(\.extern|\/\/)[ \t]*$/.test(before)) names.add(name[1]);
    at = next;
  }
  return [...names];
}
