// "Loaded runtime CuDNN library: 9.1.0 but source was compiled with: 9.3.0"
//
// Every cuDNN 9 is libcudnn.so.9. Two frameworks in one environment share one wheel of it, so
// installing the second often takes away the release that the first needs.
import { basename, dirname } from 'node:path';
import { readFacts } from '../../analysis/install/folders.ts';
import { ownerOf } from '../../analysis/install/records.ts';
import { describePlace, exportsName, liveObjects } from '../../analysis/objects.ts';
import { declares } from '../../analysis/origin.ts';
import { UnseenError } from '../../base/errors.ts';
import { compareVersions } from '../../base/versions.ts';
import {
  CUDNN_CHECKERS,
  CUDNN_VERSION_QUERY,
  cudnnSoname,
  isCudnnPackage,
  leadsToCudnnWheel,
} from '../../facts/cudnn.ts';
import { hashedName } from '../../formats/elf/hash.ts';
import type { Machine } from '../../machine/machine.ts';
import type { HeaderVersionMismatchCause } from '../../model/causes/loading.ts';
import type { Advice } from '../../model/fix.ts';
import type { LoadedObject, Process, SearchPlace } from '../../model/process.ts';
import { installCommand } from '../missing-library/install-command.ts';
import type { Draft, RuleInput } from '../rule.ts';
import { alternativesTo } from '../shared/alternatives.ts';
import { notSearching } from '../shared/changes.ts';
import { replacementFixes } from '../shared/replacement.ts';
import * as probes from './cudnn-probes.ts';

const VERSION_QUERY = hashedName(CUDNN_VERSION_QUERY);
const [PYTORCH] = CUDNN_CHECKERS;

interface Wish {
  user: LoadedObject;
  framework: (typeof CUDNN_CHECKERS)[number];
  compiled: string;
  /** What shows that release. */
  sign: string;
  isInCode: boolean;
}

function declaredWish(machine: Machine, user: LoadedObject): Wish | null {
  const owner = ownerOf(machine, user.path);
  const framework = CUDNN_CHECKERS.find(({ wheel }) => wheel.test(owner?.name ?? ''));
  if (owner?.installer !== 'pip' || !framework) return null;
  const declared = readFacts(machine, `${dirname(owner.record)}/METADATA`, probes.DECLARED_CUDNN);
  if (declared.state === 'unseen') throw new UnseenError(declared.unseen);
  if (declared.state === 'absent' || !declared.value) return null;
  const sign = `${owner.name} ${owner.version} asks for that release in its metadata`;
  return { user, framework, compiled: declared.value, sign, isInCode: false };
}

function wishOf(process: Process, user: LoadedObject, hasCudnn: boolean): Wish | null {
  const { machine } = process;
  const library = hasCudnn ? user.bindings.named(VERSION_QUERY)[0]?.to : null;
  if (!library) {
    // JAX and TensorFlow open cuDNN with dlopen, for which they have its folder on their run path.
    const { runpath, rpath } = user.binary.elf.dynamic ?? {};
    const wish = leadsToCudnnWheel(runpath ?? rpath ?? '') ? declaredWish(machine, user) : null;
    return wish?.framework === PYTORCH ? null : wish;
  }
  // PyTorch's symbol table is large, so it is not read where the packages show that all is well.
  const declared = declaredWish(machine, user);
  const isMet = declared
    ? isAtLeast(machine, library.path, declared.compiled)
    : ownerOf(machine, library.path)?.installer === 'conda' &&
      declares(machine, user.path, library.path);
  const compiled = isMet ? null : user.binary.probe(probes.TORCH_CUDNN);
  if (!compiled) return declared;
  const sign = `the code of ${user.name} holds that release`;
  return { user, framework: PYTORCH, compiled, sign, isInCode: true };
}

