// What a file of an install is: something that ld.so loads, a damaged copy of one, or neither.
import { basename, dirname } from 'node:path';
import * as v from 'valibot';
import { InputError, UnseenError, attempt } from '../../base/errors.ts';
import { counted } from '../../base/text.ts';
import { requireWholeArchive } from '../../formats/archive.ts';
import type { Binary, Probe } from '../../formats/binary.ts';
import { formatAt } from '../../formats/device/images/recognise.ts';
import { spanOf } from '../../formats/device/images/span.ts';
import { EM, machineName } from '../../formats/elf/constants.ts';
import { isForOtherSystem, type ElfHeader } from '../../formats/elf/header.ts';
import { whyCutShort } from '../../formats/elf/segments.ts';
import { isLfsPointer } from '../../formats/lfs-pointer.ts';
import { parseLibraryScript } from '../../formats/linkable/scripts.ts';
import { PastEndError } from '../../formats/source.ts';
import { type Location, type Machine } from '../../machine/machine.ts';
import type { MemberKind } from '../../model/install.ts';
import { hasExtensionTag, isExtension } from './python.ts';
import { IN_PROGRAM_FOLDER, MODULE_NAME } from './record-files.ts';

/** A file that is meant to be loaded or linked, and cannot be. */
export interface Damage {
  /** The real path. For a dangling symlink, the file that it leads to. */
  path: string;
  foundAt: string;
  /** `other`: too little of an ELF file is left to tell what it was. */
  kind: MemberKind | 'archive' | 'device-code' | 'other';
  problem:
    | 'empty'
    | 'not-elf'
    | 'cut-short'
    | 'dangling'
    | 'not-a-file'
    | 'malformed'
    | 'foreign'
    | 'lfs-pointer';
  reason: string;
}

type Problem = Pick<Damage, 'problem' | 'reason'>;

/** Not `libssl.so.3.hmac`, nor the `._libz.so` that macOS leaves in archives. */
const LIBRARY_NAME = /\/[^./][^/]*\.so(\.\d+[a-z]?)*$/;
const ARCHIVE_NAME = /\/lib[^/]*\.a$/;
const DEVICE_CODE_NAME = /\/[^./][^/]*\.(cubin|fatbin|hsaco)$/;
const LIBRARY_FOLDER = /^(lib(32|64|s)?|[\w.]*\.libs|\w+-linux-gnu\w*)$/;
const MAGICS = ['\x7fELF', '!<arch>\n'];
const START_BYTES = 4096;

const ContentSchema = v.picklist(['zeros', 'part-of-magic', 'foreign', 'linker-script', 'other']);

/** What a file that is neither ELF nor an archive starts with. */
const CONTENT: Probe<v.InferOutput<typeof ContentSchema>> = {
  id: 'other-content',
  schema: ContentSchema,
  run({ source }) {
    const start = source.read(0, Math.min(source.size, START_BYTES));
    if (start.every((byte) => byte === 0)) return 'zeros';
    if (MAGICS.some((magic) => magic.startsWith(start.toString('latin1')))) return 'part-of-magic';
    if (isForOtherSystem(start)) return 'foreign';
    return !start.includes(0) && parseLibraryScript(start.toString()) ? 'linker-script' : 'other';
  },
};

const ProblemSchema = v.nullable(
  v.object({ problem: v.picklist(['cut-short', 'malformed']), reason: v.string() }),
);
const EMPTY: Problem = { problem: 'empty', reason: 'it is empty' };
const LFS_POINTER: Problem = {
  problem: 'lfs-pointer',
  reason: 'it is a Git LFS pointer, and not the file itself',
};
const ZEROED = { problem: 'malformed', reason: 'it starts with nothing but zeros' } as const;

const ARCHIVE_PROBLEM: Probe<Problem | null> = {
  id: 'archive-problem',
  schema: ProblemSchema,
  run({ source }) {
    const error = attempt(() => requireWholeArchive(source));
    return error ? problemOf(error) : null;
  },
};

/** Of a fatbin or an offload bundle. One in a format that is not known here may well be sound. */
const CONTAINER_PROBLEM: Probe<Problem | null> = {
  id: 'container-problem',
  schema: ProblemSchema,
  run(binary) {
    if (CONTENT.run(binary) === 'zeros') return ZEROED;
    const file = spanOf(binary.source);
    const read = attempt(() => formatAt(file)?.read(file));
    const found = read instanceof InputError ? problemOf(read) : null;
    return found?.problem === 'cut-short' ? found : null;
  },
};

export const otherArchitecture = (file: ElfHeader, wanted: ElfHeader) =>
  `it is built for ${machineName(file)}, and not for ${machineName(wanted)}`;

function sharedKind(foundAt: string): MemberKind {
  // A folder of its own below `lib`, such as lib/ucx or lib/openmpi, is where plug-ins go.
  const folder = dirname(foundAt);
  const isSetApart = /\/lib(64|exec)?\//.test(folder) && !LIBRARY_FOLDER.test(basename(folder));
  return basename(foundAt).startsWith('lib') && !isSetApart ? 'library' : 'plug-in';
}

export const mayNameProgram = (path: string) =>
  !/\.[a-z]\w*$/i.test(path) || /\.(x|exe|out|bin)$/.test(path);

/** What a file is meant to be, where only its name and place are left to tell. */
function kindByName(foundAt: string): MemberKind | null {
  if (MODULE_NAME.test(foundAt)) return 'plug-in';
  if (LIBRARY_NAME.test(foundAt))
    return hasExtensionTag(foundAt) ? 'extension' : sharedKind(foundAt);
  return IN_PROGRAM_FOLDER.test(foundAt) && mayNameProgram(foundAt) ? 'program' : null;
}

