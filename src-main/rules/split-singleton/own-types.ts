// The C++ types that a file has typeinfo for. They are found through the relocations, so a stripped
// file shows them too: each typeinfo object starts with a pointer into one of the ABI's vtables.
import * as v from 'valibot';
import { exportsAny, hashedNames } from '../../analysis/objects.ts';
import { DYNAMIC_CAST, TYPEINFO_VTABLE } from '../../facts/cxx.ts';
import { LIBSTDCXX_SERIES } from '../../facts/libstdcxx.ts';
import type { Probe } from '../../formats/binary.ts';
import { hasReadableCode, usedByCode } from '../../formats/code/direct-uses.ts';
import { forEachOwnPointer } from '../../formats/code/pointers.ts';
import { ET } from '../../formats/elf/constants.ts';
import type { ElfFile } from '../../formats/elf/elf-file.ts';
import type { Reference } from '../../formats/elf/reference.ts';
import { referencesOf } from '../../sources/ld-so/references.ts';

const LONGEST_NAME = 4096;
const WORD = 8;
const RUNTIME = hashedNames(DYNAMIC_CAST);

const OwnTypesSchema = v.array(
  v.object({
    /** Mangled, as in `_ZTI` + name. */
    name: v.string(),
    /** The code names it, for dynamic_cast, typeid, throw or catch. Null if that cannot be read. */
    isTested: v.nullable(v.boolean()),
  }),
);

function typeinfoAddresses(elf: ElfFile): number[] {
  const symbols = elf.dynamicSymbols;
  if (!symbols || exportsAny(symbols, RUNTIME)) return [];
  const isVtable = ({ name }: Reference) => TYPEINFO_VTABLE.test(name);
  const vtables = new Set(
    referencesOf(elf)
      .filter(isVtable)
      .map(({ index }) => index),
  );
  const { offsets, symbols: indices } = symbols.relocated;
  return [...offsets.filter((_, at) => vtables.has(indices[at] ?? 0))];
}

function textAt(elf: ElfFile, address: number): string {
  const bytes = elf.readAt(address, Math.min(LONGEST_NAME, elf.bytesFrom(address)), 'type name');
  return bytes.buffer.toString('latin1', 0, Math.max(0, bytes.buffer.indexOf(0)));
}

/** A file that was linked with libstdc++ has its types compared by name, so none is listed. */
function isForLibstdcxx({ dynamicSymbols }: ElfFile): boolean {
  const isOfLibstdcxx = (tag: string) => tag.startsWith(`${LIBSTDCXX_SERIES.cxxabi}_`);
  return dynamicSymbols?.versions.needed.some(({ name }) => isOfLibstdcxx(name)) ?? true;
}

/** Leaves out a type whose name is left to ld.so: the bindings tell where that one ends up. */
export const ownTypes: Probe<v.InferOutput<typeof OwnTypesSchema>> = {
  id: 'own-types',
  schema: OwnTypesSchema,
  run({ elf }) {
    const addresses = elf.header.is64 && !isForLibstdcxx(elf) ? typeinfoAddresses(elf) : [];
    if (addresses.length === 0) return [];
    const starts = new Set(addresses);
    const nameAddresses = new Map<number, number>();
    const isReadable = hasReadableCode(elf);
    const tested = isReadable
      ? usedByCode(
          elf,
          addresses.map((address) => ({ address, size: 1 })),
        )
      : null;
    forEachOwnPointer(elf, (target, slot) => {
      if (starts.has(slot - WORD)) nameAddresses.set(slot - WORD, target);
      // The table of a catch clause reaches its type through a pointer in writable data.
      if (starts.has(target) && elf.isMutable(slot)) tested?.add(target);
    });
    return addresses.flatMap((address) => {
      const isFixed = elf.header.type === ET.EXEC;
      const nameAddress = isFixed
        ? elf.readAt(address + WORD, WORD, 'typeinfo').u64(0)
        : nameAddresses.get(address);
      const name = nameAddress ? textAt(elf, nameAddress) : '';
      return name ? { name, isTested: tested?.has(address) ?? null } : [];
    });
  },
};
