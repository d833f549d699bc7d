// Two libraries do one job, such as two MPIs or two OpenMP runtimes, and calls that belong together
// are divided between them or reach the one that their caller was not built for.
import { loadChain, namesIn, pathsOf } from '../../analysis/objects.ts';
import { defaultIntegerSize } from '../../analysis/runtimes/fortran.ts';
import { isKmp, membersOf, mixturesOf, type Mixture } from '../../analysis/runtimes/mixtures.ts';
import { releaseText } from '../../analysis/runtimes/releases.ts';
import { listed } from '../../base/text.ts';
import type { MixedRuntimesCause } from '../../model/causes/binding.ts';
import type { Process } from '../../model/process.ts';
import type { KeyPart } from '../key.ts';
import type { Rule } from '../rule.ts';
import { weighed, type Hazard } from '../shared/weighing.ts';
import { LIBGOMP_PROBES, libgompConflict } from './libgomp.ts';
import { contestedLens } from '../shared/declarations.ts';
import { whoGetsWhat } from '../shared/who-gets-what.ts';
import { firstLines } from '../shared/wording.ts';
import { cxxRuntimeConflicts } from './cxx-runtimes.ts';
import { choose, fixesFor, labelOf, suggestion } from './keep-one.ts';
import { wrongMklLayers } from './mkl-layers.ts';

function symptomOf({ family, suppliers, severity }: Mixture): string {
  const symptom =
    family?.symptom ??
    'A crash or wrong results where code built for one version calls the other, or is handed its data.';
  if (severity === 'note')
    return `None as things are loaded now. In another order or scope: ${symptom}`;
  return suppliers.filter(isKmp).length > 1
    ? `The second to start stops the run with "OMP: Error #15". ${symptom}`
    : symptom;
}

function describe(process: Process, mixture: Mixture): Hazard<MixedRuntimesCause> {
  const { family, name, severity, suppliers, misbound } = mixture;
  const title = family
    ? `${suppliers.length === 2 ? 'two' : suppliers.length} ${name}`
    : `two major versions of ${name}`;
  const choice = choose(process, mixture);
  const members = membersOf(mixture);
  const isIdle = ({ members: own }: Mixture['suppliers'][number]) =>
    !mixture.calls.some(({ to }) => own.some((member) => member === to));
  return {
    severity,
    certainty: severity === 'error' && misbound.length > 0 ? 'certain' : 'likely',
    consequence: family?.consequence ?? 'Calls will reach the wrong version',
    isFatal: severity === 'error' && misbound.length === 0,
    message: `${title} are loaded, ${listed(suppliers.map(labelOf))}`,
    symptom: symptomOf(mixture),
    evidence: [
      ...(misbound.length > 0
        ? firstLines(whoGetsWhat(misbound))
        : ['each caller reaches the one that it was linked with']),
      ...suppliers.filter(isIdle).map(({ core }) => `no call reaches ${core.name}`),
      ...members.map((member) => `${member.name} comes in through ${loadChain(member)}`),
    ],
    ...suggestion(process, mixture, choice),
    symbols: namesIn(misbound),
    objects: pathsOf([
      choice.outlier.core,
      ...members,
      ...choice.bringers,
      ...misbound.map(({ from }) => from),
    ]),
    cause: {
      ...(family
        ? { kind: 'two-runtimes', family: family.kind }
        : { kind: 'two-major-versions', stem: name }),
      outlier: choice.outlier.core.path,
      libraries: pathsOf(suppliers.map(({ core }) => core)),
      names: suppliers.map(({ core }) => core.name),
    },
    fixes: () => fixesFor(process, mixture, choice),
  };
}

/** Ids are made of these words, so they must not change when a message is reworded. */
const RELEASED_KEYS: Record<string, string> = {
  OpenMP: 'OpenMP runtimes',
  MPI: 'MPI libraries',
  BLAS: 'BLAS libraries',
  Fortran: 'Fortran runtimes',
};

function keyParts(cause: MixedRuntimesCause): KeyPart[] {
  const parties = { group: [cause.outlier, ...cause.libraries] };
  switch (cause.kind) {
    case 'two-runtimes':
      return [RELEASED_KEYS[cause.family] ?? cause.family, parties];
    case 'two-major-versions':
      return [`major versions of ${cause.stem}`, parties];
    case 'two-cxx-runtimes':
      return [{ file: cause.outlier }, parties];
    case 'wrong-layer':
      return [cause.kind, { file: cause.outlier }, cause.wanted];
    case 'libgomp-beside-openacc':
      return ['libgomp', 'OpenACC', parties];
  }
}

export const mixedRuntimes = {
  id: 'mixed-runtimes',
  side: 'host',
  subject: 'symbols',
  key: keyParts,
  explainedBy: ['added', 'removed', 'order', 'file', 'winner'],
  lens: contestedLens,
  probes: [releaseText, defaultIntegerSize, ...LIBGOMP_PROBES],
  check: (input) => [
    ...libgompConflict(input),
    ...wrongMklLayers(input),
    ...mixturesOf(input.process).map((mixture) => weighed(input, describe(input.process, mixture))),
    ...cxxRuntimeConflicts(input.process).map((hazard) => weighed(input, hazard)),
  ],
} as const satisfies Rule<MixedRuntimesCause>;
