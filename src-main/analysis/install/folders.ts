// Reading the folders and text files that installers leave. What cannot be read counts as absent:
// these only add evidence, and the answer stands without them.
import { dirname } from 'node:path';
import { attempt } from '../../base/errors.ts';
import { readBytes } from '../../formats/source.ts';
import { isWithin, type Machine } from '../../machine/machine.ts';

export const isFile = (machine: Machine, path: string) => machine.locate(path).kind === 'file';
export const isFolder = (machine: Machine, path: string) =>
  machine.locate(path).kind === 'directory';

export function namesInFolder(machine: Machine, folder: string): string[] {
  const { kind, path } = machine.locate(folder);
  const names = kind === 'directory' ? attempt(() => machine.tree.list(path)) : [];
  return names instanceof Error ? [] : names;
}

export function textOf(machine: Machine, file: string): string {
  const { kind, path } = machine.locate(file);
  if (kind !== 'file') return '';
  const text = attempt(() => {
    const { source } = machine.tree.open(path);
    return readBytes(source, 0, source.size, 'text').buffer.toString();
  });
  return text instanceof Error ? '' : text;
}

/** The folders above a path, nearest first, without `/` and whatever lies outside the sysroot. */
export function foldersAbove({ root }: Machine, path: string): string[] {
  const top = isWithin(root, path) ? root : '';
  const folders: string[] = [];
  for (let at = dirname(path); at !== '/' && at !== top; at = dirname(at)) folders.push(at);
  return folders;
}
