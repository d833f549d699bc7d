// What a file's symbols and needs say of NVHPC and PGI. These outlast `strip`, and every snapshot.
import { perObject } from '../../base/collections.ts';
import { importsOf, isBuiltByNvhpc } from '../../formats/device/signs.ts';
import type { ElfFile } from '../../formats/elf/elf-file.ts';
import type { AccTarget, SdkPlace } from '../../model/toolchain.ts';

/** A wheel's copy has a hash in its name: libnvc-ca879ffd.so. */
const SUPPORT_LIBRARY = /^lib(?:(nvc|nvf)|pgc|pgf90)(?:-\w+)?\.so/;
const RUNTIME_CALL = /^(__nv_init_env$|pgf90(io)?_|pghpf_|__pgi_)/;

/** For each target of `-acc`, the link adds a constructor that calls this. */
const TARGET_CALLS: [AccTarget, string][] = [
  ['gpu', '__pgi_uacc_set_link_cuda'],
  ['host', '__pgi_uacc_set_link_host'],
  ['multicore', '__pgi_uacc_set_link_multicore'],
];
/** What compiled regions call. It tells the target where no link has, as in an object. */
const REGION_CALLS: [AccTarget, string][] = [
  ['gpu', '__pgi_uacc_launch'],
  ['multicore', '__pgi_uacc_multicorestart'],
];

export const neededNames = (elf: ElfFile) =>
  elf.dynamic?.dependencies.filter(({ kind }) => kind === 'needed').map(({ name }) => name) ?? [];

/** `product` is null where the sign is common to both. */
export function signOfNvhpc(
  elf: ElfFile,
): { product: SdkPlace['product'] | null; evidence: string } | null {
  for (const name of neededNames(elf)) {
    const match = SUPPORT_LIBRARY.exec(name);
    if (match) return { product: match[1] ? 'NVHPC' : 'PGI', evidence: `it needs ${name}` };
  }
  const call = importsOf(elf).find((name) => RUNTIME_CALL.test(name));
  if (call) return { product: null, evidence: `it calls ${call}` };
  return isBuiltByNvhpc(elf) ? { product: null, evidence: 'it has a device link of NVHPC' } : null;
}

/** The targets that a file's calls into the runtime show, each with the call. */
export const accTargetCalls = perObject((elf: ElfFile): Map<AccTarget, string> => {
  const imports = new Set(importsOf(elf));
  const called = (calls: [AccTarget, string][]) => calls.filter(([, name]) => imports.has(name));
  const linked = called(TARGET_CALLS);
  return new Map(linked.length > 0 ? linked : called(REGION_CALLS));
});
