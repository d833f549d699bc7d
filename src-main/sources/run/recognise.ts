// Tells a recording or a log of ld.so's from other files, by its first bytes.
import { InputError, attempt } from '../../base/errors.ts';
import { decodeText } from '../../base/read-text.ts';
import { FileSource } from '../../formats/file-source.ts';
import { RECORDING_FORMAT } from '../../model/run.ts';

const SNIFFED_BYTES = 1 << 16;
export const OWN_START = new RegExp(`^\\s*\\{\\s*"format":\\s*"${RECORDING_FORMAT}"`);
/** `jq -S` and its like put other keys before `format`. */
export const OWN_FORMAT = new RegExp(`^\\s*\\{.*?"format":\\s*"${RECORDING_FORMAT}"`, 's');
export const LOG_LINE = /\d:\s+(file=.* \[\d+\]; |find library=.*; searching)/;

export function firstBytes(path: string): Buffer {
  const source = new FileSource(path);
  return source.read(0, Math.min(source.size, SNIFFED_BYTES));
}

export function startOf(path: string): string {
  const bytes = firstBytes(path);
  // Every command asks this of its program, which is not worth loading the decoder for.
  return bytes.toString('latin1', 0, 4) === '\x7fELF' ? '' : decodeText(bytes);
}

/** Whether a file is a recording or an LD_DEBUG log. */
export function isRecording(path: string): boolean {
  const start = attempt(() => startOf(path));
  if (start instanceof InputError || start.includes('\0')) return false;
  return OWN_FORMAT.test(start) || LOG_LINE.test(start);
}
