// A reference does not say which library it is for, but its file does: the file defines the name
// itself, or links a library that does. ld.so takes the first definition that it meets instead.
import { exportsName } from '../../analysis/objects.ts';
import { isCommonBlock } from '../../analysis/runtimes/fortran.ts';
import { MPI, OPENMP, mpiPartOf } from '../../analysis/runtimes/families.ts';
import { variableTest } from '../../analysis/variables/variables.ts';
import { perObject } from '../../base/collections.ts';
import { TYPE_SYMBOL, isCxxName, isCxxRuntimeName } from '../../facts/cxx.ts';
import { isReplaceableName } from '../../facts/excused-names.ts';
import { isBlankCommon, isInGfortranModule } from '../../facts/fortran.ts';
import { isGlibcPart } from '../../facts/glibc.ts';
import { isLinkerMade } from '../../facts/linker-names.ts';
import { isAccEntry } from '../../facts/openacc.ts';
import { GPU_RUNTIME_INTERNAL } from '../../facts/symbol-names.ts';
import { STB, STT } from '../../formats/elf/constants.ts';
import type { ElfFile } from '../../formats/elf/elf-file.ts';
import type { Binding, LoadedObject } from '../../model/process.ts';
import { firstMatch } from '../../sources/ld-so/binder.ts';
import { referencesOf } from '../../sources/ld-so/references.ts';

/** Proof that the winner is not the same thing: data for code or the reverse, or of another size. */
type DefinitionMismatch = 'kind' | 'smaller' | 'larger' | null;

export interface Interposition {
  name: string;
  binding: Binding;
  winner: LoadedObject;
  intended: LoadedObject;
  /** In the `.dynsym` of `intended`. */
  index: number;
  mismatch: DefinitionMismatch;
}

/** A prefix is not enough: `mpi_setup_` and `omp_setup` are a user's, since no runtime has them. */
function isEntryOfRuntime({ name, reference, from }: Binding): boolean {
  const family = [OPENMP, MPI].find(({ isEntry }) => isEntry(name));
  const isRuntime = (object: LoadedObject) =>
    family?.membership(object) || (family === MPI && mpiPartOf(object));
  return (
    family !== undefined &&
    from.scope.some((object) => exportsName(object.symbols, reference) && isRuntime(object))
  );
}

/** The rules about mixed runtimes and GPU code report these names. */
const isRuntimeName = (name: string, binding: Binding) =>
  isEntryOfRuntime(binding) ||
  isAccEntry(name) ||
  isCxxRuntimeName(name) ||
  GPU_RUNTIME_INTERNAL.test(name);

/** A Fortran COMMON block is defined in every file that uses it, so that all share the first. */
const isCommon = ({ to, definition, name }: Binding, intended: LoadedObject) =>
  to?.symbols?.table.type(definition) === STT.OBJECT &&
  isCommonBlock(name, [to.binary, intended.binary]);

/** Whether the two definitions are known to be meant as one variable, and not just to share a name. */
export function areOneVariable({ binding, intended, index, name }: Interposition): boolean {
  const isVague = intended.symbols?.table.binding(index) !== STB.GLOBAL && isCxxName(name);
  return isVague || isInGfortranModule(name) || isCommon(binding, intended);
}

export const isCode = (type: number) => type === STT.FUNC || type === STT.GNU_IFUNC;

/**
 * A larger winner means another layout, unless it replaces a weak default, is a constant such as a
 * version string, or is the blank COMMON, which Fortran lets differ in size.
 */
function isLargerByMistake({ name }: Binding, intended: LoadedObject, index: number): boolean {
  const table = intended.symbols?.table;
  if (!table || isBlankCommon(name) || isGlibcPart(intended.name)) return false;
  if (name.startsWith(TYPE_SYMBOL.any)) return name.startsWith(TYPE_SYMBOL.vtable);
  const isDefault = table.binding(index) === STB.WEAK && !isCxxName(name);
  return !isDefault && variableTest(intended.binary.elf)(table, index);
}

function mismatchOf(binding: Binding, intended: LoadedObject, index: number): DefinitionMismatch {
  const { to, definition } = binding;
  const theirs = to?.symbols?.table;
  const own = intended.symbols?.table;
  if (!theirs || !own) return null;
  const theirType = theirs.type(definition);
  const ownType = own.type(index);
  if (theirType === STT.NOTYPE || ownType === STT.NOTYPE) return null;
  if (isCode(theirType) !== isCode(ownType)) return 'kind';
  if (isCode(ownType)) return null;
  const [got, meant] = [theirs.size(definition), own.size(index)];
  if (got === meant || got === 0 || meant === 0) return null;
  // A typeinfo object records its own kind, so its size may differ safely.
  if (got < meant) return binding.name.startsWith(TYPE_SYMBOL.info) ? null : 'smaller';
  return isLargerByMistake(binding, intended, index) ? 'larger' : null;
}

const copiedAddresses = perObject((elf: ElfFile) => {
  const copies = referencesOf(elf).filter(({ relocationClass }) => relocationClass === 'copy');
  return new Set(copies.map(({ symbols, index }) => symbols.table.value(index)));
});

/** What the program has in place of a library's definition: a copy of it, or its address. */
function isStandIn({ to, definition }: Binding): boolean {
  const table = to?.symbols?.table;
  if (!to || !table || to.role !== 'program') return false;
  if (!table.isDefined(definition)) return true;
  return (
    to.binary.elf.kind === 'program' && copiedAddresses(to.binary.elf).has(table.value(definition))
  );
}

export function interpositionsFrom(caller: LoadedObject): Interposition[] {
  const table = caller.symbols?.table;
  if (!table) return [];
  const needs = caller.needs.flatMap(({ object }) => object ?? []);
  const interpositions: Interposition[] = [];
  caller.bindings.forEachOutward((binding, winner) => {
    const { reference } = binding;
    if (reference.relocationClass === 'copy') return;
    const isOwn = table.isDefined(reference.index);
    if (!isOwn && needs.includes(winner)) return;
    const meant = isOwn ? { object: caller, index: reference.index } : firstMatch(needs, reference);
    if (!meant) return;
    const { object: intended, index } = meant;
    const mismatch = mismatchOf(binding, intended, index);
    // Inline functions and templates are weak, and any copy will do. So will any weak default's replacement.
    if (!mismatch && intended.symbols?.table.binding(index) !== STB.GLOBAL) return;
    if (!mismatch && isCommon(binding, intended)) return;
    const { name } = reference;
    if (
      isLinkerMade(name) ||
      isReplaceableName(name) ||
      isRuntimeName(name, binding) ||
      isStandIn(binding)
    )
      return;
    interpositions.push({ name, binding, winner, intended, index, mismatch });
  });
  return interpositions;
}
