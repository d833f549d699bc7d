// The release of cuDNN that a file is, and the one that a framework was compiled with, as "9.10".
import * as v from 'valibot';
import { textProbe } from '../../analysis/install/folders.ts';
import { importedNames } from '../../analysis/objects.ts';
import {
  CUDNN_REQUIREMENT,
  CUDNN_VERSION_QUERY,
  TORCH_COMPILE_VERSION,
  cudnnMajorOf,
} from '../../facts/cudnn.ts';
import type { Probe } from '../../formats/binary.ts';
import { callsPassing } from '../../formats/code/constant-arguments.ts';
import { Functions } from '../../formats/code/functions.ts';
import { instructionsFrom, type Instruction } from '../../formats/code/instructions.ts';
import type { CodeSlice } from '../../formats/code/slices.ts';
import { EM } from '../../formats/elf/constants.ts';
import type { ElfFile } from '../../formats/elf/elf-file.ts';
import { localFunction } from './local-function.ts';

const Release = v.nullable(v.string());
const FIRST_READABLE_MAJOR = 9;
const LARGEST_DISPATCHER = 1 << 20;

/**
 * From release 9 on, libcudnn only opens its parts, by names such as libcudnn_graph.so.9.10.2. It
 * prints those with snprintf, whose fifth and sixth arguments are thus its release.
 */
export const CUDNN_RELEASE: Probe<string | null> = {
  id: 'cudnn-release',
  schema: Release,
  run({ elf, source }) {
    const major = cudnnMajorOf(elf.dynamic?.soname ?? '');
    if (!(major >= FIRST_READABLE_MAJOR) || elf.header.machine !== EM.X86_64) return null;
    if (source.size > LARGEST_DISPATCHER) return null;
    const functions = new Functions(elf);
    const isPrint = (call: Instruction) => functions.importCalledBy(call) === 'snprintf';
    const calls = callsPassing(elf, functions, { position: 4, value: major }, isPrint);
    const minor = calls.find((all) => all[5] !== undefined)?.[5];
    return minor === undefined ? null : `${major}.${minor}`;
  },
};

const LONGEST_GETTER = 48;
const RESULT_REGISTER = 7;
const STORE_CONSTANT = 0xc7;

/** The 64-bit words that a function stores into its result, from constants or one vector. */
function wordsReturned(elf: ElfFile, body: CodeSlice): number[] {
  const words: number[] = [];
  let vector: number[] = [];
  for (const { opcode, base, target, end } of instructionsFrom(body)) {
    const at = end - body.address;
    if (target !== null) {
      const constant = elf.readAt(target, 16, 'constant');
      vector = [constant.u32(0), constant.u32(8)];
    }
    if (base !== RESULT_REGISTER) continue;
    const isConstant = opcode === STORE_CONSTANT;
    // That byte is the offset, or with no offset the ModRM byte, which is below 8.
    const first = body.buffer.readUInt8(at - (isConstant ? 5 : 1)) >> 3;
    const stored = isConstant ? [body.buffer.readUInt32LE(at - 4)] : vector;
    stored.forEach((word, step) => (words[first + step] = word));
  }
  return words;
}

/** What `torch._C._cudnn.getCompileVersion()` returns. Null for any other file, and a stripped one. */
export const TORCH_CUDNN: Probe<string | null> = {
  id: 'torch-cudnn-headers',
  schema: Release,
  run({ elf }) {
    const symbols = elf.dynamicSymbols;
    if (!symbols || elf.header.machine !== EM.X86_64) return null;
    if (!importedNames(symbols).includes(CUDNN_VERSION_QUERY)) return null;
    const getter = localFunction(elf, (name) => name === TORCH_COMPILE_VERSION, LONGEST_GETTER);
    if (!getter) return null;
    // libstdc++ lays a tuple out backwards.
    const [, minor, major] = wordsReturned(
      elf,
      new Functions(elf).codeAt(getter.address, getter.size),
    );
    return major && minor !== undefined ? `${major}.${minor}` : null;
  },
};

/** The oldest cuDNN that a wheel's METADATA allows, with or without an extra. */
export const DECLARED_CUDNN = textProbe(
  'pip-cudnn',
  Release,
  (text) => CUDNN_REQUIREMENT.exec(text)?.[1] ?? null,
);
