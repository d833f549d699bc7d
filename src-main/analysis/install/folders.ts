// Reading the folders and text files that installers leave.
import { basename, dirname, join } from 'node:path';
import type { GenericSchema } from 'valibot';
import { InputError, sightOf } from '../../base/errors.ts';
import { taken, unseenAt, type Sight, type Unseen } from '../../base/unseen.ts';
import type { Probe } from '../../formats/binary.ts';
import { readBytes } from '../../formats/source.ts';
import { isWithin, type Machine } from '../../machine/machine.ts';

/** True only if a file is seen there. Where the difference matters, use `Machine.see`. */
export const isFile = (machine: Machine, path: string) => machine.locate(path).kind === 'file';
export const isFolder = (machine: Machine, path: string) =>
  machine.locate(path).kind === 'directory';
/** True only if the path is known to be absent, and not merely unreadable. */
export const isAbsent = (machine: Machine, path: string) =>
  ['absent', 'loop'].includes(machine.locate(path).kind);

/** What a name itself is, as with lstat: symlinks are followed only on the way to its folder. */
export const ownEntry = (machine: Machine, path: string) =>
  machine.entry(join(machine.locate(dirname(path)).path, basename(path)));

/**
 * Facts taken from a text file. A snapshot stores them, and never the text. `parse` returns
 * undefined for text that is malformed.
 */
export function textProbe<T>(
  id: string,
  schema: GenericSchema<T>,
  parse: (text: string) => T | undefined,
): Probe<T> {
  return {
    id,
    schema,
    run({ source }) {
      const text = new TextDecoder().decode(readBytes(source, 0, source.size, 'text').buffer);
      const facts = text.includes('\0') ? undefined : parse(text);
      if (facts === undefined) throw new InputError(source.name, 'it is cut short or malformed');
      return facts;
    },
  };
}

export function readFacts<T>(machine: Machine, path: string, probe: Probe<T>): Sight<T> {
  const file = machine.see(path, 'file');
  return file.state === 'present' ? sightOf(() => machine.open(file.value).probe(probe)) : file;
}

/** Reads many files for one answer, and keeps a list of those that it could not see. */
export class FactReader {
  readonly machine: Machine;
  readonly unseen: Unseen[] = [];

  constructor(machine: Machine) {
    this.machine = machine;
  }

  /** Undefined if it is absent, or has been added to `unseen`. */
  take<T>(sight: Sight<T>): T | undefined {
    return taken(sight, this.unseen);
  }

  facts<T>(path: string, probe: Probe<T>): T | undefined {
    return this.take(readFacts(this.machine, path, probe));
  }

  /** For a file that a listing or another file names, whose absence is itself a gap. */
  factsOfNamed<T>(path: string, probe: Probe<T>): T | undefined {
    if (!isAbsent(this.machine, path)) return this.facts(path, probe);
    const reason = 'it is gone, or is a symlink to nothing';
    this.unseen.push(unseenAt('unreadable', path, reason, 'Install its package again.'));
    return undefined;
  }

  names(folder: string): string[] {
    return this.take(this.machine.readFolder(folder)) ?? [];
  }
}

/** The folders above a path, nearest first, without `/` and whatever lies outside the sysroot. */
export function foldersAbove({ root, cwd }: Machine, given: string): string[] {
  // dlopen("./plugin.so") finds a file at a relative path.
  const path = given.startsWith('/') ? given : join(cwd, given);
  const top = isWithin(root, path) ? root : '';
  const folders: string[] = [];
  for (let at = dirname(path); at !== '/' && at !== top; at = dirname(at)) folders.push(at);
  return folders;
}
