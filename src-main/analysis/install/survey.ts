// Finds the files of an install that ld.so may load, and tells what kind each is.
import { basename, dirname } from 'node:path';
import { cached, distinct } from '../../base/collections.ts';
import { InputError, attempt } from '../../base/errors.ts';
import { listed } from '../../base/text.ts';
import type { Machine } from '../../machine/machine.ts';
import { filesUnder, type Skipped } from '../../machine/walk.ts';
import type { Member, MemberKind } from '../../model/install.ts';
import { isFile } from './folders.ts';
import { hasExtensionTag, isExtension } from './python.ts';
import { SHARED_OBJECT_NAME } from './records.ts';

/** Most files of an environment are these, and opening each would take longer than the check. */
const SOURCE_OR_TEXT = /\.(py[ci]?|pxd|pyx|h|hpp|cuh|json|txt|rst|md|html|png|mo|Rd|m)$/;
const LIBRARY_FOLDER = /^(lib(32|64|s)?|[\w.]*\.libs|\w+-linux-gnu\w*)$/;

export const NOTHING_THERE = 'no program, library, plug-in or Python extension is there';

export interface Scope {
  machine: Machine;
  /** The real paths of the files and folders that were given. */
  paths: string[];
  /** Under `serve`: whether a file may be looked at. */
  mayRead?(path: string): boolean;
}

export interface Survey extends Scope {
  members: Member[];
  /** The paths of all files and symlinks but source and text, by their names. */
  files: Map<string, string[]>;
  /** Shared libraries that are cut short or otherwise unreadable. They are in `skipped` too. */
  damaged: Skipped[];
  skipped: Skipped[];
}

/** Null for what is not loaded: data, scripts, archives and objects. */
function kindOf(machine: Machine, foundAt: string, path: string): MemberKind | null {
  if (hasExtensionTag(foundAt)) return 'extension';
  const binary = machine.open(path);
  if (binary.format !== 'elf') return null;
  const { kind } = binary.elf;
  if (kind === 'program' || kind === 'static-program') return 'program';
  if (kind !== 'library') return null;
  if (isExtension(foundAt, binary.elf)) return 'extension';
  // A folder of its own below `lib`, such as lib/ucx or lib/openmpi, is where plug-ins go.
  const folder = dirname(foundAt);
  const isSetApart = /\/lib(64|exec)?\//.test(folder) && !LIBRARY_FOLDER.test(basename(folder));
  return basename(foundAt).startsWith('lib') && !isSetApart ? 'library' : 'plug-in';
}

/** A compiler's sysroot has a glibc of its own, and its files are only linked against. */
function sysrootAbove(machine: Machine, top: string, path: string): string | undefined {
  const at = path.indexOf('/sysroot/', top.length);
  if (at < 0) return undefined;
  const sysroot = path.slice(0, at + '/sysroot'.length);
  const hasGlibc = ['lib64', 'lib', 'usr/lib'].some((folder) =>
    isFile(machine, `${sysroot}/${folder}/libc.so.6`),
  );
  return hasGlibc ? sysroot : undefined;
}

function* filesAt(machine: Machine, top: string): ReturnType<typeof filesUnder> {
  const found = machine.locate(top);
  if (found.kind === 'file') return yield { ...found, foundAt: top };
  yield* filesUnder(machine, top, (name) => !SOURCE_OR_TEXT.test(name));
}

export function surveyInstall({ machine, paths, mayRead }: Scope): Survey {
  const members = new Map<string, Member | null>();
  const files = new Map<string, string[]>();
  const skipped = new Map<string, Skipped>();
  const damaged: Skipped[] = [];
  for (const top of paths) {
    for (const file of filesAt(machine, top)) {
      if ('reason' in file) {
        skipped.set(file.path, file);
        continue;
      }
      const { foundAt, path, identity } = file;
      if (mayRead && !mayRead(path)) {
        skipped.set(foundAt, {
          path: foundAt,
          reason: 'it leads outside the folders being served',
        });
        continue;
      }
      const sysroot = sysrootAbove(machine, top, foundAt);
      if (sysroot) {
        const reason = "a compiler's sysroot, which is linked against and not run";
        skipped.set(sysroot, { path: sysroot, reason });
        continue;
      }
      cached(files, basename(foundAt), (): string[] => []).push(foundAt);
      // Hard links in two folders have different $ORIGINs, and so are different files to ld.so.
      const key = `${identity} ${dirname(path)}`;
      // A file goes by its own name, if the install has it under that, and not by a link's.
      if (members.has(key) && !(members.get(key)?.path === foundAt)) continue;
      const kind = attempt(() => kindOf(machine, foundAt, path));
      if (kind instanceof InputError) {
        const failure = { path, reason: kind.reason };
        skipped.set(path, failure);
        const isDamage = /^(truncated|damaged)/.test(kind.reason);
        if (isDamage && SHARED_OBJECT_NAME.test(path)) damaged.push(failure);
      }
      members.set(key, typeof kind === 'string' ? { kind, path, foundAt } : null);
    }
  }
  for (const [name, found] of files) files.set(name, distinct(found));
  return {
    machine,
    paths,
    mayRead,
    members: [...members.values()].filter((member) => member !== null),
    files,
    damaged,
    skipped: [...skipped.values()],
  };
}

/** An answer about no file at all would pass a build that was never looked at. */
export function nothingIn({ paths }: Survey, [first]: Skipped[]): InputError {
  if (first) return new InputError(first.path, `${first.reason}; nothing else is there to check`);
  return new InputError(listed(paths), NOTHING_THERE);
}
