import { namesIn, pathsOf } from '../../analysis/objects.ts';
import { lacksProgram, unresolvedBindings } from '../../analysis/unresolved.ts';
import { groupBy } from '../../base/collections.ts';
import { listed } from '../../base/text.ts';
import { isLazy, type Binding, type LoadedObject, type Process } from '../../model/process.ts';
import type { Draft, Rule, RuleInput } from '../rule.ts';
import { PRESENCE_CHANGES, unresolvedLens } from '../shared/declarations.ts';
import { failure, symbolList } from '../shared/wording.ts';
import { remedyFor } from './remedies.ts';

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
  const remedy = remedyFor(input, referrer, symbols);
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
    fix: (lacksProgram(input.process) ? plugInAdvice : '') + remedy.fix,
    commands: remedy.commands,
    symbols,
    objects: pathsOf([referrer, ...remedy.parties]),
    tryFix: remedy.tryFix,
  };
}

export const unresolvedSymbol = {
  id: 'unresolved-symbol',
  side: 'host',
  subject: 'symbols',
  explainedBy: [...PRESENCE_CHANGES, 'winner'],
  lens: unresolvedLens,
  check(input) {
    const byReferrer = groupBy(unresolvedBindings(input.process, 'symbol'), ({ from }) => from);
    return [...byReferrer].map(([referrer, bindings]) => describe(input, referrer, bindings));
  },
} as const satisfies Rule;
