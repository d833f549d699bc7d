// Opens what a link names. A file is read once for a machine, however many trials link it.
import { basename, dirname } from 'node:path';
import { perObject, cached } from '../../base/collections.ts';
import { InputError, UnseenError, attempt } from '../../base/errors.ts';
import { decodeText, markedEncoding } from '../../base/read-text.ts';
import { DF_1, ET } from '../../formats/elf/constants.ts';
import { isSameArchitecture, type ElfHeader } from '../../formats/elf/header.ts';
import { isLlvmBitcode } from '../../formats/linkable/bitcode.ts';
import { ObjectFile } from '../../formats/linkable/object-file.ts';
import { parseLibraryScript, type LibraryScript } from '../../formats/linkable/scripts.ts';
import { SharedLibrary } from '../../formats/linkable/shared-library.ts';
import { StaticLibrary } from '../../formats/linkable/static-library.ts';
import { readBytes } from '../../formats/source.ts';
import type { Machine } from '../../machine/machine.ts';
import type { InputContent } from '../../model/link.ts';

const LARGEST_SCRIPT = 1 << 20;
export const BITCODE = 'is LTO bitcode, whose symbols are settled only when the linker compiles it';

/** Not normalised: `..` after a symlink must be left for the machine to follow. */
export const under = (folder: string, path: string) =>
  path.startsWith('/') ? path : `${folder}/${path}`;

export const isFile = (machine: Machine, path: string) => machine.locate(path).kind === 'file';

export const isFolder = (machine: Machine, path: string) =>
  machine.locate(path).kind === 'directory';

/** The path with its folder made real, and its own name kept. */
export function tidyPath(machine: Machine, path: string): string {
  const folder = machine.locate(dirname(path));
  if (folder.kind !== 'directory') return path;
  return `${folder.path === '/' ? '' : folder.path}/${basename(path)}`;
}

/** The names in a folder; none if it cannot be listed. */
export function namesIn(machine: Machine, folder: string): string[] {
  const names = attempt(() => machine.tree.list(machine.require(folder).path));
  return names instanceof InputError ? [] : names;
}

function bytesOf(machine: Machine, path: string): Buffer {
  const { source } = machine.open(machine.require(path).path);
  return readBytes(source, 0, source.size, 'text').buffer;
}

export const textOf = (machine: Machine, path: string) => bytesOf(machine, path).toString();

/** For a file that a person may have saved, with a byte order mark. */
export const typedTextOf = (machine: Machine, path: string) => decodeText(bytesOf(machine, path));

export function isMarked(machine: Machine, path: string): boolean {
  const { source } = machine.open(machine.require(path).path);
  return markedEncoding(source.read(0, Math.min(source.size, 3))) !== null;
}

export const MARKED: InputContent = {
  kind: 'unusable',
  reason: 'starts with a byte order mark (BOM)',
  isMarked: true,
};

/** A compiler or a linker holds its defaults as plain text. Empty if it cannot be read. */
export function programBytes(machine: Machine, path: string): Buffer {
  const bytes = attempt(() => bytesOf(machine, path));
  return bytes instanceof InputError ? Buffer.alloc(0) : bytes;
}

function read(machine: Machine, path: string): InputContent | LibraryScript {
  const binary = machine.open(path);
  if (binary.format === 'archive') {
    const openMember = (name: string) =>
      machine.open(machine.require(under(dirname(path), name)).path).source;
    return new StaticLibrary(binary.source, openMember);
  }
  if (binary.format === 'elf') {
    const { elf } = binary;
    if (elf.header.type === ET.REL) {
      const object = new ObjectFile(elf);
      return object.isBytecode ? { kind: 'unknown', reason: BITCODE } : object;
    }
    const isLibrary = elf.header.type === ET.DYN && !elf.dynamic?.hasFlag1(DF_1.PIE);
    if (isLibrary && elf.dynamicSymbols) return new SharedLibrary(elf);
    return { kind: 'unusable', reason: 'is a program or a debug file, not a library' };
  }
  if (isLlvmBitcode(binary.source)) return { kind: 'unknown', reason: BITCODE };
  if (isMarked(machine, path)) return MARKED;
  const script = binary.source.size <= LARGEST_SCRIPT && parseLibraryScript(textOf(machine, path));
  return script || { kind: 'unusable', reason: 'is no object, library or linker script' };
}

const unreadable = (error: InputError): InputContent => ({
  kind: error instanceof UnseenError && error.unseen.cause !== 'denied' ? 'unknown' : 'unusable',
  reason: `cannot be read: ${error.reason}`,
});

const contentsOn = perObject<Machine, Map<string, InputContent | LibraryScript>>(() => new Map());

export function contentOf(machine: Machine, path: string): InputContent | LibraryScript {
  const found = attempt(() => machine.require(path));
  if (found instanceof InputError) {
    const isAbsent = machine.locate(path).kind === 'absent';
    return isAbsent ? { kind: 'missing' } : unreadable(found);
  }
  return cached(contentsOn(machine), found.path, () => {
    const content = attempt(() => read(machine, found.path));
    return content instanceof InputError ? unreadable(content) : content;
  });
}

/** An archive is judged by its first member. Undefined where the content does not tell. */
export function headerOf(content: InputContent | LibraryScript): ElfHeader | undefined {
  if (content.kind === 'object' || content.kind === 'shared') return content.elf.header;
  if (content.kind !== 'archive' || !content.members[0]) return undefined;
  const first = content.open(content.members[0]);
  return first instanceof ObjectFile ? first.elf.header : undefined;
}

export function isSameMachine(a: ElfHeader | undefined, b: ElfHeader | undefined): boolean {
  return !a || !b || isSameArchitecture(a, b);
}
