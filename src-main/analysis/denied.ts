// ld.so passes over what its user may not read, and goes on as if nothing were there.
import { dirname } from 'node:path';
import type { Machine } from '../machine/machine.ts';
import type { Attempt } from '../model/process.ts';

export interface Denial {
  /** A file of the wanted name, or a folder that may or may not hold one. */
  kind: 'file' | 'folder';
  path: string;
}

/** What a search was denied, files first. */
export function denialsIn(machine: Machine, tried: Attempt[]): Denial[] {
  return tried
    .filter(({ outcome }) => outcome === 'denied')
    .map((each): Denial => {
      const { kind, path } = machine.locate(each.path);
      return kind === 'file' ? { kind, path } : { kind: 'folder', path: dirname(path) };
    })
    .sort((a, b) => Number(a.kind === 'folder') - Number(b.kind === 'folder'));
}