/** The copy that is loaded, or else the one that a dlopen by `user` would find on its paths. */
function copyFor(process: Process, user: LoadedObject, name: string) {
  const loaded = liveObjects(process).find((each) => each.name === name);
  if (loaded) return { path: loaded.path, place: loaded.place, loaded };
  for (const place of user.searchPath.filter(({ rule }) => rule !== 'cache')) {
    const file = process.machine.see(`${place.directory}/${name}`, 'file');
    if (file.state === 'unseen') throw new UnseenError(file.unseen);
    if (file.state === 'present') return { path: file.value, place, loaded };
  }
  return null;
}

/** cuDNN 8 does not show its release in libcudnn, so its package or its full file name must. */
function releaseOf(machine: Machine, path: string): string | undefined {
  const inCode = machine.open(path).probe(probes.CUDNN_RELEASE);
  if (inCode) return inCode;
  const owner = ownerOf(machine, path);
  const named = owner && isCudnnPackage(owner.name) ? owner.version : basename(path);
  return /\d+\.\d+/.exec(named)?.[0];
}

const isAtLeast = (machine: Machine, path: string, wanted: string) =>
  compareVersions(releaseOf(machine, machine.locate(path).path) ?? '', wanted) >= 0;

function adviceFor(machine: Machine, path: string, { compiled }: Wish): Advice {
  const owner = ownerOf(machine, path);
  const major = Number.parseInt(compiled);
  if (!owner || !isCudnnPackage(owner.name)) {
    return {
      fix: `Run with cuDNN ${compiled} or a later ${major}.x: load its module.`,
      commands: [],
    };
  }
  return {
    fix: `Upgrade ${owner.name}. pip may warn that another framework pins the older one; that runs with a later minor release too.`,
    commands: [installCommand(machine, owner, [`${owner.name}>=${compiled},<${major + 1}`])],
  };
}

function withoutFolder(process: Process, { rule, directory }: SearchPlace) {
  if (rule !== 'LD_LIBRARY_PATH') return [];
  const fix = `Take ${directory} out of LD_LIBRARY_PATH, or unload the module that adds it.`;
  return [{ environment: notSearching(process, directory), fix }];
}

function draftFor(input: RuleInput, wish: Wish): Draft<HeaderVersionMismatchCause>[] {
  const { process } = input;
  const { machine } = process;
  const { user, framework, compiled, sign, isInCode } = wish;
  const name = cudnnSoname(Number.parseInt(compiled));
  const copy = copyFor(process, user, name);
  const release = copy && releaseOf(machine, copy.path);
  if (!release || compareVersions(release, compiled) >= 0) return [];
  return [
    {
      cause: {
        kind: 'compiled-for-other-release',
        product: 'cuDNN',
        library: copy.path,
        users: [user.path],
        compiled: [compiled],
        loaded: release,
      },
      // Work on the CPU never asks, and PyTorch asks only for some layers, such as an LSTM.
      severity: 'warning',
      certainty: isInCode ? 'certain' : 'likely',
      message: `${framework.name} will refuse cuDNN on the GPU: it was built for cuDNN ${compiled}, and ${name} is ${release}`,
      symptom: `"${framework.message}".`,
      evidence: [sign, `${copy.path} is chosen through ${describePlace(copy.place)}`],
      ...adviceFor(machine, copy.path, wish),
      symbols: [],
      objects: [copy.path, user.path],
      *fixes() {
        const copies = alternativesTo(input, name, user).filter(({ path }) =>
          isAtLeast(machine, path, compiled),
        );
        if (copies.length === 0) return;
        yield* withoutFolder(process, copy.place);
        if (copy.loaded) yield* replacementFixes(input, copy.loaded, [user], copies);
      },
    },
  ];
}

export function cudnnMismatches(input: RuleInput): Draft<HeaderVersionMismatchCause>[] {
  const { process } = input;
  const objects = liveObjects(process);
  const hasCudnn = objects.some(({ symbols }) => exportsName(symbols, VERSION_QUERY));
  const wishes = objects.flatMap((user) => wishOf(process, user, hasCudnn) ?? []);
  // Many files of one framework have the same run path.
  const firsts = new Map(wishes.toReversed().map((wish) => [wish.framework, wish]));
  return [...firsts.values()].flatMap((wish) => draftFor(input, wish));
}
