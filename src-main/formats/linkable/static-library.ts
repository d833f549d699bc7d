// An archive as a linker sees it: an index of names, and members that are read only when wanted.
import { cached, groupBy, lazy } from '../../base/collections.ts';
import { InputError, attempt } from '../../base/errors.ts';
import { readArchive, readArchiveIndex, type ArchiveMember } from '../archive.ts';
import { ElfFile } from '../elf/elf-file.ts';
import type { ByteSource } from '../source.ts';
import { isLlvmBitcode } from './bitcode.ts';
import { ObjectFile } from './object-file.ts';

export interface IndexEntry {
  name: string;
  member: ArchiveMember;
}

export class StaticLibrary {
  readonly kind = 'archive';
  readonly members: ArchiveMember[];
  /** False if `ranlib` was never run on it. `index` is then made from the members, as lld does. */
  readonly hasIndex: boolean;
  readonly index: IndexEntry[];
  readonly #openThinMember: (name: string) => ByteSource;
  readonly #contents = new Map<ArchiveMember, ObjectFile | 'bitcode' | InputError>();
  readonly #byName = lazy(() => groupBy(this.index, ({ name }) => name));

  constructor(source: ByteSource, openThinMember: (name: string) => ByteSource) {
    this.#openThinMember = openThinMember;
    this.members = readArchive(source);
    const stored = readArchiveIndex(source);
    const byOffset = new Map(this.members.map((member) => [member.offset, member]));
    this.hasIndex = stored !== null;
    this.index =
      stored?.flatMap(([written, offset]) => {
        const member = byOffset.get(offset);
        if (!member) throw new InputError(source.name, 'damaged archive index: run ranlib on it');
        const [name = '', version] = written.split('@@');
        const names = version ? [name, `${name}@${version}`] : [name];
        return names.map((each) => ({ name: each, member }));
      }) ?? this.members.flatMap((member) => this.#entriesOf(member));
  }

  membersDefining(name: string): ArchiveMember[] {
    return (this.#byName().get(name) ?? []).map(({ member }) => member);
  }

  open(member: ArchiveMember): ObjectFile | 'bitcode' | InputError {
    return cached(this.#contents, member, () =>
      attempt(() => {
        const source = member.source ?? this.#openThinMember(member.name);
        if (isLlvmBitcode(source)) return 'bitcode';
        const object = new ObjectFile(new ElfFile(source));
        return object.isBytecode ? 'bitcode' : object;
      }),
    );
  }

  #entriesOf(member: ArchiveMember): IndexEntry[] {
    const object = this.open(member);
    if (!(object instanceof ObjectFile)) return [];
    const defined = object.globals.filter(({ kind }) => kind !== 'undefined');
    return defined.map(({ name }) => ({ name, member }));
  }
}
