// Finds an NVHPC build that leaves the GPU idle because of its own flags: it was built for the host
// or for multicore, linked with -acc but compiled without, or calls OpenACC with no -acc at all.
// Each may be meant, so each is a note.
import { accEntriesOf } from '../../analysis/runtimes/openacc.ts';
import { builtWith } from '../../analysis/toolchains/built-with.ts';
import { linkMarksOf, regionCall, runtimeCalls } from '../../analysis/toolchains/nvhpc.ts';
import { distinct } from '../../base/collections.ts';
import { baseName } from '../../base/paths.ts';
import { listed } from '../../base/text.ts';
import { CUDA_LINK_CALL, DATA_CLAUSE_PREFIX, NVHPC_LAUNCH } from '../../facts/nvhpc-calls.ts';
import * as sdk from '../../facts/nvhpc.ts';
import { hasAccPrefix, isAccEntry } from '../../facts/openacc.ts';
import { GNU_OPENMP } from '../../facts/runtimes.ts';
import { unmangledImportsOf } from '../../formats/elf/imports.ts';
import type { AccNotOffloadedCause } from '../../model/causes/device.ts';
import type { LoadedObject, Process } from '../../model/process.ts';
import { targetFlags, type AccTarget } from '../../model/toolchain.ts';
import type { Draft, Rule } from '../rule.ts';
import { DEVICE_CHANGES, noLens } from '../shared/declarations.ts';
import { symbolList } from '../shared/wording.ts';

const IDLE = 'The results are right, and the GPU stays idle.';

const flagFor = ({ binary }: LoadedObject, ...targets: AccTarget[]) =>
  targetFlags(builtWith(binary).compiler, targets).join(' ');

function note(
  object: LoadedObject,
  kind: AccNotOffloadedCause['kind'],
  words: Partial<Pick<Draft, 'symptom' | 'symbols'>> & Pick<Draft, 'message' | 'evidence' | 'fix'>,
): Draft<AccNotOffloadedCause> {
  return {
    severity: 'note',
    certainty: 'certain',
    symptom: IDLE,
    commands: [`${flagFor(object, 'gpu')} -Minfo=accel`],
    symbols: [],
    objects: [object.path],
    cause: { kind, file: object.path, name: object.name },
    ...words,
  };
}

const rebuildAdvice = (object: LoadedObject) =>
  `To use the GPU, compile and link ${object.name} with ${flagFor(object, 'gpu')}. -Minfo=accel then prints a line for each region that is offloaded.`;

function builtForCpu(object: LoadedObject): Draft<AccNotOffloadedCause> | null {
  const { name, binary } = object;
  const { accTargets, evidence } = builtWith(binary);
  if (!accTargets?.length || accTargets.includes('gpu')) return null;
  const cores = accTargets.includes('multicore') ? "the CPU's cores" : 'one CPU core';
  return note(object, 'built-for-cpu', {
    message: `${name} will run its OpenACC regions on ${cores}: it was built with ${flagFor(object, ...accTargets)}`,
    evidence: [evidence.accTargets ?? '', 'nothing in it was compiled or linked for the GPU'],
    fix: rebuildAdvice(object),
  });
}

/** NVHPC's -cudalib also links the OpenACC runtime for the GPU, but does not mark it as -acc does. */
function isLinkedWithAcc({ binary }: LoadedObject): boolean {
  const marks = linkMarksOf(binary.elf, []);
  const isForCuda =
    builtWith(binary).compiler === 'NVHPC' && runtimeCalls(binary.elf).includes(CUDA_LINK_CALL);
  return marks.has('gpu') && (marks.has('openAcc') || !(isForCuda || marks.has('openMp')));
}

function launchesOnGpu({ binary: { elf } }: LoadedObject): boolean {
  return unmangledImportsOf(elf).some((name) => NVHPC_LAUNCH.test(name));
}

