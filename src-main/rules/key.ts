// What makes two findings the same one. Each rule derives a key from a cause, and ids, the merging
// of an install's processes, trials, baselines and `diff` all go by it.
import { createHash } from 'node:crypto';
import { basename } from 'node:path';
import { WHEEL_HASH } from '../facts/library-names.ts';

export type KeyPart =
  /** Taken as it is, so it holds no folder, count or sentence. */
  | string
  /** A party to the cause. `name` stands for it in ids; by default, its `stableName`. */
  | { file: string; name?: string }
  /** A file that is only affected by it. A process has a finding for each, and an install one for all. */
  | { affected: string }
  /** Tells an install's findings apart, but a rebuild or a move may change it: no part of an id. */
  | { group: string | string[] };

const HASH_OR_RELEASE = new RegExp(String.raw`(${WHEEL_HASH}|-r?\d+(\.\d+)+)(?=[.-])`, 'g');

/** A file's name without what changes from release to release: its version, or a wheel's hash. */
export function stableName(path: string): string {
  return basename(path)
    .replace(/\.so(\.\d\w*)+$/, '.so')
    .replace(HASH_OR_RELEASE, '');
}

function digest(parts: string[]): string {
  return createHash('sha256').update(JSON.stringify(parts)).digest('hex').slice(0, 16);
}

/**
 * Files count by name, so the key is the same after a rebuild or a move of the tree. Where two
 * builds name one file differently, `commonName` gives the name for both.
 */
export function keyOf(
  rule: string,
  parts: KeyPart[],
  commonName?: (path: string) => string | undefined,
): string {
  const names = parts.flatMap((part) => {
    if (typeof part === 'string') return part;
    if ('group' in part) return [];
    const { file, name } = 'file' in part ? part : { file: part.affected, name: undefined };
    return commonName?.(file) ?? name ?? stableName(file);
  });
  return digest([rule, ...names]);
}

/** The key within one install, which may have two files of one name: files count by path. */
export function keyInInstall(rule: string, parts: KeyPart[]): string {
  const shared = parts.flatMap((part) => {
    if (typeof part === 'string') return part;
    if ('affected' in part) return [];
    return 'file' in part ? part.file : part.group;
  });
  return JSON.stringify([rule, ...shared]);
}

/** The key, unless another finding of the report has it. `taken` gains the result. */
export function uniqueId(key: string, taken: Set<string>): string {
  let id = key;
  while (taken.has(id)) id = digest([id]);
  taken.add(id);
  return id;
}
