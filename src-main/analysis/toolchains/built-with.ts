// Says what built a file. A linked file holds the work of several compilers, so the most specific
// one is named: every link takes in start-up files that GCC compiled, and nvcc drives GCC or Clang.
import { perObject } from '../../base/collections.ts';
import { InputError, attempt } from '../../base/errors.ts';
import type { Binary } from '../../formats/binary.ts';
import type { BuiltWith, Compiler } from '../../model/toolchain.ts';
import { accTargetCalls, signOfNvhpc } from './nvhpc.ts';
import { sdkOfRunPath } from './sdk-paths.ts';
import { SIGNED_LINES, signaturesIn } from './signatures.ts';

const RANK: Compiler[] = ['NVHPC', 'PGI', 'nvcc', 'Intel', 'Clang', 'GCC'];

/** For a snapshot to store. */
export const TOOLCHAIN_PROBES = [SIGNED_LINES];

function read(binary: Binary, built: BuiltWith): void {
  const { elf } = binary;
  const lines = attempt(() => binary.probe(SIGNED_LINES));
  const signatures =
    lines instanceof InputError
      ? []
      : [
          ...signaturesIn(lines.producers, 'the debug information says'),
          ...signaturesIn(lines.comments, '.comment says'),
        ];
  const sign = signOfNvhpc(elf);
  const sdk = sdkOfRunPath(elf);
  if (sign && sdk) {
    const evidence = `its run path has ${sdk.folder}`;
    signatures.push({ compiler: sdk.product, release: sdk.release, evidence });
  } else if (sign) signatures.push({ ...sign, compiler: sign.product ?? 'NVHPC', release: null });
  const [main] = signatures.sort((a, b) => RANK.indexOf(a.compiler) - RANK.indexOf(b.compiler));
  if (!main) return;
  Object.assign(built, { compiler: main.compiler, release: main.release, cuda: sdk?.cuda ?? null });
  built.evidence.compiler = main.evidence;
  if (sign) built.accTargets = [...accTargetCalls(elf).keys()];
}

/** Never throws: what cannot be read, in a damaged file or an older snapshot, is unknown. */
export const builtWith = perObject((binary: Binary): BuiltWith => {
  const built: BuiltWith = {
    compiler: null,
    release: null,
    cuda: null,
    accTargets: null,
    gpus: null,
    others: [],
    evidence: {},
  };
  attempt(() => binary.format === 'elf' && read(binary, built));
  return built;
});