/** As `kindByName`, with static archives and files of device code. */
export function intendedKind(foundAt: string): Damage['kind'] | null {
  if (DEVICE_CODE_NAME.test(foundAt)) return 'device-code';
  return ARCHIVE_NAME.test(foundAt) ? 'archive' : kindByName(foundAt);
}

/** `target` is where the chain of symlinks from `link` ends. */
export function danglingReason(machine: Machine, link: string, target: string): string {
  if (machine.locate(link).kind === 'loop') return 'it is a symlink that leads in a loop';
  return target === link ? 'it is not there' : `it is a symlink to ${target}, which is not there`;
}

/** Null unless a folder, a FIFO, a socket or a device is there. */
export function notAFile({ kind }: Location): Problem | null {
  if (kind === 'directory') return { problem: 'not-a-file', reason: 'it is a folder' };
  if (kind !== 'special') return null;
  return { problem: 'not-a-file', reason: 'it is a FIFO, a socket or a device' };
}

function kindOfElf({ elf }: Binary, foundAt: string): MemberKind | null {
  const { kind } = elf;
  if (kind === 'program' || kind === 'static-program') return 'program';
  if (kind !== 'library') return null;
  return isExtension(foundAt, elf) ? 'extension' : sharedKind(foundAt);
}

/** A cubin and an AMD code object have the ELF type of a program or a library, and are neither. */
function kindOfDamagedElf(
  binary: Binary,
  foundAt: string,
  known: MemberKind | null,
): Damage['kind'] {
  const processor = attempt(() => binary.elf.header.machine);
  if (processor === EM.CUDA || processor === EM.AMDGPU) return 'device-code';
  if (DEVICE_CODE_NAME.test(foundAt)) return 'device-code';
  return known ?? (mayNameProgram(foundAt) ? 'program' : 'other');
}

function missingTail({ elf, source }: Binary): Problem | null {
  const reason = whyCutShort(elf.segments, source.size);
  return reason === null ? null : { problem: 'cut-short', reason };
}

/** A failed read says nothing about the file, and is thrown again. */
function problemOf(error: InputError): Problem {
  if (error instanceof UnseenError) throw error;
  const { reason } = error;
  return { problem: error instanceof PastEndError ? 'cut-short' : 'malformed', reason };
}

const cutInMagic = ({ source }: Binary): Problem => ({
  problem: 'cut-short',
  reason: `it is truncated after ${counted(source.size, 'byte')}`,
});

function problemOfOther(binary: Binary, kind: MemberKind): Problem | null {
  if (binary.source.size === 0) return EMPTY;
  if (binary.format === 'script') return null;
  if (isLfsPointer(binary)) return LFS_POINTER;
  const content = binary.probe(CONTENT);
  if (content === 'zeros')
    return { problem: 'not-elf', reason: 'it starts with nothing but zeros' };
  if (content === 'part-of-magic') return cutInMagic(binary);
  // A shell runs any text as a script, and ld reads a linker script in a library's place. Data files
  // may have a module's suffix.
  const isUsable = kind === 'program' || content !== 'other' || MODULE_NAME.test(binary.path);
  return isUsable ? null : { problem: 'not-elf', reason: 'it is not an ELF file' };
}

/** Other content may be a linker script, or another system's archive. */
function problemOfNonArchive(binary: Binary): Problem | null {
  if (isLfsPointer(binary)) return LFS_POINTER;
  const content = binary.source.size > 0 && binary.probe(CONTENT);
  if (content === 'part-of-magic') return cutInMagic(binary);
  return content === 'zeros' ? ZEROED : null;
}

function problemOfContainer(binary: Binary): Problem | null {
  if (binary.source.size === 0) return EMPTY;
  return isLfsPointer(binary) ? LFS_POINTER : binary.probe(CONTAINER_PROBLEM);
}

/** Null for what is not loaded: data, scripts, objects, debug files and sound archives. */
export function classify(binary: Binary, foundAt: string): MemberKind | Damage | null {
  const damage = (kind: Damage['kind'], problem: Problem | null) => {
    // A file that is being written looks damaged.
    if (problem) binary.source.checkUnchanged?.();
    return problem && { path: binary.path, foundAt, kind, ...problem };
  };
  const named = kindByName(foundAt);
  if (binary.format === 'archive') return damage('archive', binary.probe(ARCHIVE_PROBLEM));
  if (binary.format !== 'elf' && ARCHIVE_NAME.test(foundAt))
    return damage('archive', problemOfNonArchive(binary));
  if (binary.format !== 'elf' && DEVICE_CODE_NAME.test(foundAt))
    return damage('device-code', problemOfContainer(binary));
  if (binary.format !== 'elf') return named && damage(named, problemOfOther(binary, named));
  const kind = attempt(() => kindOfElf(binary, foundAt));
  if (kind instanceof InputError)
    return damage(kindOfDamagedElf(binary, foundAt, named), problemOf(kind));
  const cut = kind && missingTail(binary);
  return cut ? damage(kindOfDamagedElf(binary, foundAt, kind), cut) : kind;
}

/** What is wrong with one file that ld.so was asked to load. Null if nothing is, or it is unseen. */
export function damageAt(machine: Machine, path: string): Problem | null {
  const file = machine.see(path, 'file');
  if (file.state !== 'present') return notAFile(machine.locate(path));
  const found = attempt(() => {
    const binary = machine.open(file.value);
    return binary.format === 'elf' ? classify(binary, path) : problemOfOther(binary, 'library');
  });
  return found instanceof InputError || typeof found === 'string' ? null : found;
}
