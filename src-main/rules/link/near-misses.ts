// Definitions on the line that almost match a reference: spelled differently, or private.
import { basename } from 'node:path';
import { definedNames } from '../../analysis/objects.ts';
import { perObject } from '../../base/collections.ts';
import { InputError, attempt } from '../../base/errors.ts';
import { asFileStatic } from '../../facts/cxx.ts';
import { STB, STT } from '../../formats/elf/constants.ts';
import type { SymbolTable } from '../../formats/elf/symbols.ts';
import { ObjectFile } from '../../formats/linkable/object-file.ts';
import type { Link, LinkInput } from '../../model/link.ts';
import {
  cxxLookalike,
  cxxMismatch,
  fortranSpellings,
  type SpellingMismatch,
} from '../shared/spellings.ts';
import { usersInputs } from './edits.ts';
import { defines } from './providers.ts';

export interface LinkNearMiss {
  kind: SpellingMismatch | 'static' | 'hidden' | 'version';
  /** The name that is defined. */
  found: string;
  input: LinkInput;
  /** `solve.o`, or `libx.a(solve.o)`. */
  holder: string;
}

/** Reading every member of a vendor's archive would take seconds. */
const MOST_MEMBERS_READ = 3000;

const namesDefinedBy = perObject((content: LinkInput['content']): string[] => {
  if (content.kind === 'archive') return content.index.map(({ name }) => name);
  if (content.kind === 'object') {
    return content.globals.filter(({ kind }) => kind !== 'undefined').map(({ name }) => name);
  }
  const symbols = content.kind === 'shared' && content.elf.dynamicSymbols;
  return symbols ? definedNames(symbols) : [];
});

function holderOf({ content, foundAt }: LinkInput, name: string): string {
  const [member] = content.kind === 'archive' ? content.membersDefining(name) : [];
  return basename(foundAt) + (member ? `(${member.name})` : '');
}

export function misspelling(link: Link, name: string): LinkNearMiss | undefined {
  const inputs = usersInputs(link);
  const isAlike = cxxLookalike(name);
  // C++ that calls Fortran can be wrong twice: in its linkage, and in the underscore.
  const unmangled = /^_Z(\d+)(\w+)/.exec(name);
  const plain = unmangled?.[2]?.slice(0, Number(unmangled[1])) ?? name;
  for (const input of inputs) {
    const found = isAlike && namesDefinedBy(input.content).find(isAlike);
    if (found)
      return { kind: cxxMismatch(name, found), found, input, holder: holderOf(input, found) };
  }
  for (const [found, kind] of fortranSpellings(plain)) {
    const input = inputs.find((each) => defines(each, found));
    if (input) return { kind, found, input, holder: holderOf(input, found) };
  }
  return undefined;
}

function hasLocal(table: SymbolTable | null, name: string): boolean {
  const names = [name, asFileStatic(name)];
  if (!names.some((each) => table?.strings.bytes.buffer.includes(`${each}\0`))) return false;
  return [...(table ?? [])].some(
    (each) =>
      names.includes(each.name) &&
      each.defined &&
      each.binding === STB.LOCAL &&
      each.type !== STT.FILE,
  );
}

export function readableMembers({ content }: LinkInput) {
  if (content.kind !== 'archive' || content.members.length > MOST_MEMBERS_READ) return [];
  return content.members.flatMap((member) => {
    const file = content.open(member);
    return file instanceof ObjectFile ? [{ name: member.name, file }] : [];
  });
}

function privateIn(
  input: LinkInput,
  name: string,
): Pick<LinkNearMiss, 'kind' | 'holder'> | undefined {
  const { content } = input;
  const holder = basename(input.foundAt);
  if (content.kind === 'object')
    return hasLocal(content.table, name) ? { kind: 'static', holder } : undefined;
  if (content.kind === 'shared') {
    if (namesDefinedBy(content).includes(name) && !content.definition(name))
      return { kind: 'version', holder };
    return hasLocal(content.elf.symtab, name) ? { kind: 'hidden', holder } : undefined;
  }
  const member = readableMembers(input).find(({ file }) => hasLocal(file.table, name));
  return member && { kind: 'static', holder: `${holder}(${member.name})` };
}

export function privateDefinition(link: Link, name: string): LinkNearMiss | undefined {
  for (const input of usersInputs(link)) {
    const found = attempt(() => privateIn(input, name));
    if (found && !(found instanceof InputError)) return { ...found, found: name, input };
  }
  return undefined;
}
