// Symptoms that name nothing. No finding can be said to account for one, so they get suspects.
import type { Symptom, SymptomKind } from '../../model/explanation.ts';
import { isTelling, type Lead } from './messages/message.ts';
import type { Sighting } from './sighting.ts';

interface SymptomFacts extends Pick<Symptom, 'name' | 'advice'> {
  /** Advice in place of the general one, where the text has these words too. The first that fits counts. */
  variants?: [words: RegExp, advice: string][];
  /** The symptoms whose advice says less than this one's. */
  narrows?: SymptomKind[];
  /** Words that show it anywhere in a long log. */
  keywords?: string[];
  /** The findings that can bring it about, the likeliest first. */
  leads: Lead[];
  /** Of findings about absent libraries, only those with such a library count. */
  needsGpuLibrary?: true;
}

export const SYMPTOMS: Record<SymptomKind, SymptomFacts> = {
  'illegal-instruction': {
    name: 'an illegal instruction',
    advice: 'The usual cause is a file that was built for a newer processor than the job ran on.',
    leads: ['newer-processor', { rule: 'load-refused', refusals: ['cpu-level'] }],
  },
  'on-cpu': {
    name: 'a run that does not use the GPU',
    advice:
      'The usual causes are a job with no GPU or driver, a build for the CPU only, a GPU library that fails to load, no image for this GPU, and for OpenACC a libnvc.so that loads before libacchost.so.',
    variants: [
      [
        /\b(?:py)?torch\b/i,
        'Run `python -c "import torch; print(torch.version.cuda, torch.cuda.is_available())"` in the job. None means a build for the CPU only: install one for CUDA. A release and False mean that the job has no GPU, or that the driver is too old for that release: compare nvidia-smi. The wheels bring their own CUDA, so an installed toolkit changes nothing. With True, PyTorch can use the GPU, and it is up to the program to do so.',
      ],
      [
        /\b(?:tensorflow|keras|jax)\b/i,
        'A plain pip install of TensorFlow or JAX brings no CUDA libraries: install "tensorflow[and-cuda]" or "jax[cuda12]". Otherwise the job has no GPU or driver (run nvidia-smi in it), or a CUDA library failed to open, which TF_CPP_MAX_VLOG_LEVEL=3 or `linkscope record` shows.',
      ],
    ],
    leads: [
      'acc-runtime-shadowed',
      'acc-not-offloaded',
      'dlopen-failed',
      'stub-library',
      'container-mismatch',
      'driver-mismatch',
      { rule: 'no-device-image', kinds: ['images-unusable', 'regions-on-host', 'no-shared-gpu'] },
      'missing-library',
      { rule: 'mixed-runtimes', kinds: ['libgomp-beside-openacc'] },
      'device-link-missing',
      'sdk-release-mismatch',
    ],
    needsGpuLibrary: true,
  },
  'same-rank': {
    name: 'ranks that do not see each other',
    advice:
      'If more than one was asked for, the usual cause is a launcher of another MPI than the program loads, so that each process starts alone. Compare `which mpirun` with the libmpi that `ldd` shows.',
    leads: ['mpi-launcher-mismatch', { rule: 'mixed-runtimes', kinds: ['two-runtimes'] }],
  },
  'split-state': {
    name: 'state that should exist once, and exists twice',
    advice:
      'The usual causes are -Bsymbolic, --dynamic-list, hidden visibility, a static library in two files, and plug-ins that are opened without RTLD_GLOBAL.',
    leads: ['split-singleton', 'duplicate-state', 'interposed-symbol'],
  },
  'load-order': {
    name: 'a failure that depends on the order of libraries',
    advice:
      'Then two libraries most likely offer the same thing, and the first serves both: a function of one name, a static copy of a library that one of them exports, or two builds with one soname, such as of libstdc++, BLAS or OpenMP. Keep the order that works for now. The cure is to hide those names (-Wl,--exclude-libs,ALL, or a version script), or to take both packages from one source. `linkscope record` of the failing order shows which libraries meet.',
    narrows: ['crash', 'wrong-numbers', 'hang'],
    leads: [
      'interposed-symbol',
      'mixed-runtimes',
      'acc-runtime-shadowed',
      'split-singleton',
      'duplicate-state',
      'device-registration-interposed',
      'missing-version',
    ],
  },
  'wrong-numbers': {
    name: 'wrong results',
    advice:
      "Most such faults are in the program. Those of linking are a call that reaches another library's function of the same name, a BLAS with another width of integer, and a variable that has two copies or two sizes.",
    variants: [
      [
        /\bMPI_IN_PLACE\b/i,
        "In Fortran, MPI_IN_PLACE is a variable that MPI knows by its address. If the caller has another copy, MPI takes that for the data, and the result is zero. That comes of a version script, hidden visibility or RTLD_LOCAL, of the mpif.h of another MPI or compiler, or of a profiler's wrapper that hands the address to C unchanged. A separate send buffer avoids it.",
      ],
    ],
    leads: [
      'mpi-launcher-mismatch',
      'interposed-symbol',
      'copy-size-mismatch',
      'split-singleton',
      'mixed-runtimes',
      'device-registration-interposed',
      'acc-runtime-shadowed',
      'sdk-release-mismatch',
    ],
  },
  hang: {
    name: 'a hang',
    advice:
      'Most hangs are in the program or the network. Those of linking are two MPIs or two OpenMP runtimes in one process, and a lock that has two copies. `linkscope check --pid` reads a process while it hangs.',
    variants: [
      [
        /\bfork(?:s|ed|ing)?\b|\bmultiprocessing\b/i,
        'A forked child has none of the threads of its parent, and waits for them forever if the parent has used GNU OpenMP, a threaded BLAS or another thread pool. Start workers with spawn or forkserver. If OMP_NUM_THREADS=1 cures it, it is OpenMP.',
      ],
    ],
    leads: [
      'mpi-launcher-mismatch',
      'mixed-runtimes',
      'mpi-header-mismatch',
      'split-singleton',
      'interposed-symbol',
    ],
  },
  crash: {
    name: 'a crash',
    keywords: ['Segmentation fault', 'Segmentation Violation', 'SIGSEGV', 'SIGBUS', 'Bus error'],
    advice:
      'Most crashes are bugs in the program, or too small a stack (`ulimit -s`). Those of linking are a file that is cut short, code for another MPI, two builds of one library in a process, and a call that reaches the wrong function of its name.',
    leads: [
      // A mapped file that is cut short kills the process with SIGBUS.
      { rule: 'missing-library', kinds: ['file-damaged'] },
      'missing-initializer',
      'mpi-header-mismatch',
      { rule: 'missing-version', kinds: ['other-glibc'] },
      'copy-size-mismatch',
      'mixed-runtimes',
      'interposed-symbol',
      'duplicate-state',
      'split-singleton',
      'sdk-release-mismatch',
      'device-registration-interposed',
      { rule: 'load-refused', refusals: ['packed-relocations'] },
    ],
  },
};

export const SYMPTOM_KINDS = Object.keys(SYMPTOMS) as SymptomKind[];

export function symptomOf(
  kind: SymptomKind,
  { sightings, symptoms, words }: { sightings: Sighting[]; symptoms: SymptomKind[]; words: string },
): Symptom {
  const { name, advice, variants } = SYMPTOMS[kind];
  const followsMessage =
    symptoms.some((other) => SYMPTOMS[other].narrows?.includes(kind)) ||
    sightings.some(
      ({ message }) => message.shows === kind || (kind === 'crash' && isTelling(message)),
    );
  const variant = variants?.find(([pattern]) => pattern.test(words));
  return { kind, name, advice: variant?.[1] ?? advice, followsMessage };
}
