// "symbol lookup error: libfoo.so: undefined symbol: GOMP_parallel"
//
// A file uses a function or variable that nothing in its scope defines. The link let it pass: a
// shared library may leave names open, and a program may have been linked against a newer library
// than it now gets. A call is usually looked up only when it is first made, so it can fail late.
import { namesIn, pathsOf } from '../../analysis/objects.ts';
import { lacksProgram, unresolvedBindings } from '../../analysis/unresolved.ts';
import { distinct, groupBy } from '../../base/collections.ts';
import { listed } from '../../base/text.ts';
import { isLazy, type Binding, type LoadedObject, type Process } from '../../model/process.ts';
import type { Draft, Rule, RuleInput } from '../rule.ts';
import { PRESENCE_CHANGES, unresolvedLens } from '../shared/declarations.ts';
import { failure, symbolList } from '../shared/wording.ts';
import type { Remedy } from './lack.ts';
import { remedyFor } from './remedies.ts';

const NO_REMEDY: Remedy = {
  evidence: [],
  advice: { fix: '', commands: [] },
  parties: [],
  fixes: () => [],
};

/** Why the symbols may be there after all when the program runs. */
function doubtAbout(process: Process, bindings: Binding[]): string | null {
  if (lacksProgram(process)) {
    return `${process.program.name} is a library, inspected without its host: a program that loads it may define the rest`;
  }
  const absent = process.missing.find(
    ({ role, neededBy }) => role === 'needed' && bindings[0]?.from.scope.includes(neededBy),
  );
  if (absent) return `${absent.name}, which was not found, may define it`;
  const isOptional = bindings.every(({ reference }) => reference.version?.weak);
  return isOptional ? 'the version it asks for is marked weak, so it may never be called' : null;
}

function describe(input: RuleInput, referrer: LoadedObject, all: Binding[]): Draft {
  const immediate = all.filter((binding) => !isLazy(binding));
  const symbols = namesIn([...immediate, ...all]);
  const references = distinct([...immediate, ...all]).map(({ reference }) => reference);
  const remedy = input.isTrial ? NO_REMEDY : remedyFor({ input, referrer, references });
  const doubt = doubtAbout(input.process, all);
  const when = immediate.length > 0 ? failure(referrer) : 'The program stops at the first call';
  const plugInAdvice = 'If it is a plug-in, check its host with --dlopen. Otherwise: ';
  return {
    severity: doubt ? 'warning' : 'error',
    certainty: doubt ? 'likely' : 'certain',
    message:
      `${referrer.name} needs ${symbolList(symbols)}, which nothing in its scope defines` +
      (lacksProgram(input.process) ? ' without a host program' : ''),
    symptom: `${when}: "undefined symbol: ${symbols[0]}".`,
    evidence: [
      `looked up in ${listed(referrer.scope.map(({ name }) => name))}`,
      ...remedy.evidence,
      ...(doubt ? [doubt] : []),
    ],
    fix: (lacksProgram(input.process) ? plugInAdvice : '') + remedy.advice.fix,
    commands: remedy.advice.commands,
    symbols,
    objects: pathsOf([referrer, ...remedy.parties]),
    fixes: remedy.fixes,
    explains: ({ rule, objects }) =>
      rule === 'unresolved-symbol' && objects.slice(1).includes(remedy.wrongLibrary?.path ?? ''),
    narrowedTo: (names) =>
      describe(
        input,
        referrer,
        all.filter(({ reference }) => names.includes(reference.name)),
      ),
  };
}

export const unresolvedSymbol = {
  id: 'unresolved-symbol',
  side: 'host',
  subject: 'symbols',
  explainedBy: [...PRESENCE_CHANGES, 'winner'],
  lens: unresolvedLens,
  meaning:
    'Nothing that is loaded defines the symbol. Either its library was left off the link, or ld.so chose another build of that library than the one that was linked with.',
  errorTexts: [/undefined symbol: (?<symbol>[^\s,'"`)]+)(?![^\s,'"`)]|, version)/],
  check(input) {
    const byReferrer = groupBy(unresolvedBindings(input.process, 'symbol'), ({ from }) => from);
    return [...byReferrer].map(([referrer, bindings]) => describe(input, referrer, bindings));
  },
} as const satisfies Rule;
