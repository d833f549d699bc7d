// The release of a runtime, as far as its file states it.
import { basename } from 'node:path';
import * as v from 'valibot';
import { attempt } from '../../base/errors.ts';
import { compareVersions } from '../../base/versions.ts';
import {
  MPI_VERSION_VARIABLES,
  NUMBERED_VERSIONS,
  OPENBLAS_BANNER,
  PRODUCT,
  WIDE_BLAS_SONAME,
  releaseInFileName,
} from '../../facts/runtimes.ts';
import type { Binary, Probe } from '../../formats/binary.ts';
import { slicesOf } from '../../formats/code/slices.ts';
import type { ElfFile } from '../../formats/elf/elf-file.ts';
import { hashedNames } from '../objects.ts';
import { implementationIn, type Implementation } from './implementations.ts';

export interface Release {
  version: string;
  evidence: string;
}

const VERSION_VARIABLES = hashedNames(...MPI_VERSION_VARIABLES);
const LONGEST_BANNER = 64;

function versionVariable(elf: ElfFile): string | null {
  const symbols = elf.dynamicSymbols;
  const [index] = VERSION_VARIABLES.flatMap((name) => symbols?.named(name) ?? []);
  if (!symbols || index === undefined || !symbols.table.isDefined(index)) return null;
  const length = Math.min(symbols.table.size(index), LONGEST_BANNER);
  const text = elf.readAt(symbols.table.value(index), length, 'version').text(0, length);
  return /^\d[\w.]*/.exec(text)?.[0] ?? null;
}

function openBlasBanner(elf: ElfFile): string | null {
  const constants = elf.section('.rodata');
  for (const { buffer } of constants ? slicesOf(elf, constants.address, constants.size) : []) {
    for (let at = -1; (at = buffer.indexOf(OPENBLAS_BANNER.start, at + 1)) >= 0;) {
      const banner = OPENBLAS_BANNER.whole.exec(buffer.toString('latin1', at, at + LONGEST_BANNER));
      if (banner) return banner[0].trim();
    }
  }
  return null;
}

/** The text in which an MPI or OpenBLAS states its release. */
export const releaseText: Probe<string | null> = {
  id: 'runtime-release',
  schema: v.nullable(v.string()),
  run({ elf }) {
    if (implementationIn(elf, 'MPI')) return versionVariable(elf);
    return implementationIn(elf, 'BLAS')?.name === PRODUCT.openBlas ? openBlasBanner(elf) : null;
  },
};

function statedText(binary: Binary, { kind }: Implementation): string | null {
  if (kind !== 'MPI' && kind !== 'BLAS' && kind !== 'LAPACK') return null;
  const text = attempt(() => binary.probe(releaseText));
  if (typeof text !== 'string') return null;
  // One file may hold both an MPI and a BLAS, and the probe gives the text of only one.
  return text.startsWith(OPENBLAS_BANNER.start) === (kind === 'MPI') ? null : text;
}

function statedRelease(binary: Binary, implementation: Implementation): Release | null {
  const text = statedText(binary, implementation);
  if (text === null) return null;
  return {
    version: /\d[\w.]*/.exec(text)?.[0] ?? text,
    evidence: `it holds the text "${text}"`,
  };
}

function newestSymbolVersion({ elf }: Binary, { name }: Implementation): Release | null {
  const prefix = NUMBERED_VERSIONS.get(name ?? '');
  if (!prefix) return null;
  const version = [...(elf.dynamicSymbols?.versions.defined ?? [])]
    .filter((each) => each.startsWith(prefix) && /^[\d.]+$/.test(each.slice(prefix.length)))
    .sort(compareVersions)
    .at(-1);
  if (!version) return null;
  return { version, evidence: `its newest symbol version is ${version}` };
}

function releaseInName({ path }: Binary): Release | null {
  const name = basename(path);
  const version = releaseInFileName(name);
  return version ? { version, evidence: `its file is named ${name}` } : null;
}

export function releaseOf(binary: Binary, implementation: Implementation): Release | null {
  return (
    statedRelease(binary, implementation) ??
    newestSymbolVersion(binary, implementation) ??
    releaseInName(binary)
  );
}

/** Whether a BLAS or LAPACK says that its integers have 64 bits. */
export function hasWideIntegers(binary: Binary, implementation: Implementation): boolean {
  const { kind, entry } = implementation;
  if (kind !== 'BLAS' && kind !== 'LAPACK') return false;
  const banner = statedText(binary, implementation) ?? '';
  const isNamedSo = WIDE_BLAS_SONAME.test(binary.elf.dynamic?.soname ?? '');
  return entry.endsWith('64_') || isNamedSo || banner.includes(OPENBLAS_BANNER.ofWideIntegers);
}
