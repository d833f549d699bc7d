// What the files show about a symptom when no finding does, because nothing in them is wrong by itself.
import { basename } from 'node:path';
import type { InstalledPackage } from '../../analysis/install/records.ts';
import { compiledFor } from '../../analysis/toolchains/processor-flags.ts';
import { InputError, attempt } from '../../base/errors.ts';
import { counted, listed } from '../../base/text.ts';
import { compareVersions } from '../../base/versions.ts';
import { LIBCUDA, LIBCUDART } from '../../facts/cuda.ts';
import { isGpuLibrary } from '../../facts/gpu-libraries.ts';
import { mklLayerOf } from '../../facts/mkl.ts';
import { CUDA_RUNTIME } from '../../facts/runtimes.ts';
import type { Binary } from '../../formats/binary.ts';
import { showsSignOfGpuCode } from '../../formats/device/signs.ts';
import { machineNeedsOf } from '../../formats/elf/notes.ts';
import type { Machine } from '../../machine/machine.ts';
import { AS_LINKED, type Environment, type Target } from '../../model/environment.ts';
import type { SymptomKind } from '../../model/explanation.ts';
import { loadProcess } from '../../sources/ld-so/load-process.ts';
import { extrasAdvice } from '../shared/extras.ts';

export interface Scene {
  machine: Machine;
  environment: Environment;
  target: Target;
  /** The real paths of the files that were checked, programs first. */
  files: string[];
  packages: InstalledPackage[];
  /** What the answer's findings already tell the user to run. */
  advisedCommands: string[];
  /** A run shows what it opened, so nothing need be said of this machine. */
  isRun: boolean;
  /** The files are loaded together, and not only installed together. */
  isOneProcess: boolean;
}

function binariesOf({ machine, files }: Scene): Binary[] {
  return files.flatMap((path) => {
    const binary = attempt(() => machine.open(path));
    return binary instanceof InputError ? [] : binary;
  });
}

function aboutProcessor(scene: Scene): string[] {
  const marked = binariesOf(scene).flatMap((binary) => {
    const level = compiledFor(binary)[0]?.level ?? machineNeedsOf(binary).cpuLevel;
    return level && compareVersions(level, 'x86-64-v1') > 0
      ? { name: basename(binary.path), level }
      : [];
  });
  if (marked.length === 0) {
    return [
      'Not known: no file says that it was compiled for a newer processor. Few do: GCC records its -march only with -g or -frecord-gcc-switches. `gdb -batch -ex run -ex "x/i \\$pc" -ex "info symbol \\$pc" PROGRAM` shows the instruction and its file.',
    ];
  }
  const highestFirst = marked.sort((a, b) => compareVersions(b.level, a.level));
  const names = listed(highestFirst.map(({ name, level }) => `${name} for ${level}`));
  return [
    `These say what they were compiled for: ${names}. If the job ran on an older processor than this check assumes, give its level, such as --hwcaps x86-64-v2; \`ld.so --help\` on that node shows it.`,
  ];
}

const usesGpu = ({ elf, path }: Binary) =>
  [path, ...(elf.dynamic?.dependencies ?? []).map(({ name }) => name)].some(isGpuLibrary) ||
  showsSignOfGpuCode(elf);

function lacksDriver({ machine, environment, files: [program] }: Scene): boolean {
  const dlopen = [{ name: LIBCUDA, global: false, deepbind: false }];
  const withDriver = { ...AS_LINKED, libraryPath: environment.libraryPath, dlopen };
  const process = attempt(() => loadProcess(machine, program ?? '', withDriver));
  if (process instanceof InputError || process.unseen.length > 0) return false;
  return process.missing.some(({ name, state }) => name === LIBCUDA && state === 'missing');
}

function aboutGpu(scene: Scene): string[] {
  const { machine, packages, target, files, isRun, advisedCommands } = scene;
  const verdicts = binariesOf(scene).map((binary) => attempt(() => usesGpu(binary)));
  const hasCudaRuntime = packages.some(({ libraries }) =>
    libraries.some((path) => CUDA_RUNTIME.test(basename(path))),
  );
  const extras = hasCudaRuntime ? null : extrasAdvice(machine, packages, [LIBCUDART]);
  const isNew = extras?.commands.some((command) => !advisedCommands.includes(command));
  const advice =
    extras && isNew
      ? [`No CUDA runtime is installed here. ${extras.fix} ${extras.commands.join(' ')}`]
      : [];
  if (verdicts.length === files.length && verdicts.every((verdict) => verdict === false)) {
    return [
      `Of ${counted(files.length, 'file')}, none holds GPU code or needs a GPU library. Unless one is opened with dlopen, this is a build for the CPU only: install or build one for the GPU.`,
    ];
  }
  const driver = `This machine has no NVIDIA driver (${LIBCUDA} is not found). If the job ran here, that is why. Run it on a GPU node, and give a container --nv or --gpus.`;
  return [
    ...(!isRun && lacksDriver(scene) ? [driver] : []),
    ...(isRun ? [] : advice),
    ...(target.gpu === null
      ? ['To check that the files have code for its GPU, name that and the driver.']
      : []),
  ];
}

/** A C compiler does not record how wide the program takes MKL's integers to be. */
function aboutIntegers({ files }: Scene): string[] {
  const wide = files
    .map((path) => basename(path))
    .find((name) => {
      const layer = mklLayerOf(name);
      return layer?.role === 'interface' && layer.integerSize === 8;
    });
  return wide
    ? [
        `Not known: ${wide} takes 64-bit integers. Its callers must be compiled with -DMKL_ILP64, -i8 or -fdefault-integer-8; if they were not, link the lp64 layer.`,
      ]
    : [];
}

export function observationsOn(symptoms: SymptomKind[], scene: Scene): string[] {
  const mayBeIntegers = symptoms.includes('crash') || symptoms.includes('wrong-numbers');
  return [
    ...(mayBeIntegers && scene.isOneProcess ? aboutIntegers(scene) : []),
    ...(symptoms.includes('illegal-instruction') ? aboutProcessor(scene) : []),
    ...(symptoms.includes('on-cpu') ? aboutGpu(scene) : []),
  ];
}
