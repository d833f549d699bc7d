import { InputError } from '../../base/errors.ts';
import { isMuslNeed, isMuslPart } from '../../facts/musl.ts';
import type { Binary } from '../../formats/binary.ts';
import { machineName } from '../../formats/elf/constants.ts';
import { whyCutShort } from '../../formats/elf/segments.ts';
import type { Machine } from '../../machine/machine.ts';
import { architectureOf } from './architectures.ts';

const STILL_SHOWN = 'Its symbols and device code can still be searched and listed.';

const NOT_LOADABLE = {
  script:
    'is a script: `linkscope check` follows it to its programs; here, open the binary that it runs ' +
    '(for a Python extension, python3, with the extension as a dlopen)',
  archive: `is a static archive, which no loader loads. ${STILL_SHOWN}`,
  object: `is an object file, which no loader loads. ${STILL_SHOWN}`,
  debug: 'is a separate debug file: open the program or library that it belongs to',
  other: 'is not an ELF program or library (give a snapshot with --snapshot)',
};

/** Opens the root of a process: a program or any shared library. */
export function openProgram(machine: Machine, path: string) {
  const found = machine.require(path);
  if (found.kind !== 'file') throw new InputError(path, 'is a folder, not a program or library');
  const binary = machine.open(found.path);
  const kind = binary.format === 'elf' ? binary.elf.kind : binary.format;
  if (kind === 'program' || kind === 'static-program' || kind === 'library') {
    const damage = whyCutShort(binary.elf.segments, binary.source.size);
    if (damage) throw new InputError(path, damage);
    return { binary, identity: found.identity, setId: found.setId };
  }
  throw new InputError(path, binary.source.size === 0 ? 'is empty' : NOT_LOADABLE[kind]);
}

/** A plain statement of why a program's loading is not modelled; null if it is. */
export function whyNotModelled({ elf }: Binary): string | null {
  if (elf.kind === 'static-program' || !elf.dynamic) {
    return (
      'This program is statically linked: no loader runs, so there is no load order and no ' +
      `binding. What it may dlopen is not modelled. ${STILL_SHOWN}`
    );
  }
  const needs = elf.dynamic.dependencies.map(({ name }) => name);
  const usesMusl = [elf.interpreter ?? '', ...needs].some(isMuslPart);
  if (usesMusl) return otherLoader(`musl's loader`, needs);
  // A library names no loader. Android's C library has the name that musl's has outside Alpine.
  if (!elf.interpreter && needs.some(isMuslNeed))
    return otherLoader(`musl's or Android's loader`, needs);
  return architectureOf(elf.header)
    ? null
    : otherLoader(`${machineName(elf.header)}'s ld.so`, needs);
}

export function otherLoader(loader: string, needs: string[]): string {
  return (
    `This file is loaded by ${loader}, which is not modelled: only glibc's is, on x86-64, i386, ` +
    `aarch64 and ppc64le. It needs ${needs.join(', ') || 'no library'}; where they are found ` +
    `and who wins each symbol is not predicted. ${STILL_SHOWN}`
  );
}
