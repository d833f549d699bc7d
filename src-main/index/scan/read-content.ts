import { dirname, resolve } from 'node:path';
import { imageGroupsOf, imagesOf } from '../../analysis/device/summary.ts';
import { InputError, attempt } from '../../base/errors.ts';
import { counted } from '../../base/text.ts';
import { readArchive } from '../../formats/archive.ts';
import { Binary } from '../../formats/binary.ts';
import { machineName } from '../../formats/elf/constants.ts';
import { isForOtherSystem } from '../../formats/elf/header.ts';
import { FileSource, stampOf } from '../../formats/file-source.ts';
import type { ByteSource } from '../../formats/source.ts';
import type { Machine } from '../../machine/machine.ts';
import {
  EMPTY_FILE,
  LINKER_SCRIPT,
  NOT_ELF,
  OTHER_SYSTEM,
  READ_FROM_PACKED,
} from '../store/schema.ts';
import type { Content } from '../store/writer.ts';
import { emptyContent } from './empty-content.ts';
import { withReadAhead } from './read-ahead.ts';
import { SymbolCollector } from './symbol-collector.ts';

const LIBRARY_NAME = /\.(so(\.\d+)*|a|o)$/;
const SCRIPT_COMMAND = /\b(GROUP|INPUT|OUTPUT_FORMAT)\s*\(/;

/** Files that are no binaries are skipped silently, unless they are named like a library. */
function whyNotBinary(source: ByteSource): string | null {
  if (!LIBRARY_NAME.test(source.name)) return null;
  if (source.size === 0) return EMPTY_FILE;
  const start = source.read(0, Math.min(source.size, 1024));
  if (isForOtherSystem(start)) return OTHER_SYSTEM;
  return SCRIPT_COMMAND.test(start.toString('latin1')) ? LINKER_SCRIPT : NOT_ELF;
}

/** Reads one file part by part, so that damage to one part does not lose the others. */
class ContentReader {
  readonly #content = emptyContent(null);
  readonly #symbols = new SymbolCollector();
  readonly #problems = new Set<string>();
  readonly #binary: Binary;
  /** False if the answer could differ next time although the file is the same. */
  #isRepeatable = true;

  readonly #openMember: (path: string) => ByteSource;

  /** `openMember` opens a file that a thin archive names. */
  constructor(file: ByteSource, openMember: (path: string) => ByteSource) {
    this.#openMember = openMember;
    const read = (offset: number, length: number) => {
      const bytes = attempt(() => file.read(offset, length));
      if (!(bytes instanceof InputError)) return bytes;
      this.#isRepeatable = false;
      throw bytes;
    };
    this.#binary = new Binary(withReadAhead({ name: file.name, size: file.size, read }));
  }

  read(stamp: string): Content {
    this.#part(() => this.#readByFormat());
    if (this.#content.kind !== null || this.#problems.size === 0)
      this.#part(() => this.#readImageGroups());
    // Only one problem is stored, and a member in another format must not hide a damaged one.
    const problems = [...this.#problems];
    const first = problems.find((each) => !each.endsWith(NOT_ELF)) ?? problems[0] ?? null;
    const more = this.#problems.size - 1;
    return {
      ...this.#content,
      stamp: this.#isRepeatable ? stamp : '',
      size: this.#binary.source.size,
      symbols: this.#symbols.count,
      chunks: this.#symbols.finish(),
      problem: more > 0 ? `${first}; and ${counted(more, 'more problem')}` : first,
    };
  }

  #readByFormat(): void {
    const { format, source } = this.#binary;
    if (format === 'elf') return this.#readElf();
    if (format === 'archive') return this.#readArchive();
    const reason = whyNotBinary(source);
    if (reason) this.#problems.add(reason);
  }

  #readImageGroups(): void {
    this.#content.chips = imageGroupsOf(imagesOf(this.#binary));
    // A bare .fatbin or .ptx file.
    if (this.#content.chips.length > 0) this.#content.kind ??= 'other';
  }

  #readElf(): void {
    const { elf } = this.#binary;
    this.#content.machine = machineName(elf.header);
    this.#part(() => this.#symbols.addDynsym(elf));
    this.#part(() => this.#symbols.addSymtab(elf));
    if (this.#symbols.count > 0) this.#content.kind = 'other';
    this.#content.kind = elf.kind;
    this.#content.soname = elf.dynamic?.soname ?? null;
  }

  #readArchive(): void {
    const members = readArchive(this.#binary.source);
    this.#content.kind = 'archive';
    for (const { name, source } of members) {
      // A thin archive's members can change while the archive's own file stays the same.
      if (!source) this.#isRepeatable = false;
      const open = () => source ?? this.#openMember(resolve(dirname(this.#binary.path), name));
      this.#part(() => this.#readMember(new Binary(open()), name), `member ${name}: `);
    }
  }

  #readMember(member: Binary, name: string): void {
    const { elf } = member;
    this.#content.machine ||= machineName(elf.header);
    this.#symbols.addSymtab(elf, name);
    this.#symbols.addDynsym(elf, name);
  }

  #part(read: () => void, prefix = ''): void {
    const outcome = attempt(read);
    if (outcome instanceof InputError) this.#problems.add(prefix + outcome.reason);
  }
}

function readOnce(path: string): Content {
  const file = new FileSource(path);
  try {
    const content = new ContentReader(file, (member) => new FileSource(member)).read(
      stampOf(file.stats),
    );
    if (content.kind !== null) file.checkUnchanged();
    return content;
  } finally {
    file.close();
  }
}

/** If the file changes while it is read, it is read once more, so two builds are never mixed. */
export function readContent(path: string): Content {
  const first = attempt(() => readOnce(path));
  const outcome = first instanceof InputError ? attempt(() => readOnce(path)) : first;
  return outcome instanceof InputError ? emptyContent(outcome.reason) : outcome;
}

export function readPackedContent(machine: Machine, path: string): Content {
  const open = (file: string) => machine.tree.open(machine.require(file).path).source;
  const content = attempt(() => new ContentReader(open(path), open).read(READ_FROM_PACKED));
  return content instanceof InputError ? emptyContent(content.reason) : content;
}
