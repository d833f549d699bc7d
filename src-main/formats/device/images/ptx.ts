// PTX is text that opens with `.version` and `.target`, and ends at a NUL where it is embedded.
import { InputError } from '../../../base/errors.ts';
import { readBytes, type ByteSource } from '../../source.ts';
import { foundImage } from '../container.ts';
import { leadingBytes, partOf, storedPlain, type Parsed, type Span } from './span.ts';

/** The comments that compilers put above `.version` are far shorter than this. */
export const PTX_HEAD_BYTES = 1024;

const HEAD =
  /^\.version[ \t]+(\d{1,2})\.(\d{1,2})\s+(?:\/\/.*\s+)?\.target[ \t]+(sm_\d{2,3}[af]?)\b/m;
const ENTRY = Buffer.from('.entry');
const NAME_BYTES = Array.from({ length: 256 }, (_, byte) =>
  /[\w$%]/.test(String.fromCharCode(byte)),
);
/** Far more than any compiler puts in one module. */
const MOST_ENTRIES = 200_000;
const FIRST_READ = 4096;
const LARGEST_READ = 2 ** 20;

const isSpace = (byte = 0) => byte === 32 || (byte >= 9 && byte <= 13);

function headOf(source: ByteSource): RegExpExecArray | null {
  const [text = ''] = leadingBytes(source, PTX_HEAD_BYTES).toString('latin1').split('\0', 1);
  return HEAD.exec(text);
}

export function isPtx(source: ByteSource): boolean {
  return headOf(source) !== null;
}

function textLength(span: Span): number {
  for (let at = 0, step = FIRST_READ; at < span.size; step = Math.min(2 * step, LARGEST_READ)) {
    const chunk = span.read(at, Math.min(step, span.size - at));
    const end = chunk.indexOf(0);
    if (end >= 0) return at + end;
    at += chunk.length;
  }
  return span.size;
}

export function readPtx(span: Span): Parsed {
  const [, major, minor, arch] = headOf(span) ?? [];
  if (!arch) throw new InputError(span.name, 'PTX without .version and .target');
  const size = textLength(span);
  const isa = Number(major) * 100 + Number(minor);
  const content = storedPlain(partOf(span, 0, size));
  span.budget.addImage(size);
  return { images: [foundImage({ kind: 'ptx', arch, isa, size, content })], size };
}

/** The name that follows `.entry` at `at`, unless that is a comment or only declares a kernel. */
function entryName(text: Buffer, at: number): string | null {
  let start = at + ENTRY.length;
  while (isSpace(text[start])) start++;
  let end = start;
  while (NAME_BYTES[text[end] ?? 0]) end++;
  if (start === at + ENTRY.length || end === start) return null;
  const before = text.toString('latin1', Math.max(0, at - 16), at);
  return /(\.extern|\/\/)[ \t]*$/.test(before) ? null : text.toString('latin1', start, end);
}

/** Works on bytes: PTX can pass the longest string, and a slice of one would keep it all alive. */
export function ptxKernels(source: ByteSource): string[] {
  const ptx = readBytes(source, 0, source.size, 'PTX');
  const text = ptx.buffer;
  if (!text.includes('.target')) ptx.fail('it names no target');
  const names = new Set<string>();
  let entries = 0;
  for (let at = text.indexOf(ENTRY); at >= 0; at = text.indexOf(ENTRY, at + ENTRY.length)) {
    if (++entries > MOST_ENTRIES) ptx.fail(`more than ${MOST_ENTRIES} kernels`);
    const name = entryName(text, at);
    if (name) names.add(name);
  }
  return [...names];
}
