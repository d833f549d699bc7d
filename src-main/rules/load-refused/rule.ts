// "cannot allocate memory in static TLS block", "CPU ISA level is lower than required",
// "cannot enable executable stack as shared object requires", "DT_RELR without GLIBC_ABI_DT_RELR"
//
// ld.so finds the file and every symbol in it, and still refuses it. The file asks for something
// that this process, this processor or this glibc cannot give.
import { dirname } from 'node:path';
import { programsWithoutPermission } from '../../analysis/install/execute-permission.ts';
import { loadChain, namesOf, pathsOf } from '../../analysis/objects.ts';
import { groupBy } from '../../base/collections.ts';
import type { LoadRefusedCause } from '../../model/causes/loading.ts';
import { isRequired, unseenAmong, type Refusal } from '../../model/process.ts';
import type { Draft, Rule, RuleInput } from '../rule.ts';
import { PRESENCE_CHANGES, noLens } from '../shared/declarations.ts';
import { failure } from '../shared/wording.ts';
import { explanationOf } from './explanations.ts';
import { notExecutable, notExecutableDraft } from './not-executable.ts';

const UNNOTICED: Partial<Record<Refusal['kind'], string>> = {
  'cpu-level':
    'This ld.so does not check the mark, so the program dies later: "Illegal instruction".',
  'packed-relocations':
    'This ld.so skips them without a word, and the program crashes: "Segmentation fault".',
};

function consequenceOf({ process: { program } }: RuleInput, first: Refusal, names: string): string {
  if (first.object.dlopen || program.binary.elf.kind !== 'program')
    return `${names} cannot be loaded`;
  const outcome = `${program.name} will ${first.error ? 'not start' : 'crash'}`;
  return names === program.name ? outcome : `${outcome}, because of ${names}`;
}

function describe(input: RuleInput, first: Refusal, all: Refusal[]): Draft<LoadRefusedCause> {
  const { object, error, kind } = first;
  const objects = all.map((refusal) => refusal.object);
  const { problem, evidence, ...advice } = explanationOf(input, first, all);
  // Each library that loads at start-up changes how much static TLS is left.
  const unsettledBy = kind === 'static-tls' ? unseenAmong(input.process.missing) : [];
  return {
    ...(unsettledBy.length > 0 && { unsettledBy }),
    severity: 'error',
    certainty: error ? 'certain' : 'likely',
    message: `${consequenceOf(input, first, namesOf(objects))}: ${problem}`,
    symptom: error ? `${failure(object)}: "${object.name}: ${error}".` : (UNNOTICED[kind] ?? ''),
    evidence: [...evidence, ...(object.loadedBy ? [`loaded through ${loadChain(object)}`] : [])],
    symbols: [],
    objects: pathsOf(objects),
    cause: {
      kind: 'refused',
      refusal: kind,
      file: object.path,
      names: objects.map(({ name }) => name),
    },
    ...advice,
  };
}

export const loadRefused = {
  id: 'load-refused',
  side: 'host',
  subject: 'symbols',
  needsNoLoader: true,
  key: (cause) =>
    cause.kind === 'refused'
      ? [cause.refusal, { file: cause.file }]
      : [cause.kind, { affected: cause.file }, { group: dirname(cause.file) }],
  explainedBy: [...PRESENCE_CHANGES, 'order'],
  lens: noLens,
  check(input) {
    const refusals = input.process.refusals.filter(({ object }) => isRequired(object.dlopen));
    const refused = [...groupBy(refusals, ({ kind }) => kind).values()].flatMap((all) =>
      all[0] ? [describe(input, all[0], all)] : [],
    );
    return [...notExecutable(input), ...refused];
  },
  checkInstall: (survey) =>
    programsWithoutPermission(survey).map((file) => notExecutableDraft(survey.machine, [file])),
  describeTogether(causes, machine) {
    const files = causes.flatMap(({ kind, file }) => (kind === 'not-executable' ? file : []));
    return files.length > 0 ? notExecutableDraft(machine, files) : undefined;
  },
} as const satisfies Rule<LoadRefusedCause>;
