// Whether a file holds Fortran, and which compiler and default integer it was built with.
import * as v from 'valibot';
import { perObject } from '../../base/collections.ts';
import { attempt } from '../../base/errors.ts';
import {
  FORTRAN_SOURCE,
  GFORTRAN_CALL,
  INTEL_FORTRAN_CALL,
  OTHER_FORTRAN_CALL,
  isBlankCommon,
} from '../../facts/fortran.ts';
import type { Binary, Probe } from '../../formats/binary.ts';
import { unmangledImportsOf } from '../../formats/elf/imports.ts';
import { SHT, STT } from '../../formats/elf/constants.ts';
import type { ElfFile } from '../../formats/elf/elf-file.ts';
import { pickSymbols } from '../../formats/elf/symbol-sections.ts';
import { stringsHolding } from '../toolchains/section-strings.ts';
import { SIGNED_LINES } from '../toolchains/signatures.ts';

export type FortranCompiler = 'gfortran' | 'Intel Fortran';

/** Code that does no input or output needs no runtime, but `.symtab` names its source files. */
function hasFortranSource(elf: ElfFile): boolean {
  const section = elf.sections.find(({ type }) => type === SHT.SYMTAB);
  const files = section && pickSymbols(elf, section, true, (table) => table.ofTypes(STT.FILE));
  return files?.picked.some(({ name }) => FORTRAN_SOURCE.test(name)) ?? false;
}

export const holdsFortran = perObject((elf: ElfFile) => {
  const runtimes = [GFORTRAN_CALL, INTEL_FORTRAN_CALL, OTHER_FORTRAN_CALL];
  const isOfRuntime = (name: string) => runtimes.some((runtime) => runtime.test(name));
  return unmangledImportsOf(elf).some(isOfRuntime) || hasFortranSource(elf);
});

/** For a variable. Fortran compilers give a COMMON block its name in lower case, and an underscore. */
export function isCommonBlock(name: string, holders: Binary[]): boolean {
  if (isBlankCommon(name)) return true;
  return /^[a-z][a-z\d_]*_$/.test(name) && holders.some(({ elf }) => holdsFortran(elf));
}

/** Null for a file with no Fortran, or with that of another compiler or of several. */
export const fortranCompilerOf = perObject((binary: Binary): FortranCompiler | null => {
  const signed = attempt(() => binary.probe(SIGNED_LINES));
  const lines = signed instanceof Error ? [] : [...signed.comments, ...signed.producers];
  const imports = unmangledImportsOf(binary.elf);
  const shows = (runtime: RegExp, signature: RegExp) =>
    imports.some((name) => runtime.test(name)) || lines.some((line) => signature.test(line));
  const isIntel = shows(INTEL_FORTRAN_CALL, /Intel\(R\) Fortran/);
  const isGnu = shows(GFORTRAN_CALL, /^GNU Fortran/);
  if (isIntel || isGnu) return isIntel && isGnu ? null : isIntel ? 'Intel Fortran' : 'gfortran';
  const isOnlyGcc = lines.length > 0 && lines.every((line) => /^(GCC: |GNU |Linker: )/.test(line));
  const hasOtherRuntime = imports.some((name) => OTHER_FORTRAN_CALL.test(name));
  return isOnlyGcc && !hasOtherRuntime && hasFortranSource(binary.elf) ? 'gfortran' : null;
});

const WIDE_INTEGERS = / (-fdefault-integer-8|-finteger-4-integer-8|-i8|-integer-size[ =]64)\b/;

/** The bytes of a default Fortran integer, if the compiler's flags were recorded, as -g does. */
export const defaultIntegerSize: Probe<number | null> = {
  id: 'fortran-integer-size',
  schema: v.nullable(v.number()),
  run({ elf }) {
    const withFlags = elf.sections
      .filter(({ name }) => ['.debug_str', '.comment', '.GCC.command.line'].includes(name))
      .flatMap((section) => stringsHolding(elf, section, ['GNU Fortran', 'Intel(R) Fortran']))
      .filter((line) => line.includes(' -'));
    if (withFlags.length === 0) return null;
    return withFlags.some((line) => WIDE_INTEGERS.test(line)) ? 8 : 4;
  },
};
