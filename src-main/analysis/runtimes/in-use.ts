// Which MPI, BLAS, OpenMP and other runtimes a process holds, and whose calls reach each.
import { perObject } from '../../base/collections.ts';
import { attempt } from '../../base/errors.ts';
import { CUDA_SECTION } from '../../facts/cuda.ts';
import { CXX_ABI_CALL } from '../../facts/cxx.ts';
import { isSdkLibrary } from '../../facts/nvhpc.ts';
import { isAccEntry, isGccAccCall } from '../../facts/openacc.ts';
import { PRODUCT } from '../../facts/runtimes.ts';
import { registersCudaCode } from '../../facts/symbol-names.ts';
import { unmangledImportsOf } from '../../formats/elf/imports.ts';
import type { LoadedObject, Process } from '../../model/process.ts';
import type { Runtime, RuntimeKind } from '../../model/runtime.ts';
import { liveObjects, loadChain, namesOf, sonameOf } from '../objects.ts';
import { sdkAt } from '../toolchains/sdk-paths.ts';
import { mpiPartOf } from './families.ts';
import { KINDS, implementationIn, type ExportedKind } from './implementations.ts';
import { accEntriesOf, accParts, isSupportLibrary } from './openacc.ts';
import { hasWideIntegers, releaseOf } from './releases.ts';

type Identity = Pick<Runtime, 'kind' | 'implementation' | 'evidence'> & Partial<Runtime>;

function runtime(
  process: Process,
  object: LoadedObject,
  identity: Identity,
  isCall: (name: string) => boolean,
): Runtime {
  const callers = liveObjects(process).filter(
    (caller) =>
      caller !== object && caller.bindings.reaching(object).some(({ name }) => isCall(name)),
  );
  return {
    version: null,
    variant: null,
    isLinkedIn: false,
    symbol: null,
    ...identity,
    object: object.number,
    name: object.name,
    path: object.path,
    callers: callers.map(({ name }) => name),
    evidence: [
      ...identity.evidence,
      ...(callers.length > 0 ? [`it is called by ${namesOf(callers)}`] : []),
      ...(object.role === 'program' ? [] : [`it comes in through ${loadChain(object)}`]),
    ],
  };
}

function exported(process: Process, object: LoadedObject, kind: ExportedKind): Runtime[] {
  const found = object.symbols && implementationIn(object.binary.elf, kind);
  const mpiPart = kind === 'MPI' ? mpiPartOf(object) : null;
  if (!found || mpiPart === 'tool' || mpiPart === 'fortran-bindings') return [];
  const { name, entry, mark, isLinkedIn } = found;
  const release = releaseOf(object.binary, found);
  const isStub = mpiPart === 'stubs' || (kind === 'OpenMP' && isSupportLibrary(object));
  const identity: Identity = {
    kind,
    implementation: isStub ? 'Serial stubs' : name,
    version: release?.version ?? null,
    variant: hasWideIntegers(object.binary, found) ? '64-bit integers' : null,
    isLinkedIn,
    symbol: entry,
    evidence: [
      mark && mark !== entry ? `it exports ${entry} and ${mark}` : `it exports ${entry}`,
      ...(name && !mark ? [`its soname is ${sonameOf(object)}`] : []),
      ...(mpiPart === 'stubs' ? ['it has none of the PMPI_ names that every real MPI has'] : []),
      ...(release ? [release.evidence] : []),
    ],
  };
  // A big library with a C++ runtime inside exports many other C++ names.
  const calls = kind === 'C++' && isLinkedIn ? CXX_ABI_CALL : KINDS[kind].calls;
  const listed = runtime(process, object, identity, (each) => calls.test(each));
  return kind === 'OpenMP' && isStub && listed.callers.length === 0 ? [] : [listed];
}

const ACC_VARIANTS = {
  gnu: null,
  device: 'drives the GPU',
  front: 'passes calls on',
  stub: 'host-only stubs',
};

/** libgomp and libnvc define the API in every process that loads them, used or not. */
function openAcc(process: Process): Runtime[] {
  const isCall = (name: string) => isAccEntry(name) || isGccAccCall(name);
  return [...accParts(process)].flatMap(([object, part]) => {
    const sdk = sdkAt(object.path);
    const [symbol = null] = object.symbols ? accEntriesOf(object.symbols) : [];
    const isNvidia = sdk !== null || isSdkLibrary(sonameOf(object));
    const identity: Identity = {
      kind: 'OpenACC',
      implementation: part === 'gnu' ? PRODUCT.libgomp : isNvidia ? 'NVIDIA OpenACC' : null,
      version: sdk?.release ?? null,
      variant: ACC_VARIANTS[part],
      symbol,
      evidence: [`it exports ${symbol}`, ...(sdk ? [`it lies in ${sdk.root}`] : [])],
    };
    const found = runtime(process, object, identity, isCall);
    return part === 'device' || found.callers.length > 0 ? found : [];
  });
}

/** nvcc links the CUDA runtime statically by default, and the file then exports nothing of it. */
function privateCuda(process: Process, object: LoadedObject): Runtime[] {
  const { elf } = object.binary;
  if (!elf.section(CUDA_SECTION.wrappers) || implementationIn(elf, 'CUDA')) return [];
  if (unmangledImportsOf(elf).some(registersCudaCode)) return [];
  const evidence = ['it holds GPU code, and imports no function to register that code with'];
  const identity: Identity = { kind: 'CUDA', implementation: PRODUCT.cudart, evidence };
  return [runtime(process, object, { ...identity, isLinkedIn: true }, () => false)];
}

const ORDER: RuntimeKind[] = [
  ...(['MPI', 'BLAS', 'LAPACK', 'OpenMP', 'OpenACC'] as const),
  ...(['CUDA', 'CUDA driver', 'HIP', 'C++', 'Fortran'] as const),
];

/** By kind, and within a kind in load order. A file that cannot be read adds none. */
export const runtimesOf = perObject((process: Process): Runtime[] => {
  const readable = (read: () => Runtime[]) => {
    const found = attempt(read);
    return found instanceof Error ? [] : found;
  };
  const objects = process.modelled ? liveObjects(process) : [];
  return ORDER.flatMap((kind) => {
    if (kind === 'OpenACC') return readable(() => openAcc(process));
    return objects.flatMap((object) => [
      ...readable(() => exported(process, object, kind)),
      ...(kind === 'CUDA' ? readable(() => privateCuda(process, object)) : []),
    ]);
  });
});
