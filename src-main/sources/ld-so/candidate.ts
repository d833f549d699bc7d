import { InputError, UnseenError, attempt, sightOf, unseenOf } from '../../base/errors.ts';
import type { Unseen } from '../../base/unseen.ts';
import { compareVersions } from '../../base/versions.ts';
import type { Binary } from '../../formats/binary.ts';
import { DF_1, ET } from '../../formats/elf/constants.ts';
import type { ElfHeader } from '../../formats/elf/header.ts';
import { machineNeedsOf } from '../../formats/elf/notes.ts';
import { whyCutShort } from '../../formats/elf/segments.ts';
import { deniedInSysroot, type Location, type Machine } from '../../machine/machine.ts';
import type { Attempt } from '../../model/process.ts';
import type { LoaderSystem } from './system.ts';

const GNU_ABIS = [0, 3];

/** ld.so takes a file, passes over it, or stops the whole search at it. */
export type Candidate =
  | { verdict: 'library'; binary: Binary; identity: string }
  | { verdict: 'passed'; outcome: Attempt['outcome']; unseen?: Unseen }
  | { verdict: 'fatal'; path: string; error: string };

const passed = (outcome: Attempt['outcome']) => ({ verdict: 'passed', outcome }) as const;
const notSeen = (unseen: Unseen) => ({ ...passed('uncaptured'), unseen });

function denied(machine: Machine, found: Location): Candidate {
  const unseen = deniedInSysroot(machine, found);
  return unseen ? notSeen(unseen) : passed('denied');
}

function needsNewerKernel(binary: Binary, { machine }: LoaderSystem): boolean {
  const [needed, running] = [machineNeedsOf(binary).kernel, machine.tree.kernel];
  return needed !== null && running !== undefined && compareVersions(needed, running) > 0;
}

/** The checks of glibc's open_verify, in its order and words. Null means the file will do. */
function objection(
  binary: Binary,
  program: ElfHeader,
  system?: LoaderSystem,
): string | Candidate | null {
  if (binary.source.size < (program.is64 ? 64 : 52)) return 'file too short';
  if (binary.format !== 'elf') return 'invalid ELF header';
  const { elf } = binary;
  const { header } = elf;
  if (header.is64 !== program.is64) return passed('other-class');
  if (header.littleEndian !== program.littleEndian) return passed('other-machine');
  if (header.machine !== program.machine) return passed('other-machine');
  if (!GNU_ABIS.includes(header.osAbi)) return 'ELF file OS ABI invalid';
  if (header.type === ET.EXEC) return 'cannot dynamically load executable';
  if (header.type !== ET.DYN) return 'only ET_DYN and ET_EXEC can be loaded';
  if (system?.traits.checksKernel && needsNewerKernel(binary, system))
    return passed('newer-kernel');
  if (!elf.dynamic) return 'object file has no dynamic section';
  if (system?.traits.refusesPrograms && elf.dynamic.hasFlag1(DF_1.PIE)) {
    return 'cannot dynamically load position-independent executable';
  }
  if (!elf.dynamicSymbols) return 'object file has no dynamic symbol table';
  // ld.so maps such a file without a check, and the program gets SIGBUS or zeros for its data.
  return whyCutShort(elf.segments, binary.source.size);
}

/** `system` is left out for ld.so itself, which the kernel loads. */
export function examine(
  machine: Machine,
  path: string,
  program: ElfHeader,
  system?: LoaderSystem,
): Candidate {
  const found = machine.locate(path);
  const fatal = (error: string) => ({ verdict: 'fatal', path: found.path, error }) as const;
  if (found.kind === 'directory' || found.kind === 'special') return fatal('cannot read file data');
  if (found.kind === 'unseen') return notSeen(found.unseen);
  if (found.kind === 'denied') return denied(machine, found);
  if (found.kind !== 'file') return passed(found.kind);

  const binary = attempt(() => machine.open(found.path));
  if (binary instanceof InputError) {
    // Any other failure, such as too many open files, is linkscope's own, and ld.so would not meet it.
    const unseen = unseenOf(binary);
    return unseen.cause === 'denied' ? denied(machine, found) : notSeen(unseen);
  }
  const problem = attempt(() => objection(binary, program, system));
  if (problem instanceof UnseenError) return notSeen(problem.unseen);
  if (problem instanceof InputError || typeof problem === 'string') {
    // A library that is being written looks damaged.
    const recheck = sightOf(() => binary.source.checkUnchanged?.());
    if (recheck.state === 'unseen') return notSeen(recheck.unseen);
    return fatal(typeof problem === 'string' ? problem : problem.reason);
  }
  return problem ?? { verdict: 'library', binary, identity: found.identity };
}
