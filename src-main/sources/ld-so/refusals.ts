// Files that ld.so finds and reads, and then cannot use. Static TLS has a file of its own.
import { PACKED_RELOCATIONS_TAG, isLibcNeed } from '../../facts/glibc.ts';
import { DT, PF, PT } from '../../formats/elf/constants.ts';
import { machineNeedsOf } from '../../formats/elf/notes.ts';
import { x86LevelOf } from '../../machine/cpu.ts';
import type { LoadedObject, Refusal } from '../../model/process.ts';
import { refusesExecutableStack } from './glibc.ts';
import type { LoaderSystem } from './system.ts';

function needsExecutableStack({ architecture }: LoaderSystem, { binary }: LoadedObject): boolean {
  const stack = binary.elf.segments.find(({ type }) => type === PT.GNU_STACK);
  return stack ? (stack.flags & PF.X) !== 0 : architecture.assumesExecutableStack;
}

/** Only start-up may make the stack executable. Once it has, a dlopen asks for nothing new. */
function stackRefusal(
  system: LoaderSystem,
  object: LoadedObject,
  globalScope: LoadedObject[],
): Refusal | null {
  if (!object.dlopen || !refusesExecutableStack(system.build)) return null;
  const asks = (each: LoadedObject) => needsExecutableStack(system, each);
  if (!asks(object) || globalScope.some(asks)) return null;
  const error = 'cannot enable executable stack as shared object requires: Invalid argument';
  return { kind: 'executable-stack', object, error };
}

/**
 * An old loader skips packed relocations silently. So a file that has them must also need a
 * version that only a new libc defines, and a new loader insists on that.
 */
function packingRefusal({ traits }: LoaderSystem, object: LoadedObject): Refusal | null {
  const { dynamic } = object.binary.elf;
  if (!dynamic?.value(DT.RELRSZ)) return null;
  const needed = object.symbols?.versions.needed ?? [];
  if (needed.some(({ name }) => name === PACKED_RELOCATIONS_TAG)) return null;
  if (!traits.readsPackedRelocations) return { kind: 'packed-relocations', object, error: null };
  const needsLibc = dynamic.dependencies.some(({ name }) => isLibcNeed(name));
  if (!needsLibc || needed.length === 0) return null;
  const error = 'DT_RELR without GLIBC_ABI_DT_RELR dependency';
  return { kind: 'packed-relocations', object, error };
}

function cpuRefusal(system: LoaderSystem, object: LoadedObject): Refusal | null {
  const needed = machineNeedsOf(object.binary).cpuLevel;
  const offered = x86LevelOf(system.cpu);
  if (needed === null || system.isCpuAssumed || needed <= offered) return null;
  const error = system.traits.checksCpuLevel ? 'CPU ISA level is lower than required' : null;
  return { kind: 'cpu-level', needed, offered, object, error };
}

/** For the objects of start-up or of one dlopen, in the order in which ld.so makes its checks. */
export function refusalsAmong(
  system: LoaderSystem,
  objects: LoadedObject[],
  globalScope: LoadedObject[],
): Refusal[] {
  return [stackRefusal, packingRefusal, cpuRefusal].flatMap((check) =>
    objects.flatMap((object) => check(system, object, globalScope) ?? []),
  );
}