function withoutRegions(process: Process, object: LoadedObject): Draft<AccNotOffloadedCause> {
  const { name, binary } = object;
  const calls = runtimeCalls(binary.elf);
  const flag = flagFor(object, 'gpu');
  const linked = `it was linked for the GPU: ${builtWith(binary).evidence.accTargets}`;
  const multicore = regionCall(binary.elf, 'multicore');
  if (multicore) {
    return note(object, 'regions-for-multicore', {
      message: `${name} will run its OpenACC regions on the CPU's cores: it was linked with ${flag}, but they were compiled for multicore alone`,
      evidence: [linked, `its regions call ${multicore}, and none launches a kernel`],
      fix: `Give ${flag} to the compile commands too: the link's flags do not change the objects.`,
    });
  }
  const movesData = calls.some((call) => call.startsWith(DATA_CLAUSE_PREFIX));
  const unseen = distinct(process.missing.map((each) => each.name)).filter(
    (each) => !sdk.isSdkLibrary(each),
  );
  return note(object, 'no-compute-region', {
    message: `${name} will offload nothing: it was linked with ${flag}, but has no OpenACC compute region`,
    symptom: 'Any loop of it that has an OpenACC directive runs on one CPU core.',
    evidence: [
      linked,
      'it does not call __pgi_uacc_enter, with which every GPU region begins',
      ...(movesData ? ['its data directives were compiled, so some source file did get -acc'] : []),
      unseen.length > 0
        ? `no library that was found has one either; ${listed(unseen)} could not be read`
        : 'no library of the process has one either',
    ],
    fix: `If it is meant to have one, give ${flag} to the command that compiles that source file: without it the directives are ignored. -Minfo=accel prints a line for each region that is offloaded, and says why one is not.`,
  });
}

function linkedWithoutAcc(object: LoadedObject): Draft<AccNotOffloadedCause> | null {
  const { name, binary } = object;
  const calls = unmangledImportsOf(binary.elf).filter(
    (each) => hasAccPrefix(each) && isAccEntry(each),
  );
  if (calls.length === 0 || builtWith(binary).accTargets?.length !== 0) return null;
  return note(object, 'linked-without-acc', {
    message: `${name} will find no GPU: it was linked without -acc, so the OpenACC routines that it calls are stubs`,
    evidence: [
      `it calls ${symbolList(calls)}`,
      'no OpenACC runtime is among the needs of the process',
    ],
    fix: rebuildAdvice(object),
    symbols: calls,
  });
}

/** The user's own files that NVHPC or PGI linked. */
function nvhpcObjects(process: Process): LoadedObject[] {
  const isRuntime = ({ name, symbols }: LoadedObject) =>
    sdk.isSdkLibrary(name) || (symbols !== null && accEntriesOf(symbols).length > 0);
  return process.objects.filter(
    (object) => object.needs.some(({ name }) => sdk.isSdkLibrary(name)) && !isRuntime(object),
  );
}

/** By name, so that it holds where the SDK is absent. */
function asksForRuntime({ objects }: Process): boolean {
  const names = objects.flatMap((object) => [object, ...object.needs]).map(({ name }) => name);
  return names.map(baseName).some((name) => sdk.ACC_LIBRARY.test(name) || GNU_OPENMP.test(name));
}

const KEY_WORDS = {
  'built-for-cpu': 'target',
  'regions-for-multicore': 'regions',
  'no-compute-region': 'regions',
  'linked-without-acc': 'no -acc',
};

export const accNotOffloaded = {
  id: 'acc-not-offloaded',
  side: 'device',
  subject: 'symbols',
  key: ({ kind, file, name }) => [{ file, name }, KEY_WORDS[kind]],
  explainedBy: DEVICE_CHANGES,
  lens: noLens,
  check({ process }) {
    const own = nvhpcObjects(process);
    if (own.length === 0) return [];
    const drafts = own.flatMap((object) => builtForCpu(object) ?? []);
    if (!asksForRuntime(process)) return own.flatMap((object) => linkedWithoutAcc(object) ?? []);
    // If one file launches kernels, others with no region are normal: a build gives all files the
    // same flags.
    const linked = own.some(launchesOnGpu) ? undefined : own.find(isLinkedWithAcc);
    return linked ? [...drafts, withoutRegions(process, linked)] : drafts;
  },
} as const satisfies Rule<AccNotOffloadedCause>;
