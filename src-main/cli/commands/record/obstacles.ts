// The cases in which ld.so's log would harm a command, and which can be seen before it runs. Such a
// command runs unrecorded.
import fs from 'node:fs';
import { basename, join, resolve } from 'node:path';
import { InputError, atPath, attempt } from '../../../base/errors.ts';
import { byteSize, shellWord } from '../../../base/text.ts';
import { isRankLauncher } from '../../../facts/launcher-names.ts';
import { readProc, softLimit } from '../../../sources/run/live/proc.ts';
import { variablesAsText, type Caller } from './caller.ts';
import { LOG_NAME } from './log-place.ts';

const LEAST_OPEN_FILES = 64;
const LEAST_FILE_BYTES = 16 << 20;
/** The unit of `ulimit -f` in a POSIX sh. That of bash is twice as large. */
const BLOCK_BYTES = 512;

function ownLog(caller: Caller): string | null {
  const { LD_DEBUG, LD_DEBUG_OUTPUT = '' } = variablesAsText(caller);
  const isOfOuterRecord = basename(LD_DEBUG_OUTPUT).startsWith(LOG_NAME);
  if (!LD_DEBUG || isOfOuterRecord) return null;
  const log = LD_DEBUG_OUTPUT ? shellWord(LD_DEBUG_OUTPUT) : 'LOG';
  return `LD_DEBUG is set, and ld.so writes only one log; unset it, or open that log with \`linkscope check --recording ${log}\``;
}

function rootWithout(folder: string, text: string): string | null {
  const words = text.split(/[\s;&|()'"]+/);
  const roots = words.flatMap((word, at) =>
    basename(word) === 'chroot'
      ? (words.slice(at + 1).find((next) => /^[^-]/.test(next)) ?? [])
      : [],
  );
  const failsAt = (path: string, mode: number) =>
    attempt(() => atPath(path, () => fs.accessSync(path, mode))) instanceof InputError;
  const { X_OK, W_OK } = fs.constants;
  const root = roots.find(
    (each) => !failsAt(`${each}/`, X_OK) && failsAt(join(each, folder), W_OK),
  );
  if (!root) return null;
  return `${root} has no writable ${folder}, so ld.so would write its log to standard output there; check that tree with \`--sysroot\``;
}

/** The limits that the caller has, and those that the command sets with `ulimit` or `prlimit`. */
function lowLimit(caller: Caller, text: string): string | null {
  const numbers = (pattern: RegExp) =>
    [...text.matchAll(pattern)].map(([, digits]) => Number(digits));
  const limits = readProc('self', 'limits');
  const fileBytes = Math.min(
    softLimit(limits, 'file size') ?? Infinity,
    ...numbers(/\bulimit\b[^\n;&|]* -[HS]*f +(\d+)/g).map((blocks) => blocks * BLOCK_BYTES),
    ...numbers(/\bprlimit\b[^\n;&|]* --fsize=(\d+)/g),
  );
  if (fileBytes < LEAST_FILE_BYTES) {
    return `ld.so's log could pass the limit of ${byteSize(fileBytes)} on a file, which would end the command; raise \`ulimit -f\` to ${byteSize(LEAST_FILE_BYTES)}`;
  }
  const openFiles = Math.min(
    caller.openFiles ?? softLimit(limits, 'open files') ?? Infinity,
    ...numbers(/\bulimit\b[^\n;&|]* -[HS]*n +(\d+)/g),
    ...numbers(/\bprlimit\b[^\n;&|]* --nofile=(\d+)/g),
  );
  if (openFiles >= LEAST_OPEN_FILES) return null;
  return `the limit of ${openFiles} open files leaves no room for ld.so's log; raise \`ulimit -n\` to ${LEAST_OPEN_FILES}`;
}

/** Open MPI starts a rank with no descriptor above 2, so the log of a rank's shell is on 3. */
function rankOnLogsNumber(texts: string[]): string | null {
  const at = texts.findIndex((text) => isRankLauncher(basename(text)));
  const launcher = texts[at];
  if (!launcher || !texts.slice(at).some((text) => /\bexec\b[^\n;|]* 3<?>/.test(text))) return null;
  return `the ranks open descriptor 3, where ${basename(launcher)} may leave ld.so's log; put \`linkscope record\` after ${basename(launcher)}, to record each rank`;
}

/** Null if nothing speaks against a log in `folder`. `texts` are those of `textsOf`. */
export function whyNotToLog(caller: Caller, texts: string[], folder = '/tmp'): string | null {
  const text = texts.join(' ');
  return (
    ownLog(caller) ??
    rootWithout(resolve(folder), text) ??
    lowLimit(caller, text) ??
    rankOnLogsNumber(texts)
  );
}
